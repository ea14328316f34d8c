"""The editor's JSON endpoints. `annotator.annotations.wire` declares their bodies."""

import gzip
from collections.abc import Callable
from functools import wraps
from typing import Annotated

import msgspec
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, RawPostDataException
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_GET, require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.annotations.access import can_edit_annotation, get_readable_annotation_or_404
from annotator.annotations.models import Annotation
from annotator.annotations.selectors.content import get_changes_since, get_editor_content
from annotator.annotations.selectors.history import get_history_page, get_revert_steps
from annotator.annotations.selectors.translation import get_translation_content
from annotator.annotations.services.edits import EditConflictError
from annotator.annotations.services.lifecycle import StaleAnnotationError, save_edit
from annotator.annotations.services.modifications import record_gold_view
from annotator.annotations.services.rebase import read_with_retry
from annotator.annotations.wire import EditorErrorResponse, EditResponse
from corpus.edit import Edit
from corpus.errors import InputError
from corpus.formats.json import parse_json

Version = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


def build_json_response(body: object, status: int = 200) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(body), content_type="application/json", status=status)


def build_error_response(detail: str, status: int) -> HttpResponse:
    return build_json_response(EditorErrorResponse(detail), status)


def annotation_endpoint(
    view: Callable[[HttpRequest, Annotation], HttpResponse],
) -> Callable[..., HttpResponse]:
    """Decorate a JSON view of one annotation. It never redirects, and POST requires edit permission."""

    @csrf_protect
    def call_authorized(request: HttpRequest, annotation_id: int) -> HttpResponse:
        user = get_authenticated_user(request)
        annotation = get_readable_annotation_or_404(user, annotation_id)
        if request.method == "POST" and not can_edit_annotation(user, annotation):
            return build_error_response("only its annotator can change this annotation", 403)
        return view(request, annotation)

    # The login is checked before the CSRF token, which may have expired with it.
    @login_not_required
    @csrf_exempt
    @wraps(view)
    def wrapper(request: HttpRequest, annotation_id: int) -> HttpResponse:
        # A tab that one user opened must not act as a user who signed in later.
        opened_by = request.headers.get("X-Opened-By", str(request.user.pk))
        if not request.user.is_authenticated or opened_by != str(request.user.pk):
            return build_error_response("sign in again", 401)
        try:
            return call_authorized(request, annotation_id)
        except (InputError, msgspec.DecodeError) as error:
            return build_error_response(str(error), 400)
        except RawPostDataException:
            return build_error_response("send JSON, not a form", 400)
        except RequestDataTooBig:
            megabytes = (settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0) // 2**20
            return build_error_response(f"an edit may have at most {megabytes} MB", 413)

    return wrapper


def compress_response(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Gzip `response` at level 1. Django's middleware takes longer than the rest of opening a document."""
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        response.content = gzip.compress(response.content, compresslevel=1)
        response["Content-Encoding"] = "gzip"
    return response


def _parse_version(request: HttpRequest, name: str, default: int) -> int:
    version: int = msgspec.convert(request.GET.get(name, default), Version, strict=False)
    return version


@annotation_endpoint
@require_GET
def serve_content(request: HttpRequest, annotation: Annotation) -> HttpResponse:
    record_gold_view(annotation, get_authenticated_user(request))
    return compress_response(request, build_json_response(read_with_retry(annotation, get_editor_content)))


@annotation_endpoint
@require_GET
def serve_changes(request: HttpRequest, annotation: Annotation) -> HttpResponse:
    since = _parse_version(request, "since", 0)
    return build_json_response(
        read_with_retry(annotation, lambda snapshot: get_changes_since(snapshot, since))
    )


@annotation_endpoint
@require_POST
def receive_edit(request: HttpRequest, annotation: Annotation) -> HttpResponse:
    edit = parse_json(request.body, Edit)
    try:
        version = save_edit(
            annotation=annotation,
            edit=edit,
            author=get_authenticated_user(request),
            seen_basis=request.GET.get("basis"),
        )
    except EditConflictError as conflict:
        return build_json_response(EditorErrorResponse(str(conflict), conflict.current), 409)
    except StaleAnnotationError:
        return build_error_response("the annotation was finished or replaced", 412)
    return build_json_response(EditResponse(version))


@annotation_endpoint
@require_GET
def serve_history(request: HttpRequest, annotation: Annotation) -> HttpResponse:
    return build_json_response(
        get_history_page(annotation, _parse_version(request, "before", annotation.version + 1))
    )


@annotation_endpoint
@require_GET
def serve_revert_steps(request: HttpRequest, annotation: Annotation) -> HttpResponse:
    return build_json_response(
        get_revert_steps(annotation, _parse_version(request, "to", annotation.base_version))
    )


@annotation_endpoint
@require_GET
def serve_translation(request: HttpRequest, annotation: Annotation) -> HttpResponse:
    language, known_state = request.GET.get("language", ""), request.GET.get("unless", "")
    return compress_response(
        request,
        build_json_response(get_translation_content(annotation.document, language, known_state=known_state)),
    )
