"""A text's page."""

from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.accounts.access import get_authenticated_user
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.querysets import AnnotationStatus
from annotator.texts.access import get_managed_text_or_404
from annotator.texts.models import Document


class AnnotationRow(NamedTuple):
    annotation: Annotation
    status: AnnotationStatus
    is_preferred: bool


def text_page(request: HttpRequest, text_id: int) -> HttpResponse:
    text = get_managed_text_or_404(get_authenticated_user(request), text_id)
    annotations = Annotation.objects.filter(document__text=text)
    statuses = annotations.get_statuses()
    preferred_ids = set(annotations.preferred().values_list("pk", flat=True))
    rows: dict[Document, list[AnnotationRow]] = {document: [] for document in text.documents.all()}
    for annotation in annotations.filter(pk__in=statuses).select_related("annotator", "scheme", "document"):
        row = AnnotationRow(annotation, statuses[annotation.pk], annotation.pk in preferred_ids)
        rows.setdefault(annotation.document, []).append(row)
    has_gold = any(status.kind == Kind.GOLD for status in statuses.values())
    context = {"project": text.project, "tab": "texts", "text": text, "documents": list(rows)}
    return render(request, "assignments/text.html", context | {"has_gold": has_gold, "rows": rows.items()})
