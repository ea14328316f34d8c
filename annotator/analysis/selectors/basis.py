"""The statement that accompanies every metric: what it counted, what it excluded, and why."""

from collections import Counter
from collections.abc import Mapping, Sequence

from annotator.analysis.selectors.scope import AnalysisScope, DocumentExclusion, SelectedAnnotation
from annotator.site.reports import format_count
from corpus.analysis.statistics import PronounCounts

NOT_ALIGNED = "words not aligned yet"
MAX_NAMED_DOCUMENTS = 3


def describe_counts(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{count:,} ({name})" for name, count in counts.items())


def describe_authors(works: Sequence[SelectedAnnotation]) -> str:
    """Say whose annotations `works` are, and how many of them are not finished."""
    document_counts = Counter(work.basis for work in works).most_common()
    authors = "; ".join(f"{basis} for {format_count(count, 'document')}" for basis, count in document_counts)
    partial_count = sum(work.is_partial for work in works)
    partial_note = f" Not finished: {partial_count:,}." if partial_count else ""
    return f"Based on {authors or 'no document'}.{partial_note}"


def describe_exclusions(exclusions: Sequence[DocumentExclusion]) -> str:
    titles_by_reason: dict[str, list[str]] = {}
    for exclusion in exclusions:
        title = f"{exclusion.text} ({exclusion.language.upper()})"
        titles_by_reason.setdefault(exclusion.reason, []).append(title)
    sentences = []
    for reason, titles in titles_by_reason.items():
        names = ", ".join(titles[:MAX_NAMED_DOCUMENTS])
        if len(titles) > MAX_NAMED_DOCUMENTS:
            names += f" and {len(titles) - MAX_NAMED_DOCUMENTS:,} more"
        sentences.append(f"Left out, {reason}: {format_count(len(titles), 'document')}, {names}.")
    return " ".join(sentences)


def describe_basis(
    scope: AnalysisScope, works: Sequence[SelectedAnnotation], exclusions: Sequence[DocumentExclusion]
) -> str:
    """Return the statement for a metric that counted `works` and left out `exclusions`."""
    counts = PronounCounts(scope.load_indexes(works))
    sentences = [describe_authors(works)]
    if any(work.is_partial for work in works):
        sentences.append(
            "Partial work counts only where it was visited, which leaves out "
            f"{format_count(counts.unvisited_token_count, 'token')} and "
            f"{format_count(counts.unvisited_pronoun_count, 'pronoun')}."
        )
    if works:
        pronouns, tokens = (
            format_count(counts.pronoun_count, "pronoun"),
            format_count(counts.token_count, "token"),
        )
        sentences.append(f"Counted: {pronouns} in {tokens}.")
    if counts.suggested_pronoun_count:
        suggestions = format_count(counts.suggested_pronoun_count, "pronoun")
        sentences.append(f"Left out, pre-marked in an imported corpus and not confirmed: {suggestions}.")
    return " ".join([*sentences, describe_exclusions(exclusions)]).strip()


def describe_scope(scope: AnalysisScope) -> str:
    return describe_basis(scope, scope.works, scope.exclusions)
