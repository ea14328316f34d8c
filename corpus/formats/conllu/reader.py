"""Reading CoNLL-U files, each of which may hold many documents."""

import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from corpus.document import Document, Tokens
from corpus.errors import InputError
from corpus.formats.conllu import fields
from corpus.formats.conllu.markables import build_markables
from corpus.formats.conllu.parser import ConlluParser, split_comment
from corpus.formats.encoding import decode_text, split_lines
from corpus.formats.files import DirectoryTree, FileTree, ZipArchive
from corpus.formats.language_choice import choose_language
from corpus.formats.notes import DocumentReadResult
from corpus.languages import is_two_letter_code, parse_language_code
from corpus.names import UniqueNames, validate_name
from corpus.scheme import Scheme
from corpus.schemes import BUILT_IN_SCHEMES, DEFAULT_SCHEME, built_in_scheme
from corpus.validation import check_mentions, check_tokens

SUFFIXES = (".conllu", ".conll")

# Called with a document's language and the name of the scheme that it was exported from, if any.
SchemeChooser = Callable[[str, str], Scheme]


def choose_built_in_scheme(language: str, name: str) -> Scheme:
    return built_in_scheme(name if name in BUILT_IN_SCHEMES else DEFAULT_SCHEME, language)


class DocumentSection(NamedTuple):
    """The lines of one document."""

    path: str
    name: str
    first_line: int
    lines: list[str]
    entity_fields: str


class Reader:
    """Reads the documents of CoNLL-U files independently, so that an error affects only one."""

    def __init__(self, files: FileTree, name: str, *, only: str | None = None) -> None:
        self.files = files
        self.paths = [only] if only else [path for path in files.walk() if path.lower().endswith(SUFFIXES)]
        if not self.paths:
            raise InputError("there is no .conllu file in it", file=name)
        self._is_multilingual = len(set(map(_get_path_language, self.paths)) - {None}) > 1

    def __iter__(self) -> Iterator[Document]:
        return (self.read(section).document for path in self.paths for section in self.read_sections(path))

    def read_sections(self, path: str) -> list[DocumentSection]:
        content = self.files.read(path)
        text = decode_text(content, path)[0] if content else ""
        # Concatenated files have byte-order marks in mid-file.
        lines = [line.strip(" \t\ufeff\x1a") for line in split_lines(text)]
        stem, default_names = posixpath.splitext(posixpath.basename(path))[0], UniqueNames()
        sections = [DocumentSection(path, "", 1, [], fields.ENTITY_FIELDS)]
        entity_fields = fields.ENTITY_FIELDS
        for line_number, line in enumerate(lines, 1):
            name, value = split_comment(line) if line.startswith("#") else ("", "")
            if name in ("newdoc", "newdoc id"):
                sections.append(DocumentSection(path, value, line_number, [], entity_fields))
            elif name == "global.entity":
                entity_fields = value
                sections[-1] = sections[-1]._replace(entity_fields=value)
            sections[-1].lines.append(line)
        non_empty = [
            section for section in sections if any(line and line[0] != "#" for line in section.lines)
        ]
        if not non_empty:
            raise InputError("there are no words in it", file=path)
        return [section._replace(name=section.name or default_names.allocate(stem)) for section in non_empty]

    def read(
        self,
        section: DocumentSection,
        language: str | None = None,
        scheme: SchemeChooser = choose_built_in_scheme,
    ) -> DocumentReadResult:
        """`language` overrides what the file says, unless the files are named after several languages."""
        try:
            return self._read_section(section, language, scheme)
        except InputError as error:
            raise InputError(error.cause, file=section.path, line=error.line or section.first_line) from None

    def _read_section(
        self, section: DocumentSection, language: str | None, scheme: SchemeChooser
    ) -> DocumentReadResult:
        parser = ConlluParser(section.entity_fields)
        for line_number, line in enumerate(section.lines, section.first_line):
            parser.feed(line, line_number)
        parser.finish()
        if not (words := parser.words):
            raise InputError("this document has no words")
        declared = parser.comments.get(fields.LANGUAGE)
        recorded = parse_language_code(declared) if declared else None
        tokens = Tokens(
            words=words,
            sentence_starts=parser.sentence_starts,
            paragraph_starts=sorted({index for index in parser.paragraph_starts if index < len(words)}),
            no_space_after=sorted({index for index in parser.no_space_after if 0 <= index < len(words)}),
        )
        check_tokens(tokens)
        choice = choose_language(
            words,
            requested=language,
            from_path=recorded or _get_path_language(section.path),
            recorded=recorded,
            is_multilingual_tree=self._is_multilingual,
        )
        empty_document = Document(
            name=validate_name(section.name, "a document"),
            language=choice.code,
            tokens=tokens,
            scheme=scheme(choice.code, parser.comments.get(fields.SCHEME, "")),
        )
        document = replace(empty_document, markables=build_markables(parser, empty_document))
        check_mentions(document.markables)
        notes = [
            f"{count} {description} are left out" for description, count in parser.skipped.items() if count
        ]
        if not parser.mentions:
            notes.append("it has no Entity annotation, so only its words were read")
        elif not parser.has_tags and not document.pronouns:
            notes.append("it has no part-of-speech tags, so no mention was taken for a pronoun")
        return DocumentReadResult(
            document, choice.notes + notes, choice.is_guess, fields.read_provenance(parser.comments)
        )


def _get_path_language(path: str) -> str | None:
    """Return the language of a directory such as EN, or of a name such as de_potsdamcc-corefud-dev.conllu."""
    *directories, file = path.split("/")
    treebank = re.match(r"([a-z]{2})_[a-z0-9]+-(core)?[a-z]*ud-", file)
    names = [*([treebank[1]] if treebank else []), *directories[-1:]]
    return next((name.lower() for name in names if is_two_letter_code(name)), None)


def open_corpus(path: Path | str) -> Reader:
    """Return a reader for a CoNLL-U file, a directory tree or a zip."""
    path = Path(path)
    if not path.exists():
        raise InputError("there is no such file or folder", file=str(path))
    if path.is_dir():
        return Reader(DirectoryTree(path.resolve()), str(path))
    if path.suffix.lower() == ".zip":
        return Reader(ZipArchive(path, str(path)), str(path))
    return Reader(DirectoryTree(path.parent), str(path), only=path.absolute().as_posix())
