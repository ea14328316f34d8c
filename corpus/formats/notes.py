"""The notes that readers and writers report to the user, and the result of reading a document."""

from collections.abc import Callable
from typing import NamedTuple

from corpus.document import Document
from corpus.formats.provenance import Provenance

NoteCallback = Callable[[str], None]


def ignore_note(text: str) -> None:
    """Discard the note. This is the default `NoteCallback` callback."""


def format_document_label(document: Document) -> str:
    return f"{document.name} ({document.language.upper()})"


class DocumentReadResult(NamedTuple):
    document: Document
    # Warnings that do not make the document invalid.
    notes: list[str]
    is_language_guessed: bool
    # Present if the file is our own export.
    provenance: Provenance | None = None
    # Other names under which an earlier import may have stored the document.
    alternative_names: tuple[str, ...] = ()
