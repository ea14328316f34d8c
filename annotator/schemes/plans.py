"""Computing a scheme change before anything is locked, so that saves wait only while it is written."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Prefetch, QuerySet

from annotator.annotations.models import Annotation, Coverage
from annotator.annotations.selectors.rewrites import load_rewrite_versions
from annotator.annotations.services.modifications import WORK_FIELDS, update_work_flags
from annotator.annotations.services.rewriting import save_rewrites
from annotator.projects.models import ProjectScheme
from annotator.review.models import Adjudication
from annotator.review.services.decisions import rename_decisions
from annotator.schemes.document_plans import DocumentPlan, compute_document_plan, compute_preview
from annotator.schemes.selectors.rows import load_document_rows
from annotator.site.bulk import update_rows
from corpus.progress import Progress, ignore_progress
from corpus.scheme_changes.effects import Effects
from corpus.scheme_changes.survey import Survey, sum_new_counts


class _DocumentInput(NamedTuple):
    """What one `DocumentPlan` is computed from."""

    annotations: list[Annotation]
    adjudication: Adjudication | None = None
    # Changes whenever the annotations, the adjudication's sources or the tokens change.
    fingerprint: object = None


class SchemeChangePlan:
    """The updates of one scheme change. A document is read once, and again only if it has changed since."""

    def __init__(
        self, survey: Survey, annotations: QuerySet[Annotation], *, only_counts: bool = False
    ) -> None:
        self.survey, self._annotations, self._only_counts = survey, annotations, only_counts
        old, new = survey.old, survey.new
        self._touches_markables = (
            bool(survey.mappings) or old.level != new.level or old.pointer_names != new.pointer_names
        )
        # Both by document id. Each plan was computed from the input's current fingerprint.
        self._inputs: dict[int, _DocumentInput] = {}
        self._document_plans: dict[int, DocumentPlan] = {}

    def compute(self, progress: Progress = ignore_progress) -> None:
        """Compute the plan for the annotations as they are now, without a lock."""
        while True:
            self._update(self._annotations.select_related("annotator", "document__text"), progress)
            # A document is missing if it was corrected while it was read.
            if self._inputs.keys() <= self._document_plans.keys():
                return

    def precompute(self, progress: Progress) -> None:
        """Do as much as possible before the caller takes the locks."""
        if self._touches_markables:
            self.compute(progress)
            # The second pass covers the edits made during the first, which leaves little for `finalize`.
            self.compute()

    def finalize(self, locked_annotations: list[Annotation]) -> None:
        """Make the plan exact. Call inside the transaction that holds the annotations' row locks."""
        self._update(locked_annotations, ignore_progress)

    def compute_effects(self) -> Effects:
        if self._touches_markables:
            plans = (self._document_plans[document_id] for document_id in self._inputs)
            return self.survey.compute_effects(tally for plan in plans for tally in plan.tallies.values())
        annotations = [annotation for source in self._inputs.values() for annotation in source.annotations]
        counts = (
            sum(annotation.pronoun_count for annotation in annotations),
            sum(annotation.complete_count for annotation in annotations),
        )
        return Effects(before=counts, after=counts)

    def write(self, target: ProjectScheme) -> None:
        """Save the plan and move the annotations to `target`. Call after `finalize`, under the same locks."""
        plans = [self._document_plans[document_id] for document_id in self._inputs]
        save_rewrites([updates for plan in plans for updates in plan.row_updates])
        coverage = {
            annotation_id: blocks for plan in plans for annotation_id, blocks in plan.coverage.items()
        }
        Coverage.objects.filter(annotation__in=coverage).delete()
        Coverage.objects.bulk_create(
            Coverage(annotation_id=annotation_id, block=block_index, counts=counts)
            for annotation_id, blocks in coverage.items()
            for block_index, counts in blocks.items()
        )
        annotation_updates: list[tuple[object, ...]] = []
        unmodified_annotations = []
        for document_input, plan in zip(self._inputs.values(), plans, strict=True):
            for annotation in document_input.annotations:
                old_counts = annotation.pronoun_count, annotation.complete_count
                new_counts = (
                    sum_new_counts(plan.tallies[annotation.pk]) if self._touches_markables else old_counts
                )
                if (annotation.scheme_id, old_counts) != (target.pk, new_counts):
                    annotation_updates.append((annotation.pk, target.pk, *new_counts))
                if annotation.is_modified and annotation.pk in plan.unmodified_ids:
                    unmodified_annotations.append(annotation)
            if document_input.adjudication and plan.digests:
                rename_decisions(document_input.adjudication, plan.digests)
        update_rows(Annotation, ["scheme_id", "pronoun_count", "complete_count"], annotation_updates)
        update_rows(Annotation, ["baseline"], [row for plan in plans for row in plan.baselines])
        for annotation in unmodified_annotations:
            annotation.is_modified = False
            update_work_flags(annotation)
            annotation.save(update_fields=WORK_FIELDS)

    def _update(self, annotations: Iterable[Annotation], progress: Progress) -> None:
        by_document: dict[int, list[Annotation]] = {}
        for annotation in annotations:
            by_document.setdefault(annotation.document_id, []).append(annotation)
        if not self._touches_markables:
            self._inputs = {document_id: _DocumentInput(group) for document_id, group in by_document.items()}
            self._document_plans = {document_id: DocumentPlan() for document_id in by_document}
            return
        # Read before the rows, so that a change in between shows as another fingerprint in the next pass.
        previous_inputs, self._inputs = self._inputs, self._load_inputs(by_document)
        self._document_plans = {
            document_id: self._document_plans[document_id]
            for document_id, document_input in self._inputs.items()
            if document_id in self._document_plans
            and previous_inputs[document_id].fingerprint == document_input.fingerprint
        }
        pending = [
            group for document_id, group in by_document.items() if document_id not in self._document_plans
        ]
        with_edits = not self._only_counts and any(mapping.targets for mapping in self.survey.mappings)
        for index, (tokens, rows) in enumerate(load_document_rows(pending, with_edits=with_edits)):
            document = rows[0].annotation.document
            progress(index / len(pending), f"Reading {document}")
            self._document_plans[document.pk] = (
                compute_preview(self.survey, tokens, rows)
                if self._only_counts
                else compute_document_plan(self.survey, tokens, rows, self._inputs[document.pk].adjudication)
            )

    def _load_inputs(self, by_document: dict[int, list[Annotation]]) -> dict[int, _DocumentInput]:
        documents = self._annotations.values("document")
        get_last_rewrite = load_rewrite_versions(Annotation.objects.filter(document__in=documents))
        sources = Prefetch("sources", Annotation.objects.select_related("annotator"))
        queryset = Adjudication.objects.filter(gold__document__in=documents).select_related("gold")
        adjudications = {row.gold.document_id: row for row in queryset.prefetch_related(sources)}
        inputs = {}
        for document_id, annotations in by_document.items():
            adjudication = adjudications.get(document_id)
            adjudicated = [adjudication.gold, *adjudication.sources.all()] if adjudication else []
            versions = [
                [
                    (
                        annotation.pk,
                        annotation.version,
                        str(annotation),
                        get_last_rewrite(document_id, annotation.pk),
                    )
                    for annotation in group
                ]
                for group in (annotations, adjudicated)
            ]
            fingerprint = annotations[0].document.tokens_digest, versions
            inputs[document_id] = _DocumentInput(annotations, adjudication, fingerprint)
        return inputs
