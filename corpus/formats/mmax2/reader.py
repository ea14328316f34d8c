"""Reading MMAX2 documents."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from corpus.chains import compute_set_changes
from corpus.document import Document
from corpus.errors import InputError
from corpus.formats.files import DirectoryTree, FileTree, ZipArchive
from corpus.formats.language_choice import choose_language
from corpus.formats.mmax2 import side_files
from corpus.formats.mmax2.alignments import AlignmentFile, AlignmentRecord, get_alignment_file_path
from corpus.formats.mmax2.content import read_markables, read_words
from corpus.formats.mmax2.discovery import (
    CorpusTree,
    get_base_directory,
    get_directory_language,
    get_document_name,
)
from corpus.formats.mmax2.layout import COMMON_PATHS, DIRECTORIES, CorpusLayout, read_layout
from corpus.formats.mmax2.parallel_names import find_shared_names, remove_language_code
from corpus.formats.mmax2.restoration import restore_annotation, restore_name
from corpus.formats.mmax2.schemes import (
    add_placeholders,
    infer_level,
    list_hint_files,
    read_level,
    write_level,
)
from corpus.formats.mmax2.source import LevelSource, Mmax2Source
from corpus.formats.mmax2.structure import build_tokens, choose_annotated_level
from corpus.formats.notes import DocumentReadResult
from corpus.formats.xml import count_start_tags
from corpus.languages import parse_language_code
from corpus.level import Level
from corpus.markable import Key, Markable
from corpus.names import sanitize_file_name, validate_name
from corpus.role_proposal import inherit_roles, propose_import_roles
from corpus.roles import ensure_roles, strip_roles
from corpus.scheme import Scheme
from corpus.validation import check_level_size, check_markable_count, check_mentions, check_tokens

_INCLUDED_STYLESHEET = re.compile(rb"""<xsl:(?:include|import)\s+href=["']([\w.-]+)["']""")


class Reader:
    """Reads the documents of a directory tree independently, so that an error affects only one."""

    def __init__(
        self, files: FileTree, name: str, *, only: str | None = None, layout: CorpusLayout | None = None
    ) -> None:
        self.files = files
        self._tree = CorpusTree(files, layout)
        # Documents share one scheme object, and with it the rules that it caches.
        self._get_scheme = lru_cache(maxsize=16)(self._build_scheme)
        self.paths = [only] if only else self._tree.list_documents()
        # Notes about the tree as a whole.
        self.notes = [] if only else list(filter(None, [self._tree.describe_missing_document()]))
        if not self.paths:
            raise InputError(self.notes[0] if self.notes else "there is no .mmax file in it", file=name)
        self._shared_names = find_shared_names(
            {path: (get_document_name(path), get_directory_language(path)) for path in self.paths}
        )
        self._is_multilingual = len(set(map(self._get_path_language, self.paths)) - {None}) > 1

    def _get_path_language(self, path: str) -> str | None:
        return self._shared_names[path][1] if path in self._shared_names else get_directory_language(path)

    def filter_by_name(self, name: str) -> None:
        """Restrict `paths` to the documents called `name`. An empty `name` keeps all."""
        if name:
            self.paths, self.notes = [path for path in self.paths if name in self._get_names(path)], []
        if not self.paths:
            raise InputError(f"there is no document {name!r} among these files")

    def _get_names(self, path: str) -> list[str]:
        names = [get_document_name(path), posixpath.basename(path), *self._shared_names.get(path, ())[:1]]
        with suppress(InputError):
            if side_file := self._read_document_file(path):
                names.append(restore_name(names[0], side_file))
        return names

    def _read_document_file(self, path: str) -> side_files.DocumentFile | None:
        file = side_files.get_document_file_path(get_document_name(path))
        return self._read_side_file(get_base_directory(path), file, side_files.DocumentFile)

    def __iter__(self) -> Iterator[Document]:
        return (self.read(path).document for path in self.paths)

    def read(self, path: str, language: str | None = None) -> DocumentReadResult:
        """Read one document. `language` overrides the directory name, unless the tree has several
        languages.
        """
        directory, name, layout = (
            get_base_directory(path),
            get_document_name(path),
            self._tree.get_layout(path),
        )
        source = Mmax2Source(user_switches=layout.user_switches)
        words_file = self._tree.find_words_file(path, layout)
        level_paths = {
            level: layout.resolve_path(directory, "markable", entry.pattern.replace("$", name))
            for level, entry in layout.levels.items()
        }
        level_files = {level: file for level in level_paths if (file := self.files.find(level_paths[level]))}
        # Counted before anything is parsed, so that a document past the limit is refused quickly.
        markable_count = 0
        for file in level_files.values():
            markable_count += count_start_tags(self.files.read(file), "markable")
            check_markable_count(markable_count, file)
        words, ids = read_words(self.files.read(words_file), words_file, source)
        notes = []
        if ids.repeated:
            notes.append(f"word ids such as {min(ids.repeated)} are used twice; a span takes the first")

        markables: dict[str, list[Markable]] = {}
        for level, entry in layout.levels.items():
            level_source = source.levels[level] = LevelSource(
                settings=dict(entry.settings), pattern=entry.pattern
            )
            if file := level_files.get(level):
                markables[level] = read_markables(self.files.read(file), file, level, ids, level_source)
                check_markable_count(sum(map(len, markables.values())), file)
            else:
                markables[level] = []
                notes.append(
                    f"the level {level} is empty, as there is no {posixpath.basename(level_paths[level])}"
                )
        levels = [
            self._read_level(level, markables[level], directory, layout, source, notes) for level in markables
        ]
        for parsed_level in levels:
            check_level_size(parsed_level, path)
        self._copy_stylesheets(directory, layout, source)

        if unlisted := self._tree.find_unlisted_files(path, layout):
            notes.append(f"{', '.join(unlisted)}: left out, as {COMMON_PATHS} has no such level")

        side_file = self._read_document_file(path)
        same_words = side_file is not None and side_file.words == side_files.compute_words_digest(words)
        if side_file and not same_words:
            notes.append("its words were changed after the export, so spacing and head words are left out")
        tokens = build_tokens(words, markables, source.word_attributes, side_file if same_words else None)
        check_tokens(tokens, words_file)
        scheme, has_recorded_roles = self._get_scheme(directory, tuple(levels))
        check_mentions(markables[scheme.level], path)
        choice = choose_language(
            words,
            requested=language,
            from_path=self._get_path_language(path),
            recorded=parse_language_code(side_file.language) if side_file else None,
            is_multilingual_tree=self._is_multilingual,
        )
        notes += choice.notes
        if not has_recorded_roles:
            level_with_roles = propose_import_roles(scheme.rules.level, choice.code, markables[scheme.level])
            scheme = _replace_level(scheme, level_with_roles)

        original_name = name
        shared_name, shared_language = self._shared_names.get(path, ("", ""))
        if side_file:
            original_name = name = restore_name(name, side_file)
        elif shared_language == choice.code:
            name = shared_name
            notes.append(f"{original_name} is named {name}, as are its translations")
        document = Document(
            name=validate_name(name, "a document"),
            language=choice.code,
            tokens=tokens,
            scheme=scheme,
            markables=[markable for level in markables.values() for markable in level],
        )
        if side_file:
            # In format 1, only a scheme that began here has keys, which no scheme file can hold.
            has_keys = any(
                value.key for attribute in scheme.rules.level.attributes for value in attribute.values
            )
            source.is_native = side_file.is_native if side_file.format > 1 else has_keys
            document = restore_annotation(
                document, side_file, ids, same_words=same_words, is_native=source.is_native
            )
        inconsistent_ids = set(compute_set_changes(document))
        if side_file and (side_file.format > 1 or source.is_native):
            # A link that was made since the original import gets its set in the next export.
            inconsistent_ids &= set(side_file.out_of_step)
        pointer = scheme.rules.roles.pointer
        source.out_of_step = {
            markable_id: document.by_key[scheme.level, markable_id].get_relation(pointer)
            for markable_id in sorted(inconsistent_ids)
        }
        source.missing_targets = _find_missing_targets(document)
        return DocumentReadResult(
            replace(document, source=source.encode()),
            notes,
            choice.is_guess,
            side_file.provenance if side_file else None,
            (original_name, *remove_language_code(original_name, choice.code)),
        )

    def read_alignments(self, path: str) -> list[AlignmentRecord]:
        """Return the records in the alignment side file of the document at `path`, if it has one."""
        side_file = self._read_side_file(
            get_base_directory(path), get_alignment_file_path(get_document_name(path)), AlignmentFile
        )
        return side_file.alignments if side_file else []

    def _read_level(
        self,
        name: str,
        markables: list[Markable],
        directory: str,
        layout: CorpusLayout,
        source: Mmax2Source,
        notes: list[str],
    ) -> Level:
        settings = source.levels[name].settings
        customization = settings.pop("customization_file", "")
        if carried := self._copy_support_file(directory, layout, "customization", customization, source):
            settings["customization_file"] = carried
        scheme_name = settings.pop("schemefile", "")
        file = self.files.find(layout.resolve_path(directory, "scheme", scheme_name))
        if file is None:
            notes.append(f"the level {name} has no scheme file; one was made from the values in use")
            return infer_level(name, markables)
        settings["schemefile"] = self._copy_support_file(directory, layout, "scheme", scheme_name, source)
        content = self.files.read(file)
        level = read_level(name, content, file)
        for hint in list_hint_files(content, file):
            self._copy_support_file(directory, layout, "scheme", hint, source)
        return level

    def _copy_support_file(
        self, directory: str, layout: CorpusLayout, kind: str, name: str, source: Mmax2Source
    ) -> str:
        """Copy a file into `source.files` unparsed. Return its name in an export, or "" if it is missing."""
        file = self.files.find(layout.resolve_path(directory, kind, name)) if name else None
        if file is None:
            return ""
        flat_name = sanitize_file_name(name)
        source.files[DIRECTORIES[kind] + flat_name] = self.files.read(file)
        return flat_name

    def _copy_stylesheets(self, directory: str, layout: CorpusLayout, source: Mmax2Source) -> None:
        carried = (
            self._copy_support_file(directory, layout, "style", name, source) for name in layout.stylesheets
        )
        source.stylesheets = [name for name in carried if name]
        pending = list(source.stylesheets)
        while pending:
            stylesheet = source.files[DIRECTORIES["style"] + pending.pop()]
            for included in map(bytes.decode, _INCLUDED_STYLESHEET.findall(stylesheet)):
                is_new = DIRECTORIES["style"] + sanitize_file_name(included) not in source.files
                if is_new and (name := self._copy_support_file(directory, layout, "style", included, source)):
                    pending.append(name)

    def _read_side_file(
        self, directory: str, path: str, type: type[side_files.Content]
    ) -> side_files.Content | None:
        file = self.files.find(posixpath.join(directory, path))
        return side_files.read_side_file(self.files.read(file), type, file) if file else None

    def _build_scheme(self, directory: str, levels: tuple[Level, ...]) -> tuple[Scheme, bool]:
        """Return the scheme, and whether its roles come from our own export's side file.

        That file also has the keys, help and rules that a scheme file cannot hold.
        """
        side_file = self._read_side_file(directory, side_files.SCHEME_FILE, side_files.SchemeFile)
        if side_file is None or side_file.scheme.level not in (level.name for level in levels):
            return Scheme(name="imported", levels=levels, level=choose_annotated_level(levels)), False
        recorded = {level.name: level for level in side_file.scheme.levels}

        def restore_level(level: Level) -> Level:
            if level.name not in recorded:
                return level
            if _matches_recorded_level(recorded[level.name], level):
                # Side files of earlier exports have no roles.
                is_annotated = level.name == side_file.scheme.level
                return ensure_roles(recorded[level.name]) if is_annotated else recorded[level.name]
            return inherit_roles(level, recorded[level.name])

        name = validate_name(side_file.scheme.name, "a scheme")
        return replace(side_file.scheme, name=name, levels=tuple(map(restore_level, levels))), True


@lru_cache(maxsize=16)
def _replace_level(scheme: Scheme, new_level: Level) -> Scheme:
    return replace(
        scheme, levels=tuple(new_level if level.name == new_level.name else level for level in scheme.levels)
    )


def _find_missing_targets(document: Document) -> list[Key]:
    levels = document.scheme.levels
    names = {
        attribute.name.lower()
        for level in levels
        for attribute in level.attributes
        if attribute.kind == "pointer"
    }
    targets = {
        key
        for name in names
        for markable in document.markables
        if name in markable.values
        for key in markable.get_targets(name)
    }
    return sorted(targets - document.by_key.keys()) if targets else []


def _matches_recorded_level(recorded: Level, parsed: Level) -> bool:
    try:
        return parsed == strip_roles(recorded) or any(
            parsed == read_level(recorded.name, write_level(level), "")
            for level in (recorded, add_placeholders(recorded))
        )
    except (InputError, ValueError):
        return False


def open_corpus(path: Path | str, common_paths: Path | None = None) -> Reader:
    """Return a reader for a .mmax file, a directory tree or a zip."""
    path = Path(path)
    layout = read_layout(common_paths.read_bytes(), str(common_paths)) if common_paths else None
    if not path.exists():
        raise InputError("there is no such file or folder", file=str(path))
    if path.is_dir():
        return Reader(DirectoryTree(path.resolve()), str(path), layout=layout)
    if path.suffix.lower() == ".mmax":
        directory = path.parent.resolve()
        return Reader(
            DirectoryTree(directory), str(path), only=(directory / path.name).as_posix(), layout=layout
        )
    return Reader(ZipArchive(path, str(path)), str(path), layout=layout)


def read_document(path: Path | str, language: str | None = None) -> Document:
    """Return the document of one .mmax file."""
    reader = open_corpus(path)
    return reader.read(reader.paths[0], language).document
