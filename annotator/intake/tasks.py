"""The background jobs that import raw text and pre-mark documents."""

from typing import Any

import msgspec

from annotator.intake.services.drafts import IMPORT_UPLOAD_TASK
from annotator.intake.services.importing import import_reading
from annotator.intake.services.premarking import premark_document
from annotator.jobs.models import Job
from annotator.jobs.registry import register_task
from annotator.site.reports import ReportEntry
from annotator.texts.models import Document
from corpus.errors import InputError
from corpus.formats.raw.model import RawReadOptions, RawSource
from corpus.formats.raw.reader import read_texts
from corpus.progress import Progress


@register_task(IMPORT_UPLOAD_TASK)
def import_upload(
    job: Job, progress: Progress, *, name: str, scheme: str, options: dict[str, Any], files: list[list[str]]
) -> list[ReportEntry]:
    """`files` holds the language and the encoding of each of the job's uploads."""
    progress(0, "Reading")
    sources = [
        RawSource(upload.name, bytes(upload.content), language, encoding)
        for upload, (language, encoding) in zip(job.files.all(), files, strict=True)
    ]
    import_options = msgspec.convert(options, RawReadOptions)
    reading = read_texts(sources, name=name, options=import_options)
    report = list(
        import_reading(reading, project=job.project, scheme=scheme, options=import_options, progress=progress)
    )
    if not any(line["kind"] == "done" for line in report):
        raise InputError("; ".join(line["text"] for line in report if line["kind"] == "error"))
    return report


@register_task("intake.premark_document")
def premark_stored_document(
    job: Job, progress: Progress, *, document_id: int, dry_run: bool = False, previewed_revision: str = ""
) -> list[ReportEntry]:
    document = Document.objects.filter(pk=document_id, text__project=job.project).first()
    if document is None:
        raise InputError("the document has been deleted")
    return premark_document(document, progress, dry_run=dry_run, previewed_revision=previewed_revision)
