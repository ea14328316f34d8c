"""Background tasks for work that needs the word aligner or the parser, or reads many texts."""

from io import BytesIO

import msgspec
from django.db import transaction
from django.urls import reverse

from annotator.annotations.models import Annotation
from annotator.jobs.models import Job
from annotator.jobs.registry import register_task
from annotator.site.reports import ReportEntry
from annotator.site.snapshot import read_snapshot
from annotator.texts.models import Document
from annotator.translation.models import ItemStatus
from annotator.translation.selectors.annotations import load_preferred_documents
from annotator.translation.selectors.basis import describe_sources
from annotator.translation.selectors.repairs import PROPOSAL_FILE_NAME, REPAIR_TASK_NAME
from annotator.translation.selectors.scores import SCORING_TASK_NAME, get_project_scores
from annotator.translation.selectors.systems import get_project_systems, load_lines, load_output
from annotator.translation.services.evaluation import EVALUATION_TASK_NAME, get_or_create_outcomes
from annotator.translation.services.suite_files import import_suite
from annotator.translation.services.suites import draw_suite
from annotator.translation.services.systems import add_system
from corpus.errors import InputError
from corpus.formats.tables import write_csv
from corpus.progress import Progress
from corpus.translation.files import split_sentences
from corpus.translation.outputs import decode_lines
from corpus.translation.postedit.repair import build_change_rows, propose_repairs
from corpus.translation.postedit.rewriting import apply_changes
from corpus.translation.suite import read_suite


@register_task("translation.import_system")
def run_system_import(
    job: Job, progress: Progress, *, document_id: int, digest: str, language: str, name: str, description: str
) -> list[ReportEntry]:
    """Align and store a translation. The job's files are the translation and, optionally, its source."""
    document = Document.objects.filter(pk=document_id, text__project=job.project).first()
    if document is None:
        raise InputError("the text has been deleted")
    text, *sources = (
        decode_lines(file.name, bytes(file.content), file_language)
        for file, file_language in zip(job.files.all(), (language, document.language), strict=False)
    )
    if not sources and document.tokens_digest != digest:
        raise InputError(f"{document} was corrected after the upload; upload the translation again")
    system = add_system(
        document=document,
        language=language,
        name=name,
        description=description,
        text=text,
        source=split_sentences(sources[0].lines) if sources else None,
        progress=progress,
    )
    return [
        ReportEntry(kind="done", text=f"{system} is aligned with {document}.", url=system.get_absolute_url())
    ]


@register_task("translation.import_suite")
def run_suite_import(job: Job, progress: Progress, *, name: str) -> list[ReportEntry]:
    file = job.files.get()
    suite = import_suite(job.project, read_suite(bytes(file.content), file.name), file=file.name, name=name)
    text = f"Compare systems on the {suite.frozen_size:,} pronouns of {suite}"
    return [ReportEntry(kind="done", text=text, url=suite.get_absolute_url())]


@register_task("translation.create_suite")
def run_suite_sampling(
    job: Job,
    progress: Progress,
    *,
    name: str,
    language: str,
    document_ids: list[int],
    quotas: dict[str, int],
    seed: int,
) -> list[ReportEntry]:
    documents = Document.objects.filter(
        pk__in=document_ids, text__project=job.project, text__documents__language=language
    )
    candidates = Annotation.objects.filter(document__in=documents)
    with read_snapshot():
        preferred = candidates.preferred().select_related("document__text", "scheme", "annotator")
        annotations, exclusions = list(preferred.order_by("document")), candidates.get_document_exclusions()
    suite = draw_suite(
        project=job.project,
        name=name,
        language=language,
        annotations=annotations,
        quotas=quotas,
        seed=seed,
        exclusions=exclusions.values(),
        progress=progress,
    )
    drawn_count = suite.get_active_items().filter(standing=ItemStatus.DRAWN).count()
    summary = f"Review the {drawn_count:,} pronouns of {suite}"
    notes = [describe_sources(suite)]
    notes += [f"{annotation.document}: labels of {annotation}" for annotation in annotations]
    excluded_documents = documents.filter(pk__in=exclusions).select_related("text")
    notes += [f"{document} was left out: {exclusions[document.pk]}" for document in excluded_documents]
    report = [ReportEntry(kind="done", text=summary, url=suite.get_absolute_url())]
    return report + [ReportEntry(kind="note", text=note) for note in notes]


@register_task(SCORING_TASK_NAME)
def run_system_scoring(job: Job, progress: Progress) -> list[ReportEntry]:
    get_project_scores(job.project, progress)
    return [ReportEntry(kind="done", text="The scores are up to date.")]


@register_task(EVALUATION_TASK_NAME)
def run_suite_evaluation(job: Job, progress: Progress, *, suite_id: int) -> list[ReportEntry]:
    for suite in job.project.suites.filter(pk=suite_id):
        get_or_create_outcomes(suite, progress)
    return [ReportEntry(kind="done", text="The comparison is up to date.")]


@register_task(REPAIR_TASK_NAME)
def run_repair_search(
    job: Job, progress: Progress, *, system_id: int, method: str, use_annotation: bool
) -> list[ReportEntry]:
    system = get_project_systems(job.project).filter(pk=system_id).first()
    if system is None:
        raise InputError("The system has been deleted.")
    output, lines = load_output(system), load_lines(system)
    annotated, basis = load_preferred_documents([system.document_id]) if use_annotation else ([], "")
    upload = job.files.filter(is_result=False).first()
    proposal = propose_repairs(
        output.source,
        output.translation,
        method=method,
        annotated=annotated,
        decoder=(upload.name, BytesIO(upload.content)) if upload else None,
        progress=progress,
    )
    applied_changes = apply_changes(lines, output.translation, proposal.changes).applied_changes
    report = [
        ReportEntry(kind="done", text=f"None of the {proposal.pronoun_count:,} pronouns needs a change.")
    ]
    if applied_changes:
        with transaction.atomic():
            job.files.filter(is_result=True).delete()
            changes = msgspec.json.encode([applied.change for applied in applied_changes])
            job.files.create(name=PROPOSAL_FILE_NAME, content=changes, is_result=True)
            table = write_csv(build_change_rows(output.source, lines, applied_changes))
            job.files.create(name="changes.csv", content=table, is_result=True)
        text = f"Review the changes to {len(applied_changes):,} of {proposal.pronoun_count:,} pronouns"
        report = [
            ReportEntry(kind="done", text=text, url=reverse("mt-repair-review", args=[system.pk, job.pk]))
        ]
    if use_annotation:
        text = (
            f"The annotation covered {proposal.annotated_count:,} of "
            f"{proposal.pronoun_count:,} pronouns. {basis}"
        )
        report.append(ReportEntry(kind="note", text=text))
    return report
