"""Concordance URLs for the examples that a metric counts."""

from collections.abc import Callable

from django.urls import reverse
from django.utils.http import urlencode

from annotator.analysis.selectors.scope import AnalysisScope

# Takes fields of the search form as keyword arguments, and returns a URL.
ExampleUrlBuilder = Callable[..., str]


def create_example_url_builder(scope: AnalysisScope) -> ExampleUrlBuilder:
    path = reverse("concordance", args=[scope.project.pk])
    filters = {"annotator": scope.annotator, "genre": scope.genre, "text": scope.text, "counted": "on"}

    def build_url(**conditions: str | int | None) -> str:
        parameters = {
            name: value for name, value in (filters | conditions).items() if value not in ("", None)
        }
        return f"{path}?{urlencode(parameters)}"

    return build_url


def omit_example_url(**conditions: object) -> str:
    return ""
