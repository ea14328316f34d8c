"""The progress of a project's documents, read in a fixed number of queries."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from django.db.models import QuerySet

from annotator.annotations.choices import Status
from annotator.annotations.models import Annotation, Kind, StoredMarkable, build_practice_condition
from annotator.annotations.querysets import build_status_expression
from annotator.assignments.models import Assignment
from annotator.projects.models import Membership, Project
from annotator.texts.models import Document

STATUSES = ("unassigned", "assigned", "in progress", "finished", "adjudicated")
UNASSIGNED, ASSIGNED, IN_PROGRESS, FINISHED, ADJUDICATED = STATUSES
UNAVAILABLE = "assigned to a former member"
_PROGRESS_STATUSES = {Status.IN_PROGRESS: IN_PROGRESS, Status.IMPORTED: FINISHED, Status.FINISHED: FINISHED}

# A rate measured over less time is unreliable.
MIN_TIMED_SECONDS = 120


@dataclass(slots=True)
class AssignmentProgress:
    """One annotator's progress on one document, which is assigned, begun, or both."""

    user_id: int
    name: str
    pronouns: int
    complete: int
    status: str = ASSIGNED
    annotation_id: int | None = None
    assignment_id: int | None = None
    is_primary: bool = False
    active_seconds: float = 0
    timed_pronouns: int = 0

    @property
    def left(self) -> int:
        return 0 if self.status in (FINISHED, ADJUDICATED) else self.pronouns - self.complete


@dataclass(slots=True)
class DocumentProgress:
    """One document's progress. The field names are those of the API."""

    id: int
    text_id: int
    name: str
    language: str
    tokens: int
    # Used for practice, which needs gold in this language.
    training: bool
    # The counts of the starting point.
    pronouns: int = 0
    complete: int = 0
    adjudicated: bool = False
    work: list[AssignmentProgress] = field(default_factory=list)
    # Annotations and assignments that do not count, work with the reason as its status.
    left_out: list[AssignmentProgress] = field(default_factory=list)

    @property
    def is_orphaned(self) -> bool:
        """Whether the document had annotators, and none of their work counts any more."""
        return bool(self.left_out) and not (self.work or self.adjudicated or self.training)

    @property
    def status(self) -> str:
        statuses = {work.status for work in self.work}
        if self.adjudicated:
            return ADJUDICATED
        return IN_PROGRESS if len(statuses) > 1 else next(iter(statuses), UNASSIGNED)

    @property
    def required_work(self) -> list[AssignmentProgress]:
        """The work that the document requires. An unassigned document must still be annotated once."""
        return self.work or [
            AssignmentProgress(
                0, "", self.pronouns, self.complete, ADJUDICATED if self.adjudicated else UNASSIGNED
            )
        ]


@dataclass
class ProgressTotals:
    documents: int
    finished: int
    pronouns: int
    complete: int
    left: int
    pronouns_per_hour: float | None
    hours_left: float | None


def get_document_progress(project: Project) -> list[DocumentProgress]:
    """Return the progress of work of the project's documents, ordered by text name."""
    documents = Document.objects.filter(text__project=project).annotate(
        is_practice=build_practice_condition()
    )
    fields = ("pk", "text", "text__name", "language", "token_count", "is_practice")
    rows = {
        values[0]: DocumentProgress(*values)
        for values in documents.order_by("text__name", "pk").values_list(*fields)
    }
    work_by_key = _read_annotations(project, rows)
    member_ids = set(get_assignable_members(project).values_list("user", flat=True))
    assignments = Assignment.objects.filter(document__text__project=project)
    for assignment_id, document_id, user_id, name, is_primary in assignments.values_list(
        "pk", "document", "user", "user__username", "is_primary"
    ):
        if row := rows.get(document_id):
            status = (
                Status.PRACTICE.label if row.training else ASSIGNED if user_id in member_ids else UNAVAILABLE
            )
            work = work_by_key.setdefault(
                (document_id, user_id),
                AssignmentProgress(user_id, name, row.pronouns, row.complete, str(status)),
            )
            work.assignment_id, work.is_primary = assignment_id, is_primary and work.status in STATUSES
    for (document_id, _), work in sorted(
        work_by_key.items(), key=lambda item: (not item[1].is_primary, item[1].name)
    ):
        row = rows[document_id]
        if row.adjudicated and work.status == FINISHED:
            work.status = ADJUDICATED
        (row.work if work.status in STATUSES else row.left_out).append(work)
    return list(rows.values())


