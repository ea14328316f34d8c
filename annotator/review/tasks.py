"""Background jobs that fill the tally cache."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from annotator.annotations.models import Annotation
from annotator.jobs.models import Job
from annotator.jobs.registry import register_task
from annotator.review.selectors.tallies import TALLY_TASK, warm_tally_cache
from annotator.site.reports import ReportEntry
from annotator.texts.models import Document
from corpus.progress import Progress, ignore_progress


@register_task(TALLY_TASK)
def compute_project_tallies(job: Job, progress: Progress, project_ids: list[int]) -> list[ReportEntry]:
    warm_tally_cache(Document.objects.filter(text__project__in=project_ids), progress)
    return [ReportEntry(kind="done", text="The counts are up to date.")]


def compute_recent_tallies() -> None:
    """Periodic task: tally the documents edited in the last day, so that a request seldom has to."""
    since = timezone.now() - timedelta(days=1)
    recent_annotations = Annotation.objects.filter(Q(edited_at__gt=since) | Q(created_at__gt=since))
    warm_tally_cache(Document.objects.filter(pk__in=recent_annotations.values("document")), ignore_progress)
