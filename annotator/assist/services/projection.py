"""Choosing the annotation to project onto a translation, without a leak between annotators."""

from django.db.models import Q

from annotator.accounts.models import User
from annotator.alignments.services.aligning import ensure_word_alignment, load_alignment
from annotator.annotations.access import get_annotatable_documents
from annotator.annotations.models import Annotation, GoldView, Kind
from annotator.texts.models import Document
from corpus.alignment import Alignment


def find_projection_source(document: Document, user: User) -> tuple[Annotation, Alignment] | None:
    """Return a whole annotation of an older document of the text that `user` may see, with its word links.

    Only an older document is a source, so no work on `document` can come back by way of a translation.
    `user` always gets their own work, and an imported corpus, which every annotator starts from. They get
    other people's work only if they can do no independent work on that document or an older one, whose
    labels it may hold by projection.
    """
    if not document.text.project.show_translation:
        return None
    older_documents = document.text.documents.filter(pk__lt=document.pk)
    open_documents = (
        get_annotatable_documents(user).filter(pk__in=older_documents).exclude(gold_views__user=user)
    )
    protected_documents = older_documents.filter(pk__gte=open_documents.order_by("pk").values("pk")[:1])
    sources = Annotation.objects.filter(
        Q(annotator=user) | Q(kind=Kind.START) | ~Q(document__in=protected_documents),
        document__in=older_documents,
    )
    for source in (
        sources.whole().preferred().select_related("document__text", "scheme").order_by("document_id")
    ):
        if ensure_word_alignment(source.document, document).state != "ready":
            continue
        if (alignment := load_alignment(source.document, document)) is None:
            return None
        if source.kind != Kind.START and source.annotator_id != user.pk:
            # Work that they do there after a later assignment is then not independent.
            for source_document in older_documents.filter(pk__lte=source.document_id):
                GoldView.objects.get_or_create(document=source_document, user=user)
        return source, alignment
    return None
