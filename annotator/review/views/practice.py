"""Practice on a training text: gold's answer for each pronoun that the trainee has answered."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotator.accounts.access import get_authenticated_user
from annotator.annotations.access import get_readable_annotation_or_404
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.modifications import record_gold_view
from annotator.annotations.services.store import reload_annotation
from annotator.annotations.views.endpoints import build_json_response
from annotator.annotations.wire import PracticeResponse
from annotator.review.selectors.practice import score_annotation
from annotator.site.snapshot import read_snapshot


def get_practice_result(request: HttpRequest, annotation_id: int) -> HttpResponse:
    user = get_authenticated_user(request)
    annotation = get_readable_annotation_or_404(user, annotation_id)
    if not annotation.is_practice():
        raise Http404
    gold = get_object_or_404(annotation.document.annotations, kind=Kind.GOLD)
    with read_snapshot():
        annotation = reload_annotation(annotation)
        result = score_annotation(annotation, gold)
    is_own = annotation.annotator == user
    # Showing the missed pronouns earlier would give away answers.
    missed = result.missed if annotation.finished_at or not is_own else []
    if not is_own:
        record_gold_view(gold, user)
    elif (result.answers or missed) and not annotation.saw_gold:
        Annotation.objects.filter(pk=annotation.pk).update(saw_gold=True)
    return build_json_response(
        PracticeResponse(answers=result.answers, missed_count=len(result.missed), missed=missed)
    )
