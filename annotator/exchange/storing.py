"""Storing an imported document. Work that was done here is never replaced."""

import uuid
from typing import Literal, NamedTuple

from django.db import transaction
from msgspec.structs import replace

from annotator.annotations.choices import Baseline, Status
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.edits import apply_edit
from annotator.annotations.services.store import (
    PreparedRows,
    add_document,
    load_document,
    refresh_copies,
    write_annotation,
)
from annotator.projects.models import Project
from annotator.projects.services import get_or_create_member
from annotator.texts.models import Document
from annotator.texts.selectors import find_document, load_tokens
from annotator.texts.services import create_document, refresh_document
from corpus import document as corpus
from corpus.edit import Change, Edit
from corpus.errors import InputError
from corpus.formats.comparison import find_changes
from corpus.formats.mmax2.structure import get_structure_levels
from corpus.formats.provenance import Provenance, compute_annotation_digest
from corpus.markable import Key, Markable

# The id prefix of the edits that an import creates.
IMPORT_EDIT_PREFIX = "import-"


class ImportResult(NamedTuple):
    annotation: Annotation
    outcome: Literal["created", "updated", "unchanged"]
    notes: list[str]


def import_document(
    project: Project,
    content: corpus.Document,
    annotator: str | None,
    provenance: Provenance | None = None,
    *,
    update: bool = False,
) -> tuple[Document, ImportResult]:
    """Store the markables as this annotator's, or as the starting point.

    An existing annotation that differs is updated if `content` is its own export, edited elsewhere, or
    if `update` is set; in both cases only if nobody has edited it here since.
    """
    prepared = PreparedRows(content)
    with transaction.atomic():
        document, notes = find_document(project, content.name, content.language), []
        is_new_document = document is None
        if document is None and annotator is None:
            document = create_document(
                project=project, name=content.name, language=content.language, tokens=content.tokens
            )
        elif document is None:
            document = add_document(project, _strip_annotation(content), has_work=False)
        else:
            # A text correction locks the starting point first, so this lock excludes corrections.
            list(document.annotations.select_for_update().filter(kind=Kind.START))
            refresh_document(document)
            _check_same_words(document, content)
            tokens = load_tokens(document)
            if tokens.sentences != content.tokens.sentences:
                notes.append("the file divides the sentences differently; the project's sentences are kept")
            content = replace(content, tokens=tokens)

        user = None
        if annotator:
            if not project.memberships.filter(user__username__iexact=annotator).exists():
                notes.append(f"{annotator} was not a member of {project}, and has been added")
            user = get_or_create_member(project, annotator)
        kind = Kind.PERSON if user else Kind.START
        existing = document.annotations.select_for_update().filter(kind=kind, annotator=user)
        annotation = (None if is_new_document else existing.first()) or Annotation(
            document=document, kind=kind, annotator=user
        )
        outcome: Literal["created", "updated"] = "updated" if annotation.has_work else "created"
        changes: dict[Key, Markable | None] = {}
        if annotation.has_work:
            stored = load_document(annotation)
            if not (changes := find_changes(stored, content, _get_compared_levels(stored, content))):
                return document, ImportResult(annotation, "unchanged", [])
            _check_updatable(annotation, stored, provenance, update=update)
            notes.append(f"{len(changes):,} markable(s) differ from the earlier version, and are updated")
        if changes and annotation.edits.exists():
            _apply_as_edit(annotation, changes)
        else:
            notes += _write_with_status(annotation, content, prepared, provenance)
        if user is None and not is_new_document:
            refresh_copies(document)
        return document, ImportResult(annotation, outcome, notes)


def _get_compared_levels(stored: corpus.Document, content: corpus.Document) -> set[str]:
    """An export adds markables for the sentences and paragraphs of a text that began here."""
    stored_levels = {markable.level for markable in stored.markables}
    content_levels = {level.name for level in content.scheme.levels}
    return stored_levels | (content_levels - get_structure_levels(content.scheme))


def _check_updatable(
    annotation: Annotation, stored: corpus.Document, provenance: Provenance | None, *, update: bool
) -> None:
    owner = annotation.annotator
    description = f"an annotation by {owner}" if owner else "a starting point"
    cause = f"{annotation.document} already has {description}, which differs"
    alternative = "import it under another annotator" if owner else "say whose work it is (--annotator)"
    is_own_export = provenance is not None and provenance.annotator == (owner and owner.username)
    is_as_exported = provenance is not None and provenance.digest == compute_annotation_digest(stored)
    last_edit = annotation.edits.filter(version__gt=annotation.base_version).order_by("version").last()
    is_as_imported = last_edit is None or last_edit.client_id.startswith(IMPORT_EDIT_PREFIX)
    if not (is_as_imported or (is_own_export and is_as_exported)):
        raise InputError(f"{cause} and has been edited here; {alternative}")
    if not update and not (owner and is_own_export and is_as_exported):
        raise InputError(
            f"{cause}; {alternative}, or choose Update an earlier import (--update) to replace it"
        )
    if annotation.finished_at:
        raise InputError(f"{cause} and is finished; reopen it first, or {alternative}")


