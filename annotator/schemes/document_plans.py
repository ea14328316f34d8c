"""Computing what a scheme change does to one document's rows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import msgspec

from annotator.annotations.choices import Baseline, Kind
from annotator.annotations.models import Annotation
from annotator.annotations.services.coverage import CoverageBlocks
from annotator.annotations.services.modifications import has_modified_rows
from annotator.annotations.services.rewriting import RowUpdates, StateRewriter, compute_level_coverage
from annotator.annotations.services.store import DELETED, load_document
from annotator.review.models import Adjudication
from annotator.review.services.decisions import compute_item_digests, find_digest_changes
from annotator.schemes.selectors.rows import AnnotationRows
from corpus.adjudication.items import AdjudicationItems
from corpus.document import Document, Tokens
from corpus.labelled import is_labelled
from corpus.markable import DECISIONS, Markable
from corpus.scheme import Scheme
from corpus.scheme_changes.mapping import apply_mappings
from corpus.scheme_changes.survey import MappingResult, Survey

_decode_markables = msgspec.json.Decoder(list[Markable]).decode


@dataclass
class DocumentPlan:
    # Both by annotation id.
    tallies: dict[int, Counter[MappingResult]] = field(default_factory=dict)
    coverage: dict[int, CoverageBlocks] = field(default_factory=dict)
    row_updates: list[RowUpdates] = field(default_factory=list)
    # The new digest for each old one that gold's decisions may be named after.
    digests: dict[str, str] = field(default_factory=dict)
    # Annotations that equal their baseline afterwards, which can result from merging two values.
    unmodified_ids: set[int] = field(default_factory=set)
    # The id and new baseline of a starting point that is a labelled corpus on only one of the two levels.
    baselines: list[tuple[int, Baseline]] = field(default_factory=list)


class _DocumentVersions(NamedTuple):
    old: Document
    new: Document


class _DocumentStates:
    """A document's distinct states. Its annotations began as copies, so they share most of them."""

    def __init__(self, survey: Survey, tokens: Tokens, annotation_rows: list[AnnotationRows]) -> None:
        self._survey, self._tokens = survey, tokens
        self._document = annotation_rows[0].annotation.document
        self.current_states = {
            rows.annotation: [state for _, state, *_ in rows.markables if state != DELETED]
            for rows in annotation_rows
        }
        initial_states = {initial for rows in annotation_rows for _, _, initial, *_ in rows.markables}
        states = list((initial_states - {"", DELETED}).union(*self.current_states.values()))
        # Both by encoded state.
        self.markables = dict(zip(states, _decode_markables(f"[{','.join(states)}]"), strict=True))
        self.results = {
            state: survey.get_result(markable, tokens) for state, markable in self.markables.items()
        }

    def count_results(self) -> dict[int, Counter[MappingResult]]:
        return {
            annotation.pk: self._survey.count_results(
                f"{annotation.document}, {annotation}",
                self.build_document(self._survey.old, [self.markables[state] for state in states]),
                [self.results[state] for state in states],
            )
            for annotation, states in self.current_states.items()
        }

    def build_document(self, scheme: Scheme, markables: list[Markable]) -> Document:
        return Document(
            name=self._document.text.name,
            language=self._document.language,
            tokens=self._tokens,
            scheme=scheme,
            markables=markables,
        )


def compute_preview(survey: Survey, tokens: Tokens, annotation_rows: list[AnnotationRows]) -> DocumentPlan:
    """Return a plan that has only its `tallies`."""
    return DocumentPlan(_DocumentStates(survey, tokens, annotation_rows).count_results())


def compute_document_plan(
    survey: Survey, tokens: Tokens, annotation_rows: list[AnnotationRows], adjudication: Adjudication | None
) -> DocumentPlan:
    states = _DocumentStates(survey, tokens, annotation_rows)
    plan = DocumentPlan(states.count_results())
    transform = partial(apply_mappings, mappings=survey.mappings, tokens=tokens)
    old_markables = states.markables
    new_markables = {
        state: transform(markable) if states.results[state].is_mapped else markable
        for state, markable in old_markables.items()
    }
    rewriter = StateRewriter(transform, survey.new, new_markables)

    def build_versions(annotation: Annotation) -> _DocumentVersions:
        if annotation not in states.current_states:
            # It has another scheme, so the change does not affect it.
            document = load_document(annotation)
            return _DocumentVersions(document, document)
        current = [
            state for state in states.current_states[annotation] if old_markables[state].level != DECISIONS
        ]
        return _DocumentVersions(
            states.build_document(survey.old, [old_markables[state] for state in current]),
            states.build_document(survey.new, [new_markables[state] for state in current]),
        )

    for rows in annotation_rows:
        annotation = rows.annotation
        plan.row_updates.append(rewriter.compute_updates(rows.markables, rows.edits))
        if _becomes_unmodified(rows, rewriter):
            plan.unmodified_ids.add(annotation.pk)
        if survey.old.level == survey.new.level:
            continue
        markables = (new_markables[state] for state in states.current_states[annotation])
        plan.coverage[annotation.pk] = compute_level_coverage(annotation, markables, survey.new.level)
        if annotation.kind == Kind.START:
            was_corpus, is_corpus = map(is_labelled, build_versions(annotation))
            if was_corpus != is_corpus:
                plan.baselines.append((annotation.pk, Baseline.WHOLE if is_corpus else Baseline.PARTIAL))
    if adjudication:
        plan.digests = _compute_new_digests(adjudication, build_versions)
    return plan


def _becomes_unmodified(rows: AnnotationRows, rewriter: StateRewriter) -> bool:
    old_rows = [(state, initial) for _, state, initial, *_ in rows.markables if initial]
    new_rows = [
        (rewriter.rewrite_state(state).encoded, rewriter.rewrite_state(initial).encoded)
        for state, initial in old_rows
    ]
    return new_rows != old_rows and not has_modified_rows(new_rows)


def _compute_new_digests(
    adjudication: Adjudication, build_versions: Callable[[Annotation], _DocumentVersions]
) -> dict[str, str]:
    sources = {str(source): build_versions(source) for source in sorted(adjudication.sources.all(), key=str)}
    old_items = AdjudicationItems({name: versions.old for name, versions in sources.items()})
    new_items = AdjudicationItems({name: versions.new for name, versions in sources.items()})
    return find_digest_changes(compute_item_digests(old_items), compute_item_digests(new_items))
