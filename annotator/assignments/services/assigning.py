from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.annotations.choices import Status
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.edits import lock_annotation
from annotator.annotations.services.lifecycle import set_finished
from annotator.assignments.models import Assignment
from annotator.assignments.selectors import get_assignable_members
from annotator.projects.models import Membership, Project
from annotator.projects.services import lock_project
from annotator.texts.models import Document
from corpus.errors import InputError
from corpus.languages import get_language_name


@transaction.atomic
def assign_documents(
    *, project: Project, documents: Iterable[Document], member: Membership, primary: bool
) -> None:
    """A new primary annotator makes the earlier one secondary."""
    lock_assignments(project)
    document_list = list(documents)
    if not get_assignable_members(project).filter(pk=member.pk).exists():
        raise InputError(f"{member.user} has a closed account or is no longer a member")
    if unsupported_language := next(
        (document.language for document in document_list if not member.can_annotate(document.language)), None
    ):
        raise InputError(
            f"{get_language_name(unsupported_language)} is not among the languages of {member.user}"
        )
    member_annotations = Annotation.objects.filter(document__in=document_list, annotator=member.user)
    if excluded := member_annotations.with_status_in([Status.SET_ASIDE, Status.PRACTICE]).first():
        raise InputError(
            f"the annotation of {excluded.document} by {member.user} would not count: "
            f"its status is “{excluded.get_status().status.label}”"
        )
    store_assignments(
        [Assignment(document=document, user=member.user, is_primary=primary) for document in document_list]
    )


def store_assignments(assignments: list[Assignment]) -> None:
    """Call inside the transaction in which `lock_assignments` took the lock."""
    document_ids = [assignment.document_id for assignment in assignments if assignment.is_primary]
    Assignment.objects.filter(document__in=document_ids).update(is_primary=False)
    Assignment.objects.bulk_create(
        assignments, update_conflicts=True, unique_fields=["document", "user"], update_fields=["is_primary"]
    )


def lock_assignments(project: Project) -> None:
    """Lock the project's row. The first assignment also switches on `Project.assigned_only`."""
    lock_project(project.pk)
    if not Assignment.objects.filter(document__text__project=project).exists():
        Project.objects.filter(pk=project.pk).update(assigned_only=True)


@transaction.atomic
def reopen_annotation(annotation: Annotation, *, lead: User, comment: str) -> None:
    """Return finished or imported work to its annotator."""
    lock_annotation(annotation)
    status = annotation.get_status()
    if annotation.annotator is None or not status.is_whole:
        raise InputError("only an annotator's finished work can be reopened")
    if status.status == Status.REMOVED or not annotation.annotator.is_active:
        raise InputError(
            f"{annotation} has a closed account or is no longer a member, and could not finish it"
        )
    if status.status == Status.SET_ASIDE:
        raise InputError("this annotation is set aside; bring it back first")
    set_finished(annotation, finished=False)
    annotation.reopened_with = f"{lead}: {comment}"
    annotation.save(update_fields=["reopened_with"])


@transaction.atomic
def update_set_aside(annotation: Annotation, *, is_set_aside: bool) -> None:
    """Stop counting an annotation, or count it again. Its markables and assignment are kept."""
    lock_annotation(annotation)
    if is_set_aside and annotation.get_status().status == Status.STARTING_POINT:
        raise InputError("the starting point is nobody's work, so there is nothing to set aside")
    annotation.set_aside_at = (annotation.set_aside_at or timezone.now()) if is_set_aside else None
    annotation.save(update_fields=["set_aside_at"])


def finish_imported_annotations(project: Project) -> int:
    """Lock imported, unedited work against its annotators' edits. Returns how many were finished."""
    imported = Annotation.objects.filter(document__text__project=project).with_status_in([Status.IMPORTED])
    # An update that has waited for a save checks these conditions again, but not those of the subquery.
    unedited = Annotation.objects.filter(
        pk__in=imported.values("pk"), kind=Kind.PERSON, finished_at=None
    ).whole()
    return unedited.update(finished_at=timezone.now())
