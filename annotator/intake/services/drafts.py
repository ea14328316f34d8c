"""Storing an upload as a draft, reading it, and starting its import."""

import msgspec
from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.intake.models import DRAFT_LIFETIME, Draft
from annotator.intake.services.importing import reject_unimportable_texts
from annotator.jobs.models import Job
from annotator.jobs.services.queue import start_job
from annotator.projects.models import Project
from corpus.formats.raw.model import RawReadOptions, RawReadResult, RawSource
from corpus.formats.raw.reader import read_texts

IMPORT_UPLOAD_TASK = "intake.import_upload"


@transaction.atomic
def create_draft(
    *,
    project: Project,
    owner: User,
    name: str,
    scheme: str,
    options: RawReadOptions,
    sources: list[RawSource],
) -> Draft:
    """Store `sources` as a new draft, and delete every expired draft."""
    Draft.objects.filter(created_at__lt=timezone.now() - DRAFT_LIFETIME).delete()
    draft = project.drafts.create(owner=owner, name=name, scheme=scheme, options=msgspec.to_builtins(options))
    for source in sources:
        draft.files.create(
            name=source.file, content=source.content, language=source.language, encoding=source.encoding
        )
    return draft


def get_draft_options(draft: Draft) -> RawReadOptions:
    return msgspec.convert(draft.options, RawReadOptions)


def read_draft(draft: Draft) -> RawReadResult:
    """Return what an import of `draft` would add, and what it would refuse."""
    options = get_draft_options(draft)
    reading = read_texts([file.source for file in draft.files.all()], name=draft.name, options=options)
    reject_unimportable_texts(reading, project=draft.project, scheme=draft.scheme, options=options)
    return reading


@transaction.atomic
def start_import(draft: Draft) -> Job:
    """Start and return the job that imports the draft's files, and delete the draft."""
    files = list(draft.files.all())
    job = start_job(
        IMPORT_UPLOAD_TASK,
        project=draft.project,
        user=draft.owner,
        title=f"Import {draft.name or ', '.join(file.name for file in files)}",
        arguments={
            "name": draft.name,
            "scheme": draft.scheme,
            "options": draft.options,
            "files": [[file.language, file.encoding] for file in files],
        },
        uploads=[(file.name, bytes(file.content)) for file in files],
    )
    draft.delete()
    return job
