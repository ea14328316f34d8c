"""The page that shows what a change of scheme affects, and asks for each value's target."""

from typing import NamedTuple

import msgspec
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import get_authenticated_user
from annotator.projects.access import get_managed_project_or_404
from annotator.schemes import changing, jobs
from annotator.schemes.answers import Answer
from annotator.schemes.proposals import Proposal, StaleSchemeError
from corpus.scheme_changes.checks import find_key_changes
from corpus.scheme_changes.effects import Choices, Effect, Effects, Transition
from corpus.scheme_changes.mapping import Target

_CAUSE_LABELS = {
    "renamed": "is renamed",
    "removed": "is no longer in the scheme",
    "inapplicable": "no longer applies to these markables",
    "default": "is implied here, but is no longer the first value",
}
_CONTROL_FIELDS = {"csrfmiddlewaretoken", "step", "choice", "previewed"}


class PostedForm(NamedTuple):
    """The URL and the fields that the preview page posts back."""

    path: str
    fields: list[tuple[str, str]]


class TargetOption(NamedTuple):
    value: str
    label: str
    selected: bool


def _build_options(effect: Effect, change: Transition, choices: Choices) -> list[TargetOption]:
    usage = effect.usage
    selected_target = choices.get(usage, change.suggest_targets().get(usage))

    def build_option(target: Target | None) -> TargetOption:
        label = "Keep as it is"
        if target:
            label = f"Map to {target.name}: {target.value}" if target.value else f"Move to {target.name}"
        return TargetOption(
            msgspec.json.encode(Answer(effect.level, usage, target)).decode(),
            label,
            target == selected_target,
        )

    return [build_option(target) for target in (None, *change.list_targets(usage))]


def preview_or_apply(request: HttpRequest, proposal: Proposal, *, success_url: str) -> HttpResponse:
    """Show the preview or make the change, through a job if it is large. May raise InputError."""
    posted_fields = [
        (name, value)
        for name, values in request.POST.lists()
        if name not in _CONTROL_FIELDS
        for value in values
    ]
    form = PostedForm(request.path, posted_fields)
    if job := jobs.start_if_large(proposal, get_authenticated_user(request), form):
        return (
            redirect(job)
            if proposal.change_request.apply
            else redirect("scheme-preview", job.project_id, job.pk)
        )
    if not proposal.change_request.apply:
        return _render_preview(request, proposal, changing.preview(proposal), form)
    messages.success(request, changing.apply(proposal).message)
    return redirect(success_url)


def job_preview(request: HttpRequest, project_id: int, job_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    job = get_object_or_404(jobs.get_preview_jobs(project), pk=job_id)
    if job.active:
        return render(request, "jobs/job.html", {"job": job, "project": project}, status=202)
    if (effects := jobs.load_effects(job)) is None or not job.arguments["form"]:
        return redirect(job)
    try:
        return _render_preview(request, jobs.load_proposal(job), effects, PostedForm(*job.arguments["form"]))
    except StaleSchemeError:
        messages.warning(request, "The scheme has changed since that preview.")
        return redirect("schemes", project.pk)


def _render_preview(
    request: HttpRequest, proposal: Proposal, effects: Effects, form: PostedForm
) -> HttpResponse:
    stored, changes_by_level = proposal.stored, {change.old.name: change for change in proposal.changes}
    annotated_change = proposal.get_annotated_change()
    context = {
        "project": stored.project,
        "tab": "schemes",
        "stored": stored,
        "title": proposal.title,
        "previewed": proposal.digest,
        "effects": effects,
        "rows": [
            (
                row,
                _CAUSE_LABELS[row.cause],
                _build_options(row, changes_by_level[row.level], proposal.choices.get(row.level, {})),
            )
            for row in effects.rows
            if row.cause != "asked"
        ],
        "asked": [row for row in effects.rows if row.cause == "asked"],
        "keys": find_key_changes(annotated_change.old, annotated_change.new) if annotated_change else [],
        "form": form,
    }
    return render(request, "schemes/preview.html", context)
