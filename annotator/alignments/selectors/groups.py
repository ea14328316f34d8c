"""The sentence groups that a lead should check."""

from django.db.models import Q, QuerySet

from annotator.alignments.models import Pair, SentenceGroup

# An automatic group with a lower confidence is listed under "To check".
CONFIDENCE_THRESHOLD = 0.9


def get_low_confidence_groups(pair: Pair) -> QuerySet[SentenceGroup]:
    return pair.groups.filter(fixed=False, confidence__lt=CONFIDENCE_THRESHOLD)


def find_next_group_to_check(pair: Pair, after: SentenceGroup | None = None) -> SentenceGroup | None:
    """Return the first low-confidence group by confidence and position, skipping to `after` unless fixed."""
    groups = get_low_confidence_groups(pair).order_by("confidence", "position")
    if after and not after.fixed:
        groups = groups.filter(
            Q(confidence__gt=after.confidence) | Q(confidence=after.confidence, position__gt=after.position)
        )
    return groups.first()
