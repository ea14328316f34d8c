"""Joining texts that arrived under different names into one parallel text, and separating them again."""

from django.db import transaction
from django.db.models import Q

from annotator.alignments.models import Pair
from annotator.texts.models import Document, Text
from annotator.texts.services import lock_text
from corpus.errors import InputError
from corpus.languages import get_language_name
from corpus.names import validate_name


@transaction.atomic
def join_texts(target: Text, source: Text) -> None:
    """Move the documents of `source`, with all work on them, into `target`, and delete the emptied text."""
    if source.pk == target.pk:
        raise InputError(f"{target} cannot be joined with itself")
    project_id = target.project_id
    for text_id in sorted((target.pk, source.pk)):
        lock_text(text_id)
    texts = Text.objects.filter(project=project_id).in_bulk([target.pk, source.pk])
    if len(texts) < 2:
        raise InputError(f"{target} and {source} are not both in this project")
    target, source = texts[target.pk], texts[source.pk]
    if conflicting := source.documents.filter(language__in=target.documents.values("language")).first():
        raise InputError(
            f"{target} and {source} both have a document in {get_language_name(conflicting.language)}"
        )
    if source.training != target.training:
        raise InputError(f"only one of {target} and {source} is used for practice; stop that first")
    source.documents.update(text=target)
    if hasattr(source, "genre") and not hasattr(target, "genre"):
        type(source.genre).objects.create(text=target, name=source.genre.name)
    source.delete()


@transaction.atomic
def separate_document(document: Document, name: str) -> Text:
    """Move `document` into a new text called `name`. Its automatic alignments are deleted."""
    name = validate_name(name, "a text")
    lock_text(document.text_id)
    text = Text.objects.filter(pk=document.text_id, documents=document).first()
    if text is None or text.documents.count() < 2:
        raise InputError(f"{document} has no translation to be separated from")
    pairs = Pair.objects.filter(Q(source=document) | Q(target=document))
    if corrected := pairs.filter(Q(own_links__isnull=False) | Q(groups__fixed=True)).first():
        raise InputError(f"the alignment of {corrected} was imported or corrected by hand, and would be lost")
    new_text, is_new = Text.objects.get_or_create(
        project_id=text.project_id, name=name, defaults={"training": text.training}
    )
    if not is_new:
        raise InputError(f"the project already has a text {name!r}; choose another name")
    if hasattr(text, "genre"):
        type(text.genre).objects.create(text=new_text, name=text.genre.name)
    pairs.delete()
    Document.objects.filter(pk=document.pk).update(text=new_text)
    return new_text
