"""Starting and reviewing the repair of a system's pronouns."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import capfirst

from annotator.accounts.access import get_authenticated_user
from annotator.translation.access import get_managed_system_or_404
from annotator.translation.forms import SaveRepairForm, StartRepairForm
from annotator.translation.models import System
from annotator.translation.presenters.repairs import build_repair_rows
from annotator.translation.selectors.repairs import (
    find_repair_jobs,
    load_proposed_changes,
)
from annotator.translation.services.repairs import save_repaired_system, start_repair
from corpus.errors import InputError


def _get_repairable_system_or_404(request: HttpRequest, system_id: int) -> System:
    system = get_managed_system_or_404(get_authenticated_user(request), system_id)
    if not system.can_be_repaired:
        raise Http404
    return system


def start_page(request: HttpRequest, system_id: int) -> HttpResponse:
    system = _get_repairable_system_or_404(request, system_id)
    form = StartRepairForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        return redirect(
            start_repair(system=system, user=get_authenticated_user(request), **form.cleaned_data)
        )
    context = {"system": system, "form": form, "jobs": find_repair_jobs(system)[:10]}
    return _render_page(request, "translation/repair.html", system, context)


def review_page(request: HttpRequest, system_id: int, job_id: int) -> HttpResponse:
    system = _get_repairable_system_or_404(request, system_id)
    job = get_object_or_404(find_repair_jobs(system), pk=job_id)
    changes = load_proposed_changes(job)
    form = SaveRepairForm(len(changes), request.POST or None, initial={"name": f"{system.name} repaired"})
    if form.is_valid():
        try:
            repaired = save_repaired_system(system=system, job=job, **form.cleaned_data)
        except InputError as error:
            form.add_error(None, f"{capfirst(str(error))}.")
        else:
            messages.success(request, f"{repaired.name} was added, and {system.name} is as it was.")
            return redirect(repaired)
    left_out = form.cleaned_data.get("left_out", []) if form.is_bound else []
    context = {
        "system": system,
        "job": job,
        "form": form,
        "rows": build_repair_rows(system, changes),
        "left_out": left_out,
    }
    return _render_page(request, "translation/repair_review.html", system, context)


def _render_page(
    request: HttpRequest, template: str, system: System, context: dict[str, object]
) -> HttpResponse:
    return render(request, template, context | {"project": system.document.text.project, "tab": "mt"})
