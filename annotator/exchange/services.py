"""Exports and imports, for the pages, the commands and the API alike.

A command calls `export_files` or an importer itself. The others start a job that does.
"""

from collections.abc import Callable, Iterator
from io import BytesIO
from typing import NamedTuple

import msgspec

from annotator.accounts.models import User
from annotator.exchange.exporting import ExportRun
from annotator.exchange.formats import FORMATS, ExportFormat
from annotator.exchange.importing import check_single_annotator
from annotator.exchange.selectors import ExportSelection
from annotator.jobs.models import Job
from annotator.jobs.services.queue import start_job
from annotator.projects.models import Project
from corpus.errors import InputError
from corpus.formats import conllu, mmax2
from corpus.formats.files import ZipArchive, write_zip
from corpus.languages import parse_language_code
from corpus.names import sanitize_file_name
from corpus.progress import Progress
from corpus.validation import check_upload_size

EXPORT_TASK_NAME = "exchange.export"
IMPORT_TASK_NAME = "exchange.import"


class ExportResult(NamedTuple):
    # Lazy. `notes` and `count_annotations` are final only once `files` is exhausted.
    files: Iterator[tuple[str, bytes]]
    notes: list[str]
    count_annotations: Callable[[], int]


def export_files(project: Project, selection: ExportSelection, progress: Progress) -> ExportResult:
    format, export = _get_format(selection), ExportRun(project, selection, progress)
    notes: list[str] = []

    def generate_files() -> Iterator[tuple[str, bytes]]:
        yield from format.write(export)
        if not export.exported_count:
            raise InputError("; ".join(export.build_notes(suggestions_note="", certain_note="")))
        notes.extend(
            export.build_notes(suggestions_note=format.suggestions_note, certain_note=format.certain_note)
        )
        notes.append(f"this format cannot hold {format.cannot_hold}")

    return ExportResult(generate_files(), notes, lambda: export.exported_count)


def start_export(*, project: Project, user: User, selection: ExportSelection) -> Job:
    """Queue an export job. Raise InputError if there is nothing to export.

    The caller must check that `user` is a lead of `project`.
    """
    format = _get_format(selection)
    ExportRun(project, selection).check_gold()
    whose = {"start": "the starting point", "all": "everyone's work", "gold": "gold"}.get(
        selection.get_scope()
    )
    return start_job(
        EXPORT_TASK_NAME,
        project=project,
        user=user,
        title=f"Export of {whose or selection.annotator} ({format.label})",
        arguments={"selection": msgspec.to_builtins(selection)},
    )


def _get_format(selection: ExportSelection) -> ExportFormat:
    if selection.format not in FORMATS:
        raise InputError(f"there is no format {selection.format!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[selection.format]


def start_import(
    *,
    project: Project,
    user: User,
    name: str,
    content: bytes,
    annotator: str | None = None,
    language: str | None = None,
    only: str = "",
    scheme: str | None = None,
    update: bool = False,
) -> Job:
    """Queue the import of a zip of MMAX2 or CoNLL-U files, or of one CoNLL-U file.

    Without `annotator`, the files become the starting point. Raise InputError if `content` holds neither
    format. The caller must check that `user` is a lead of `project`.
    """
    check_upload_size(len(content), name)
    if name.lower().endswith(".mmax"):
        raise InputError("A .mmax file only names other files. Choose its folder instead.")
    if annotator and not project.memberships.filter(user__username__iexact=annotator).exists():
        raise InputError(f"{annotator} is not a member of {project}")
    if name.lower().endswith(conllu.SUFFIXES):
        write_zip(archive := BytesIO(), [(sanitize_file_name(name), content)])
        content = archive.getvalue()
    check_single_annotator(open_upload_reader(name, content, only).paths, name)
    return start_job(
        IMPORT_TASK_NAME,
        project=project,
        user=user,
        title=f"Import of {name}",
        arguments={
            "annotator": annotator or None,
            "language": parse_language_code(language) if language else None,
            "only": only,
            "scheme": scheme or None,
            "update": update,
        },
        uploads=[(name[:300], content)],
    )


def open_upload_reader(name: str, content: bytes, only: str) -> mmax2.Reader | conllu.Reader:
    """Return the reader for the zip `content`. For MMAX2, a non-empty `only` selects one document by name."""
    archive = ZipArchive(BytesIO(content), name)
    paths = [path.lower() for path in archive.walk()]
    if any(path.endswith(conllu.SUFFIXES) for path in paths) and not any(
        path.endswith((".mmax", "words.xml")) for path in paths
    ):
        return conllu.Reader(archive, name)
    if not any(map(mmax2.is_mmax2_file, paths)):
        raise InputError("there is no .mmax or .conllu file in it", file=name)
    reader = mmax2.Reader(archive, name)
    reader.filter_by_name(only)
    return reader
