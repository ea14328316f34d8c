"""Relabelling search results in gold: a preview, one edit for each document, and undo."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotator.accounts.models import User
from annotator.analysis.models import Relabelling
from annotator.analysis.selectors.concordance import SearchResults
from annotator.analysis.selectors.scope import SelectedAnnotation
from annotator.annotations.choices import Kind, Status
from annotator.annotations.models import Annotation, StoredEdit
from annotator.annotations.querysets import build_status_expression
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.rewriting import lock_annotations
from annotator.annotations.services.store import load_document
from annotator.annotations.services.undo import UndoResult, undo_edits
from annotator.projects.models import Project
from annotator.review.services.gold import start_gold
from annotator.site.reports import format_count
from corpus import limits
from corpus.analysis.relabel import relabel_markable
from corpus.analysis.search import get_hit_mention
from corpus.document import Document
from corpus.errors import InputError, StaleVersionError
from corpus.excerpt import ExcerptPiece, build_excerpt
from corpus.markable import Key, Markable
from corpus.span import Span

NO_GOLD = "its document has no gold"
NOT_ANNOTATED = "nobody has annotated its document"
# A label in such gold would be in no search or metric.
INACTIVE_GOLD_REASONS = {
    Status.UNFINISHED_GOLD: "its document's gold does not count until the adjudication is finished",
    Status.SET_ASIDE: "its document's gold is set aside, and does not count",
}


class StalePreviewError(StaleVersionError, InputError):
    def __init__(self) -> None:
        super().__init__("the annotations have changed since the preview, so nothing was relabelled")


class LabelChange(NamedTuple):
    work: SelectedAnnotation
    before: Markable
    after: Markable
    context: list[ExcerptPiece]

    @property
    def dropped(self) -> list[str]:
        """The attributes whose values are removed with the old label."""
        return [name for name in self.before.values if name not in self.after.values]


@dataclass
class RelabellingPlan:
    # The arguments of `plan_relabelling`.
    results: SearchResults
    selected: Collection[str] | None
    attribute: str
    value: str
    begin_gold: bool
    changes: list[LabelChange] = field(default_factory=list)
    # How many results stay as they are, by reason.
    skipped: Counter[str] = field(default_factory=Counter)
    # Documents without gold, which would be begun as a copy of the annotation that was searched.
    new_gold: list[SelectedAnnotation] = field(default_factory=list)

    @property
    def digest(self) -> str:
        changes = [(change.work.document_id, change.before, change.after) for change in self.changes]
        gold_sources = [(work.annotation_id, work.is_partial) for work in self.new_gold]
        return hashlib.sha256(repr((changes, gold_sources)).encode()).hexdigest()

    @property
    def notes(self) -> list[str]:
        """What will count once the plan is applied."""
        notes = []
        if self.new_gold:
            notes.append(
                f"Gold is begun for {format_count(len(self.new_gold), 'document')}. From then on it counts "
                "there in place of the annotators' work, whatever they edit later, and it stays after an "
                "undo. Adjudicate adds another annotator's work to it; setting it aside makes theirs count."
            )
        if partial_count := sum(
            work.is_partial or work.status == Status.STARTING_POINT for work in self.new_gold
        ):
            notes.append(
                f"For {format_count(partial_count, 'document')} it copies work that is not finished, so it "
                "counts only where it was visited."
            )
        if any(change.work.status != Status.GOLD for change in self.changes) and self.results.scope.annotator:
            notes.append(
                f"The new labels count in gold. A search of {self.changes[0].work.basis} will not show them."
            )
        return notes


def plan_relabelling(
    results: SearchResults, selected: Collection[str] | None, label: tuple[str, str], *, begin_gold: bool
) -> RelabellingPlan:
    """Return the changes that setting `label`, an (attribute, value), would make. Nothing is written.

    `selected` identifies results as "ANNOTATION:MARKABLE", and None means all. If `begin_gold`, a document
    without gold gets a copy of the annotation that was searched.
    """
    plan = RelabellingPlan(results, selected, *label, begin_gold=begin_gold)
    if selected is None and len(results) > limits.RELABELLED_AT_ONCE:
        raise InputError(f"at most {limits.RELABELLED_AT_ONCE:,} results can be relabelled at once")
    annotations = Annotation.objects.filter(document__text__project=results.scope.project)
    golds = annotations.filter(kind=Kind.GOLD)
    gold_rows = golds.values_list("document", "pk", build_status_expression())
    gold_states = {document_id: (gold_id, status) for document_id, gold_id, status in gold_rows}
    missing_selections = set(selected or ())
    for work, hits in results.hits:
        mentions = [get_hit_mention(hit, results.indexes[work]) for hit in hits]
        plan.skipped.update("it is no markable" for mention in mentions if not mention and selected is None)
        spans = {
            mention.id: mention.span
            for mention in mentions
            if mention and (selected is None or f"{work.annotation_id}:{mention.id}" in selected)
        }
        if not spans:
            continue
        missing_selections -= {f"{work.annotation_id}:{markable_id}" for markable_id in spans}
        gold_id, gold_status = gold_states.get(work.document_id, (None, None))
        if gold_status:
            skip_reason = INACTIVE_GOLD_REASONS.get(Status(gold_status))
        elif not work.is_counted:
            skip_reason = NOT_ANNOTATED
        else:
            skip_reason = None if begin_gold else NO_GOLD
        if skip_reason:
            plan.skipped[skip_reason] += len(spans)
            continue
        annotation = annotations.select_related("scheme", "document__text").get(
            pk=gold_id or work.annotation_id
        )
        changes = _plan_changes(plan, work, load_document(annotation), spans)
        plan.changes += changes
        if changes and gold_id is None:
            plan.new_gold.append(work)
    plan.skipped.update("it is no longer among the results" for _ in missing_selections)
    return plan


def _plan_changes(
    plan: RelabellingPlan, work: SelectedAnnotation, gold: Document, spans: Mapping[str, Span]
) -> list[LabelChange]:
    """`spans` are the chosen results of `work`, by markable id. Adds to `plan.skipped`."""
    by_span = {mention.span: mention for mention in gold.mentions}
    changes = {}
    for markable_id, span in spans.items():
        # An annotator's ids may differ from gold's, so markables are matched by span.
        same_id = gold.by_key.get((gold.scheme.level, markable_id))
        markable = same_id if same_id and same_id.span == span else by_span.get(span)
        try:
            if markable is None:
                raise InputError("gold has no markable on its words")
            after = relabel_markable(gold, markable, plan.attribute, plan.value)
        except InputError as error:
            plan.skipped[str(error)] += 1
        else:
            changes[markable.id] = LabelChange(work, markable, after, build_excerpt(gold.tokens, span))
    return list(changes.values())


@transaction.atomic
def apply_relabelling(project: Project, plan: RelabellingPlan, author: User) -> Relabelling:
    """Apply all of `plan`. Raises StalePreviewError unless planning again under the lock gives the same."""
    changes_by_work: dict[SelectedAnnotation, list[LabelChange]] = {}
    for change in plan.changes:
        changes_by_work.setdefault(change.work, []).append(change)
    if not changes_by_work:
        raise InputError("there is nothing to relabel")
    document_ids = [work.document_id for work in changes_by_work]
    annotations = {
        annotation.pk: annotation
        for annotation in lock_annotations(Annotation.objects.filter(document__in=document_ids))
    }
    # A copy of the scope has none of its cached annotations.
    results = SearchResults(replace(plan.results.scope), plan.results.query, plan.results.target)
    label = (plan.attribute, plan.value)
    if plan_relabelling(results, plan.selected, label, begin_gold=plan.begin_gold).digest != plan.digest:
        raise StalePreviewError
    golds = {gold.document_id: gold for gold in annotations.values() if gold.kind == Kind.GOLD}
    relabelling = project.relabellings.create(
        author=author, attribute=plan.attribute, value=plan.value, count=len(plan.changes)
    )
    for work, changes in changes_by_work.items():
        searched = annotations[work.annotation_id]
        gold = golds.get(work.document_id) or start_gold(searched.document, [searched])
        if revise_annotation(annotation=gold, author=author, new_states=partial(_get_new_states, changes)):
            relabelling.edits.add(gold.edits.get(version=gold.version))
    return relabelling


def _get_new_states(changes: list[LabelChange], _: Document) -> dict[Key, Markable]:
    return {change.after.key: change.after for change in changes}


@transaction.atomic
def undo_relabelling(relabelling: Relabelling, author: User) -> UndoResult:
    """Restore the earlier labels, as `undo_edits` does. The undo is kept until every label is restored."""
    rows = Relabelling.objects.filter(pk=relabelling.pk)
    if rows.select_for_update().get().undone_at:
        raise InputError("this was undone already")
    if relabelling.edits.exclude(annotation__document__text__project=relabelling.project_id).exists():
        raise InputError(
            "nothing was undone, because a relabelled text was deleted; "
            "restore it or delete it permanently first"
        )
    later_relabellings = Relabelling.objects.filter(
        project=relabelling.project_id, pk__gt=relabelling.pk, undone_at=None
    )
    result = undo_edits(
        relabelling.edits.all(),
        later_edits=StoredEdit.objects.filter(pk__in=later_relabellings.values("edits")),
        operation_name="relabelling",
        author=author,
    )
    rows.update(
        restored_count=F("restored_count") + result.restored_count,
        undone_at=None if result.changed_count else timezone.now(),
    )
    return result


def get_settable_labels(project: Project) -> dict[str, list[str]]:
    """Return the nominal values that the project's schemes allow, by attribute."""
    values_by_attribute: dict[str, dict[str, None]] = {}
    for project_scheme in project.schemes.all():
        for attribute in project_scheme.scheme.rules.level.attributes:
            names = (value.name.lower() for value in attribute.values if attribute.kind == "nominal")
            for name in names:
                if name != attribute.unlabelled:
                    values_by_attribute.setdefault(attribute.name.lower(), {})[name] = None
    return {name: list(values) for name, values in values_by_attribute.items()}
