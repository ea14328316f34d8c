"""The version of each alignment, for the keys of caches that depend on alignments."""

from typing import NamedTuple

from django.db.models import Count, Max

from annotator.alignments.models import OwnWordLinks, Pair, SentenceGroup
from annotator.projects.models import Project


class AlignmentState(NamedTuple):
    """Changes whenever a group or a word link does."""

    pair_id: int
    revision: int
    pending_group_count: int
    # The row count and the highest id.
    own_links: tuple[int, int] | None


def get_alignment_states(project: Project) -> dict[frozenset[int], AlignmentState]:
    """Return the state of each sentence-aligned pair, keyed by the ids of its two documents."""
    pairs = Pair.objects.filter(source__text__project=project, revision__gt=0)
    pending_groups = SentenceGroup.objects.filter(pair__in=pairs, links="").order_by().values_list("pair")
    manual_link_rows = OwnWordLinks.objects.filter(pair__in=pairs).order_by().values_list("pair")
    pending_counts = dict(pending_groups.annotate(Count("pk")))
    manual_link_versions = {
        pair_id: (count, last_id)
        for pair_id, count, last_id in manual_link_rows.annotate(Count("pk"), Max("pk"))
    }
    return {
        frozenset((source_id, target_id)): AlignmentState(
            pair_id, revision, pending_counts.get(pair_id, 0), manual_link_versions.get(pair_id)
        )
        for pair_id, source_id, target_id, revision in pairs.values_list("pk", "source", "target", "revision")
    }