def _apply_as_edit(annotation: Annotation, states: dict[Key, Markable | None]) -> None:
    """Apply `states` as an edit, which unlike a replacement keeps the history and reaches open editors."""
    revisions = {
        (level, markable_id): revision
        for level, markable_id, revision in annotation.markables.values_list(
            "level", "markable_id", "revision"
        )
    }
    changes = [
        Change(level=key[0], id=key[1], seen=revisions.get(key), state=state) for key, state in states.items()
    ]
    edit = Edit(id=f"{IMPORT_EDIT_PREFIX}{uuid.uuid4().hex}", changes=changes)
    apply_edit(annotation=annotation, edit=edit, author=annotation.annotator)


def _write_with_status(
    annotation: Annotation, content: corpus.Document, prepared: PreparedRows, provenance: Provenance | None
) -> list[str]:
    """Return notes on a status other than whole and independent."""
    is_whole, notes = _is_whole(content, prepared, provenance), []
    if annotation.kind == Kind.PERSON:
        if not is_whole:
            notes.append("it is partial work, and counts only where it was visited until it is finished")
        if provenance and provenance.status == Status.PRACTICE:
            annotation.begun_as_practice = True
            notes.append("it was exported as practice, and stays so")
        elif provenance and not provenance.is_independent:
            annotation.edited_after_gold = True
            notes.append("it was edited after its annotator saw gold, and is left out of agreement")
        elif annotation.has_work and annotation.saw_gold:
            annotation.edited_after_gold = True
        if provenance and provenance.status in (Status.SET_ASIDE, Status.REMOVED):
            notes.append(f"it was exported as {Status(provenance.status).label}, and counts again here")
    elif provenance and provenance.annotator:
        notes.append(f"it is the work of {provenance.annotator}, and every annotator now begins from it")
    annotation.has_work = True
    write_annotation(annotation, content, prepared, baseline=Baseline.WHOLE if is_whole else Baseline.PARTIAL)
    return notes


def _is_whole(content: corpus.Document, prepared: PreparedRows, provenance: Provenance | None) -> bool:
    """Partial work stays partial, unless its remaining pronouns were completed after the export."""
    pronoun_count, complete_count = prepared.progress
    if provenance is None:
        # Earlier exports have no status. A pre-marked pronoun that nobody has visited shows it.
        marked = (mention for mention in content.mentions if mention.origins and not mention.certain)
        return not any(_is_unvisited_pronoun(content, mention) for mention in marked)
    was_incomplete = provenance.incomplete_pronouns > 0 or provenance.kind == Kind.START
    return provenance.is_whole or (
        was_incomplete and not provenance.open_decisions and 0 < pronoun_count == complete_count
    )


def _is_unvisited_pronoun(content: corpus.Document, mention: Markable) -> bool:
    roles = content.scheme.rules.roles
    return (
        mention.get_origin(roles.mention or "") == "automatic"
        and content.is_pronoun(mention)
        and not content.labels(mention, suggestions=False).get(roles.function or "")
        and not (mention.get_relation(roles.pointer) or mention.get_relation(roles.chain))
    )


def _strip_annotation(content: corpus.Document) -> corpus.Document:
    """Return `content` with only its sentence and paragraph markables, for use as a starting point."""
    structure_levels = get_structure_levels(content.scheme)
    return replace(
        content, markables=[markable for markable in content.markables if markable.level in structure_levels]
    )


def _check_same_words(document: Document, content: corpus.Document) -> None:
    stored_words, new_words = load_tokens(document).words, content.tokens.words
    if stored_words == new_words:
        return
    differing_indexes = (
        index
        for index, (stored_word, new_word) in enumerate(zip(stored_words, new_words, strict=False))
        if stored_word != new_word
    )
    mismatch_index = next(differing_indexes, min(len(stored_words), len(new_words)))
    in_file, in_project = (
        repr(words[mismatch_index]) if mismatch_index < len(words) else "the end of the text"
        for words in (new_words, stored_words)
    )
    context = " ".join(new_words[max(0, mismatch_index - 5) : mismatch_index])
    location = f"word {mismatch_index + 1}, after {context!r}" if mismatch_index else "word 1"
    raise InputError(
        f"the words differ from {document} at {location}: the file has {in_file}, the project {in_project}"
    )
