"""Scoring a trainee's annotation against gold."""

import msgspec
from msgspec.structs import replace

from annotator.annotations.models import Annotation
from annotator.annotations.services.edits import Step
from annotator.annotations.services.store import load_document
from corpus.agreement.practice import PracticeResult, score_practice


def score_annotation(annotation: Annotation, gold: Annotation) -> PracticeResult:
    """Replay the edits of `annotation` from its initial state, and score each first answer."""
    current = load_document(annotation)
    history = annotation.edits.filter(version__gt=annotation.base_version).order_by("version")
    edits = [msgspec.json.decode(steps, type=list[Step]) for steps in history.values_list("steps", flat=True)]
    initial_states = {(step.level, step.id): step.before for steps in reversed(edits) for step in steps}
    initial = replace(
        current, markables=[state for state in (current.by_key | initial_states).values() if state]
    )
    changes = ({(step.level, step.id): step.after for step in steps} for steps in edits)
    return score_practice(initial, changes, load_document(gold))
