"""Projects, their members and the trash."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.models import User
from annotator.api.annotations import StoredMarkableSerializer
from annotator.api.base import get_api_token
from annotator.api.msgspec_support import build_json_schema, build_response
from annotator.api.resources import ResourceViewSet, validate_body, validate_form
from annotator.assignments.selectors import (
    DocumentProgress,
    ProgressSummary,
    get_document_progress,
    get_open_questions,
    summarize_progress,
)
from annotator.assignments.services.assigning import finish_imported_annotations
from annotator.bin import services as trash
from annotator.bin.access import access_entry_or_404, get_restorable_entries
from annotator.bin.models import BinEntry
from annotator.people.access import get_managed_invitations
from annotator.people.models import Invitation
from annotator.people.services import members as people
from annotator.projects.access import can_create_projects, get_managed_projects, get_member_projects
from annotator.projects.models import Membership, Project, Role
from annotator.projects.services import create_project
from annotator.review.forms import AgreementScopeForm
from annotator.review.selectors.metrics import build_agreement_metrics
from annotator.schemes.guidelines import get_guidelines, save_guidelines
from annotator.site.addresses import build_public_url
from corpus.agreement import Report
from corpus.languages import parse_language_code
from corpus.names import validate_name


class ProjectSerializer(serializers.ModelSerializer[Project]):
    kappa_threshold = serializers.FloatField(min_value=0, max_value=1, required=False)

    class Meta:
        model = Project
        fields = [
            "id",
            "name",
            "description",
            "assigned_only",
            "show_translation",
            "assisted",
            "kappa_threshold",
        ]

    def validate_name(self, name: str) -> str:
        return validate_name(name, "a project")


class InvitationSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(Role.choices, default=Role.ANNOTATOR)
    note = serializers.CharField(max_length=100, allow_blank=True, default="")
    url = serializers.CharField(read_only=True)


class GuidelinesSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(allow_blank=True, trim_whitespace=False, help_text="Markdown.")
    revision = serializers.IntegerField(help_text="When saving, the revision that you started from.")


class QuestionSerializer(StoredMarkableSerializer):
    class Meta(StoredMarkableSerializer.Meta):
        fields = ["annotation", *StoredMarkableSerializer.Meta.fields]


@dataclass
class ProjectProgress:
    summary: ProgressSummary
    documents: list[DocumentProgress]
    open_questions: int


@dataclass
class FinishedCount:
    annotations: int


class ProjectViewSet(
    mixins.CreateModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, ResourceViewSet[Project]
):
    """Members read a project. Its leads change it, and deleting moves it to the trash."""

    serializer_class = ProjectSerializer
    lookup_url_kwarg = "project_id"

    def get_accessible_queryset(self, user: User) -> QuerySet[Project]:
        return (
            get_member_projects(user)
            if self.action in ("list", "retrieve", "guidelines")
            else get_managed_projects(user)
        )

    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if not can_create_projects(self.user):
            raise exceptions.PermissionDenied
        project = create_project(Project(**validate_body(ProjectSerializer, request)), lead=self.user)
        return Response(ProjectSerializer(project).data, 201)

    def perform_destroy(self, instance: Project) -> None:
        trash.move_to_trash(instance, self.user)

    @extend_schema(request=InvitationSerializer, responses={201: InvitationSerializer})
    @action(["post"], detail=True)
    def invitations(self, request: Request, project_id: int) -> Response:
        """Create a link that lets one person join."""
        project, values = self.get_object(), validate_body(InvitationSerializer, request)
        path = people.create_invitation(
            project=project, created_by=self.user, api_token=get_api_token(request), **values
        )
        return Response(values | {"url": build_public_url(request, path)}, 201)

    @extend_schema(responses=GuidelinesSerializer)
    @action(["get"], detail=True)
    def guidelines(self, request: Request, project_id: int) -> Response:
        """The project's own guidelines, for all members."""
        return Response(GuidelinesSerializer(get_guidelines(self.get_object())).data)

    @extend_schema(request=GuidelinesSerializer, responses=GuidelinesSerializer)
    @guidelines.mapping.post
    def write_guidelines(self, request: Request, project_id: int) -> Response:
        """Replace the guidelines, unless someone else has since."""
        project, values = self.get_object(), validate_body(GuidelinesSerializer, request)
        saved = save_guidelines(project=project, text=values["text"], seen=values["revision"])
        return Response(GuidelinesSerializer(saved).data)

    @extend_schema(responses=QuestionSerializer(many=True))
    @action(["get"], detail=True)
    def questions(self, request: Request, project_id: int) -> Response:
        """The open "not sure" questions."""
        return self.build_page_response(
            get_open_questions(self.get_object()).order_by("pk"), QuestionSerializer
        )

    @extend_schema(request=None, responses={200: build_json_schema(FinishedCount)})
    @action(["post"], detail=True, url_path="finish-imported")
    def finish_imported(self, request: Request, project_id: int) -> Response:
        """Mark as finished the annotators' work that was imported and not edited since."""
        return build_response(FinishedCount(finish_imported_annotations(self.get_object())))

    @extend_schema(responses={200: build_json_schema(ProjectProgress)})
    @action(["get"], detail=True)
    def progress(self, request: Request, project_id: int) -> Response:
        """Progress by document, language and person."""
        project = self.get_object()
        rows = get_document_progress(project)
        return build_response(
            ProjectProgress(summarize_progress(rows), rows, get_open_questions(project).count())
        )

    @extend_schema(
        parameters=[
            OpenApiParameter("annotators", str, many=True, explode=True),
            OpenApiParameter("language", str),
            OpenApiParameter("text", str, description="A text's name."),
            OpenApiParameter("work", str, enum=["finished"]),
            OpenApiParameter("by_document", bool),
        ],
        responses={200: build_json_schema(Report)},
    )
    @action(["get"], detail=True)
    def agreement(self, request: Request, project_id: int) -> Response:
        """The metrics of the dashboard and of `parcor agreement --json`."""
        form = validate_form(
            AgreementScopeForm(Project.objects.filter(pk=self.get_object().pk), request.query_params)
        )
        by_document = request.query_params.get("by_document") in serializers.BooleanField.TRUE_VALUES
        return Response(build_agreement_metrics(form.build_scope(), by_document=by_document))


