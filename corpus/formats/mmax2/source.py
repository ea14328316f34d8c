"""What an MMAX2 document holds besides tokens, scheme and markables."""

import msgspec
from msgspec import Struct

from corpus.document import Document
from corpus.markable import Key


class LevelSource(Struct, kw_only=True, omit_defaults=True):
    # The attributes of the level's entry in common_paths.xml, and the name of its markable file.
    settings: dict[str, str] = {}
    pattern: str = ""
    namespace: str = ""
    # By markable id, only where they differ from what we would write.
    spans: dict[str, str] = {}
    attribute_names: dict[str, dict[str, str]] = {}


class Mmax2Source(Struct, kw_only=True, omit_defaults=True):
    # The document began here and not in MMAX2, so there is no original file to reproduce.
    is_native: bool = False
    # Empty for word_1 to word_n.
    word_ids: list[str] = []
    word_attributes: dict[int, dict[str, str]] = {}
    levels: dict[str, LevelSource] = {}
    stylesheets: list[str] = []
    user_switches: list[dict[str, str]] = []
    # Schemes, hints, customizations and stylesheets, by their path in an export.
    files: dict[str, bytes] = {}
    # The pointer value of each markable whose imported set contradicted it. The set is kept until relinked.
    out_of_step: dict[str, str] = {}
    # Pointer targets that did not exist in the imported files.
    missing_targets: list[Key] = []

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)


def decode_source(document: Document) -> Mmax2Source:
    return (
        msgspec.msgpack.decode(document.source, type=Mmax2Source)
        if document.source
        else Mmax2Source(is_native=True)
    )
