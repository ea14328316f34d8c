"""Texts that come as one file for each language: plain text, subtitles and segment markup."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from corpus.errors import InputError
from corpus.formats.encoding import decode_text, split_lines
from corpus.formats.notes import NoteCallback
from corpus.formats.raw.characters import normalize_text
from corpus.formats.raw.checks import check_text_size
from corpus.formats.raw.cues import has_subtitle_header, read_cues
from corpus.formats.raw.model import LanguageVersion, RawReadOptions, RawSource
from corpus.formats.raw.plain import read_plain_paragraphs, split_line_blocks
from corpus.formats.raw.segments import Track, is_segment_markup, read_tracks
from corpus.formats.raw.structured import check_not_markup, check_not_table, check_signature
from corpus.formats.raw.subtitles import build_paragraphs, check_single_language, get_cue_text, normalize_cues
from corpus.formats.xml import check_not_mojibake, get_declared_encoding
from corpus.languages import get_language_name


class UnpairedVersion(NamedTuple):
    version: LanguageVersion
    # Its lines, cues or segments, with the empty ones.
    lines: list[str]
    document_id: str = ""
    # Empty unless it is segment markup.
    segment_ids: tuple[str, ...] = ()


def read_documents(
    sources: list[RawSource], options: RawReadOptions, add_note: NoteCallback
) -> dict[str, list[UnpairedVersion]]:
    """Return the versions of each document by its id, which is empty if each file holds one document."""
    files = [_read_file(source, options, add_note) for source in sources]
    ids_by_file = [{unpaired.document_id for unpaired in file} for file in files]
    if all(len(ids) == 1 for ids in ids_by_file):
        return {"": [unpaired for file in files for unpaired in file]}
    if not set.intersection(*ids_by_file):
        counts = ", ".join(
            f"{source.file} has {len(ids):,}" for source, ids in zip(sources, ids_by_file, strict=True)
        )
        raise InputError(f"documents are paired by id, but these files have no id in common; {counts}")
    documents: dict[str, list[UnpairedVersion]] = {}
    for file in files:
        for unpaired in file:
            documents.setdefault(unpaired.document_id, []).append(unpaired)
    for source, ids in zip(sources, ids_by_file, strict=True):
        if missing_ids := [document_id for document_id in documents if document_id not in ids]:
            add_note(f"{source.file} lacks {len(missing_ids):,} of the documents, such as {missing_ids[0]!r}")
    return documents


def pair_versions(
    versions: list[UnpairedVersion], options: RawReadOptions, add_note: NoteCallback
) -> list[LanguageVersion]:
    """Return the versions, with `rows` if the files are aligned by line or by segment id."""
    if options.aligned:
        rows = _get_rows(versions)
        return [replace(unpaired.version, rows=rows[index]) for index, unpaired in enumerate(versions)]
    id_counts = Counter(unpaired.segment_ids for unpaired in versions if unpaired.segment_ids)
    shared_ids = next((ids for ids, count in id_counts.most_common(1) if count > 1), None)
    paired = []
    for unpaired in versions:
        version = unpaired.version
        if unpaired.segment_ids == shared_ids:
            version = replace(version, rows=_get_rows([unpaired])[0])
        elif unpaired.segment_ids and len(id_counts) > 1:
            location = (
                f"{version.file}, document {unpaired.document_id}" if unpaired.document_id else version.file
            )
            add_note(f"{location}: its segment ids differ from the others', so it is aligned automatically")
        paired.append(version)
    return paired


def _read_file(source: RawSource, options: RawReadOptions, add_note: NoteCallback) -> list[UnpairedVersion]:
    encoding, declared = source.encoding, get_declared_encoding(source.content)
    if not encoding and not declared.lower().startswith("utf"):
        check_not_mojibake(source.content, source.file)
        encoding = declared
    text, encoding = decode_text(source.content, source.file, encoding, language=source.language)
    check_signature(text, source.file)
    version = LanguageVersion(
        language=source.language,
        file=source.file,
        encoding=encoding,
        layout="",
        paragraphs=[],
        is_language_inferred=source.is_language_inferred,
    )
    if has_subtitle_header(text):
        unpaired = _read_subtitles(text, version, options)
    elif is_segment_markup(text):
        tracks = read_tracks(text, source.file, tokenized=options.tokenized, add_note=add_note)
        return _convert_tracks(tracks, version, options)
    else:
        unpaired = _read_plain_text(text, version, options)
    if not unpaired.version.paragraphs:
        raise InputError("the file is empty", file=source.file)
    return [unpaired]


def _check_has_language(version: LanguageVersion) -> None:
    if not version.language:
        raise InputError("the file does not declare its language, so name its language", file=version.file)


def _read_plain_text(text: str, version: LanguageVersion, options: RawReadOptions) -> UnpairedVersion:
    check_not_markup(text, version.file)
    check_not_table(text, version.file)
    _check_has_language(version)
    check_text_size(text, version.file)
    lines = split_lines(text)
    if options.segmented or options.aligned:
        lines = [normalize_text(line, tokenized=options.tokenized) for line in lines]
        paragraphs, layout = split_line_blocks(lines), "line by line"
    else:
        paragraphs, layout = read_plain_paragraphs(lines, version.language, tokenized=options.tokenized)
    return UnpairedVersion(replace(version, paragraphs=paragraphs, layout=layout), lines)


def _read_subtitles(text: str, version: LanguageVersion, options: RawReadOptions) -> UnpairedVersion:
    cues = normalize_cues(read_cues(text, version.file))
    lines = list(map(get_cue_text, cues))
    check_text_size(" ".join(lines), version.file)
    if not options.trust_languages:
        check_single_language(cues, version.file)
    _check_has_language(version)
    if options.segmented or options.aligned:
        paragraphs, layout = split_line_blocks(lines), "subtitles, cue by cue"
    else:
        paragraphs, layout = build_paragraphs(cues), "subtitles"
    return UnpairedVersion(replace(version, paragraphs=paragraphs, layout=layout), lines)


def _convert_tracks(
    tracks: list[Track], version: LanguageVersion, options: RawReadOptions
) -> list[UnpairedVersion]:
    """A language that the user names comes before a declared one, and that before a file name's."""
    declared = list(dict.fromkeys(track.language for track in tracks if track.language))
    named = "" if version.is_language_inferred else version.language
    if len(declared) > 1:
        requested = [named] if named else [tag.partition("-")[0] for tag in options.languages] or declared
        if missing := [language for language in requested if language not in declared]:
            cause = f"there is no {get_language_name(missing[0])} text, only {', '.join(declared)}"
            raise InputError(cause, file=version.file)
        tracks = [track for language in requested for track in tracks if track.language == language]
    versions = []
    for track in tracks:
        bounds = pairwise([*track.paragraph_starts, len(track.segments)])
        paragraphs = (list(filter(None, track.segments[start:end])) for start, end in bounds)
        track_version = replace(
            version,
            language=named or track.language or version.language,
            is_language_inferred=not named,
            layout="segment markup",
            paragraphs=list(filter(None, paragraphs)),
        )
        _check_has_language(track_version)
        versions.append(
            UnpairedVersion(track_version, track.segments, track.document_id, tuple(track.segment_ids))
        )
    return versions


def _get_rows(versions: list[UnpairedVersion]) -> list[list[int]]:
    """An empty line opposite a full one is a missing translation, if that makes the counts equal."""
    rows = [[index for index, line in enumerate(unpaired.lines) if line] for unpaired in versions]
    line_counts = {len(unpaired.lines) for unpaired in versions}
    if len(line_counts) == 1 or len({max(indexes, default=0) for indexes in rows}) == 1:
        return rows
    if len(set(map(len, rows))) == 1:
        return [list(range(len(indexes))) for indexes in rows]
    counts = ", ".join(
        f"{unpaired.version.file} has {len(indexes):,}"
        for unpaired, indexes in zip(versions, rows, strict=True)
    )
    raise InputError(f"aligned files need the same number of lines, but {counts}")
