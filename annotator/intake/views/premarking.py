"""The page that previews, applies and undoes pre-marking."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotator.accounts.access import get_authenticated_user
from annotator.accounts.models import User
from annotator.intake.forms import PremarkForm
from annotator.intake.services.premarking import compute_start_revision, find_premarkings, undo_premarking
from annotator.intake.tasks import premark_stored_document
from annotator.jobs.models import Job
from annotator.jobs.selectors import find_jobs
from annotator.jobs.services.queue import start_job
from annotator.site.forms import report_errors
from annotator.texts.access import get_managed_document_or_404
from annotator.texts.models import Document


@require_http_methods(["GET", "HEAD", "POST"])
def manage_premarking(request: HttpRequest, document_id: int) -> HttpResponse:
    user = get_authenticated_user(request)
    document = get_managed_document_or_404(user, document_id)
    revision = compute_start_revision(document)
    preview_job = find_jobs(
        document.text.project, premark_stored_document, previewed_revision=revision, dry_run=True
    ).first()
    if request.method != "POST":
        context = {
            "project": document.text.project,
            "document": document,
            "revision": revision,
            "preview_job": preview_job,
            "premarkings": find_premarkings(document),
        }
        return render(request, "intake/premark.html", context)
    with report_errors(request, PremarkForm(request.POST)) as values:
        if values.get("undo") is not None:
            for line in undo_premarking(document, user, values["undo"]):
                level = messages.SUCCESS if line["kind"] == "done" else messages.INFO
                messages.add_message(request, level, f"{line['text']}.")
        elif values.get("confirmed") == revision:
            return redirect(_start_job(document, user, revision, dry_run=False))
        elif values:
            if values["confirmed"]:
                messages.warning(
                    request, "The starting point has changed since the preview, so nothing was added."
                )
            if not (preview_job and preview_job.active):
                _start_job(document, user, revision, dry_run=True)
    return redirect("premark", document.pk)


def _start_job(document: Document, user: User, revision: str, *, dry_run: bool) -> Job:
    return start_job(
        premark_stored_document,
        project=document.text.project,
        user=user,
        title=f"Preview pre-marking {document}" if dry_run else f"Pre-mark {document}",
        arguments={"document_id": document.pk, "previewed_revision": revision, "dry_run": dry_run},
    )
