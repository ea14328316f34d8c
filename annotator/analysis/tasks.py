"""Background jobs that align words and fill the index cache."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from annotator.analysis.selectors.scope import INDEX_TASK, AnalysisScope
from annotator.analysis.services.word_alignment import ALIGNMENT_TASK, align_document_pairs
from annotator.annotations.models import Annotation
from annotator.jobs.models import Job
from annotator.jobs.registry import register_task
from annotator.jobs.services.queue import requeue_if_jobs_pending
from annotator.projects.models import Project
from annotator.site.reports import ReportEntry
from corpus.progress import Progress


@register_task(INDEX_TASK)
def index_project(job: Job, progress: Progress, annotator: str) -> list[ReportEntry]:
    AnalysisScope(job.project, annotator).warm_cache(progress)
    return [ReportEntry(kind="done", text="The indexes are up to date.")]


@register_task(ALIGNMENT_TASK)
def align_and_index(job: Job, progress: Progress, *, pairs: list[list[int]], back: str) -> list[ReportEntry]:
    """Align the words of `pairs` of document ids. The report links to the URL `back`."""
    align_document_pairs(pairs, progress, after_pair=requeue_if_jobs_pending)
    AnalysisScope(job.project).warm_cache()
    return [ReportEntry(kind="done", text="The words are aligned. Back to the analysis.", url=back)]


def index_recent_projects() -> None:
    """Periodic task: index the projects edited in the last hour, so that a request seldom has to."""
    since = timezone.now() - timedelta(hours=1)
    recent_annotations = Annotation.objects.filter(Q(edited_at__gt=since) | Q(created_at__gt=since))
    for project in Project.objects.filter(pk__in=recent_annotations.values("document__text__project")):
        AnalysisScope(project).warm_cache()
