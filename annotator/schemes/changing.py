"""Previewing a proposal, or applying it in one transaction."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
from django.db import transaction

from annotator.annotations.models import Annotation, SchemeChange
from annotator.annotations.services.rewriting import lock_annotations
from annotator.projects.models import ProjectScheme
from annotator.projects.services import lock_project, lock_scheme
from annotator.schemes.plans import SchemeChangePlan
from annotator.schemes.proposals import Proposal, StaleSchemeError
from annotator.site.bulk import insert_rows
from corpus.progress import Progress, ignore_progress
from corpus.scheme_changes.effects import Effects
from corpus.scheme_changes.mapping import ValueMapping


class SchemeChangeResult(NamedTuple):
    effects: Effects
    message: str


def preview(proposal: Proposal, progress: Progress = ignore_progress) -> Effects:
    plan = SchemeChangePlan(proposal.build_survey(), proposal.annotations, only_counts=True)
    plan.compute(progress)
    return _compute_effects(plan, proposal)


def apply(
    proposal: Proposal,
    progress: Progress = ignore_progress,
    save_result: Callable[[SchemeChangeResult], None] | None = None,
) -> SchemeChangeResult:
    """Apply `proposal`.

    `save_result` is called inside the transaction, so its writes commit with the change.
    """
    proposal.check_digest()
    source, target = proposal.stored, proposal.target
    planned_definitions = source.definition, target.definition
    plan = SchemeChangePlan(proposal.build_survey(), proposal.annotations)
    plan.precompute(progress)
    progress(1, "Saving")
    with transaction.atomic():
        try:
            for scheme in sorted((source, target), key=lambda scheme: scheme.pk):
                lock_scheme(scheme)
        except ProjectScheme.DoesNotExist:
            raise StaleSchemeError from None
        if planned_definitions != (source.definition, target.definition):
            raise StaleSchemeError
        annotations = _lock_annotations(proposal)
        # Meanwhile, an annotation may have got markables on a level that the target lacks.
        if (new_scheme := proposal.build_new_scheme()) != plan.survey.new:
            plan = SchemeChangePlan(proposal.build_survey(), proposal.annotations)
        plan.finalize(annotations)
        outcome = SchemeChangeResult(
            _compute_effects(plan, proposal),
            proposal.describe_result(len({annotation.document_id for annotation in annotations})),
        )
        _record_change(source, annotations, plan.survey.mappings)
        if new_scheme != target.scheme:
            if target != source:
                _record_change(target, lock_annotations(target.annotations.all()), [])
            target.definition = msgspec.json.encode(new_scheme).decode()
            target.save(update_fields=["definition"])
        plan.write(target)
        if save_result:
            save_result(outcome)
    return outcome


def _lock_annotations(proposal: Proposal) -> list[Annotation]:
    """Lock the proposal's annotations, and keep new ones off its scheme until the transaction ends.

    Copies are made under their original's lock. Other annotations get their scheme under the project's lock,
    which writers take after the annotations' locks, so the second pass finds what they added meanwhile.
    """
    lock_annotations(proposal.annotations)
    lock_project(proposal.stored.project_id)
    return lock_annotations(proposal.annotations)


def _compute_effects(plan: SchemeChangePlan, proposal: Proposal) -> Effects:
    effects = plan.compute_effects()
    effects.added_levels = [
        level.name for level in plan.survey.new.levels[len(proposal.target.scheme.levels) :]
    ]
    effects.role_changes = proposal.describe_role_changes()
    return effects


def _record_change(
    old_scheme: ProjectScheme, annotations: list[Annotation], mappings: list[ValueMapping]
) -> None:
    if annotations:
        content = msgspec.json.encode(mappings).decode()
        change = old_scheme.project.scheme_changes.create(before=old_scheme.digest, content=content)
        table = SchemeChange.annotations.through._meta.db_table
        insert_rows(
            table,
            ["schemechange_id", "annotation_id"],
            ((change.pk, annotation.pk) for annotation in annotations),
        )
