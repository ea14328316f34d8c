"""Which work counts. Progress, assignment, agreement, analysis, training, suites and exports all ask here."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, Self

from django.db.models import (
    BooleanField,
    Case,
    Exists,
    ExpressionWrapper,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)

from annotator.annotations.choices import Baseline, Kind, Status
from annotator.projects.models import Membership
from annotator.texts.models import Document
from corpus.adjudication.items import GOLD

if TYPE_CHECKING:
    from annotator.annotations.models import Annotation  # noqa: F401

# The name by which the starting point is chosen. No account can have it.
START = "(start)"

# A missing link or mention is a judgement. Other work is partial, and counts only where it was visited.
IS_WHOLE = Q(finished_at__isnull=False) | (
    Q(baseline=Baseline.WHOLE) & (Q(is_modified=False) | ~Q(kind=Kind.PERSON))
)
IS_INDEPENDENT = Q(begun_as_practice=False, edited_after_gold=False)

_ACTIVE_STATUSES = (Status.GOLD, Status.FINISHED, Status.IMPORTED, Status.IN_PROGRESS, Status.LABELLED_CORPUS)


def build_status_expression() -> Case:
    """An annotation's `Status`, for `annotate` or `values_list`."""
    memberships = Membership.objects.filter(
        project=OuterRef("document__text__project"), user=OuterRef("annotator")
    )
    conditions = [
        (Q(set_aside_at__isnull=False), Status.SET_ASIDE),
        (Q(kind=Kind.START, baseline=Baseline.WHOLE), Status.LABELLED_CORPUS),
        (Q(kind=Kind.START), Status.STARTING_POINT),
        (Q(kind=Kind.GOLD, baseline=Baseline.MERGED, finished_at=None), Status.UNFINISHED_GOLD),
        (Q(kind=Kind.GOLD), Status.GOLD),
        (Q(has_work=False), Status.NOT_BEGUN),
        (Q(begun_as_practice=True), Status.PRACTICE),
        (Q(~Exists(memberships), annotator__is_superuser=False), Status.REMOVED),
        (Q(finished_at__isnull=False), Status.FINISHED),
        (IS_WHOLE, Status.IMPORTED),
        # A closed account can never finish its work.
        (Q(annotator__is_active=False), Status.REMOVED),
    ]
    cases = (When(condition, then=Value(status.value)) for condition, status in conditions)
    return Case(*cases, default=Value(Status.IN_PROGRESS.value))


def _build_rank_expression() -> Case:
    assigned_as_primary = Document.objects.filter(
        pk=OuterRef("document"), assignments__user=OuterRef("annotator"), assignments__is_primary=True
    )
    return Case(
        When(kind=Kind.GOLD, then=0),
        When(kind=Kind.START, then=4),
        When(Exists(assigned_as_primary), then=1),
        When(IS_WHOLE, then=2),
        default=3,
    )


class AnnotationStatus(NamedTuple):
    status: Status
    is_whole: bool
    is_independent: bool
    kind: Kind

    @property
    def is_active(self) -> bool:
        """Whether it counts toward progress, and can stand for its document."""
        return self.status in _ACTIVE_STATUSES

    @property
    def agreement_exclusion(self) -> str | None:
        """Why an annotator's or gold annotation is in no agreement metric, or None if it is in them."""
        if self.status in (Status.NOT_BEGUN, Status.PRACTICE, Status.UNFINISHED_GOLD):
            return str(self.status.label)
        if self.status == Status.SET_ASIDE and self.kind == Kind.GOLD:
            return "gold that is set aside"
        if not self.is_independent:
            return "edited after its annotator saw gold"
        # Finished work stays, so that removing people cannot raise a coefficient.
        return None if self.is_active or self.is_whole else f"{self.status.label}, and not finished"

    def describe(self) -> str:
        """For example "set aside, not finished" or "finished, edited after its annotator saw gold"."""
        parts = [str(self.status.label)]
        if self.status in (Status.SET_ASIDE, Status.REMOVED, Status.PRACTICE) and self.kind != Kind.START:
            parts.append("finished" if self.is_whole else "not finished")
        if self.status == Status.GOLD and not self.is_whole:
            parts.append("not finished")
        if not self.is_independent and self.status != Status.PRACTICE:
            parts.append("edited after its annotator saw gold")
        return ", ".join(parts)


class AnnotationQuerySet(QuerySet["Annotation"]):
    def get_statuses(self) -> dict[int, AnnotationStatus]:
        """By annotation id, in one query."""
        flags = (ExpressionWrapper(condition, BooleanField()) for condition in (IS_WHOLE, IS_INDEPENDENT))
        rows = self.values_list("pk", build_status_expression(), *flags, "kind")
        return {
            pk: AnnotationStatus(Status(status), bool(is_whole), bool(is_independent), Kind(kind))
            for pk, status, is_whole, is_independent, kind in rows
        }

    def with_status_in(self, statuses: Iterable[Status]) -> Self:
        return self.alias(current_status=build_status_expression()).filter(
            Q(current_status__in=list(statuses))
        )

    def begun(self) -> Self:
        """Gold and annotators' work, whatever its status. All of it can be exported."""
        return self.filter(has_work=True).exclude(kind=Kind.START)

    def active(self) -> Self:
        """What counts toward progress, and can stand for its document."""
        return self.with_status_in(_ACTIVE_STATUSES)

    def whole(self) -> Self:
        return self.filter(IS_WHOLE)

    def gold(self) -> Self:
        """Gold that can serve as a reference."""
        return self.filter(kind=Kind.GOLD).active()

    def preferred(self) -> Self:
        """The active annotation that stands for each document that has one.

        Gold comes first, then the primary annotator's, other whole work, other partial work, and an
        imported corpus. Earlier filters apply first: `whole().preferred()` chooses among whole annotations.
        """
        return self._select_first_by_document(self.active())

    def preferred_or_start(self) -> Self:
        """One for every document, for reading and searching. Metrics use `preferred`."""
        candidates = self.alias(current_status=build_status_expression()).filter(
            Q(current_status__in=_ACTIVE_STATUSES) | Q(kind=Kind.START)
        )
        return self._select_first_by_document(candidates)

    def _select_first_by_document(self, candidates: Self) -> Self:
        ranked = candidates.filter(document=OuterRef("pk")).order_by(_build_rank_expression(), "pk")
        first = ranked.values("pk")[:1]
        documents = Document.objects.filter(pk__in=self.values("document"))
        return self.filter(pk__in=documents.annotate(first=Subquery(first)).values("first"))

    def named(self, name: str) -> Self:
        """What a metric uses when it is given `name`: START, GOLD, or an annotator's work except practice."""
        if name == START:
            return self.filter(kind=Kind.START)
        if name == GOLD:
            return self.gold()
        return self.begun().filter(annotator__username__iexact=name, begun_as_practice=False)

    def get_document_exclusions(self) -> dict[int, str]:
        """By document id, why `preferred` has nothing for a document."""
        inactive = self.exclude(document__in=self.active().values("document"))
        reasons: dict[int, set[str]] = {}
        for document_id, status in inactive.values_list("document", build_status_expression()):
            document_reasons = reasons.setdefault(document_id, set())
            if status not in (Status.STARTING_POINT, Status.NOT_BEGUN):
                document_reasons.add(str(Status(status).label))
        return {pk: " or ".join(sorted(labels)) or "not annotated" for pk, labels in reasons.items()}
