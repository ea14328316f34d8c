from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.accounts.access import get_authenticated_user
from annotator.projects.access import can_create_projects, get_managed_project_or_404, get_managed_projects
from annotator.projects.forms import NewProjectForm, SettingsForm, get_stored_settings
from annotator.projects.models import Project
from annotator.projects.services import create_project
from annotator.site.paging import get_page, get_search_query, sort_queryset


def project_list_page(request: HttpRequest) -> HttpResponse:
    user = get_authenticated_user(request)
    projects = get_managed_projects(user).filter(name__icontains=get_search_query(request))
    projects = projects.annotate(text_count=Count("texts")).order_by("name")
    projects = sort_queryset(request, projects, {"name": "name", "texts": "text_count"})
    context = {"page": get_page(request, projects), "may_create": can_create_projects(user)}
    return render(request, "projects/list.html", context)


def new_project_page(request: HttpRequest) -> HttpResponse:
    user = get_authenticated_user(request)
    if not can_create_projects(user):
        raise PermissionDenied
    form = NewProjectForm(request.POST or None)
    if form.is_valid():
        with _report_name_conflict(form):
            return redirect(create_project(form.save(commit=False), lead=user))
    return render(request, "projects/new.html", {"form": form})


def settings_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    # A copy, since validation writes the input to the instance, and the heading shows the stored name.
    form = SettingsForm(
        request.POST or None, instance=copy(project), stored_values=get_stored_settings(project)
    )
    if form.is_valid():
        with _report_name_conflict(form):
            project = get_object_or_404(Project.objects.select_for_update(no_key=True), pk=project_id)
            if form.check_revision(get_stored_settings(project)):
                form.instance.save(update_fields=SettingsForm.Meta.fields)
                messages.success(request, "The settings are saved.")
                return redirect("project-settings", project.pk)
    return render(request, "projects/settings.html", {"project": project, "form": form, "tab": "settings"})


@contextmanager
def _report_name_conflict(form: NewProjectForm) -> Iterator[None]:
    """A transaction. Another request can take the project's name after `form` was validated."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        form.add_error("name", form.instance.unique_error_message(Project, ["name"]))
