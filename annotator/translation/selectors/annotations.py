"""Loading and describing the annotations that suites and repairs are based on."""

from collections import Counter
from collections.abc import Collection, Iterable

from annotator.annotations.models import Annotation
from annotator.annotations.services.store import load_document
from annotator.site.reports import format_count
from annotator.site.snapshot import read_snapshot
from corpus.document import Document


def describe_text_counts(heading: str, labels: Iterable[str]) -> str:
    """For example "Left out: 2 texts (not annotated)." `labels` has one entry for each text."""
    parts = [
        f"{format_count(text_count, 'text')} ({label})" for label, text_count in Counter(labels).most_common()
    ]
    return f"{heading}: {', '.join(parts)}." if parts else ""


def describe_annotations(statuses: Iterable[str], exclusions: Iterable[str]) -> str:
    """`statuses` and `exclusions` have an entry for each text that was used, or left out."""
    sentences = describe_text_counts("Labels from", statuses), describe_text_counts("Left out", exclusions)
    return " ".join(filter(None, sentences))


def load_preferred_documents(document_ids: Collection[int]) -> tuple[list[Document], str]:
    """Return the work that counts for these documents, and a description of it and of what is missing."""
    annotations = Annotation.objects.filter(document__in=document_ids)
    with read_snapshot():
        preferred = annotations.preferred()
        documents = list(map(load_document, preferred.select_related("document__text", "scheme")))
        statuses = [status.describe() for status in preferred.get_statuses().values()]
        return documents, describe_annotations(statuses, annotations.get_document_exclusions().values())
