"""Access control for annotations and documents. An annotator can access only their own annotations."""

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotator.accounts.models import User
from annotator.annotations.models import Annotation, build_practice_condition
from annotator.annotations.selectors.lookups import find_annotation, find_member_role
from annotator.projects.access import get_managed_projects, get_member_projects
from annotator.projects.models import Role
from annotator.texts.models import Document


def get_readable_annotations(user: User) -> QuerySet[Annotation]:
    is_annotator = Q(annotator=user, document__text__project__in=get_member_projects(user))
    is_lead = Q(document__text__project__in=get_managed_projects(user))
    return Annotation.objects.filter(is_annotator | is_lead).select_related(
        "scheme", "annotator", "document__text__project"
    )


def get_readable_annotation_or_404(user: User, annotation_id: int) -> Annotation:
    """Return one of `get_readable_annotations`. Every save calls this, so it does not build that queryset."""
    annotation = find_annotation(annotation_id)
    if annotation is None or not _is_readable(user, annotation):
        raise Http404
    return annotation


def _is_readable(user: User, annotation: Annotation) -> bool:
    project = annotation.document.text.project
    if project.hidden:
        return False
    role = Role.LEAD if user.is_superuser else find_member_role(project.pk, user.pk)
    return role == Role.LEAD or (role is not None and annotation.annotator_id == user.pk)


def get_managed_annotation_or_404(user: User, annotation_id: int) -> Annotation:
    managed = get_readable_annotations(user).filter(document__text__project__in=get_managed_projects(user))
    return get_object_or_404(managed, pk=annotation_id)


def can_edit_annotation(user: User, annotation: Annotation) -> bool:
    """`annotation` must be readable by `user`, which for gold and the starting point implies a lead."""
    return annotation.annotator_id in (user.pk, None)


def get_annotatable_documents(user: User) -> QuerySet[Document]:
    """Return the documents that `user` may annotate."""
    documents = Document.objects.filter(text__project__in=get_member_projects(user)).select_related(
        "text__project"
    )
    # One that they have opened stays open, so that queued edits still arrive after it is unassigned.
    return documents.filter(
        Q(text__project__assigned_only=False)
        | Q(build_practice_condition(), text__training=True)
        | Q(pk__in=user.assignments.values("document"))
        | Q(pk__in=user.annotations.values("document"))
        | Q(text__project__in=get_managed_projects(user))
    )


def get_annotatable_document_or_404(user: User, document_id: int) -> Document:
    return get_object_or_404(get_annotatable_documents(user), pk=document_id)
