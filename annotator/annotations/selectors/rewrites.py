"""Cache key parts for corrections and scheme changes, which rewrite markables without a new version."""

from collections.abc import Callable

from django.db.models import Max, QuerySet

from annotator.annotations.models import Annotation, SchemeChange, StoredCorrection


def load_rewrite_versions(annotations: QuerySet[Annotation]) -> Callable[[int, int], object]:
    """Return a function from a document id and an annotation id to a value that changes with each rewrite.

    Digests are not enough: a join and a split lead back to the same tokens, with other markables.
    """
    corrections = StoredCorrection.objects.filter(document__in=annotations.values("document")).order_by()
    last_correction = dict(corrections.values_list("document").annotate(Max("pk")))
    changes = SchemeChange.annotations.through.objects.filter(annotation__in=annotations.values("pk"))
    last_change = dict(changes.values_list("annotation").annotate(Max("pk")))
    return lambda document_id, annotation_id: (
        last_correction.get(document_id),
        last_change.get(annotation_id),
    )
