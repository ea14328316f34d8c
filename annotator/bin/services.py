import uuid

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.accounts.models import User
from annotator.bin.models import BinEntry
from annotator.bin.selectors import describe_contents
from annotator.jobs.services import cancellation
from annotator.projects.models import Project, Role
from annotator.texts.models import Text
from corpus import limits
from corpus.names import UniqueNames

MAX_TEXTS_PURGED_IN_REQUEST = 10


@transaction.atomic
def move_to_trash(target: Project | Text, user: User) -> BinEntry:
    """Return the trash entry of `target`, which a concurrent request may already have created."""
    list(type(target)._base_manager.select_for_update(no_key=True).filter(pk=target.pk))
    target.refresh_from_db()
    is_target_entry = Q(text=target) if isinstance(target, Text) else Q(project=target, text=None)
    if existing_entry := BinEntry.objects.filter(is_target_entry).first():
        return existing_entry
    entry = BinEntry(name=target.name, contents="; ".join(describe_contents(target)), deleted_by=user)
    # Frees the name for a new project.
    placeholder = f"deleted {uuid.uuid4()}"
    if isinstance(target, Text):
        entry.project, entry.text = target.project, target
        cancellation.cancel_text_jobs(target.project, target.name, _get_ids_by_job_argument(target))
        target.project = Project.objects.create(name=placeholder, hidden=True)
    else:
        entry.project = target
        cancellation.cancel_project_jobs(target)
        target.name, target.hidden = placeholder, True
    target.save()
    entry.save()
    return entry


def _get_ids_by_job_argument(text: Text) -> cancellation.IdsByArgument:
    lookups = {"document_id": "pk", "pair_id": "pairs_as_source", "system_id": "systems"}
    return {
        argument: list(filter(None, text.documents.values_list(lookup, flat=True)))
        for argument, lookup in lookups.items()
    }


@transaction.atomic
def restore_entry(entry: BinEntry) -> Project | Text:
    """Restore the project or text. Its name gets a numeric suffix if it has been taken since."""
    entry = _lock_entry(entry)
    target = entry.text or entry.project
    siblings = entry.project.texts.all() if entry.text else Project.objects.all()
    names = UniqueNames(siblings.values_list("name", flat=True))
    target.name = names.allocate(entry.name)
    if len(target.name.encode()) > limits.NAME_LENGTH:
        target.name = names.allocate(entry.name[:-10])
    if isinstance(target, Text):
        placeholder_project, target.project = target.project, entry.project
        target.save()
        placeholder_project.delete()
        cancellation.restart_automatic_jobs(entry.project, _get_ids_by_job_argument(target))
    else:
        target.hidden = False
        target.save()
        cancellation.restart_automatic_jobs(target)
    entry.delete()
    return target


def delete_permanently(entry: BinEntry) -> None:
    """Mark `entry` as permanently deleted. A small one is removed at once, a large one by the worker."""
    with transaction.atomic():
        entry = _lock_entry(entry)
        entry.destroyed = True
        entry.save(update_fields=["destroyed"])
        if entry.text_id is None:
            # Their right to create projects may have depended on this membership.
            lead_ids = entry.project.memberships.filter(role=Role.LEAD).values("user")
            User.objects.filter(pk__in=lead_ids, is_superuser=False).update(can_create_projects=True)
    if _get_texts(entry).count() <= MAX_TEXTS_PURGED_IN_REQUEST:
        _purge_entry(entry)


def purge_deleted_entries() -> None:
    for entry in BinEntry.objects.filter(destroyed=True):
        _purge_entry(entry)


def _get_texts(entry: BinEntry) -> QuerySet[Text]:
    if entry.text_id:
        return Text._base_manager.filter(pk=entry.text_id)
    trashed_text_ids = BinEntry.objects.filter(project=entry.project_id).values("text")
    return Text._base_manager.filter(Q(project=entry.project_id) | Q(pk__in=trashed_text_ids))


def _purge_entry(entry: BinEntry) -> None:
    """Delete one text a transaction, so that saves never wait long for SQLite's write lock."""
    projects = Project._base_manager
    for text_id, project_id in list(_get_texts(entry).values_list("pk", "project")):
        rows = (
            Text._base_manager.filter(pk=text_id)
            if project_id == entry.project_id
            else projects.filter(pk=project_id)
        )
        rows.delete()
    if entry.text_id is None:
        projects.filter(pk=entry.project_id).delete()


def _lock_entry(entry: BinEntry) -> BinEntry:
    """Lock and reload `entry`. Raises BinEntry.DoesNotExist if another request restored or deleted it."""
    return BinEntry.objects.select_for_update().get(pk=entry.pk, destroyed=False)
