"""Texts and documents."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from msgspec import Struct
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.models import User
from annotator.annotations.access import get_annotatable_documents
from annotator.annotations.services.lifecycle import open_annotation
from annotator.api.annotations import AnnotationSerializer, serialize_annotation
from annotator.api.msgspec_support import build_body_schema, build_json_schema, build_response, parse_body
from annotator.api.resources import ResourceViewSet, validate_body, validate_form
from annotator.bin.services import move_to_trash
from annotator.corrections.services import correct_text
from annotator.projects.access import get_managed_projects
from annotator.review.forms import SourcesForm
from annotator.review.services.gold import set_training, start_gold
from annotator.texts.access import get_managed_document_or_404
from annotator.texts.models import Document, Text
from annotator.texts.selectors import load_tokens
from corpus.corrections import Correction
from corpus.document import Tokens


class TextSerializer(serializers.ModelSerializer[Text]):
    class Meta:
        model = Text
        fields = ["id", "project", "name", "training", "documents"]
        read_only_fields = ["project", "name", "documents"]


class TextViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, ResourceViewSet[Text]):
    """For leads. Deleting moves a text to the trash."""

    serializer_class = TextSerializer
    lookup_url_kwarg = "text_id"
    id_filters = {"project": "project"}

    def get_accessible_queryset(self, user: User) -> QuerySet[Text]:
        return (
            Text.objects.filter(project__in=get_managed_projects(user))
            .prefetch_related("documents")
            .order_by("pk")
        )

    def perform_update(self, serializer: Any) -> None:
        set_training(
            serializer.instance,
            training=serializer.validated_data.get("training", serializer.instance.training),
        )

    def perform_destroy(self, instance: Text) -> None:
        move_to_trash(instance, self.user)


class DocumentSerializer(serializers.ModelSerializer[Document]):
    name = serializers.CharField(source="text.name")
    project = serializers.IntegerField(source="text.project_id")

    class Meta:
        model = Document
        fields = [
            "id",
            "project",
            "text",
            "name",
            "language",
            "token_count",
            "sentence_count",
            "tokens_digest",
        ]


class GoldSourcesSerializer(serializers.Serializer[Any]):
    sources = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**31), max_length=100
    )


class CorrectionRequest(Struct, forbid_unknown_fields=True):
    """`seen` is the document's `tokens_digest`. `widen` allows a join that makes markables cover more."""

    seen: str
    correction: Correction
    widen: bool = False


class CorrectionResponse(Struct):
    done: str
    notes: list[str]


class DocumentViewSet(ResourceViewSet[Document]):
    """The documents that you may annotate."""

    serializer_class = DocumentSerializer
    lookup_url_kwarg = "document_id"
    id_filters = {"project": "text__project", "text": "text"}

    def get_accessible_queryset(self, user: User) -> QuerySet[Document]:
        return get_annotatable_documents(user)

    @extend_schema(responses={200: build_json_schema(Tokens)})
    @action(["get"], detail=True)
    def tokens(self, request: Request, document_id: int) -> Response:
        """The words, with sentence and paragraph starts."""
        return build_response(load_tokens(self.get_object()))

    @extend_schema(request=None, responses=AnnotationSerializer)
    @action(["post"], detail=True)
    def begin(self, request: Request, document_id: int) -> Response:
        """Your own annotation, begun from the starting point if you have none."""
        return serialize_annotation(open_annotation(self.get_object(), self.user))

    @extend_schema(request=GoldSourcesSerializer, responses=AnnotationSerializer)
    @action(["post"], detail=True)
    def gold(self, request: Request, document_id: int) -> Response:
        """For leads: merge these annotations into gold, or promote a single one."""
        document = get_managed_document_or_404(self.user, document_id)
        sources = validate_form(
            SourcesForm(document, validate_body(GoldSourcesSerializer, request))
        ).cleaned_data["sources"]
        return serialize_annotation(start_gold(document, list(sources)))

    @extend_schema(
        request=build_body_schema(CorrectionRequest), responses={200: build_json_schema(CorrectionResponse)}
    )
    @action(["post"], detail=True)
    def corrections(self, request: Request, document_id: int) -> Response:
        """For leads: correct, split or join tokens, or move a sentence boundary. All annotations follow."""
        document, fix = (
            get_managed_document_or_404(self.user, document_id),
            parse_body(request, CorrectionRequest),
        )
        outcome = correct_text(
            document=document, correction=fix.correction, seen=fix.seen, author=self.user, widen=fix.widen
        )
        return build_response(CorrectionResponse(str(outcome.stored), outcome.notes))
