"""Markable revisions that also identify the tokens and scheme on which a script read them.

A correction or scheme change rewrites markables without a new revision. The editor always sends its
base digest, in `made_on`. A script may omit it, or read it at another time than the markables.
"""

from datetime import datetime

from msgspec.structs import replace

from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import EditConflictError, get_current_states
from annotator.annotations.services.rebase import get_base_digest
from corpus.edit import Change, Edit
from corpus.markable import Key

SEPARATOR = "@"


class RewriteHistory:
    """The corrections and scheme changes that were applied to an annotation."""

    def __init__(self, annotation: Annotation) -> None:
        self._annotation = annotation
        self.base_digest = get_base_digest(annotation)
        corrections = annotation.document.corrections.filter(created_at__gt=annotation.created_at)
        self._corrections = list(corrections.values_list("created_at", "before"))
        self._scheme_changes = list(annotation.scheme_changes.values_list("created_at", "before"))

    def qualify_revision(self, revision: str) -> str:
        """Return `revision` as the API shows it: with the base digest, after the first rewrite."""
        is_rewritten = self._corrections or self._scheme_changes
        return f"{revision}{SEPARATOR}{self.base_digest}" if is_rewritten else revision

    def resolve_edit(self, edit: Edit) -> Edit:
        """Return `edit` with plain revisions. Call inside the transaction that locked the annotation.

        Raises a conflict unless every change was read on `edit.made_on`, or else on the current digest.
        """
        expected_digest = edit.made_on or self.base_digest
        edits = self._annotation.edits.filter(
            client_id__in={change.seen for change in edit.changes if change.seen}
        )
        edit_times = dict(edits.values_list("client_id", "created_at"))
        stale_keys: list[Key] = []
        changes: list[Change] = []
        for change in edit.changes:
            revision, _, read_digest = (change.seen or "").partition(SEPARATOR)
            if revision:
                read_digest = read_digest or self._get_digest_at(edit_times.get(revision))
                if read_digest != expected_digest and change.state is not None:
                    stale_keys.append(change.key)
            changes.append(replace(change, seen=revision or change.seen))
        if stale_keys:
            raise EditConflictError(get_current_states(self._annotation, stale_keys))
        return replace(edit, changes=changes)

    def needs_made_on(self, edit: Edit) -> bool:
        """Whether `edit` only adds markables, and nothing says on which tokens their positions were read."""
        has_revision = any(change.seen and change.state for change in edit.changes)
        adds_markable = any(change.seen is None and change.state for change in edit.changes)
        return bool(self._corrections) and adds_markable and not (edit.made_on or has_revision)

    def _get_digest_at(self, timestamp: datetime | None) -> str:
        """Return the base digest at `timestamp`; for None, that of the annotation's creation."""
        return "-".join(
            next(
                (
                    previous_digest[:12]
                    for created_at, previous_digest in records
                    if timestamp is None or created_at > timestamp
                ),
                current_digest,
            )
            for records, current_digest in zip(
                (self._corrections, self._scheme_changes), self.base_digest.split("-"), strict=True
            )
        )
