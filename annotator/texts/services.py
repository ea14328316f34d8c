"""Creating and locking documents, and storing their tokens."""

import hashlib

import msgspec
from django.db import transaction

from annotator.projects.models import Project
from annotator.texts.models import Document, DocumentTokens, Text
from corpus.document import Tokens
from corpus.errors import InputError, StaleVersionError
from corpus.names import validate_name
from corpus.validation import check_tokens

_DERIVED_FIELDS = ("token_count", "sentence_count", "tokens_digest")


class StaleTextError(StaleVersionError, InputError):
    def __init__(self, text: str) -> None:
        super().__init__(f"{text} was corrected in the meantime, so nothing was saved; try again")


def lock_text(text_id: int) -> None:
    """Lock the text's row until the transaction ends, which blocks corrections and alignment changes."""
    list(Text.objects.select_for_update(no_key=True).filter(pk=text_id).values_list("pk"))


def refresh_document(document: Document) -> None:
    document.refresh_from_db(fields=_DERIVED_FIELDS)


@transaction.atomic
def create_document(*, project: Project, name: str, language: str, tokens: Tokens) -> Document:
    """Add a document, without annotations, to the text named `name`, which is created if it is new."""
    content, fields = _serialize_tokens(tokens, name)
    text, _ = Text.objects.get_or_create(project=project, name=validate_name(name, "a text"))
    document, created = text.documents.get_or_create(language=language, defaults=fields)
    if not created:
        raise InputError(f"the project already has {document}; choose another name")
    DocumentTokens.objects.create(document=document, content=content)
    return document


def replace_tokens(document: Document, tokens: Tokens) -> None:
    """The caller must remap every stored token position in the same transaction."""
    content, fields = _serialize_tokens(tokens)
    DocumentTokens.objects.filter(document=document).update(content=content)
    Document.objects.filter(pk=document.pk).update(**fields)
    refresh_document(document)


def _serialize_tokens(tokens: Tokens, name: str | None = None) -> tuple[str, dict[str, int | str]]:
    """Return `tokens` as JSON, and the document's fields that are derived from them."""
    check_tokens(tokens, name)
    content = msgspec.json.encode(tokens)
    values = len(tokens.words), len(tokens.sentences), hashlib.sha256(content).hexdigest()
    return content.decode(), dict(zip(_DERIVED_FIELDS, values, strict=True))
