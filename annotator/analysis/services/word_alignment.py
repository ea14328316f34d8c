"""Aligning words for the cross-lingual analysis, and correcting their links in the parallel reader."""

from collections.abc import Callable, Collection, Iterable

from django.db import transaction

from annotator.accounts.models import User
from annotator.alignments.services.aligning import align_fully
from annotator.alignments.services.corrections import link_word
from annotator.alignments.services.store import (
    get_or_create_pair,
    has_all_links,
    lock_unchanged_pair,
    read_alignment,
)
from annotator.analysis.selectors.scope import AnnotationPair
from annotator.jobs.models import Job
from annotator.jobs.selectors import find_jobs
from annotator.jobs.services.queue import start_job
from annotator.projects.models import Project
from annotator.site.revisions import compute_revision
from annotator.texts.models import Document
from corpus.errors import InputError, StaleVersionError
from corpus.progress import Progress, scale_progress

ALIGNMENT_TASK = "analysis.align_words"


class StaleWordLinksError(StaleVersionError, InputError):
    def __init__(self) -> None:
        super().__init__(
            "This word's links were changed after you opened the form, so nothing was saved. "
            "The form now shows the stored links."
        )


def get_document_id_pairs(parallels: Iterable[AnnotationPair]) -> list[list[int]]:
    return [[source.document_id, target.document_id] for source, target in parallels]


def align_document_pairs(
    id_pairs: list[list[int]], progress: Progress, *, after_pair: Callable[[], None] = lambda: None
) -> None:
    """Align each pair of documents that lacks word links, and then call `after_pair`."""
    for index, document_ids in enumerate(id_pairs):
        documents = list(Document.objects.filter(pk__in=document_ids))
        if len(documents) == 2 and not has_all_links(get_or_create_pair(*documents)):
            pair_progress = scale_progress(progress, index / len(id_pairs), (index + 1) / len(id_pairs))
            align_fully(documents[0], documents[1], pair_progress)
            after_pair()


def start_alignment_job(
    project: Project, parallels: list[AnnotationPair], user: User, *, return_url: str
) -> Job:
    """Return the project's active alignment job, or start one for all of `parallels`."""
    latest_job = find_jobs(project, ALIGNMENT_TASK).first()
    if latest_job and latest_job.active:
        return latest_job
    return start_job(
        ALIGNMENT_TASK,
        project=project,
        user=user,
        title="Align words for the analysis",
        arguments={"pairs": get_document_id_pairs(parallels), "back": return_url},
    )


def compute_links_revision(linked_positions: Iterable[int]) -> str:
    return compute_revision({"Links": sorted(linked_positions)})


@transaction.atomic
def correct_word_links(
    document: Document, translation: Document, position: int, links: Collection[int], *, revision: str
) -> None:
    """Link the token at `position` of `document` to exactly the positions `links` of `translation`.

    Raise StaleWordLinksError unless `revision` is empty or is that of the token's stored links.
    """
    pair = get_or_create_pair(document, translation)
    lock_unchanged_pair(pair)
    if revision:
        alignment = read_alignment(pair)
        if document != pair.source:
            alignment = alignment.swap_sides()
        if revision != compute_links_revision(alignment.targets_by_position.get(position, ())):
            raise StaleWordLinksError
    link_word(document, translation, position, links)
