"""Aligning the documents of a text, inline or in a job. Documents may be passed in either order.

The aligners are imported where they run, so that commands and pages start without NumPy and SciPy.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations
from typing import Literal, NamedTuple

from django.db import transaction

from annotator.alignments.models import Pair
from annotator.alignments.services import store
from annotator.jobs.models import Job
from annotator.jobs.services.queue import start_job
from annotator.site.snapshot import read_snapshot
from annotator.texts.models import Document, Text
from annotator.texts.selectors import load_tokens
from annotator.texts.services import StaleTextError
from corpus.alignment import Alignment, Group, complete_groups
from corpus.progress import Progress, ignore_progress, scale_progress

ALIGN_SENTENCES_TASK = "alignments.align_sentences"
ALIGN_WORDS_TASK = "alignments.align_words"
# A pair up to this combined size is aligned within the request, in about half a second.
MAX_INLINE_TOKENS = 25_000
MAX_INLINE_SENTENCES = 2_000
# Word links are stored after this many groups, so an interruption loses little.
GROUP_BATCH_SIZE = 500


class WordAlignmentStatus(NamedTuple):
    state: Literal["ready", "running", "failed"]
    fraction_done: float = 1.0
    # The current progress message, or the reason for the failure.
    message: str = ""
    # The job's page, which leads can open, shows the progress and a retry button.
    job: Job | None = None


def align_text(text: Text, progress: Progress = ignore_progress) -> None:
    """Align the sentences of every unaligned pair of the text's documents, regardless of their size."""
    pairs = [
        store.get_or_create_pair(source, target) for source, target in combinations(text.documents.all(), 2)
    ]
    unaligned_pairs = [pair for pair in pairs if not pair.revision]
    for index, pair in enumerate(unaligned_pairs):
        align_pair_sentences(
            pair, scale_progress(progress, index / len(unaligned_pairs), (index + 1) / len(unaligned_pairs))
        )


@transaction.atomic
def store_sentence_groups(source: Document, target: Document, groups: Sequence[Group]) -> None:
    """Store user-supplied `groups` as fixed. Sentences that they omit are stored without a translation."""
    pair = store.get_or_create_pair(source, target)
    all_groups = complete_groups(groups, source.sentence_count, target.sentence_count)
    if source != pair.source:
        all_groups = [group.swap_sides() for group in all_groups]
    store.lock_unchanged_pair(pair)
    store.replace_groups(
        pair,
        list(pair.groups.all()),
        [Group(group.source, group.target, fixed=True) for group in all_groups],
    )


def load_alignment(source: Document, target: Document, *, with_links: bool = True) -> Alignment | None:
    """Return the sentence groups and the word links that exist so far.

    Unaligned documents are aligned first. For long ones this starts a job, and the result is None until
    the job finishes; a caller that can block calls `align_text` or `align_fully` first.
    """
    pair = store.get_or_create_pair(source, target)
    if not ensure_sentence_alignment(pair):
        return None
    alignment = store.read_alignment(pair, with_links=with_links)
    return alignment if source == pair.source else alignment.swap_sides()


def ensure_sentence_alignment(pair: Pair) -> bool:
    """Return whether `pair` has sentence groups. If not, `pair.sentence_job` is active or has failed."""
    if not pair.revision and _can_align_inline(pair):
        align_pair_sentences(pair, ignore_progress)
    elif not pair.revision and pair.sentence_job is None:
        _start_sentence_job(pair, again=False)
    return pair.revision > 0


def realign_sentences(pair: Pair) -> Job | None:
    """Realign the sentences around the fixed groups. Return the job, or None if this ran inline."""
    if not _can_align_inline(pair):
        return _start_sentence_job(pair, again=True)
    align_pair_sentences(pair, ignore_progress, again=True)
    return None


def ensure_word_alignment(source: Document, target: Document) -> WordAlignmentStatus:
    """Start a job for the missing word links, unless one is active or has failed, and return the status."""
    pair = store.get_or_create_pair(source, target)
    if status := get_word_alignment_status(pair):
        return status
    with transaction.atomic():
        store.lock_pair(pair)
        if status := get_word_alignment_status(pair):
            return status
        pair.word_job = _start_pair_job(ALIGN_WORDS_TASK, pair, title=f"Align the words of {pair}")
        pair.save(update_fields=["word_job"])
    return WordAlignmentStatus("running", 0.0, "", pair.word_job)


