"""A lead's choice of target for each stored value."""

from collections.abc import Iterable
from typing import NamedTuple

from corpus.scheme_changes.effects import Choices
from corpus.scheme_changes.mapping import Target, Usage


class Answer(NamedTuple):
    level: str
    usage: Usage
    target: Target | None


def group_choices_by_level(answers: Iterable[Answer]) -> dict[str, Choices]:
    choices: dict[str, Choices] = {}
    for level, usage, target in answers:
        choices.setdefault(level, {})[usage] = target
    return choices
