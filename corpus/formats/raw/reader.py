"""From files of any raw format to texts."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath

from msgspec.structs import replace

from corpus import limits
from corpus.errors import InputError
from corpus.formats.encoding import decode_text
from corpus.formats.files import ZipArchive
from corpus.formats.raw.cells import read_delimited_rows
from corpus.formats.raw.checks import check_languages, check_text
from corpus.formats.raw.columns import NotATableError
from corpus.formats.raw.cues import has_subtitle_header
from corpus.formats.raw.model import LanguageVersion, RawReadOptions, RawReadResult, RawSource, RawText
from corpus.formats.raw.monolingual import pair_versions, read_documents
from corpus.formats.raw.naming import get_file_stem, get_language, select_tags, split_language_from_path
from corpus.formats.raw.segments import is_segment_markup
from corpus.formats.raw.structured import check_not_markup
from corpus.formats.raw.table import read_table
from corpus.formats.raw.tmx import read_tmx
from corpus.formats.raw.workbook import read_sheets
from corpus.names import validate_name

PARALLEL_FORMATS = (".tsv", ".tab", ".csv", ".xlsx", ".tmx")
MARKUP_FORMATS = (".xml", ".sgm", ".sgml")
_OFFICE_FORMATS = (".doc", ".docx", ".odt", ".pdf", ".rtf", ".xls", ".ods", ".pages", ".numbers")
# A text may be called "License plates", so only upper-case names match as a prefix.
_IGNORED_FILE_NAME = re.compile(
    r"(?i:(readme|licen[cs]e|copying)(\.\w+)?|thumbs\.db|desktop\.ini)|(README|LICEN[CS]E|COPYING|~\$).*"
)
# WMT calls the two sides of a test set NAME-src.en.sgm and NAME-ref.de.sgm.
_SIDE_SUFFIX = re.compile(r"[-._](?:src|ref)$")
_HEAD_BYTES = 10_000


def read_texts(sources: list[RawSource], *, name: str = "", options: RawReadOptions) -> RawReadResult:
    """Files with a language are the versions of one text. Any other file is a zip, or names its languages.

    A single text is called `name`, if that is given. Otherwise texts are called after their files.
    The documents of segment markup are called by their ids, after `name`.
    """
    reading = RawReadResult()
    if named_sources := [source for source in sources if source.language]:
        with _collect_problem(reading):
            _add_documents(reading, named_sources, _get_default_name(named_sources[0]), options, name=name)
    other_sources = [source for source in sources if not source.language]
    markup_groups: dict[str, list[RawSource]] = {}
    for source in other_sources:
        with _collect_problem(reading):
            if _get_suffix(source.file) == ".zip":
                _add_archive(reading, source, options)
            elif _is_segment_file(source):
                parts, tag = _split_path(PurePosixPath(source.file).name)
                inferred = replace(source, language=get_language(tag or ""), is_language_inferred=True)
                markup_groups.setdefault("".join(parts), []).append(inferred)
            else:
                _add_parallel(reading, source, options)
    for default_name, group in markup_groups.items():
        with _collect_problem(reading):
            _add_documents(
                reading, group, default_name, options, name=name if len(markup_groups) == 1 else ""
            )
    if name and other_sources and len(markup_groups) != 1:
        if len(reading.texts) == 1 and not reading.problems:
            reading.texts = [replace(reading.texts[0], name=validate_name(name, "a text"))]
        elif reading.texts:
            reading.notes.append(f"the name {name!r} is not used, since there are several texts")
    return reading


@contextmanager
def _collect_problem(reading: RawReadResult) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        reading.problems.append(error)


def _get_suffix(path: str) -> str:
    return PurePosixPath(path).suffix.lower()


def _split_path(path: str) -> tuple[list[str], str | None]:
    parts, tag = split_language_from_path(unicodedata.normalize("NFC", path))
    if parts and _get_suffix(path) in MARKUP_FORMATS:
        parts[-1] = _SIDE_SUFFIX.sub("", parts[-1])
    return parts, tag


def _get_default_name(source: RawSource) -> str:
    parts, tag = _split_path(source.file.replace("\\", "/").rpartition("/")[2])
    return "".join(parts) if tag and get_language(tag) == source.language else get_file_stem(source.file)


def _get_ascii_head(source: RawSource) -> str:
    """Return the ASCII characters at the start of the file, which are the same in UTF-16."""
    return source.content[:_HEAD_BYTES].replace(b"\0", b"").decode("ascii", "ignore")


def _is_tmx(source: RawSource) -> bool:
    head = _get_ascii_head(source).lstrip()
    return _get_suffix(source.file) == ".tmx" or (head.startswith("<") and "<tmx" in head)


def _is_segment_file(source: RawSource) -> bool:
    return not _is_tmx(source) and is_segment_markup(_get_ascii_head(source))


def _add_text(
    reading: RawReadResult, name: str, versions: list[LanguageVersion], options: RawReadOptions
) -> None:
    if not name.strip():
        cause = "the file name gives the text no name; enter one, or give --name"
        raise InputError(cause, file=versions[0].file)
    text = RawText(validate_name(name, "a text"), versions)
    if text.name in reading.used_names:
        raise InputError(f"another text is also called {text.name!r}; rename one", file=versions[0].file)
    check_text(text)
    reading.notes += [] if options.trust_languages else check_languages(text)
    reading.texts.append(text)
    reading.used_names.add(text.name)


def _check_file(source: RawSource) -> None:
    if len(source.content) > limits.FILE_BYTES:
        raise InputError(f"a file may have at most {limits.FILE_BYTES >> 20} MB", file=source.file)
    if not source.content:
        raise InputError("the file is empty", file=source.file)
    if (suffix := _get_suffix(source.file)) in _OFFICE_FORMATS:
        cause = f"{suffix} files are not read; save a text as plain text, and a table as xlsx"
        raise InputError(cause, file=source.file)


def _add_documents(
    reading: RawReadResult,
    sources: list[RawSource],
    default_name: str,
    options: RawReadOptions,
    *,
    name: str = "",
) -> None:
    """Add the text, or the texts of segment markup, of which each of `sources` holds one language."""
    for source in sources:
        _check_file(source)
        if _get_suffix(source.file) in (*PARALLEL_FORMATS, ".zip"):
            cause = "a table, a TMX file or a zip holds all its languages, so give it without a language"
            raise InputError(cause, file=source.file)
    documents = read_documents(sources, options, reading.notes.append)
    # A translation is added to one text, whose name ends with the document's id.
    if named_ids := [key for key in documents if key and f" {name}".endswith(f" {key}")]:
        reading.notes.append(f"only the document {named_ids[0]!r} is read, since the text is called {name!r}")
        documents = {"": documents[named_ids[0]]}
    for document_id, unpaired in documents.items():
        with _collect_problem(reading):
            text_name = f"{name} {document_id}" if document_id else name or default_name
            _add_text(reading, text_name, pair_versions(unpaired, options, reading.notes.append), options)


def _add_parallel(reading: RawReadResult, source: RawSource, options: RawReadOptions) -> None:
    _check_file(source)
    file = source.file
    if _is_tmx(source):
        _add_text(reading, get_file_stem(file), read_tmx(source.content, file, options), options)
    elif _get_suffix(file) == ".xlsx":
        _add_workbook(reading, source, options)
    else:
        text, encoding = decode_text(source.content, file, source.encoding)
        if _get_suffix(file) not in PARALLEL_FORMATS:
            if has_subtitle_header(text):
                raise InputError(
                    "a subtitle file does not declare its language, so name its language", file=file
                )
            check_not_markup(text, file)
            # Commas alone do not make a table of running text.
            if "\t" not in text and not options.columns:
                raise InputError("this is no table, TMX file or zip, so name its language", file=file)
        rows = read_delimited_rows(text, file)
        versions = read_table(rows, file=file, encoding=encoding, options=options, reading=reading)
        _add_text(reading, get_file_stem(file), versions, options)


def _add_workbook(reading: RawReadResult, source: RawSource, options: RawReadOptions) -> None:
    """Each sheet that holds a table of pairs is a text."""
    sheets = read_sheets(source.content, source.file) or {"": []}
    tables, problem_count = {}, len(reading.problems)
    for title, rows in sheets.items():
        location = f"{source.file}, sheet {title}" if len(sheets) > 1 else source.file
        with _collect_problem(reading):
            try:
                tables[title] = read_table(rows, file=location, encoding="", options=options, reading=reading)
            except NotATableError:
                if len(sheets) == 1:
                    raise
                reading.notes.append(f"{location}: left out, since it holds no sentence pairs")
    table_count = len(tables) + len(reading.problems) - problem_count
    if not table_count:
        raise InputError("no sheet has a column of sentences for each of two languages", file=source.file)
    for title, versions in tables.items():
        with _collect_problem(reading):
            name = f"{get_file_stem(source.file)} {title}" if table_count > 1 else get_file_stem(source.file)
            _add_text(reading, name, versions, options)


def _add_archive(reading: RawReadResult, source: RawSource, options: RawReadOptions) -> None:
    archive = ZipArchive(io.BytesIO(source.content), source.file)
    paths = archive.walk()
    if any(path.lower().endswith(".mmax") for path in paths):
        raise InputError("this is an MMAX2 project; import it as one", file=source.file)
    # By the path without its language: each file's path and language tag.
    groups: dict[tuple[str, ...], dict[str, str]] = {}
    spellings: dict[str, tuple[str, ...]] = {}
    result_count = len(reading.texts) + len(reading.problems)
    for path in paths:
        parts, tag = _split_path(path)
        if parts and _IGNORED_FILE_NAME.fullmatch(parts[-1]):
            continue
        with _collect_problem(reading):
            if _get_suffix(path) in (*PARALLEL_FORMATS, *MARKUP_FORMATS):
                member = RawSource(path, archive.read(path), "", source.encoding)
                if not _is_segment_file(member):
                    _add_parallel(reading, member, options)
                    continue
            elif not tag:
                cause = "its name does not say its language; call it NAME.en.txt or en/NAME.txt"
                raise InputError(cause, file=path)
            key = spellings.setdefault(
                "/".join(parts).casefold(), tuple(parts) or (get_file_stem(source.file),)
            )
            groups.setdefault(key, {})[path] = tag or ""
    name_counts = Counter(key[-1] for key in groups)
    for key, tags in groups.items():
        with _collect_problem(reading):
            members = [
                RawSource(
                    path,
                    archive.read(path),
                    get_language(tags[path]),
                    source.encoding,
                    is_language_inferred=True,
                )
                for path in _select_members(tags, options.languages)
            ]
            if members:
                text_count = len(reading.texts)
                _add_documents(
                    reading, members, key[-1] if name_counts[key[-1]] == 1 else " ".join(key), options
                )
                if any(len(text.versions) == 1 for text in reading.texts[text_count:]) and len(members) == 1:
                    reading.notes.append(f"{members[0].file} has no translation of the same name")
    if len(reading.texts) + len(reading.problems) == result_count:
        raise InputError("there are no texts in this zip", file=source.file)


def _select_members(tags: dict[str, str], requested: tuple[str, ...]) -> list[str]:
    """Return the paths in the requested languages and order; without a request, all with English first."""
    if not requested:
        return sorted(tags, key=lambda path: get_language(tags[path]) != "en")
    paths = [path for path, tag in tags.items() if not tag]
    for requested_tag in requested:
        with suppress(InputError):  # This text lacks that language.
            (matches,) = select_tags(tags.values(), (requested_tag,), "")
            paths += [path for path, tag in tags.items() if tag in matches]
    return paths
