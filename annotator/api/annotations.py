"""Annotations and edits."""

from typing import Any

import msgspec
from django.db.models import F, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from msgspec.structs import replace
from rest_framework import exceptions, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.models import User
from annotator.annotations.access import (
    can_edit_annotation,
    get_managed_annotation_or_404,
    get_readable_annotations,
)
from annotator.annotations.choices import Status
from annotator.annotations.models import Annotation, StoredEdit, StoredMarkable
from annotator.annotations.querysets import IS_INDEPENDENT, IS_WHOLE, build_status_expression
from annotator.annotations.services.edits import Current, EditConflictError, Step
from annotator.annotations.services.lifecycle import StaleAnnotationError, save_edit
from annotator.annotations.services.modifications import record_gold_view
from annotator.annotations.services.rebase import get_base_digest
from annotator.annotations.services.store import DELETED, reload_annotation
from annotator.api.msgspec_support import build_body_schema, build_json_schema, build_response, parse_body
from annotator.api.resources import ResourceViewSet, validate_body
from annotator.api.revisions import RewriteHistory
from annotator.assignments.services.assigning import reopen_annotation, update_set_aside
from annotator.review.services.gold import finish_annotation
from annotator.site.snapshot import read_snapshot
from corpus.edit import Edit
from corpus.errors import StaleVersionError
from corpus.markable import Markable


class AnnotationSerializer(serializers.ModelSerializer[Annotation]):
    annotator = serializers.CharField(source="annotator.username", allow_null=True)
    made_on = serializers.SerializerMethodField(
        help_text="Send it with an edit, which then follows corrections."
    )

    status = serializers.ChoiceField(Status.choices, source="current_status", read_only=True)
    is_whole = serializers.BooleanField(
        read_only=True, help_text="False for partial work, which counts only where it was visited."
    )
    is_independent = serializers.BooleanField(
        read_only=True, help_text="False for practice, and if it was edited after its annotator saw gold."
    )

    def get_made_on(self, annotation: Annotation) -> str:
        return get_base_digest(annotation)

    class Meta:
        model = Annotation
        fields = [
            *("id", "document", "kind", "annotator", "scheme", "version", "pronoun_count", "complete_count"),
            *("edited_at", "finished_at", "reopened_with", "made_on", "status", "is_whole", "is_independent"),
        ]


def annotate_status(annotations: QuerySet[Annotation]) -> QuerySet[Annotation]:
    """Return `annotations` with the relations and computed fields that `AnnotationSerializer` reads."""
    related = annotations.select_related(None).select_related("annotator", "scheme", "document")
    return related.annotate(
        current_status=build_status_expression(), is_whole=IS_WHOLE, is_independent=IS_INDEPENDENT
    )


def serialize_annotation(annotation: Annotation) -> Response:
    return Response(
        AnnotationSerializer(annotate_status(Annotation.objects.all()).get(pk=annotation.pk)).data
    )


@extend_schema_field(build_json_schema(Markable))
class StateField(serializers.Field[str, Any, Any, Any]):
    def to_representation(self, value: str) -> Any:
        return msgspec.json.decode(value)


@extend_schema_field(build_json_schema(list[Step]))
class StepsField(StateField):
    """An edit's steps, which are stored as JSON."""


class StoredMarkableSerializer(serializers.ModelSerializer[StoredMarkable]):
    state = StateField()

    class Meta:
        model = StoredMarkable
        fields = ["revision", "state"]


class StoredEditSerializer(serializers.ModelSerializer[StoredEdit]):
    author = serializers.CharField(source="author.username", allow_null=True)
    steps = StepsField()

    class Meta:
        model = StoredEdit
        fields = ["version", "author", "created_at", "steps"]


class FinishingSerializer(serializers.Serializer[Any]):
    finished = serializers.BooleanField()


class ReopeningSerializer(serializers.Serializer[Any]):
    comment = serializers.CharField(max_length=1000)


class SettingAsideSerializer(serializers.Serializer[Any]):
    set_aside = serializers.BooleanField(default=True)


class SavedEdit(msgspec.Struct):
    version: int


class RejectedEdit(msgspec.Struct):
    detail: str
    current: list[Current] = []