def _read_annotations(
    project: Project, rows: dict[int, DocumentProgress]
) -> dict[tuple[int, int], AssignmentProgress]:
    """Return annotators' work by (document id, user id), and add starting points and gold to `rows`."""
    work_by_key: dict[tuple[int, int], AssignmentProgress] = {}
    annotations = Annotation.objects.filter(document__text__project=project).values(
        *("pk", "document", "kind", "annotator", "annotator__username", "finished_at"),
        *("pronoun_count", "complete_count", "active_seconds", "timed_pronouns"),
        status=build_status_expression(),
    )
    for values in annotations:
        row, status = rows.get(values["document"]), Status(values["status"])
        if row is None or status == Status.NOT_BEGUN:
            continue
        if values["kind"] == Kind.START:
            row.pronouns, row.complete = values["pronoun_count"], values["complete_count"]
        elif values["kind"] == Kind.GOLD:
            row.adjudicated = status == Status.GOLD and values["finished_at"] is not None
        else:
            work_by_key[row.id, values["annotator"]] = AssignmentProgress(
                user_id=values["annotator"],
                name=values["annotator__username"],
                pronouns=values["pronoun_count"],
                complete=values["complete_count"],
                status=_PROGRESS_STATUSES.get(status, str(status.label)),
                annotation_id=values["pk"],
                active_seconds=values["active_seconds"],
                timed_pronouns=values["timed_pronouns"],
            )
    return work_by_key


@dataclass
class ProgressSummary:
    total: ProgressTotals
    by_language: dict[str, ProgressTotals]
    by_person: dict[str, ProgressTotals]
    # How many annotations and assignments are in none of the totals, by reason.
    left_out: dict[str, int]


def summarize_progress(rows: Iterable[DocumentProgress]) -> ProgressSummary:
    work_by_language: dict[str, list[AssignmentProgress]] = {}
    work_by_person: dict[str, list[AssignmentProgress]] = {}
    left_out: Counter[str] = Counter()
    for row in rows:
        left_out.update(work.status for work in row.left_out)
        for work in row.work if row.training else row.required_work:
            work_by_language.setdefault(row.language, []).append(work)
            if work.name:
                work_by_person.setdefault(work.name, []).append(work)
    total = _compute_totals(list(chain.from_iterable(work_by_language.values())), None)
    by_language, by_person = (
        {key: _compute_totals(groups[key], total.pronouns_per_hour) for key in sorted(groups)}
        for groups in (work_by_language, work_by_person)
    )
    return ProgressSummary(total, by_language, by_person, dict(left_out))


def _compute_totals(works: list[AssignmentProgress], default_rate: float | None) -> ProgressTotals:
    seconds, timed_pronouns = (
        sum(work.active_seconds for work in works),
        sum(work.timed_pronouns for work in works),
    )
    rate = 3600 * timed_pronouns / seconds if seconds >= MIN_TIMED_SECONDS and timed_pronouns > 0 else None
    remaining_count, assumed_rate = sum(work.left for work in works), rate or default_rate
    return ProgressTotals(
        documents=len(works),
        finished=sum(work.status in (FINISHED, ADJUDICATED) for work in works),
        pronouns=sum(work.pronouns for work in works),
        complete=sum(work.complete for work in works),
        left=remaining_count,
        pronouns_per_hour=rate,
        hours_left=remaining_count / assumed_rate if assumed_rate else None,
    )


def get_open_questions(project: Project) -> QuerySet[StoredMarkable]:
    """Annotators' "not sure" markables, in documents whose gold is not finished."""
    annotations = Annotation.objects.filter(document__text__project=project)
    settled = annotations.gold().exclude(finished_at=None).values("document")
    work = annotations.active().filter(kind=Kind.PERSON).exclude(document__in=settled)
    return StoredMarkable.objects.filter(is_question=True, annotation__in=work)


def get_assignable_members(project: Project) -> QuerySet[Membership]:
    return project.members().filter(user__is_active=True)
