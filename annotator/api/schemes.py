"""Schemes. A change is a preview unless it says `apply`."""

import msgspec
from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_field
from msgspec import Struct
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.models import User
from annotator.api.annotations import StateField
from annotator.api.jobs import JobSerializer
from annotator.api.msgspec_support import build_body_schema, build_json_schema, build_response, parse_body
from annotator.api.resources import ResourceViewSet
from annotator.projects.access import get_managed_project_or_404, get_managed_projects
from annotator.projects.models import ProjectScheme
from annotator.projects.selectors import resolve_scheme
from annotator.schemes import changing, jobs, services
from annotator.schemes.access import get_managed_scheme_or_404
from annotator.schemes.proposals import (
    AttributeChange,
    AttributeProposal,
    DocumentMove,
    LevelChange,
    LevelProposal,
    MoveProposal,
    Proposal,
    RoleChange,
    RoleProposal,
)
from annotator.schemes.selectors.schemes import get_copy_source
from annotator.site.ids import Id
from corpus.languages import parse_language_code
from corpus.role_assignment import RoleAssignment, get_assignment
from corpus.scheme import Scheme
from corpus.scheme_changes.effects import Effects

_PROPOSAL_RESPONSES = {
    200: OpenApiResponse(build_json_schema(Effects), "The values affected."),
    202: OpenApiResponse(
        JobSerializer,
        f"Over {jobs.MAX_REQUEST_TOKENS:,} tokens, counted once for each annotation, a job does the "
        "work. Its result is the JSON that 200 gives.",
    ),
}


@extend_schema_field(build_json_schema(Scheme))
class DefinitionField(StateField):
    """A scheme, which is stored as JSON."""


class ProjectSchemeSerializer(serializers.ModelSerializer[ProjectScheme]):
    definition = DefinitionField()
    digest = serializers.CharField()
    roles = serializers.SerializerMethodField()

    class Meta:
        model = ProjectScheme
        fields = ["id", "project", "language", "name", "digest", "definition", "roles"]

    @extend_schema_field(build_json_schema(RoleAssignment))
    def get_roles(self, project_scheme: ProjectScheme) -> object:
        return msgspec.to_builtins(get_assignment(project_scheme.scheme.rules.level))


class NewScheme(Struct, forbid_unknown_fields=True):
    """`copy` names a built-in scheme or one of the project's. `mmax2` is a scheme file for its level.

    A scheme of another language is adapted to `language`. `copy_language` chooses among several of one name.
    """

    project: Id
    language: str
    name: str
    copy: str
    mmax2: str = ""
    default: bool = False
    copy_language: str = ""


class SchemeViewSet(mixins.DestroyModelMixin, ResourceViewSet[ProjectScheme]):
    """For leads. Only a scheme that no document uses can be deleted."""

    serializer_class = ProjectSchemeSerializer
    lookup_url_kwarg = "scheme_id"
    id_filters = {"project": "project"}

    def get_accessible_queryset(self, user: User) -> QuerySet[ProjectScheme]:
        return ProjectScheme.objects.filter(project__in=get_managed_projects(user))

    def perform_destroy(self, instance: ProjectScheme) -> None:
        services.delete_scheme(stored=instance)

    @extend_schema(request=build_body_schema(NewScheme), responses={201: ProjectSchemeSerializer})
    def create(self, request: Request) -> Response:
        """Add a copy of a scheme, to change or to use as it is."""
        new_scheme = parse_body(request, NewScheme)
        project, language = (
            get_managed_project_or_404(self.user, new_scheme.project),
            parse_language_code(new_scheme.language),
        )
        source_language = new_scheme.copy_language and parse_language_code(new_scheme.copy_language)
        name = new_scheme.copy or resolve_scheme(project, language).name
        scheme = get_copy_source(project, name, language, source_language)
        if new_scheme.mmax2:
            scheme = services.merge_scheme_file(scheme, new_scheme.mmax2.encode(), "mmax2", language)
        project_scheme = services.add_scheme(
            project=project,
            language=language,
            name=new_scheme.name,
            scheme=scheme,
            default=new_scheme.default,
        )
        return Response(ProjectSchemeSerializer(project_scheme).data, 201)

    @extend_schema(request=None, responses={204: None})
    @action(["post"], detail=True)
    def default(self, request: Request, scheme_id: int) -> Response:
        """Use it for new texts in its language."""
        services.make_default(stored=self.get_object())
        return Response(status=204)

    @extend_schema(request=build_body_schema(AttributeChange), responses=_PROPOSAL_RESPONSES)
    @action(["post"], detail=True)
    def attributes(self, request: Request, scheme_id: int) -> Response:
        """Add, change or remove an attribute of the annotated level. Answers with the values affected."""
        return self._run_proposal(AttributeProposal(self.get_object(), parse_body(request, AttributeChange)))

    @extend_schema(request=build_body_schema(RoleChange), responses=_PROPOSAL_RESPONSES)
    @action(["post"], detail=True)
    def roles(self, request: Request, scheme_id: int) -> Response:
        """Replace the roles of the annotated level. Answers with what that changes."""
        return self._run_proposal(RoleProposal(self.get_object(), parse_body(request, RoleChange)))

    @extend_schema(request=build_body_schema(LevelChange), responses=_PROPOSAL_RESPONSES)
    @action(["post"], detail=True)
    def level(self, request: Request, scheme_id: int) -> Response:
        """Choose the level that annotators work on. Answers with what that changes."""
        return self._run_proposal(LevelProposal(self.get_object(), parse_body(request, LevelChange)))

    @extend_schema(request=build_body_schema(DocumentMove), responses=_PROPOSAL_RESPONSES)
    @action(["post"], detail=True)
    def move(self, request: Request, scheme_id: int) -> Response:
        """Move documents from this scheme to another. Answers with the values affected."""
        source, document_move = self.get_object(), parse_body(request, DocumentMove)
        return self._run_proposal(
            MoveProposal(source, get_managed_scheme_or_404(self.user, document_move.target), document_move)
        )

    def _run_proposal(self, proposal: Proposal) -> Response:
        if job := jobs.start_if_large(proposal, self.user):
            return Response(JobSerializer(job).data, 202)
        return build_response(
            changing.apply(proposal).effects if proposal.change_request.apply else changing.preview(proposal)
        )
