from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.accounts.access import get_authenticated_user
from annotator.annotations.models import Annotation
from annotator.projects.access import get_managed_project_or_404, is_project_lead
from annotator.schemes.access import get_member_project_or_404
from annotator.schemes.forms.attributes import GuidelinesForm
from annotator.schemes.guidelines import (
    StaleGuidelinesError,
    build_reference,
    get_guidelines,
    render_markdown,
    save_guidelines,
)
from annotator.schemes.selectors.schemes import get_default_schemes
from corpus.errors import InputError


def guidelines_page(request: HttpRequest, project_id: int) -> HttpResponse:
    user = get_authenticated_user(request)
    project = get_member_project_or_404(user, project_id)
    used_schemes = project.schemes.filter(Exists(Annotation.objects.filter(scheme=OuterRef("pk"))))
    schemes = sorted(
        {*used_schemes, *get_default_schemes(project).values()},
        key=lambda scheme: (scheme.language, scheme.name),
    )
    # The editor's link names its own scheme.
    selected_scheme = next(
        (scheme for scheme in schemes if str(scheme.pk) == request.GET.get("scheme")), None
    )
    selected_scheme = selected_scheme or next(iter(schemes), None)
    is_lead = is_project_lead(user, project.pk)
    context = {
        "project": project,
        "tab": "guidelines",
        "layout": "projects/base.html" if is_lead else "site/base.html",
        "is_lead": is_lead,
        "text": render_markdown(get_guidelines(project).text),
        "schemes": schemes,
        "selected_scheme": selected_scheme,
        "entries": build_reference(selected_scheme.scheme.rules.level) if selected_scheme else [],
    }
    return render(request, "schemes/guidelines.html", context)


def edit_guidelines(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_managed_project_or_404(get_authenticated_user(request), project_id)
    current = get_guidelines(project)
    form = GuidelinesForm(request.POST or None, initial={"text": current.text, "seen": current.revision})
    context: dict[str, object] = {"project": project, "tab": "guidelines"}
    if form.is_valid():
        text = form.cleaned_data["text"].replace("\r\n", "\n")
        try:
            save_guidelines(project=project, text=text, seen=form.cleaned_data["seen"])
        except StaleGuidelinesError:
            # Both texts are shown, and saving once more is a decision to replace the newer one.
            context["newer"] = current = get_guidelines(project)
            form = GuidelinesForm(initial={"text": text, "seen": current.revision})
        except InputError as error:
            form.add_error(None, f"Nothing was saved: {error}.")
        else:
            messages.success(request, "The guidelines are saved.")
            return redirect("guidelines", project.pk)
    return render(request, "schemes/edit_guidelines.html", context | {"form": form})
