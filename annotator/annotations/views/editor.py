"""The editor's page."""

import msgspec
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.csrf import ensure_csrf_cookie

from annotator.accounts.access import get_authenticated_user
from annotator.annotations.access import (
    can_edit_annotation,
    get_annotatable_document_or_404,
    get_readable_annotation_or_404,
)
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.lifecycle import open_annotation
from annotator.annotations.wire import EditorConfig, EditorUser, ReviewMode


def show_document_editor(request: HttpRequest, document_id: int) -> HttpResponse:
    user = get_authenticated_user(request)
    return render_editor(request, open_annotation(get_annotatable_document_or_404(user, document_id), user))


def show_annotation_editor(request: HttpRequest, annotation_id: int) -> HttpResponse:
    return render_editor(
        request, get_readable_annotation_or_404(get_authenticated_user(request), annotation_id)
    )


@ensure_csrf_cookie
def render_editor(request: HttpRequest, annotation: Annotation) -> HttpResponse:
    user = get_authenticated_user(request)
    is_own = annotation.annotator_id == user.pk
    config = EditorConfig(
        title=str(annotation.document),
        whose="" if is_own else str(annotation),
        url=annotation.get_absolute_url(),
        document_url=annotation.document.get_absolute_url(),
        back_url=reverse("home") if is_own else annotation.document.text.get_absolute_url(),
        guidelines_url=reverse(
            "guidelines", args=[annotation.document.text.project_id], query={"scheme": annotation.scheme_id}
        ),
        sign_in_url=reverse("sign-in"),
        user=EditorUser(user.pk, user.username),
        may_edit=can_edit_annotation(user, annotation),
        may_finish=can_edit_annotation(user, annotation) and annotation.kind != Kind.START,
        review=_get_review_mode(annotation),
        reopened_with=annotation.reopened_with,
        # Includes the timestamp, because a new installation at the same origin would reuse the ids.
        outbox=f"{user.pk}-{annotation.pk}-{annotation.created_at.timestamp():.0f}",
        csrf_cookie=settings.CSRF_COOKIE_NAME,
    )
    return render(
        request, "annotations/editor.html", {"annotation": annotation, "page": msgspec.to_builtins(config)}
    )


def _get_review_mode(annotation: Annotation) -> ReviewMode | None:
    if annotation.kind == Kind.GOLD:
        return "gold"
    return "practice" if annotation.is_practice() else None
