"""URLs of the cases that a metric counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlencode


@dataclass(frozen=True)
class CaseLinks:
    """Returns a URL when called with the fields of a `corpus.agreement.cases.CaseSelector`."""

    path: str
    filters: dict[str, str | int | list[str]]
    # The dashboard's query string, for the back link. Unlike `filters`, it is never narrowed.
    back: str = ""

    def filter_annotators(self, annotators: Sequence[str]) -> "CaseLinks":
        return replace(self, filters=self.filters | {"annotators": list(annotators)})

    def filter_document(self, document_id: int) -> "CaseLinks":
        return replace(self, filters=self.filters | {"document": document_id})

    def __call__(self, **selector: str | bool) -> str:
        query = {
            key: value for key, value in (self.filters | selector | {"back": self.back}).items() if value
        }
        return f"{self.path}?{urlencode(query, doseq=True)}"