class AnnotationViewSet(ResourceViewSet[Annotation]):
    """An annotator has only their own. A lead reads all, and changes only their own, gold and the start."""

    serializer_class = AnnotationSerializer
    lookup_url_kwarg = "annotation_id"
    id_filters = {"project": "document__text__project", "document": "document"}

    def get_accessible_queryset(self, user: User) -> QuerySet[Annotation]:
        annotations = get_readable_annotations(user)
        return annotate_status(annotations) if self.action in ("list", "retrieve") else annotations

    def _get_editable_annotation(self) -> Annotation:
        annotation = self.get_object()
        if not can_edit_annotation(self.user, annotation):
            raise exceptions.PermissionDenied("Only its annotator can change this annotation.")
        return annotation

    @extend_schema(responses=StoredMarkableSerializer(many=True))
    @action(["get"], detail=True, id_filters={})
    def markables(self, request: Request, annotation_id: int) -> Response:
        """The markables of every level, each with the revision that an edit must name."""
        annotation = self.get_object()
        record_gold_view(annotation, self.user)
        with read_snapshot():
            history = RewriteHistory(reload_annotation(annotation))
            # Ordered by the plain id, PostgreSQL would scan the primary key index of the whole table.
            rows = annotation.markables.exclude(state=DELETED).order_by(F("pk") + 0)
            response = self.build_page_response(rows, StoredMarkableSerializer)
        for markable in response.data["results"]:
            markable["revision"] = history.qualify_revision(markable["revision"])
        return response

    @extend_schema(responses=StoredEditSerializer(many=True))
    @action(["get"], detail=True, id_filters={})
    def edits(self, request: Request, annotation_id: int) -> Response:
        """The history, oldest first."""
        annotation = self.get_object()
        record_gold_view(annotation, self.user)
        return self.build_page_response(
            annotation.edits.select_related("author").order_by("version"), StoredEditSerializer
        )

    @extend_schema(
        request=build_body_schema(Edit),
        responses={200: build_json_schema(SavedEdit), 409: build_json_schema(RejectedEdit)},
    )
    @edits.mapping.post
    def save(self, request: Request, annotation_id: int) -> Response:
        """Apply an edit atomically. Sending it again has no effect."""
        annotation, edit = self._get_editable_annotation(), parse_body(request, Edit)

        def resolve_revisions(edit: Edit) -> Edit:
            history = RewriteHistory(annotation)
            if history.needs_made_on(edit):
                raise StaleVersionError("The text has been corrected, so a new markable needs `made_on`.")
            return history.resolve_edit(edit)

        try:
            version = save_edit(
                annotation=annotation, edit=edit, author=self.user, seen_basis=None, prepare=resolve_revisions
            )
        except EditConflictError as conflict:
            # `annotation` was read under the lock, so its digest matches these states.
            qualify = RewriteHistory(annotation).qualify_revision
            current = [
                replace(state, revision=state.revision and qualify(state.revision))
                for state in conflict.current
            ]
            return build_response(RejectedEdit(str(conflict), current), 409)
        except StaleAnnotationError:
            return build_response(RejectedEdit("The annotation is finished. Reopen it first."), 409)
        return build_response(SavedEdit(version))

    @extend_schema(request=FinishingSerializer)
    @action(["post"], detail=True)
    def finish(self, request: Request, annotation_id: int) -> Response:
        """Finish it, or reopen it. Gold cannot be finished while decisions are open."""
        annotation = self._get_editable_annotation()
        finish_annotation(annotation, **validate_body(FinishingSerializer, request))
        return serialize_annotation(annotation)

    @extend_schema(request=ReopeningSerializer)
    @action(["post"], detail=True)
    def reopen(self, request: Request, annotation_id: int) -> Response:
        """For leads: reopen finished work, with a comment."""
        reopen_annotation(
            get_managed_annotation_or_404(self.user, annotation_id),
            lead=self.user,
            **validate_body(ReopeningSerializer, request),
        )
        return serialize_annotation(self.get_object())

    @extend_schema(request=SettingAsideSerializer)
    @action(["post"], detail=True, url_path="set-aside")
    def set_aside(self, request: Request, annotation_id: int) -> Response:
        """For leads: stop counting an annotation, or with `update_set_aside` false bring it back."""
        annotation = get_managed_annotation_or_404(self.user, annotation_id)
        update_set_aside(annotation, is_set_aside=validate_body(SettingAsideSerializer, request)["set_aside"])
        return serialize_annotation(annotation)
