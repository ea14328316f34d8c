"""Inter-annotator agreement. docs/agreement.md defines each metric."""

from collections.abc import Collection, Iterable, Mapping

from corpus.agreement.comparison import AnnotationComparison
from corpus.agreement.report import Report, build_report
from corpus.document import Document

__all__ = ["Report", "agreement"]


def agreement(documents: Iterable[Mapping[str, Document]], partial: Collection[str] = ()) -> Report:
    """Return the metrics pooled over `documents`, each a mapping from annotator to annotation.

    The work of the annotators named in `partial` is unfinished, and counts only where it was visited.
    """
    tallies = [AnnotationComparison(annotations, partial).compute_tally() for annotations in documents]
    return build_report(tallies, list(dict.fromkeys(name for tally in tallies for name in tally.annotators)))
