"""The background jobs that align a pair."""

from collections.abc import Callable

from annotator.alignments.models import Pair
from annotator.alignments.services.aligning import (
    ALIGN_SENTENCES_TASK,
    ALIGN_WORDS_TASK,
    align_pair_sentences,
    align_pair_words,
)
from annotator.jobs.models import Job
from annotator.jobs.registry import register_task
from annotator.jobs.services.queue import requeue_if_jobs_pending
from annotator.site.reports import ReportEntry
from corpus.progress import Progress


@register_task(ALIGN_SENTENCES_TASK)
def run_sentence_alignment(job: Job, progress: Progress, *, pair_id: int, again: bool) -> list[ReportEntry]:
    return _run_aligner(pair_id, lambda pair: align_pair_sentences(pair, progress, again=again))


@register_task(ALIGN_WORDS_TASK)
def run_word_alignment(job: Job, progress: Progress, *, pair_id: int) -> list[ReportEntry]:
    return _run_aligner(pair_id, lambda pair: align_pair_words(pair, progress, requeue_if_jobs_pending))


def _run_aligner(pair_id: int, align: Callable[[Pair], None]) -> list[ReportEntry]:
    """Call `align` on the pair unless it has been deleted, and return the job's report."""
    pair = Pair.objects.select_related("source__text", "target").filter(pk=pair_id).first()
    if pair is None:
        return [ReportEntry(kind="note", text="One of the documents has been deleted.")]
    align(pair)
    return [ReportEntry(kind="done", text=f"{pair} is aligned.", url=pair.get_absolute_url())]
