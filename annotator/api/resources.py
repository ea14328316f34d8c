"""The base view set and the validation helpers of the API's resources."""

from typing import Any, ClassVar, TypeVar

from django import forms
from django.db.models import Model, QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework import exceptions, filters, mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.models import User
from annotator.api.base import get_api_user

ModelT = TypeVar("ModelT", bound=Model)
FormT = TypeVar("FormT", bound=forms.BaseForm)


class IdFilter(filters.BaseFilterBackend):
    """Filters by the view's `id_filters` only, so that a client cannot query other relations."""

    def filter_queryset(self, request: Request, queryset: QuerySet[Any], view: Any) -> QuerySet[Any]:
        for name, lookup in view.id_filters.items():
            if view.action == "list" and name in request.query_params:
                row_id = serializers.IntegerField().run_validation(request.query_params[name])
                queryset = queryset.filter(**{lookup: row_id if 0 <= row_id < 2**63 else 0})
        return queryset

    def get_schema_operation_parameters(self, view: Any) -> list[Any]:
        return [
            {"name": name, "in": OpenApiParameter.QUERY, "schema": {"type": "integer"}}
            for name in view.id_filters
        ]


class ResourceViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[ModelT]):
    """A subclass selects the rows that a user may access; any other row answers 404."""

    lookup_value_converter = "int"
    filter_backends = [IdFilter]
    id_filters: ClassVar[dict[str, str]] = {}
    http_method_names = ["get", "post", "patch", "delete", "head"]

    def get_accessible_queryset(self, user: User) -> QuerySet[ModelT]:
        raise NotImplementedError

    def get_queryset(self) -> QuerySet[ModelT]:
        # Schema generation needs only the model, and may run without an authenticated user.
        is_schema_generation = getattr(self, "swagger_fake_view", False)
        return (
            self.get_accessible_queryset(User(is_superuser=True, pk=0)).none()
            if is_schema_generation
            else self.get_accessible_queryset(self.user)
        )

    def build_page_response(
        self, rows: QuerySet[Any], serializer_class: type[serializers.Serializer[Any]]
    ) -> Response:
        return self.get_paginated_response(serializer_class(self.paginate_queryset(rows), many=True).data)

    @property
    def user(self) -> User:
        return get_api_user(self.request)


def validate_form(form: FormT) -> FormT:
    """Return `form` if it is valid. The API uses the pages' forms, so that both validate alike."""
    if not form.is_valid():
        raise exceptions.ValidationError(
            {name: list(map(str, errors)) for name, errors in form.errors.items()}
        )
    return form


def validate_body(serializer_class: type[serializers.Serializer[Any]], request: Request) -> dict[str, Any]:
    """Return the request's body, validated by `serializer_class`."""
    serializer = serializer_class(data=request.data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
