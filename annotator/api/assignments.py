"""Assignments."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.models import User
from annotator.api.resources import ResourceViewSet, validate_body, validate_form
from annotator.assignments.forms import AssignForm, DistributionForm
from annotator.assignments.models import Assignment
from annotator.assignments.services.assigning import assign_documents
from annotator.assignments.services.distribution import distribute_documents
from annotator.projects.access import get_managed_project_or_404, get_managed_projects


def _build_id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**31, **options)


class AssignmentSerializer(serializers.ModelSerializer[Assignment]):
    annotator = serializers.CharField(source="user.username")

    class Meta:
        model = Assignment
        fields = ["id", "document", "annotator", "is_primary"]


class AssigningSerializer(serializers.Serializer[Any]):
    project = _build_id_field()
    documents = serializers.ListField(child=_build_id_field(), max_length=10_000)
    member = _build_id_field()
    rank = serializers.ChoiceField(["primary", "secondary"], default="primary")


class DistributionSerializer(serializers.Serializer[Any]):
    project = _build_id_field(write_only=True)
    members = serializers.ListField(child=_build_id_field(), max_length=1000, write_only=True)
    percent_twice = serializers.IntegerField(min_value=0, max_value=100, write_only=True)
    assigned = serializers.IntegerField(read_only=True)
    problems = serializers.ListField(child=serializers.CharField(), read_only=True)


class AssignmentViewSet(mixins.DestroyModelMixin, ResourceViewSet[Assignment]):
    """For leads. Removing an assignment keeps the work done on it."""

    serializer_class = AssignmentSerializer
    lookup_url_kwarg = "assignment_id"
    id_filters = {"project": "document__text__project", "document": "document"}

    def get_accessible_queryset(self, user: User) -> QuerySet[Assignment]:
        return Assignment.objects.filter(
            document__text__project__in=get_managed_projects(user)
        ).select_related("user")

    @extend_schema(request=AssigningSerializer, responses={204: None})
    def create(self, request: Request) -> Response:
        """Assign documents to one member."""
        request_values = validate_body(AssigningSerializer, request)
        project = get_managed_project_or_404(self.user, request_values["project"])
        values = validate_form(AssignForm(project, request_values)).cleaned_data
        assign_documents(
            project=project,
            documents=values["documents"],
            member=values["member"],
            primary=values["rank"] == "primary",
        )
        return Response(status=204)

    @extend_schema(request=DistributionSerializer, responses=DistributionSerializer)
    @action(["post"], detail=False)
    def spread(self, request: Request) -> Response:
        """Distribute the documents evenly, with a percentage annotated twice."""
        request_values = validate_body(DistributionSerializer, request)
        project = get_managed_project_or_404(self.user, request_values["project"])
        assignment_count, problems = distribute_documents(
            project=project, **validate_form(DistributionForm(project, request_values)).cleaned_data
        )
        return Response({"assigned": assignment_count, "problems": problems})
