"""Creating and reviewing a suite."""

from collections import Counter
from contextlib import suppress
from io import BytesIO
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, F
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.jobs.services.queue import start_job
from annotator.projects.access import get_managed_project_or_404
from annotator.site.forms import report_errors
from annotator.site.paging import get_page
from annotator.translation.access import get_managed_suite_or_404, get_suite_tasks
from annotator.translation.forms import QuotaForm, SampleSuiteForm, SuiteFileForm
from annotator.translation.models import Item, ItemStatus, Judgement, JudgingTask, Suite
from annotator.translation.selectors.basis import describe_sources, get_inactive_annotations
from annotator.translation.selectors.suites import (
    compute_item_revision,
    compute_sample_revision,
    decode_item,
    decode_text,
)
from annotator.translation.services import suites
from annotator.translation.services.suite_files import export_suite
from annotator.translation.tasks import run_suite_import, run_suite_sampling
from annotator.translation.views.systems import TAB
from corpus.errors import InputError
from corpus.names import sanitize_file_name
from corpus.translation import suite as corpus
from corpus.translation.categories import CATEGORIES
from corpus.translation.display import build_highlighted_display


def get_suite_context(suite: Suite, part: str) -> dict[str, Any]:
    """Return the context of translation/suite_base.html. `part` names the active tab."""
    corrected = suite.get_active_texts().exclude(tokens_digest=F("document__tokens_digest"))
    inactive = get_inactive_annotations(suite)
    return TAB | {
        "project": suite.project,
        "suite": suite,
        "part": part,
        "has_selection": JudgingTask.SELECTION in get_suite_tasks(suite),
        "corrected": list(corrected.values_list("document__text__name", flat=True)),
        "inactive_annotations": [
            (text, inactive[text.pk])
            for text in suite.get_active_texts().filter(pk__in=inactive).defer("content")
        ],
        "sample_revision": "" if suite.is_frozen else compute_sample_revision(suite),
        "deleted": suite.frozen_size - suite.get_active_items().count() if suite.frozen_size else 0,
    }


def new_suite_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    is_upload = "upload" in request.POST
    form = SampleSuiteForm(project, None if is_upload else request.POST or None)
    upload = SuiteFileForm(request.POST, request.FILES) if is_upload else SuiteFileForm()
    try:
        if upload.is_valid():
            file, name = upload.cleaned_data["file"], upload.cleaned_data["name"]
            job = start_job(
                run_suite_import,
                project=project,
                user=get_authenticated_user(request),
                title=f"Add the suite in {file.name}",
                arguments={"name": name and suites.validate_suite_name(project, name)},
                uploads=[(file.name, file.read())],
            )
            return redirect(job)
        if form.is_valid():
            values = form.cleaned_data
            arguments = {
                "name": suites.validate_suite_name(project, values["name"]),
                "language": values["language"],
                "document_ids": [document.pk for document in values["documents"]],
                "quotas": form.get_quotas(),
                "seed": values["seed"],
            }
            title = f"Sample the suite {arguments['name']}"
            user = get_authenticated_user(request)
            return redirect(
                start_job(run_suite_sampling, project=project, user=user, title=title, arguments=arguments)
            )
    except InputError as error:
        (upload if is_upload else form).add_error(None, f"{error if error.file else capfirst(error.cause)}.")
    context = {"project": project, "form": form, "upload": upload}
    return render(request, "translation/new_suite.html", TAB | context)


