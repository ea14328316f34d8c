from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_user
from annotator.bin import services
from annotator.bin.access import access_entry_or_404, get_restorable_entries
from annotator.bin.selectors import describe_contents
from annotator.projects.access import get_managed_project_or_404
from annotator.projects.models import Project
from annotator.site.paging import get_page
from annotator.texts.access import get_managed_text_or_404
from annotator.texts.models import Text


def delete_project(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    return _confirm_deletion(request, project, project)


def delete_text(request: HttpRequest, text_id: int) -> HttpResponse:
    text = get_managed_text_or_404(get_authenticated_user(request), text_id)
    return _confirm_deletion(request, text, text.project)


def _confirm_deletion(request: HttpRequest, target: Project | Text, project: Project) -> HttpResponse:
    if request.method == "POST":
        messages.success(
            request, f"{services.move_to_trash(target, get_authenticated_user(request))} is in the trash."
        )
        return redirect("bin")
    context = {"project": project, "target": target, "contents": describe_contents(target)}
    return render(request, "bin/confirm.html", context)


def trash_page(request: HttpRequest) -> HttpResponse:
    return render(
        request,
        "bin/bin.html",
        {"page": get_page(request, get_restorable_entries(get_authenticated_user(request)))},
    )


@require_POST
def restore_entry(request: HttpRequest, entry_id: int) -> HttpResponse:
    with access_entry_or_404(get_authenticated_user(request), entry_id) as entry:
        target = services.restore_entry(entry)
    messages.success(request, f"{target} is back, with all its annotations.")
    return redirect(target)


def delete_permanently(request: HttpRequest, entry_id: int) -> HttpResponse:
    with access_entry_or_404(get_authenticated_user(request), entry_id) as entry:
        if request.method != "POST":
            return render(request, "bin/destroy.html", {"entry": entry})
        services.delete_permanently(entry)
    messages.success(request, f"{entry} is deleted permanently.")
    return redirect("bin")
