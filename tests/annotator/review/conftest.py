import pytest

from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.store import get_or_create_annotation
from tests.support.builders import build_pronoun

PRONOUN_POSITIONS = {3: 5, 4: 8, 5: 12}


@pytest.fixture
def label(document):
    """Return a function that sets the functions of the story's pronouns, in order, in a user's annotation."""

    def label_as(user, *functions, **values):
        annotation = get_or_create_annotation(document, user)
        for (number, position), function in zip(PRONOUN_POSITIONS.items(), functions, strict=False):
            state = build_pronoun(number, position, type=function, **values)
            revise_annotation(
                annotation=annotation, author=user, new_states=lambda _, state=state: {state.key: state}
            )
        return annotation

    return label_as
