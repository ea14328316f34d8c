"""Reading documents and their tokens."""

import threading

import msgspec
from cachetools import LRUCache

from annotator.projects.models import Project
from annotator.texts.models import Document, DocumentTokens
from corpus import limits
from corpus.document import Tokens
from corpus.names import validate_name

_token_cache: LRUCache[str, Tokens] = LRUCache(
    limits.DOCUMENT_TOKENS, getsizeof=lambda tokens: len(tokens.words)
)
_token_cache_lock = threading.Lock()


def load_tokens(document: Document) -> Tokens:
    with _token_cache_lock:
        if tokens := _token_cache.get(document.tokens_digest):
            return tokens
    stored = DocumentTokens.objects.values_list("document__tokens_digest", "content")
    # The stored digest, not the caller's: the text may have been corrected since.
    digest, content = stored.get(document=document)
    tokens = msgspec.json.decode(content, type=Tokens)
    with _token_cache_lock:
        _token_cache[digest] = tokens
    return tokens


def find_document(project: Project, name: str, language: str) -> Document | None:
    texts = project.texts.filter(name=validate_name(name, "a text"))
    return Document.objects.filter(text__in=texts, language=language).select_related("text__project").first()
