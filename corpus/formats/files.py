"""One interface for reading directories and zip archives, and atomic writing of a set of files."""

import filecmp
import posixpath
import unicodedata
import zipfile
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import IO, Protocol

from corpus import limits
from corpus.errors import InputError
from corpus.temporary import create_temporary_directory


class FileTree(Protocol):
    """Paths use `/`. Letter case is ignored where no file matches exactly, as on Windows and macOS."""

    def walk(self) -> list[str]:
        """Return the sorted paths of all files that are not hidden."""

    def list_directory(self, directory: str) -> list[str]:
        """Return the sorted names of the files directly in `directory`."""

    def find(self, path: str) -> str | None:
        """Return the actual path of the file that `path` names, or None."""

    def read(self, path: str) -> bytes: ...


class DirectoryTree:
    """The files below `root`. `find` follows paths that leave it, so never use it for an upload."""

    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        # By directory, then by case-folded name. Cached, since each document may look up missing files.
        self._listings: dict[Path, dict[str, Path]] = {}

    def walk(self) -> list[str]:
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return sorted(path.as_posix() for path in paths if not _is_hidden(path.relative_to(self.root).parts))

    def list_directory(self, directory: str) -> list[str]:
        try:
            path = self._resolve_ignoring_case(Path(posixpath.normpath(directory)))
            return sorted(child.name for child in path.iterdir() if child.is_file()) if path else []
        except OSError:
            return []

    def find(self, path: str) -> str | None:
        requested_path = Path(posixpath.normpath(path))
        try:
            actual_path = self._resolve_ignoring_case(requested_path)
            return actual_path.as_posix() if actual_path and actual_path.is_file() else None
        except OSError:
            return None

    def _resolve_ignoring_case(self, path: Path) -> Path | None:
        if path.exists():
            return path
        if (parent := self._resolve_ignoring_case(path.parent)) is None:
            return None
        if parent not in self._listings:
            self._listings[parent] = {_fold_case(child.name): child for child in parent.iterdir()}
        return self._listings[parent].get(_fold_case(path.name))

    def read(self, path: str) -> bytes:
        try:
            _check_size(Path(path).stat().st_size, path)
            return Path(path).read_bytes()
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", file=path) from error


class ZipArchive:
    """The files in a zip. Nothing is unpacked to disk, and no path can leave the archive."""

    def __init__(self, file: IO[bytes] | Path, name: str) -> None:
        try:
            self._zip = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
            raise InputError("this is not a zip archive, or it is damaged", file=name) from error
        entries = self._zip.infolist()
        if len(entries) > limits.ARCHIVE_FILES:
            raise InputError(f"an archive may hold at most {limits.ARCHIVE_FILES:,} files", file=name)
        if sum(entry.file_size for entry in entries) > limits.UNPACKED_BYTES:
            raise InputError(f"an archive may unpack to at most {limits.UNPACKED_BYTES >> 20} MB", file=name)
        self._entries = {
            posixpath.normpath(entry.filename.replace("\\", "/")): entry
            for entry in entries
            if not entry.filename.endswith(("/", "\\"))
        }

    @cached_property
    def _paths_by_folded_path(self) -> dict[str, str]:
        return {_fold_case(path): path for path in self._entries}

    @cached_property
    def _names_by_directory(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for directory, name in map(posixpath.split, self.walk()):
            names.setdefault(_fold_case(posixpath.normpath(directory)), []).append(name)
        return names

    def list_directory(self, directory: str) -> list[str]:
        return self._names_by_directory.get(_fold_case(posixpath.normpath(directory)), [])

    def walk(self) -> list[str]:
        return sorted(path for path in self._entries if not _is_hidden(path.split("/")))

    def find(self, path: str) -> str | None:
        path = posixpath.normpath(path)
        return path if path in self._entries else self._paths_by_folded_path.get(_fold_case(path))

    def read(self, path: str) -> bytes:
        entry = self._entries[path]
        _check_size(entry.file_size, path)
        try:
            with self._zip.open(entry) as member:
                return member.read(entry.file_size + 1)
        except Exception as error:  # Each method of compression has errors of its own.
            raise InputError(f"cannot be unpacked: {error}", file=path) from error


def write_zip(target: IO[bytes] | Path, files: Iterable[tuple[str, bytes]]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for path, content in files:
            archive.writestr(path, content)


def save_files(
    files: Iterable[tuple[str, bytes]],
    output_path: Path,
    *,
    overwrite: bool = False,
    before_commit: Callable[[], None] = lambda: None,
) -> None:
    """Write `files` into the directory `output_path`, or into a zip if it ends in .zip.

    All files are staged first. Without `overwrite`, an existing file with other content raises InputError.
    `before_commit` is called after that check and before the first file is moved; it may raise.
    """
    output_path = output_path.absolute()
    with create_temporary_directory(
        output_path if output_path.is_dir() else output_path.parent, ".parcor-staging-"
    ) as staging_directory:
        staged_paths: dict[Path, Path] = {}
        if output_path.suffix.lower() == ".zip":
            staged_paths[output_path] = Path(staging_directory, "zip")
            write_zip(staged_paths[output_path], files)
        else:
            for index, (path, content) in enumerate(files):
                staged_paths[output_path / path] = Path(staging_directory, str(index))
                staged_paths[output_path / path].write_bytes(content)
        for target, staged_path in staged_paths.items():
            if not overwrite and target.exists() and not filecmp.cmp(target, staged_path, shallow=False):
                raise InputError(
                    "it exists already; choose another path, or give --overwrite", file=str(target)
                )
        before_commit()
        for target, staged_path in staged_paths.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            staged_path.replace(target)


def _is_hidden(parts: Iterable[str]) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in parts)


def _fold_case(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _check_size(size: int, path: str) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"a file may have at most {limits.FILE_BYTES >> 20} MB", file=path)
