"""The annotations that agreement leaves out, and why."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple


class AnnotationExclusion(NamedTuple):
    document: str
    annotator: str
    reason: str


def describe_exclusions(exclusions: Sequence[AnnotationExclusion]) -> str:
    counts = Counter(exclusion.reason for exclusion in exclusions)
    reasons = "; ".join(f"{count:,} {reason}" for reason, count in counts.most_common())
    return f"Annotations left out: {reasons}." if reasons else "No annotation is left out."
