"""An annotation's content and changes, as the editor loads them."""

import hashlib

import msgspec
from django.db.models import QuerySet

from annotator.annotations.models import Annotation, StoredMarkable
from annotator.annotations.services.rebase import get_base_digest
from annotator.annotations.services.store import DELETED
from annotator.annotations.wire import ChangedMarkable, EditorChanges, EditorContent, SchemeTable
from annotator.texts.selectors import load_tokens
from corpus.languages import is_right_to_left
from corpus.schemes.keys import build_editor_scheme


def get_basis_digest(annotation: Annotation) -> str:
    """Return a digest of the state that edits do not describe. An open editor reloads when it changes."""
    project = annotation.document.text.project
    parts = (
        annotation.base_version,
        annotation.scheme_id,
        annotation.scheme.scheme.level,
        get_base_digest(annotation),
        project.show_translation,
        project.assisted,
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def get_editor_content(annotation: Annotation) -> EditorContent:
    document = annotation.document
    project = document.text.project
    revision = str(annotation.base_version)
    # A row that is edited between these two queries is in both results, and the editor uses `changed`.
    unedited_rows = annotation.markables.filter(revision=revision).exclude(state=DELETED)
    markables = f"[{','.join(unedited_rows.values_list('state', flat=True))}]"
    changes = _build_changes(annotation, annotation.markables.exclude(revision=revision))
    return EditorContent(
        **msgspec.structs.asdict(changes),
        language=document.language,
        right_to_left=is_right_to_left(document.language),
        tokens=load_tokens(document),
        digest=get_base_digest(annotation),
        scheme=SchemeTable(**build_editor_scheme(annotation.scheme.scheme)),
        markables=msgspec.Raw(markables),
        revision=revision,
        assisted=project.assisted,
        translated=project.show_translation and document.text.documents.count() > 1,
    )


def get_changes_since(annotation: Annotation, version: int) -> EditorChanges:
    """Return the markables that were edited after `version`."""
    # The first condition lets the database use the partial index.
    return _build_changes(annotation, annotation.markables.filter(version__gt=0).filter(version__gt=version))


def _build_changes(annotation: Annotation, rows: QuerySet[StoredMarkable]) -> EditorChanges:
    return EditorChanges(
        basis=get_basis_digest(annotation),
        version=annotation.version,
        finished=annotation.finished_at is not None,
        changed=[
            ChangedMarkable(level, markable_id, revision, msgspec.Raw(state))
            for level, markable_id, revision, state in rows.values_list(
                "level", "markable_id", "revision", "state"
            )
        ],
    )
