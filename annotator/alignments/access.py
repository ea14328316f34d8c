"""Fetching a pair for a user who may correct its alignment."""

from django.http import Http404

from annotator.accounts.models import User
from annotator.alignments.models import Pair
from annotator.alignments.services.store import get_or_create_pair
from annotator.texts.access import get_managed_document_or_404


def get_managed_pair_or_404(user: User, source_id: int, target_id: int) -> Pair:
    source, target = (
        get_managed_document_or_404(user, source_id),
        get_managed_document_or_404(user, target_id),
    )
    if source.text_id != target.text_id or source == target:
        raise Http404
    return get_or_create_pair(source, target)
