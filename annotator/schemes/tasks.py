"""The task functions of scheme changes. `annotator.schemes.jobs` starts them and reads their results."""

from typing import Any

from django.urls import reverse

from annotator.jobs.models import Job
from annotator.jobs.registry import register_task
from annotator.schemes import changing
from annotator.schemes.jobs import APPLY_TASK, PREVIEW_TASK, load_proposal, save_effects
from annotator.site.reports import ReportEntry
from corpus.progress import Progress


@register_task(PREVIEW_TASK)
def preview_change(job: Job, progress: Progress, *, form: object, **arguments: Any) -> list[ReportEntry]:
    save_effects(job, changing.preview(load_proposal(job), progress))
    entry = ReportEntry(kind="done", text="Nothing is changed yet. See what the change affects.")
    if form:
        entry["url"] = reverse("scheme-preview", args=[job.project_id, job.pk])
    return [entry]


@register_task(APPLY_TASK)
def apply_change(job: Job, progress: Progress, *, form: object, **arguments: Any) -> list[ReportEntry]:
    def save_outcome(outcome: changing.SchemeChangeResult) -> None:
        job.report = [
            ReportEntry(kind="done", text=outcome.message, url=reverse("schemes", args=[job.project_id]))
        ]
        job.save(update_fields=["report"])
        if not form:
            save_effects(job, outcome.effects)

    # A job that already has a report committed its change and was interrupted afterwards.
    if not job.report:
        changing.apply(load_proposal(job), progress, save_outcome)
    return list(job.report)
