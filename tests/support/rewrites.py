"""Making edits, and checking that an annotation's history still leads to its markables."""

import uuid

from msgspec.structs import replace

from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.rebase import get_base_digest
from annotator.annotations.services.store import get_or_create_annotation, load_markables
from annotator.operations.annotation_checks import find_annotation_problems
from annotator.schemes import changing
from annotator.schemes.proposals import LevelChange, LevelProposal
from annotator.schemes.selectors.schemes import is_built_in
from annotator.texts.selectors import load_tokens
from corpus.edit import Change, Edit


def reload_annotation(annotation):
    return Annotation.objects.get(pk=annotation.pk)


def load_states(annotation, level="coref"):
    return {markable.id: markable for markable in load_markables(annotation) if markable.level == level}


def apply_label(annotation, markable_id, **values):
    def labelled(document):
        markable = document.by_key["coref", markable_id]
        return {markable.key: replace(markable, values=markable.values | values)}

    revise_annotation(annotation=annotation, author=annotation.annotator, new_states=labelled)


def build_edit(annotation, state):
    """An edit as an editor would queue it now."""
    row = annotation.markables.filter(level=state.level, markable_id=state.id).first()
    change = Change(id=state.id, level=state.level, seen=row and row.revision, state=state)
    return Edit(id=uuid.uuid4().hex, changes=[change], made_on=get_base_digest(reload_annotation(annotation)))


def check_history(annotation):
    annotation = reload_annotation(annotation)
    assert list(find_annotation_problems(annotation, load_tokens(annotation.document), set())) == []


def choose_level(stored, level):
    """A built-in scheme cannot be changed, so it is first renamed."""
    if is_built_in(stored):
        stored.name = f"copy of {stored.name}"
        stored.save(update_fields=["name"])
    changing.apply(LevelProposal(stored, LevelChange(stored.digest, level, apply=True)))


def annotate(document, user, *markables):
    annotation = get_or_create_annotation(document, user)
    revise_annotation(
        annotation=annotation,
        author=user,
        new_states=lambda _: {markable.key: markable for markable in markables},
    )
    return annotation
