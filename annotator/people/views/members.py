"""A project's members, and the site's accounts."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.accounts.access import get_authenticated_admin, get_authenticated_user
from annotator.accounts.models import User
from annotator.people.access import (
    get_managed_invitations,
    get_managed_membership_or_404,
    get_resettable_users,
)
from annotator.people.forms import (
    InvitationForm,
    MemberForm,
    RightsForm,
    get_stored_membership,
    get_stored_rights,
)
from annotator.people.selectors import get_open_invitations
from annotator.people.services import members as services
from annotator.people.services.credentials import create_password_link
from annotator.projects.access import get_managed_project_or_404, is_project_lead
from annotator.projects.models import Role
from annotator.projects.services import lock_project
from annotator.site.addresses import build_public_url
from annotator.site.forms import report_errors
from annotator.site.paging import get_page, get_search_query, sort_queryset
from annotator.site.revisions import compute_revision


def members_page(request: HttpRequest, project_id: int) -> HttpResponse:
    user = get_authenticated_user(request)
    project = get_managed_project_or_404(user, project_id)
    form, link = InvitationForm(request.POST or None), None
    if form.is_valid():
        link = build_public_url(
            request, services.create_invitation(project=project, created_by=user, **form.cleaned_data)
        )
        form = InvitationForm()
    memberships = project.members().filter(user__username__icontains=get_search_query(request))
    page = get_page(request, sort_queryset(request, memberships, {"name": "user__username", "role": "role"}))
    context = {
        "project": project,
        "tab": "people",
        "page": page,
        "rows": [(member, compute_revision(get_stored_membership(member))) for member in page],
        "roles": Role.values,
        "resettable": set(
            get_resettable_users(user).filter(memberships__project=project).values_list("pk", flat=True)
        ),
        "invitations": get_open_invitations().filter(project=project),
        "form": form,
        "secret": link,
    }
    return render(request, "people/members.html", context)


def _redirect_to_members(request: HttpRequest, project_id: int) -> HttpResponse:
    return (
        redirect("members", project_id)
        if is_project_lead(get_authenticated_user(request), project_id)
        else redirect("home")
    )


@require_POST
def change_member(request: HttpRequest, membership_id: int) -> HttpResponse:
    member = get_managed_membership_or_404(get_authenticated_user(request), membership_id)
    form = MemberForm(request.POST)
    with report_errors(request), transaction.atomic():
        lock_project(member.project_id)
        member = get_managed_membership_or_404(get_authenticated_user(request), membership_id)
        if not (form.is_valid() and form.check_revision(get_stored_membership(member))):
            cancel_url = reverse("members", args=[member.project_id])
            context = {"title": f"{member.user} in {member.project}", "form": form, "cancel_url": cancel_url}
            return render(request, "site/resubmit.html", context)
        services.change_member(
            member, role=form.cleaned_data["role"], languages=form.cleaned_data["languages"]
        )
        messages.success(request, f"{member}.")
    return _redirect_to_members(request, member.project_id)


@require_POST
def remove_member(request: HttpRequest, membership_id: int) -> HttpResponse:
    member = get_managed_membership_or_404(get_authenticated_user(request), membership_id)
    with report_errors(request):
        services.remove_member(member)
        messages.success(request, f"{member.user} is no longer a member. Their annotations are kept.")
    return _redirect_to_members(request, member.project_id)


@require_POST
def revoke_invitation(request: HttpRequest, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(get_managed_invitations(get_authenticated_user(request)), pk=invitation_id)
    invitation.delete()
    messages.success(request, "The invitation no longer works.")
    return redirect("members", invitation.project_id)


@require_POST
def password_link_page(request: HttpRequest, user_id: int) -> HttpResponse:
    user = get_authenticated_user(request)
    person = get_object_or_404(get_resettable_users(user), pk=user_id)
    url = build_public_url(request, create_password_link(person, created_by=user))
    context = {"person": person, "secret": url}
    return render(request, "people/password_link.html", context)


def accounts_page(request: HttpRequest) -> HttpResponse:
    get_authenticated_admin(request)
    users = User.objects.filter(username__icontains=get_search_query(request))
    users = users.annotate(project_count=Count("memberships")).order_by("username")
    sort_fields = {"name": "username", "projects": "project_count", "seen": "last_login"}
    page = get_page(request, sort_queryset(request, users, sort_fields))
    rows = [(person, compute_revision(get_stored_rights(person))) for person in page]
    return render(request, "people/accounts.html", {"page": page, "rows": rows})


@require_POST
def change_account(request: HttpRequest, user_id: int) -> HttpResponse:
    user, person = get_authenticated_admin(request), get_object_or_404(User, pk=user_id)
    form = RightsForm(request.POST)
    with report_errors(request), transaction.atomic():
        services.lock_accounts(person, user)
        if not (form.is_valid() and form.check_revision(get_stored_rights(person))):
            context = {"title": f"Rights of {person}", "form": form, "cancel_url": reverse("accounts")}
            return render(request, "site/resubmit.html", context)
        rights = {name: form.cleaned_data[name] for name in ("admin", "active", "can_create_projects")}
        services.change_account(person, changed_by=user, **rights)
        messages.success(request, f"The account {person} is saved.")
    return redirect("accounts")
