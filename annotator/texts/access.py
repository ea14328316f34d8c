"""Who may access which text and document."""

from django.shortcuts import get_object_or_404

from annotator.accounts.models import User
from annotator.projects.access import get_managed_projects
from annotator.texts.models import Document, Text


def get_managed_document_or_404(user: User, document_id: int) -> Document:
    documents = Document.objects.filter(text__project__in=get_managed_projects(user)).select_related(
        "text__project"
    )
    return get_object_or_404(documents, pk=document_id)


def get_managed_text_or_404(user: User, text_id: int) -> Text:
    texts = Text.objects.filter(project__in=get_managed_projects(user)).select_related("project")
    return get_object_or_404(texts, pk=text_id)
