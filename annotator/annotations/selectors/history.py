"""An annotation's earlier states, read from its edits."""

import msgspec

from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import Step
from annotator.annotations.wire import HistoryEntry, HistoryPage
from corpus.errors import InputError
from corpus.markable import Key

PAGE_SIZE = 50
MAX_STEPS_PER_ENTRY = 3

_steps_decoder = msgspec.json.Decoder(list[Step])


def get_history_page(annotation: Annotation, version: int) -> HistoryPage:
    """Return one page of the edits before `version`, newest first."""
    edits = annotation.edits.filter(version__gt=annotation.base_version, version__lt=version)
    entries = []
    for edit in edits.select_related("author").order_by("-version")[:PAGE_SIZE]:
        steps = _steps_decoder.decode(edit.steps)
        entries.append(
            HistoryEntry(
                version=edit.version,
                author=edit.author.username if edit.author else None,
                at=edit.created_at,
                steps=steps[:MAX_STEPS_PER_ENTRY],
                count=len(steps),
            )
        )
    return HistoryPage(first=annotation.base_version, edits=entries)


def get_revert_steps(annotation: Annotation, version: int) -> list[Step]:
    """Return the steps that lead from the annotation's current state to its state at `version`."""
    if not annotation.base_version <= version <= annotation.version:
        raise InputError(f"the history has no version {version}")
    inverse_steps: dict[Key, Step] = {}
    later_edits = annotation.edits.filter(version__gt=version).order_by("-version")
    for encoded in later_edits.values_list("steps", flat=True).iterator():
        for step in _steps_decoder.decode(encoded):
            key = step.level, step.id
            current_state = inverse_steps[key].before if key in inverse_steps else step.after
            inverse_steps[key] = Step(step.level, step.id, before=current_state, after=step.before)
    return [step for step in inverse_steps.values() if step.before != step.after]
