"""Writing MMAX2 documents."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

import msgspec
from lxml import etree
from msgspec.structs import replace

from corpus.chains import compute_set_changes
from corpus.document import Document
from corpus.formats.mmax2 import content, presentation, side_files
from corpus.formats.mmax2.alignments import AlignmentFile, AlignmentRecord, get_alignment_file_path
from corpus.formats.mmax2.compatibility import find_mmax2_limitations
from corpus.formats.mmax2.layout import COMMON_PATHS, DIRECTORIES, CorpusLayout, write_layout
from corpus.formats.mmax2.records import EMPTY_RECORD, split_record
from corpus.formats.mmax2.schemes import ADDED_PLACEHOLDER, add_placeholders, read_level, write_level
from corpus.formats.mmax2.source import LevelSource, Mmax2Source, decode_source
from corpus.formats.mmax2.spans import WordIds, get_default_word_ids
from corpus.formats.mmax2.structure import build_structure_markables, get_structure_levels
from corpus.formats.notes import NoteCallback, ignore_note
from corpus.formats.provenance import Provenance
from corpus.formats.xml import serialize_xml
from corpus.level import find_paragraph_level, find_sentence_level
from corpus.markable import Markable
from corpus.names import UniqueNames, build_ascii_file_name
from corpus.roles import strip_roles
from corpus.scheme import Scheme
from corpus.standing import remove_suggested_links


def write_documents(
    documents: Iterable[Document],
    *,
    get_provenance: Callable[[Document], Provenance | None] = lambda document: None,
    alignments: Callable[[Document], list[AlignmentRecord]] = lambda document: [],
    has_open_decisions: bool = False,
    note: NoteCallback = ignore_note,
) -> Iterator[tuple[str, bytes]]:
    """Yield the ASCII paths and the contents of an export: EN/NAME.mmax and so on.

    With `has_open_decisions`, all scheme files get the placeholder that disputed values may need, so that
    the documents of a language stay in one directory. `note` is called with each message for the user.
    """
    directories: dict[tuple[str, frozenset[tuple[str, bytes]]], str] = {}
    directory_names, document_names = UniqueNames(), UniqueNames()
    paths_by_limitation: dict[str, list[str]] = {}
    for document in documents:
        source = decode_source(document)
        ids = _choose_word_ids(document, source)
        markables, records = _split_markables(document, source, ids)
        needs_placeholders = has_open_decisions or any(
            markable.values.get(name) == ADDED_PLACEHOLDER
            for markable in markables[document.scheme.level]
            for name in markable.origins
        )
        layout, shared_files = _build_shared_files(
            document.scheme, source, needs_placeholders=needs_placeholders
        )
        # The documents of a directory share one common_paths.xml, so each scheme needs its own directory.
        key = (document.language, frozenset(shared_files.items()))
        if key not in directories:
            directory = document.language.upper()
            if directory in directories.values():
                directory = directory_names.allocate(
                    f"{directory}/scheme-{build_ascii_file_name(document.scheme.name)}"
                )
                note(f"{directory}/ holds the documents whose scheme or styles differ from the rest")
            directories[key] = directory
            yield from ((f"{directory}/{path}", file) for path, file in shared_files.items())
        directory = directories[key]
        name = document_names.allocate(f"{directory}/{build_ascii_file_name(document.name)}").rpartition("/")[
            2
        ]
        for path, file in _write_document_files(document, name, layout, source, ids, markables):
            yield f"{directory}/{path}", file
        side_file = _build_side_file(document, name, source, records, get_provenance(document))
        yield (
            f"{directory}/{side_files.get_document_file_path(name)}",
            msgspec.json.encode(side_file, order="sorted"),
        )
        if alignment_records := alignments(document):
            yield (
                f"{directory}/{get_alignment_file_path(name)}",
                msgspec.json.encode(AlignmentFile(alignments=alignment_records)),
            )
        scheme_file = DIRECTORIES["scheme"] + layout.levels[document.scheme.level].settings["schemefile"]
        is_carried = shared_files[scheme_file] in source.files.values() and shared_files[
            scheme_file
        ] != write_level(document.scheme.rules.level)
        for limitation in find_mmax2_limitations(document, source, is_scheme_copied=is_carried):
            paths_by_limitation.setdefault(limitation, []).append(f"{directory}/{name}")
    for limitation, names in paths_by_limitation.items():
        others = f" and {len(names) - 1} more" if names[1:] else ""
        note(f"{names[0]}{others}: kept as imported, but {limitation}")


def _build_shared_files(
    scheme: Scheme, source: Mmax2Source, *, needs_placeholders: bool
) -> tuple[CorpusLayout, dict[str, bytes]]:
    files = dict(source.files)
    levels, patterns, stems = {}, UniqueNames(), UniqueNames()
    renamed: dict[str, str] = {}

    def rename_to_ascii(kind: str, name: str) -> str:
        """Rename a carried file that common_paths.xml names, and return its new name."""
        path = DIRECTORIES[kind] + name
        if not name.isascii() and path in files:
            stem, suffix = posixpath.splitext(build_ascii_file_name(name))
            used_names = UniqueNames(posixpath.splitext(existing_path)[0] for existing_path in files)
            renamed[path] = used_names.allocate(DIRECTORIES[kind] + stem) + suffix
            files[renamed[path]] = files.pop(path)
        return renamed.get(path, path).removeprefix(DIRECTORIES[kind])

    for level in scheme.levels:
        level_source = source.levels.get(level.name, LevelSource())
        settings, stem = (
            {"name": level.name} | level_source.settings,
            stems.allocate(build_ascii_file_name(level.name)),
        )
        for key, kind in (("schemefile", "scheme"), ("customization_file", "customization")):
            if key in settings:
                settings[key] = rename_to_ascii(kind, settings[key])
        written_level = (
            add_placeholders(level) if needs_placeholders and level.name == scheme.level else level
        )
        scheme_file = files.get(DIRECTORIES["scheme"] + settings.get("schemefile", ""))
        if scheme_file is None or read_level(level.name, scheme_file, "") != strip_roles(written_level):
            settings["schemefile"] = f"{stem}_scheme.xml"
            files[DIRECTORIES["scheme"] + settings["schemefile"]] = write_level(written_level)
        if "customization_file" not in settings:
            settings["customization_file"] = name = f"{stem}_customization.xml"
            files[DIRECTORIES["customization"] + name] = presentation.write_customization(scheme, level.name)
        is_plain = re.fullmatch(r"[\w.-]*\$[\w.-]+", level_source.pattern, re.ASCII)
        pattern = patterns.allocate(level_source.pattern if is_plain else f"$_{stem}_level.xml")
        levels[level.name] = LevelSource(settings=settings, pattern=pattern)
    stylesheets = [rename_to_ascii("style", name) for name in source.stylesheets]
    if not stylesheets:
        files[DIRECTORIES["style"] + presentation.STYLESHEET_FILE] = presentation.write_stylesheet(scheme)
    layout = CorpusLayout(
        prefixes=DIRECTORIES,
        levels=levels,
        stylesheets=stylesheets or [presentation.STYLESHEET_FILE],
        user_switches=source.user_switches,
    )
    return layout, files | {
        COMMON_PATHS: write_layout(layout),
        DIRECTORIES["basedata"] + "words.dtd": content.WORDS_DTD,
        DIRECTORIES["markable"] + "markables.dtd": content.MARKABLES_DTD,
        side_files.SCHEME_FILE: msgspec.json.encode(side_files.SchemeFile(scheme=scheme)),
    }


def _write_document_files(
    document: Document,
    name: str,
    layout: CorpusLayout,
    source: Mmax2Source,
    ids: WordIds,
    levels: dict[str, list[Markable]],
) -> Iterator[tuple[str, bytes]]:
    project = etree.Element("mmax_project")
    etree.SubElement(project, "words").text = f"{name}_words.xml"
    for empty_tag in ("keyactions", "gestures"):
        etree.SubElement(project, empty_tag)
    yield f"{name}.mmax", serialize_xml(project)
    yield (
        f"{DIRECTORIES['basedata']}{name}_words.xml",
        content.write_words(document.tokens.words, ids, source),
    )

    for level, markables in levels.items():
        if not markables and level not in source.levels:
            markables = build_structure_markables(level, document.tokens)
        file = content.write_markables(markables, level, ids, source.levels.get(level, LevelSource()))
        yield DIRECTORIES["markable"] + layout.levels[level].pattern.replace("$", name), file


def _split_markables(
    document: Document, source: Mmax2Source, ids: WordIds
) -> tuple[dict[str, list[Markable]], dict[str, dict[str, side_files.MarkableRecord]]]:
    """Return the markables as they are written, and their records, both by level."""
    scheme, rules = document.scheme, document.scheme.rules
    pointer, chain = rules.roles.pointer, rules.roles.chain
    # A target has a record too, by which the import recognizes that its id was given to another markable.
    targets = (
        {key for mention in document.mentions for key in mention.get_targets(pointer)} if pointer else set()
    )
    set_values = compute_set_changes(remove_suggested_links(document))
    levels: dict[str, list[Markable]] = {level.name: [] for level in scheme.levels}
    records: dict[str, dict[str, side_files.MarkableRecord]] = {}
    for markable in document.markables:
        values, record = split_record(document, markable, is_native=source.is_native)
        is_mention = markable.level == scheme.level
        set_value = set_values.get(markable.id) if is_mention else None
        is_derived = set_value and source.out_of_step.get(markable.id) != markable.get_relation(pointer)
        if chain and set_value and is_derived:
            values = values | {chain: set_value}
        written = markable if values is markable.values else replace(markable, values=values)
        levels[markable.level].append(written)
        if is_mention and pointer and (written.get_relation(pointer) or written.get_relation(chain)):
            record = replace(
                record,
                pointer=written.get_relation(pointer),
                chain=written.get_relation(chain),
                is_chain_derived=bool(is_derived and written.get_relation(chain)),
                is_pointer_hidden=bool(written.get_relation(pointer))
                and pointer
                not in rules.get_applicable_attributes(written, document.tokens.get_form(written.span)),
            )
        if (record is not EMPTY_RECORD and record != EMPTY_RECORD) or markable.key in targets:
            span = content.format_markable_span(
                markable, ids, source.levels.get(markable.level, LevelSource())
            )
            kind = values.get(rules.roles.mention or "", "") if is_mention else ""
            records.setdefault(markable.level, {})[markable.id] = replace(record, span=span, mention=kind)
    return levels, records


def _build_side_file(
    document: Document,
    name: str,
    source: Mmax2Source,
    records: dict[str, dict[str, side_files.MarkableRecord]],
    provenance: Provenance | None,
) -> side_files.DocumentFile:
    tokens, level = document.tokens, document.scheme.level
    used_levels = {markable.level for markable in document.markables}
    written_levels = [
        structure_level
        for structure_level in get_structure_levels(document.scheme)
        if structure_level in used_levels
        or (structure_level not in source.levels and structure_level in ("sentence", "paragraph"))
    ]
    return side_files.DocumentFile(
        name=document.name,
        file_name=name,
        language=document.language,
        provenance=provenance,
        words=side_files.compute_words_digest(tokens.words),
        glued=tokens.no_space_after,
        sentence_starts=[] if find_sentence_level(written_levels) else tokens.sentence_starts,
        paragraph_starts=[] if find_paragraph_level(written_levels) else tokens.paragraph_starts,
        is_native=source.is_native,
        out_of_step=[
            mention_id
            for mention_id, pointer_value in source.out_of_step.items()
            if (mention := document.by_key.get((level, mention_id)))
            and mention.get_relation(document.scheme.rules.roles.pointer) == pointer_value
        ],
        missing_targets=source.missing_targets,
        records=records,
    )


def _choose_word_ids(document: Document, source: Mmax2Source) -> WordIds:
    """Return the imported ids, or the default ids if a duplicate id would make a span ambiguous."""
    default_ids = get_default_word_ids(len(document.tokens.words))
    ids = WordIds(source.word_ids or default_ids)
    for markable in document.markables if ids.repeated else ():
        span_text = content.format_markable_span(
            markable, ids, source.levels.get(markable.level, LevelSource())
        )
        if ids.parse(span_text) != markable.span:
            for level in source.levels.values():
                level.spans.clear()
            return WordIds(default_ids)
    return ids
