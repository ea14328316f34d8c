"""What a job or command reports."""

from typing import Literal, NotRequired, TypedDict

from django.template.defaultfilters import pluralize


class ReportEntry(TypedDict):
    """One line of a job's report."""

    kind: Literal["done", "note", "error"]
    text: str
    url: NotRequired[str]


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"