def review_page(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite = get_managed_suite_or_404(get_authenticated_user(request), suite_id)
    standing = ItemStatus.REJECTED if "rejected" in request.GET else ItemStatus.DRAWN
    category = request.GET.get("category", "")
    items = suite.get_active_items().filter(standing=standing)
    page = get_page(request, items.filter(category=category) if category in CATEGORIES else items, 25)
    texts = {row.pk: decode_text(row) for row in suite.texts.filter(pk__in={row.text_id for row in page})}
    counted = suite.get_active_items().order_by().values_list("category", "standing").annotate(Count("pk"))
    sizes = Counter({(name, standing): item_count for name, standing, item_count in counted})
    context = {
        "page": page,
        "rows": [_build_item_context(row, texts[row.text_id]) for row in page],
        "categories": [
            (
                definition,
                suite.quotas.get(name, 0),
                sizes[name, ItemStatus.DRAWN],
                sizes[name, ItemStatus.SPARE],
            )
            for name, definition in CATEGORIES.items()
        ],
        "shown": CATEGORIES.get(category),
        "shows_rejected": standing == ItemStatus.REJECTED,
        "rejected": sum(sizes[name, ItemStatus.REJECTED] for name in CATEGORIES),
        "form": QuotaForm(
            initial={"seed": suite.seed, **suite.quotas}, stored_values=_get_draw_settings(suite)
        ),
        "sources": describe_sources(suite),
        "judgements": Judgement.objects.filter(case__item__text__suite=suite).count(),
    }
    return render(request, "translation/review.html", get_suite_context(suite, "pronouns") | context)


def _get_draw_settings(suite: Suite) -> dict[str, int]:
    quotas = {category.label: suite.quotas.get(name, 0) for name, category in CATEGORIES.items()}
    return {"Seed": suite.seed, **quotas}


def _build_item_context(row: Item, text: corpus.SuiteFileText) -> dict[str, Any]:
    item = decode_item(row)
    form = text.get_word(item.pronoun).lower()
    return {
        "pk": row.pk,
        "revision": compute_item_revision(row),
        "text": text.name,
        "sentence": item.pronoun[0] + 1,
        "category": CATEGORIES[item.category],
        "choices": [
            category
            for category in CATEGORIES.values()
            if form in category.forms and (item.antecedent or not category.is_anaphoric)
        ],
        "words": [
            (f"{position[0]}-{position[1]}", text.get_word(position), position in item.heads)
            for position in item.antecedent
        ],
        "expected": row.expected,
        "display": build_highlighted_display(text, item, text.reference, history=0),
    }


@require_POST
def change_item(request: HttpRequest, suite_id: int, item_id: int) -> HttpResponse:
    suite = get_managed_suite_or_404(get_authenticated_user(request), suite_id)
    item = get_object_or_404(suite.get_active_items(), pk=item_id)
    action = request.POST.get("action")
    with report_errors(request):
        if action in ("reject", "restore"):
            suites.set_rejected(suite, item, rejected=action == "reject")
        else:
            positions_by_name = {
                f"{line}-{index}": (line, index) for line, index in decode_item(item).antecedent
            }
            heads = [positions_by_name.get(name, (-1, -1)) for name in request.POST.getlist("head")]
            suites.correct_item(
                suite,
                item,
                category=request.POST.get("category", ""),
                heads=heads,
                revision=request.POST.get("revision", ""),
            )
        # Scroll back to this item, or to the next one if it is no longer in the list.
        following_items = suite.get_active_items().filter(standing=ItemStatus.DRAWN, pk__gte=item.pk)
        fragment = f"#item-{following_items.values_list('pk', flat=True).first() or item.pk}"
        return redirect(f"{reverse('mt-suite', args=[suite.pk])}?{request.GET.urlencode()}{fragment}")
    return redirect(f"{reverse('mt-suite', args=[suite.pk])}?{request.GET.urlencode()}")


@require_POST
def resample_suite(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite, form = get_managed_suite_or_404(get_authenticated_user(request), suite_id), QuotaForm(request.POST)
    with report_errors(request, form) as values, transaction.atomic():
        if values:
            suites.lock_suite(suite)
            if not form.check_revision(_get_draw_settings(suite)):
                context = {
                    "title": f"Sample {suite} again",
                    "form": form,
                    "cancel_url": suite.get_absolute_url(),
                }
                return render(request, "site/resubmit.html", context)
            suites.resample_suite(suite, quotas=form.get_quotas(), seed=values["seed"])
    return redirect("mt-suite", suite.pk)


@require_POST
def freeze_suite(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite = get_managed_suite_or_404(get_authenticated_user(request), suite_id)
    with report_errors(request):
        suites.freeze_suite(suite, revision=request.POST.get("revision", ""))
    return redirect(suite)


def download_suite(request: HttpRequest, suite_id: int) -> HttpResponseBase:
    suite = get_managed_suite_or_404(get_authenticated_user(request), suite_id)
    with report_errors(request):
        if not suite.is_frozen:
            raise InputError("freeze the suite before you download it")
        content = BytesIO(corpus.write_suite(export_suite(suite)))
        return FileResponse(
            content, as_attachment=True, filename=sanitize_file_name(f"{suite.name}.suite.json")
        )
    return redirect(suite)


@require_POST
def delete_suite(request: HttpRequest, suite_id: int) -> HttpResponse:
    suite = get_managed_suite_or_404(get_authenticated_user(request), suite_id)
    with suppress(suites.SuiteDeletedError):
        suites.delete_suite(suite)
    messages.success(request, f"Deleted the suite {suite}.")
    return redirect("mt", suite.project_id)