class MemberSerializer(serializers.ModelSerializer[Membership]):
    name = serializers.CharField(source="user.username", read_only=True)
    languages = serializers.ListField(child=serializers.CharField(), max_length=50)

    class Meta:
        model = Membership
        fields = ["id", "project", "user", "name", "role", "languages"]
        read_only_fields = ["project", "user"]


class MemberViewSet(mixins.UpdateModelMixin, mixins.DestroyModelMixin, ResourceViewSet[Membership]):
    """For leads. Removing a member keeps their annotations."""

    serializer_class = MemberSerializer
    lookup_url_kwarg = "membership_id"
    id_filters = {"project": "project"}

    def get_accessible_queryset(self, user: User) -> QuerySet[Membership]:
        return (
            Membership.objects.filter(project__in=get_managed_projects(user))
            .select_related("user")
            .order_by("pk")
        )

    def perform_update(self, serializer: Any) -> None:
        member, values = serializer.instance, serializer.validated_data
        languages = list(map(parse_language_code, values["languages"])) if "languages" in values else None
        people.change_member(member, role=values.get("role"), languages=languages)

    def perform_destroy(self, instance: Membership) -> None:
        people.remove_member(instance)


class OpenInvitationSerializer(serializers.ModelSerializer[Invitation]):
    class Meta:
        model = Invitation
        fields = ["id", "project", "role", "note", "expires_at"]


class InvitationViewSet(mixins.DestroyModelMixin, ResourceViewSet[Invitation]):
    """For leads: the usable invitations, without their links. Deleting one revokes it."""

    serializer_class = OpenInvitationSerializer
    lookup_url_kwarg = "invitation_id"
    id_filters = {"project": "project"}

    def get_accessible_queryset(self, user: User) -> QuerySet[Invitation]:
        return get_managed_invitations(user)


class BinEntrySerializer(serializers.ModelSerializer[BinEntry]):
    class Meta:
        model = BinEntry
        fields = ["id", "project", "text", "name", "contents", "deleted_at"]


class TrashViewSet(mixins.DestroyModelMixin, ResourceViewSet[BinEntry]):
    """The trash: deleted texts and projects. Deleting an entry is permanent."""

    serializer_class = BinEntrySerializer
    lookup_url_kwarg = "entry_id"

    def get_accessible_queryset(self, user: User) -> QuerySet[BinEntry]:
        return get_restorable_entries(user)

    def perform_destroy(self, instance: BinEntry) -> None:
        with access_entry_or_404(self.user, instance.pk) as entry:
            trash.delete_permanently(entry)

    @extend_schema(request=None, responses={204: None})
    @action(["post"], detail=True)
    def restore(self, request: Request, entry_id: int) -> Response:
        """Restore it, with all its annotations."""
        with access_entry_or_404(self.user, entry_id) as entry:
            trash.restore_entry(entry)
        return Response(status=204)
