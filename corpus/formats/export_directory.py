"""Saving an export into a directory, which must never hold parts of two exports."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from corpus.errors import InputError
from corpus.formats.files import DirectoryTree, save_files
from corpus.formats.json import parse_json

MANIFEST_FILE = ".parcor-export.json"
STATUS_FILE = "annotations.csv"

_DOCUMENT_SUFFIXES = (".mmax", ".conllu", ".conll")
# The top-level directories of an export.
_EXPORT_DIRECTORY = re.compile(r"[A-Z]{2,3}|gold|annotator-.+")
# A file of sentence pairs, such as NAME.en-de.tmx or NAME.en-de.de.
_PAIR_FILE = re.compile(r".+\.[a-z]{2,3}-[a-z]{2,3}\.(tmx|[a-z]{2,3})")


class ManifestEntry(Struct, frozen=True):
    # Identifies the project, texts and annotations that were selected.
    selection: str
    paths: list[str]


def save_export(
    files: Iterable[tuple[str, bytes]], directory: Path, *, format: str, selection: str, overwrite: bool
) -> None:
    """Write `files`, and record them in the directory's manifest.

    Files that remain from an earlier export are refused, or deleted with `overwrite`. The same
    `selection` in another `format` stays. A file that the manifest does not list is never deleted.
    """
    manifest = _read_manifest(directory)
    retained_entries = {
        name: entry for name, entry in manifest.items() if name != format and entry.selection == selection
    }
    recorded = {path for entry in manifest.values() for path in entry.paths}
    paths: list[str] = []

    def track_paths() -> Iterator[tuple[str, bytes]]:
        for path, content in files:
            paths.append(path)
            yield path, content

    def remove_stale_files() -> None:
        current = {*paths, *(path for entry in retained_entries.values() for path in entry.paths)}
        existing = _list_export_files(directory)
        suffixes = {Path(path).suffix for path in paths} - {".xml", ".json", ".csv"}
        for path in sorted(existing - current - recorded):
            if Path(path).suffix in suffixes and (path.endswith(_DOCUMENT_SUFFIXES) or "/" not in path):
                raise InputError(
                    f"it holds {path}, which would be taken for part of this export; "
                    "move that file, or choose another directory",
                    file=str(directory),
                )
        stale = sorted((existing & recorded) - current)
        if stale and not overwrite:
            raise InputError(
                f"it holds {len(stale):,} file(s) of another export, such as {stale[0]}; "
                "choose another directory, or give --overwrite to delete them",
                file=str(directory),
            )
        for path in stale:
            (directory / path).unlink()
            with suppress(OSError):
                for parent in Path(path).parents[:-1]:
                    (directory / parent).rmdir()
        directory.mkdir(exist_ok=True)
        (directory / MANIFEST_FILE).write_bytes(
            msgspec.json.encode(retained_entries | {format: ManifestEntry(selection, sorted(paths))})
        )

    save_files(track_paths(), directory, overwrite=overwrite, before_commit=remove_stale_files)


def _read_manifest(directory: Path) -> dict[str, ManifestEntry]:
    """Return the entries by format."""
    path = directory / MANIFEST_FILE
    try:
        return parse_json(path.read_bytes(), dict[str, ManifestEntry]) if path.is_file() else {}
    except msgspec.DecodeError as error:
        raise InputError(
            f"this list of exported files is damaged; delete it: {error}", file=str(path)
        ) from error


def _list_export_files(directory: Path) -> set[str]:
    """Return the relative paths of the existing files that lie where an export writes."""
    paths = set()
    for child in directory.iterdir() if directory.is_dir() else ():
        if child.is_dir() and _EXPORT_DIRECTORY.fullmatch(child.name):
            paths |= {
                Path(path).relative_to(directory.absolute()).as_posix()
                for path in DirectoryTree(child).walk()
            }
        elif child.is_file() and (child.name == STATUS_FILE or _PAIR_FILE.fullmatch(child.name)):
            paths.add(child.name)
    return paths
