from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from annotator.accounts.access import get_authenticated_user
from annotator.annotations.models import Annotation
from annotator.annotations.views.endpoints import annotation_endpoint, build_json_response, compress_response


@annotation_endpoint
@require_GET
def get_suggestions(request: HttpRequest, annotation: Annotation) -> HttpResponse:
    if not annotation.document.text.project.assisted:
        raise Http404
    # Imported here so that only a project in assisted mode loads NumPy.
    from annotator.assist.services.suggestions import build_suggestions
    from annotator.assist.wire import SuggestionsResponse

    pronouns = build_suggestions(annotation, get_authenticated_user(request))
    return compress_response(request, build_json_response(SuggestionsResponse(pronouns)))
