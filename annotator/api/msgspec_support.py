"""msgspec types in requests, responses and the OpenAPI schema, without a serializer for each."""

from typing import Any, TypeVar

import msgspec
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.formats.json import parse_json

ValueT = TypeVar("ValueT")

_components: dict[str, Any] = {}


def build_json_schema(value_type: Any) -> dict[str, Any]:
    """Return the JSON Schema of `value_type`, for `extend_schema`."""
    [schema], components = msgspec.json.schema_components(
        [value_type], ref_template="#/components/schemas/{name}"
    )
    _components.update(components)
    return schema


def build_body_schema(value_type: Any) -> dict[str, Any]:
    return {"application/json": build_json_schema(value_type)}


def add_schema_components(result: dict[str, Any], **context: object) -> dict[str, Any]:
    """A drf-spectacular postprocessing hook that adds the components which those schemas refer to."""
    result["components"].setdefault("schemas", {}).update(_components)
    return result


def parse_body(request: Request, value_type: type[ValueT]) -> ValueT:
    try:
        return parse_json(request.body, value_type)
    except msgspec.DecodeError as error:
        raise exceptions.ParseError(str(error)) from error


def build_response(value: object, status: int = 200) -> Response:
    return Response(msgspec.to_builtins(value), status)
