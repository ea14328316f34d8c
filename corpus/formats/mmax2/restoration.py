"""Applying an export's side file to the document that was read from its MMAX2 files."""

import re
import unicodedata

from msgspec.structs import replace

from corpus.document import Document
from corpus.formats.mmax2 import links
from corpus.formats.mmax2.records import apply_record, replace_added_placeholders, select_valid_records
from corpus.formats.mmax2.side_files import DocumentFile, MarkableRecord
from corpus.formats.mmax2.spans import WordIds
from corpus.markable import Markable
from corpus.names import sanitize_file_name


def restore_name(name: str, side_file: DocumentFile) -> str:
    """Return the real name of the document whose files are called `name`, unless they were renamed."""
    pattern = re.escape(side_file.file_name) or rf"{re.escape(sanitize_file_name(side_file.name))}(-[0-9]+)?"
    return side_file.name if re.fullmatch(pattern, unicodedata.normalize("NFC", name)) else name


def restore_annotation(
    document: Document, side_file: DocumentFile, ids: WordIds, *, same_words: bool, is_native: bool
) -> Document:
    """Add what MMAX2 cannot hold, except where an edit in MMAX2 has superseded it."""
    scheme = document.scheme
    by_level: dict[str, list[Markable]] = {}
    for markable in document.markables if side_file.records else ():
        by_level.setdefault(markable.level, []).append(markable)
    records: dict[str, dict[str, MarkableRecord]] = {
        level: select_valid_records(by_level[level], level_records, ids, scheme, same_words=same_words)
        for level, level_records in side_file.records.items()
        if level in by_level
    }
    mention_records = records.get(scheme.level, {})
    if side_file.format > 1 and mention_records:
        document = links.reconcile_links(document, mention_records, set(side_file.missing_targets))
    elif side_file.format == 1 and is_native:
        document = links.reconcile_unrecorded_links(document)

    def restore_markable(markable: Markable) -> Markable:
        if record := records.get(markable.level, {}).get(markable.id):
            markable = apply_record(markable, record, document, same_words=same_words)
        return replace_added_placeholders(markable, document) if markable.level == scheme.level else markable

    restored = replace(document, markables=list(map(restore_markable, document.markables)))
    if not mention_records:
        return restored
    replaced_ids = side_file.records[scheme.level].keys() - mention_records.keys()
    surviving_ids = {mention.id for mention in restored.mentions} - replaced_ids
    return links.drop_outdated_suggested_links(restored, mention_records, surviving_ids)
