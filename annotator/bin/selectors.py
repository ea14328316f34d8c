"""What a project or text contains."""

from django.db.models import Count, Sum
from django.template.defaultfilters import pluralize

from annotator.annotations.models import Annotation, Kind
from annotator.projects.models import Project
from annotator.site.reports import format_count
from annotator.texts.models import Document, Text


def describe_contents(target: Project | Text) -> list[str]:
    """Return lines that describe the documents and annotations of `target`."""
    documents = Document.objects.filter(**{"text" if isinstance(target, Text) else "text__project": target})
    totals = documents.aggregate(document_count=Count("pk"), tokens=Sum("token_count", default=0))
    annotations = Annotation.objects.filter(document__in=documents, has_work=True).order_by(
        "kind", "annotator__username"
    )
    annotator_totals = annotations.values_list("kind", "annotator__username").annotate(
        annotation_count=Count("pk"), total_complete=Sum("complete_count")
    )
    return [
        f"{totals['document_count']:,} document{pluralize(totals['document_count'])} "
        f"with {totals['tokens']:,} tokens",
        *(
            f"{name or Kind(kind).label}: {format_count(annotation_count, 'annotation')}, "
            f"{format_count(complete_count, 'pronoun')} complete"
            for kind, name, annotation_count, complete_count in annotator_totals
        ),
    ]