def get_word_alignment_status(pair: Pair) -> WordAlignmentStatus | None:
    """Return the status, or None if links are missing and no job has been started for them."""
    job = pair.word_job
    if store.has_all_links(pair):
        return WordAlignmentStatus("ready")
    if job and job.failed:
        reason = "The job was interrupted, probably by a restart." if job.interrupted else job.message
        return WordAlignmentStatus("failed", 0.0, reason, job)
    return WordAlignmentStatus("running", job.share_done, job.message, job) if job and job.active else None


def align_fully(source: Document, target: Document, progress: Progress = ignore_progress) -> Alignment:
    """Return the alignment with all its word links, computing missing ones inline. For commands and jobs.

    After a concurrent text correction, the links and both documents reflect the corrected text.
    """
    pair = store.get_or_create_pair(source, target)
    align_pair_words(pair, progress)
    with read_snapshot():
        store.refresh_pair(pair)
        alignment = store.read_alignment(pair)
    return alignment if source == pair.source else alignment.swap_sides()


def _can_align_inline(pair: Pair) -> bool:
    return (
        pair.source.token_count + pair.target.token_count <= MAX_INLINE_TOKENS
        and pair.source.sentence_count + pair.target.sentence_count <= MAX_INLINE_SENTENCES
    )


def _start_pair_job(task_name: str, pair: Pair, *, title: str, **arguments: bool) -> Job:
    project = pair.source.text.project
    return start_job(
        task_name, project=project, user=None, title=title, arguments={"pair_id": pair.pk, **arguments}
    )


@transaction.atomic
def _start_sentence_job(pair: Pair, *, again: bool) -> Job:
    store.lock_pair(pair)
    if pair.sentence_job is None or not pair.sentence_job.active:
        title = f"Align the sentences of {pair}"
        pair.sentence_job = _start_pair_job(ALIGN_SENTENCES_TASK, pair, title=title, again=again)
        pair.save(update_fields=["sentence_job"])
    return pair.sentence_job


def align_pair_sentences(pair: Pair, progress: Progress, *, again: bool = False) -> None:
    """Align the sentences if `pair` has no groups, or unconditionally with `again`.

    The search holds no lock, so it restarts after a concurrent correction of a group or of the text.
    """
    while again or not pair.revision:
        from corpus.pipeline.alignment.sentences import align_sentences

        with read_snapshot():
            store.refresh_pair(pair)
            if pair.revision and not again:
                return
            revision, source, target = pair.revision, load_tokens(pair.source), load_tokens(pair.target)
            fixed_groups = [row.group for row in pair.groups.filter(fixed=True)]
        groups = align_sentences(source, target, fixed=fixed_groups, progress=progress)
        with suppress(StaleTextError), transaction.atomic():
            store.lock_unchanged_pair(pair)
            if pair.revision == revision:
                store.replace_groups(pair, list(pair.groups.all()), groups)
                return


def align_pair_words(
    pair: Pair, progress: Progress, between_batches: Callable[[], None] = lambda: None
) -> None:
    """Compute the missing word links in batches, calling `between_batches` before all but the first.

    No lock is held while a batch is aligned, so it is repeated after a concurrent text correction.
    """
    align_pair_sentences(pair, scale_progress(progress, 0, 0.05))
    is_first_batch = True
    while pending_count := store.get_groups_without_links(pair).count():
        from corpus.pipeline.alignment.words import align_groups

        if not is_first_batch:
            between_batches()
        is_first_batch = False
        with read_snapshot():
            store.refresh_pair(pair)
            source, target = load_tokens(pair.source), load_tokens(pair.target)
            groups = [row.group for row in store.get_groups_without_links(pair)[:GROUP_BATCH_SIZE]]
        total_count = max(pair.groups.count(), pending_count)
        start, end = (
            1 - 0.95 * remaining_count / total_count
            for remaining_count in (pending_count, max(pending_count - len(groups), 0))
        )
        links = align_groups(source, target, groups, progress=scale_progress(progress, start, end))
        with suppress(StaleTextError):
            store.store_automatic_links(pair, zip(groups, links, strict=True))
