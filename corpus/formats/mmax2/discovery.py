"""Finding the documents in a tree, and the layout of each."""

import posixpath
import re
from functools import cached_property

from corpus.errors import InputError
from corpus.formats.files import FileTree
from corpus.formats.mmax2.layout import (
    COMMON_PATHS,
    CorpusLayout,
    check_level_count,
    check_level_name,
    read_layout,
)
from corpus.formats.mmax2.source import LevelSource
from corpus.formats.xml import parse_xml
from corpus.languages import is_two_letter_code

_WORDS_SUFFIX = re.compile(r"[._]words\.xml$", re.IGNORECASE)
_LEVEL_SUFFIX = "_level.xml"
_MARKABLE_FILE = re.compile(r".*level.*\.xml", re.IGNORECASE)


def is_mmax2_file(path: str) -> bool:
    """Return whether `path` identifies its directory tree as an MMAX2 corpus."""
    return path.lower().endswith((".mmax", "words.xml", _LEVEL_SUFFIX))


def get_document_name(path: str) -> str:
    base = posixpath.basename(path)
    return base[: -len(".mmax")] if _is_project_file(path) else _WORDS_SUFFIX.sub("", base)


def get_base_directory(path: str) -> str:
    """Return the directory against which the document's relative paths are resolved."""
    directory = posixpath.dirname(path)
    in_basedata = not _is_project_file(path) and posixpath.basename(directory).lower() == "basedata"
    return posixpath.dirname(directory) if in_basedata else directory


def get_directory_language(path: str) -> str | None:
    """Return the language code that names the document's directory or its parent, if any."""
    nearest = get_base_directory(path).split("/")[:-3:-1]
    return next((name.lower() for name in nearest if is_two_letter_code(name)), None)


def _is_project_file(path: str) -> bool:
    return path.lower().endswith(".mmax")


class CorpusTree:
    def __init__(self, files: FileTree, common_paths: CorpusLayout | None = None) -> None:
        self.files = files
        self._explicit_layout = common_paths
        self._layouts: dict[str, CorpusLayout] = {}
        self._markable_files: dict[tuple[str, str], dict[str, list[str]]] = {}

    @cached_property
    def _paths(self) -> list[str]:
        return self.files.walk()

    def list_documents(self) -> list[str]:
        """Return the paths of the .mmax files, or of the words files if there are none."""
        paths = self._paths
        return [path for path in paths if _is_project_file(path)] or list(filter(_WORDS_SUFFIX.search, paths))

    def get_layout(self, path: str) -> CorpusLayout:
        if self._explicit_layout:
            return self._explicit_layout
        file = self.files.find(posixpath.join(get_base_directory(path), COMMON_PATHS))
        if file is None and not _is_project_file(path):
            return self._infer_layout(path)
        if file is None:
            candidates = [candidate for candidate in self._paths if candidate.lower().endswith(COMMON_PATHS)]
            if len(candidates) != 1:
                cause = (
                    f"there is no {COMMON_PATHS} beside it; import its whole folder, or give --common-paths"
                )
                raise InputError(cause, file=path)
            file = candidates[0]
        if file not in self._layouts:
            self._layouts[file] = read_layout(self.files.read(file), file)
        return self._layouts[file]

    def find_words_file(self, path: str, layout: CorpusLayout) -> str:
        if not _is_project_file(path):
            return path
        root = parse_xml(self.files.read(path), path)
        element = next(root.iter("{*}words"), None)
        if element is None or not (name := (element.text or "").strip()):
            raise InputError("no <words> element names the words file", file=path, line=root.sourceline)
        expected_path = layout.resolve_path(get_base_directory(path), "basedata", name)
        if actual_path := self.files.find(expected_path):
            return actual_path
        raise InputError(f"its words file {expected_path} is missing", file=path, line=element.sourceline)

    def find_unlisted_files(self, path: str, layout: CorpusLayout) -> list[str]:
        """Return the names of the document's markable files that `get_layout` does not list."""
        name = get_document_name(path)
        directory = posixpath.dirname(layout.resolve_path(get_base_directory(path), "markable", name))
        listed = {
            level.pattern.replace("$", name).rpartition("/")[2].lower() for level in layout.levels.values()
        }
        return [
            file
            for file in self._list_markable_files(directory, posixpath.dirname(path)).get(name, ())
            if file.lower() not in listed
        ]

    def _list_markable_files(self, directory: str, project_directory: str) -> dict[str, list[str]]:
        """Return the names of the markable files in `directory`, by the name of their document."""
        if (directory, project_directory) not in self._markable_files:
            siblings = self.files.list_directory(project_directory)
            is_document = _is_project_file if any(map(_is_project_file, siblings)) else _WORDS_SUFFIX.search
            names = {get_document_name(file) for file in siblings if is_document(file)}
            files = self._markable_files[directory, project_directory] = {}
            for file in filter(_MARKABLE_FILE.fullmatch, self.files.list_directory(directory)):
                if owner := _find_owner(file, names):
                    files.setdefault(owner, []).append(file)
        return self._markable_files[directory, project_directory]

    @cached_property
    def _level_files(self) -> dict[str | None, list[str]]:
        """The paths of all files NAME_LEVEL_level.xml by NAME, and under None those of no document."""
        names = set(map(get_document_name, self.list_documents()))
        files: dict[str | None, list[str]] = {}
        for path in self._paths:
            if path.lower().endswith(_LEVEL_SUFFIX):
                files.setdefault(_find_owner(posixpath.basename(path), names), []).append(path)
        return files

    def describe_missing_document(self) -> str | None:
        """Name the file that is missing for a markable file that belongs to no document, if there is one."""
        if not (orphans := self._level_files.get(None)):
            return None
        file = posixpath.basename(orphans[0])
        name = file[: -len(_LEVEL_SUFFIX)].rpartition("_")[0] or "NAME"
        others = f" and {len(orphans) - 1:,} more markable file(s)" if orphans[1:] else ""
        if any(map(_is_project_file, self._paths)):
            return f"{file}{others} cannot be read, as there is no {name}.mmax"
        return f"{file}{others} cannot be read, as the words file {name}_words.xml is missing"

    def _infer_layout(self, words_path: str) -> CorpusLayout:
        """Infer the levels from the files NAME_LEVEL_level.xml below the document's directory."""
        directory, name = get_base_directory(words_path), get_document_name(words_path)
        prefix = f"{directory}/" if directory else ""
        levels: dict[str, LevelSource] = {}
        for path in self._level_files.get(name, ()):
            level = posixpath.basename(path)[len(name) + 1 : -len(_LEVEL_SUFFIX)]
            if not path.startswith(prefix) or not level:
                continue
            check_level_name(level, path)
            if level in levels:
                cause = f"the level {level} is also in {levels[level].pattern}; keep one of the two files"
                raise InputError(cause, file=path)
            settings = {"name": level, "schemefile": f"{level}_scheme.xml"}
            levels[level] = LevelSource(settings=settings, pattern=path[len(prefix) :])
        if not levels:
            raise InputError(
                f"there is no .mmax file, and no {name}_LEVEL_level.xml near it", file=words_path
            )
        check_level_count(len(levels), words_path)
        return CorpusLayout(prefixes={"scheme": "Schemes/"}, levels=levels)


def _find_owner(file: str, document_names: set[str]) -> str | None:
    """Return the longest document name that `file` begins with, up to a separator."""
    prefixes = (file[:index] for index in range(len(file) - 1, 0, -1) if file[index] in "._-")
    return next((prefix for prefix in prefixes if prefix in document_names), None)
