"""JSON side files for the data that MMAX2 cannot store. MMAX2 ignores them.

The module `records` builds a markable's record, and applies the part that edits in MMAX2 left valid.
"""

import hashlib
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from corpus.edit import check_text
from corpus.errors import InputError
from corpus.formats.json import parse_json
from corpus.formats.provenance import Provenance
from corpus.markable import Key, Origin
from corpus.names import is_attribute_name
from corpus.scheme import Scheme
from corpus.span import Span
from corpus.validation import check_level_size

SCHEME_FILE = "Parcor/scheme.json"

Content = TypeVar("Content")


class SchemeFile(Struct, kw_only=True):
    format: Literal[1] = 1
    scheme: Scheme

    def __post_init__(self) -> None:
        for level in self.scheme.levels:
            check_level_size(level)


class MarkableRecord(Struct, kw_only=True, omit_defaults=True):
    # The values that are not manual, and the names of those left out of the markable file.
    values: dict[str, tuple[str, Origin]] = {}
    withheld: list[str] = []
    comment: str = ""
    unsure: bool = False
    certain: bool = False
    head: int | None = None
    alternatives: tuple[Span, ...] = ()
    # The remaining fields are new in format 2. They hold what was written, so that edits can be detected.
    span: str = ""
    mention: str = ""
    pointer: str = ""
    chain: str = ""
    # The set was derived from pointers, and is not stored.
    is_chain_derived: bool = False
    # The pointer attribute does not apply, so MMAX2 neither shows nor keeps it.
    is_pointer_hidden: bool = False
    # All values are the pipeline's.
    is_unvisited: bool = False
    # Attributes that had no value, and were written as unlabelled.
    filled: list[str] = []


class DocumentFile(Struct, kw_only=True):
    format: Literal[1, 2] = 2
    name: str
    language: str
    # Positions hold only for the words that have this digest.
    words: str
    glued: list[int]
    # By level and markable id.
    records: dict[str, dict[str, MarkableRecord]]
    # The remaining fields are new in format 2. `name` holds while the document's files have this name.
    file_name: str = ""
    provenance: Provenance | None = None
    # Only where no level holds the boundaries.
    sentence_starts: list[int] = []
    paragraph_starts: list[int] = []
    # As in `Source`.
    is_native: bool = False
    out_of_step: list[str] = []
    missing_targets: list[Key] = []

    def __post_init__(self) -> None:
        """Check that the names and values that a record adds to a markable are valid in XML."""
        records = [record for level in self.records.values() for record in level.values()]
        withheld = {
            (name, record.values[name][0])
            for record in records
            for name in record.withheld
            if name in record.values
        }
        texts = {text for record in records for text in (record.comment, record.pointer)}
        for text in texts | {value for _, value in withheld}:
            check_text(text, "a comment or value")
        for name in {name for name, _ in withheld}:
            if name != name.lower() or not is_attribute_name(name):
                raise InputError(f"{name!r} cannot be the name of an attribute")


def get_document_file_path(name: str) -> str:
    return f"Parcor/{name}_document.json"


def compute_words_digest(words: list[str]) -> str:
    return hashlib.sha256(msgspec.json.encode(words)).hexdigest()


def read_side_file(content: bytes, type: type[Content], file: str) -> Content:
    try:
        return parse_json(content, type)
    except (msgspec.DecodeError, InputError) as error:
        raise InputError(f"this side file is damaged or from a later version: {error}", file=file) from error
