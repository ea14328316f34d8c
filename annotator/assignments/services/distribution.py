"""Distributing a project's documents evenly over its annotators."""

from collections import Counter
from collections.abc import Sequence
from math import ceil

from django.db import transaction

from annotator.assignments.models import Assignment
from annotator.assignments.selectors import DocumentProgress, get_assignable_members, get_document_progress
from annotator.assignments.services.assigning import lock_assignments, store_assignments
from annotator.projects.models import Membership, Project
from corpus.languages import get_language_name

MAX_LISTED_NAMES = 10


@transaction.atomic
def distribute_documents(
    *, project: Project, members: Sequence[Membership], percent_twice: int
) -> tuple[int, list[str]]:
    """Give each document a primary annotator, and `percent_twice` of each language's a secondary one.

    Loads are balanced by tokens. Existing assignments stay, and whoever has begun a document keeps it.
    Returns the number of new assignments, and a message for each problem.
    """
    lock_assignments(project)
    rows_by_language: dict[str, list[DocumentProgress]] = {}
    for row in get_document_progress(project):
        if not row.training:
            rows_by_language.setdefault(row.language, []).append(row)
    members = list(get_assignable_members(project).filter(pk__in=[member.pk for member in members]))
    plan = _DistributionPlan(members, [row for rows in rows_by_language.values() for row in rows])
    problems = []
    # Languages with the fewest annotators go first, before other languages use up their capacity.
    for language in sorted(rows_by_language, key=lambda code: len(plan.get_annotator_ids(code))):
        rows, annotator_ids = rows_by_language[language], plan.get_annotator_ids(language)
        for row in sorted(rows, key=lambda row: -row.tokens):
            if not any(work.is_primary for work in row.work) and (row.work or not row.adjudicated):
                plan.add_assignment(row, annotator_ids, primary=True)
        if unassigned_names := [
            row.name for row in rows if not plan.assignees[row.id] and not row.adjudicated
        ]:
            cause = (
                f"Each of these people's own annotation in {get_language_name(language)} "
                f"is set aside or practice"
                if annotator_ids
                else f"None of these people annotates {get_language_name(language)}"
            )
            problems.append(f"{cause}. Nobody has: {format_names(unassigned_names)}.")
        if not annotator_ids:
            continue
        singly_assigned = [
            row
            for row in rows
            if len(plan.assignees[row.id]) == 1 and plan.get_candidates(row, annotator_ids)
        ]
        missing_count = ceil(len(rows) * percent_twice / 100) - sum(
            len(plan.assignees[row.id]) > 1 for row in rows
        )
        if missing_count > len(singly_assigned):
            problems.append(f"Annotating {get_language_name(language)} twice needs a second person.")
        # Evenly spaced in the order of names, so that the sample covers the whole corpus.
        sample_size = min(missing_count, len(singly_assigned))
        for row in sorted(
            (singly_assigned[index * len(singly_assigned) // sample_size] for index in range(sample_size)),
            key=lambda row: -row.tokens,
        ):
            plan.add_assignment(row, annotator_ids, primary=False)
    store_assignments(plan.new_assignments)
    return len(plan.new_assignments), problems


def format_names(names: Sequence[str]) -> str:
    hidden_count = len(names) - MAX_LISTED_NAMES
    return ", ".join(names[:MAX_LISTED_NAMES]) + (f" and {hidden_count:,} more" if hidden_count > 0 else "")


class _DistributionPlan:
    def __init__(self, members: Sequence[Membership], rows: list[DocumentProgress]) -> None:
        self.members = members
        self.assignees = {row.id: {work.user_id for work in row.work} for row in rows}
        self.token_loads: Counter[int] = Counter()
        self.new_assignments: list[Assignment] = []
        for row in rows:
            self.token_loads.update(dict.fromkeys(self.assignees[row.id], row.tokens))

    def get_annotator_ids(self, language: str) -> list[int]:
        return [member.user_id for member in self.members if member.can_annotate(language)]

    def get_candidates(self, row: DocumentProgress, annotator_ids: list[int]) -> list[int]:
        """Exclude users whose annotation of the document does not count, since they cannot have another."""
        unavailable = self.assignees[row.id] | {work.user_id for work in row.left_out}
        return [user_id for user_id in annotator_ids if user_id not in unavailable]

    def add_assignment(self, row: DocumentProgress, annotator_ids: list[int], *, primary: bool) -> None:
        team_ids = self.assignees[row.id]
        assigned_ids = [user_id for user_id in annotator_ids if user_id in team_ids] if primary else []
        if not (candidates := assigned_ids or self.get_candidates(row, annotator_ids)):
            return
        selected_id = min(candidates, key=lambda user_id: (self.token_loads[user_id], user_id))
        if selected_id not in team_ids:
            team_ids.add(selected_id)
            self.token_loads[selected_id] += row.tokens
        self.new_assignments.append(Assignment(document_id=row.id, user_id=selected_id, is_primary=primary))
