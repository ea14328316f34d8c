"""What a suite's metrics are based on, and what they leave out."""

from annotator.annotations.models import Annotation
from annotator.translation.models import Suite
from annotator.translation.selectors.annotations import describe_annotations, describe_text_counts


def get_inactive_annotations(suite: Suite) -> dict[int, str]:
    """By suite text id, the current status of each annotation that has stopped counting since the draw."""
    drawn_texts = suite.get_active_texts().exclude(annotation_status="")
    annotation_ids = dict(drawn_texts.values_list("pk", "annotation"))
    statuses = Annotation.objects.filter(pk__in=annotation_ids.values()).get_statuses()
    return {
        text_id: status.describe() if status else "deleted"
        for text_id, annotation_id in annotation_ids.items()
        if not ((status := statuses.get(annotation_id)) and status.is_active)
    }


def describe_sources(suite: Suite) -> str:
    """Describe the annotations that the suite was drawn from. A suite file does not record them."""
    statuses = suite.get_active_texts().values_list("annotation_status", flat=True)
    excluded = [reason for reason, text_count in suite.excluded_texts.items() for _ in range(text_count)]
    sentences = [
        describe_annotations((status or "annotation not recorded" for status in statuses), excluded),
        describe_text_counts("Labels that no longer count", get_inactive_annotations(suite).values()),
    ]
    return " ".join(filter(None, sentences))


def describe_suite(suite: Suite) -> str:
    """Describe a frozen suite's size and sources."""
    item_count = suite.get_active_items().count()
    deleted_count = (suite.frozen_size or item_count) - item_count
    deleted = f", without {deleted_count:,} in deleted texts" if deleted_count else ""
    return f"Pronouns in the suite {suite}: {item_count:,}{deleted}. {describe_sources(suite)}"
