"""Sorting and pagination of long lists. site/paging.html renders the page links."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

ItemT = TypeVar("ItemT")
QuerySetT = TypeVar("QuerySetT", bound=QuerySet[Any, Any])


def get_page(request: HttpRequest, items: QuerySet[Any, Any] | Sequence[Any], size: int = 50) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def sort_queryset(request: HttpRequest, items: QuerySetT, fields: Mapping[str, str]) -> QuerySetT:
    """Order `items` by the `sort` query parameter. `fields` maps its values to model fields."""
    requested_order = request.GET.get("sort", "")
    field = fields.get(requested_order.removeprefix("-"))
    return items.order_by(f"-{field}" if requested_order.startswith("-") else field, "pk") if field else items


def sort_list(
    request: HttpRequest, items: list[ItemT], keys: Mapping[str, Callable[[ItemT], Any]]
) -> list[ItemT]:
    """Sort `items` by the `sort` query parameter. `keys` maps its values to key functions."""
    requested_order = request.GET.get("sort", "")
    key = keys.get(requested_order.removeprefix("-"))
    return sorted(items, key=key, reverse=requested_order.startswith("-")) if key else items


def get_search_query(request: HttpRequest) -> str:
    """Return the query of site/search.html, without NUL characters, which PostgreSQL rejects."""
    return request.GET.get("name", "").replace("\0", "").strip()
