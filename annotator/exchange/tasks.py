"""The job functions of exports and imports."""

from io import BytesIO

import msgspec

from annotator.exchange.formats import FORMATS
from annotator.exchange.importing import import_conllu, import_mmax
from annotator.exchange.selectors import ExportSelection
from annotator.exchange.services import EXPORT_TASK_NAME, IMPORT_TASK_NAME, export_files, open_upload_reader
from annotator.jobs.models import Job
from annotator.jobs.registry import register_task
from annotator.site.reports import ReportEntry
from corpus.formats import mmax2
from corpus.formats.files import write_zip
from corpus.names import build_ascii_file_name, sanitize_file_name
from corpus.progress import Progress


@register_task(EXPORT_TASK_NAME)
def run_export(job: Job, progress: Progress, *, selection: dict[str, object]) -> list[ReportEntry]:
    parsed_selection = msgspec.convert(selection, ExportSelection)
    files, notes, _ = export_files(job.project, parsed_selection, progress)
    whose = parsed_selection.get_scope()
    # A zip is unpacked into a directory of its own name, which becomes part of the path that MMAX2 opens.
    build_name = build_ascii_file_name if parsed_selection.format == "mmax" else sanitize_file_name
    name = build_name(f"{job.project}-{parsed_selection.annotator if whose == 'person' else whose}")
    if suffix := FORMATS[parsed_selection.format].suffix:
        [(_, content)] = files
    else:
        write_zip(archive := BytesIO(), files)
        suffix, content = f"-{parsed_selection.format}.zip", archive.getvalue()
    job.files.filter(is_result=True).delete()
    job.files.create(name=name[:250] + suffix, content=content, is_result=True)
    return [{"kind": "note", "text": note} for note in notes]


@register_task(IMPORT_TASK_NAME)
def run_import(
    job: Job,
    progress: Progress,
    *,
    annotator: str | None,
    language: str | None,
    only: str,
    scheme: str | None,
    update: bool = False,
) -> list[ReportEntry]:
    upload, project = job.files.get(), job.project
    reader = open_upload_reader(upload.name, bytes(upload.content), only)
    if isinstance(reader, mmax2.Reader):
        lines = import_mmax(
            reader, project=project, annotator=annotator, language=language, progress=progress, update=update
        )
    else:
        lines = import_conllu(
            reader,
            project=project,
            annotator=annotator,
            language=language,
            scheme=scheme,
            only=only,
            update=update,
            progress=progress,
        )
    return sorted(lines, key=lambda line: line["kind"] != "error")
