"""Rebases the states in an open editor's edit queue and undo stack onto the current tokens and scheme."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from annotator.annotations.models import Annotation
from annotator.annotations.services.rebase import build_state_mapper, get_base_digest, read_with_retry
from annotator.annotations.views.endpoints import annotation_endpoint, build_json_response
from annotator.annotations.wire import RebaseStates
from corpus.formats.json import parse_json


@annotation_endpoint
@require_POST
def rebase_editor_states(request: HttpRequest, annotation: Annotation) -> HttpResponse:
    submitted = parse_json(request.body, RebaseStates)

    def rebase_states(snapshot: Annotation) -> RebaseStates:
        return RebaseStates(
            get_base_digest(snapshot),
            list(map(build_state_mapper(snapshot, submitted.digest), submitted.states)),
        )

    return build_json_response(read_with_retry(annotation, rebase_states))
