"""Choosing the training annotations, and a model that was not trained on a given document."""

from collections.abc import Collection

from django.db.models import QuerySet

from annotator.annotations.models import Annotation, StoredCorrection
from annotator.assist.models import MODEL_FORMAT
from annotator.texts.models import Document


def find_training_annotations(documents: QuerySet[Document]) -> list[Annotation]:
    """Return the preferred whole annotation of each of `documents` that has one, newest document first."""
    annotations = Annotation.objects.filter(document__in=documents).whole().preferred()
    return list(
        annotations.select_related("document__text").prefetch_related("scheme").order_by("-document_id")
    )


def get_token_digests(documents: Collection[Document]) -> dict[int, set[str]]:
    """Return, by document id, every digest that its tokens have had, to recognize a corrected copy."""
    digests = {document.pk: {document.tokens_digest} for document in documents}
    corrections = StoredCorrection.objects.filter(document__in=documents)
    for document_id, digest in corrections.values_list("document", "before"):
        digests[document_id].add(digest)
    return digests


def find_held_out_model(document: Document) -> bytes | None:
    """Return the serialized model with the most training documents that exclude `document` and its copies."""
    stored_models = document.text.project.assist_models.filter(
        language=document.language, format=MODEL_FORMAT
    )
    digests = get_token_digests([document])[document.pk]
    candidates = [
        (len(dict(sources)), pk)
        for pk, sources in stored_models.values_list("pk", "learned_from")
        if all(document_id != document.pk and digest not in digests for document_id, digest in sources)
    ]
    content = (
        stored_models.filter(pk=max(candidates)[1]).values_list("content", flat=True).first()
        if candidates
        else None
    )
    return bytes(content) if content else None
