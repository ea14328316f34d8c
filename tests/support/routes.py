"""Every URL of the site, for the tests and benchmarks that must not miss one."""

import re
from collections.abc import Iterable, Iterator, Mapping

from django.urls import URLPattern, URLResolver, get_resolver


def get_routes() -> dict[str, str]:
    """Each URL's pattern, by its name."""
    named_routes = list(_walk_patterns(get_resolver().url_patterns, "/"))
    assert len(dict(named_routes)) == len(named_routes), "every URL needs a name of its own"
    return dict(named_routes)


def get_route_parameters(route: str) -> list[str]:
    return re.findall(r"<(?:\w+:)?(\w+)>", route)


def fill_route(route: str, values: Mapping[str, object]) -> str:
    return re.sub(r"<(?:\w+:)?(\w+)>", lambda match: str(values[match[1]]), route)


def _walk_patterns(patterns: Iterable[URLPattern | URLResolver], prefix: str) -> Iterator[tuple[str, str]]:
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from _walk_patterns(pattern.url_patterns, f"{prefix}{pattern.pattern}")
        else:
            yield str(pattern.name), f"{prefix}{pattern.pattern}"
