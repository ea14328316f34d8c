"""Who may access which trash entry."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Q, QuerySet
from django.http import Http404

from annotator.accounts.models import User
from annotator.bin.models import BinEntry
from annotator.projects.models import Role


def get_restorable_entries(user: User) -> QuerySet[BinEntry]:
    """Return the entries that `user` can restore, except the texts of a project that is itself deleted."""
    entries = BinEntry.objects.filter(
        Q(text=None) | Q(project__hidden=False), destroyed=False
    ).select_related("project", "deleted_by")
    return (
        entries
        if user.is_superuser
        else entries.filter(project__memberships__user=user, project__memberships__role=Role.LEAD)
    )


@contextmanager
def access_entry_or_404(user: User, entry_id: int) -> Iterator[BinEntry]:
    """Yield the entry. Also raises Http404 if it is gone by the time a service inside the block locks it."""
    try:
        yield get_restorable_entries(user).get(pk=entry_id)
    except BinEntry.DoesNotExist as error:
        raise Http404("No trash entry matches the given query.") from error
