"""The indexed columns of `StoredMarkable` that are derived from its state and its scheme."""

from typing import NamedTuple

from corpus.markable import Markable
from corpus.roles import FUNCTION, NOT_SURE
from corpus.scheme import Scheme


class MarkableFlags(NamedTuple):
    has_pointer: bool = False
    is_question: bool = False


FLAG_COLUMNS = MarkableFlags._fields


class FlagCalculator:
    """Computes the flags of markables under one scheme. Every write of a state also writes its flags."""

    def __init__(self, scheme: Scheme) -> None:
        self._pointer_names = scheme.pointer_names
        self._roles = scheme.rules.roles

    def compute_flags(self, markable: Markable | None) -> MarkableFlags:
        """Return the flags of `markable`, which is None if it is deleted."""
        if markable is None:
            return MarkableFlags()
        return MarkableFlags(
            has_pointer=any(map(markable.get_relation, self._pointer_names)),
            is_question=self._is_question(markable),
        )

    def _is_question(self, markable: Markable) -> bool:
        return (
            markable.unsure
            # ParCorFull also has this value in attributes whose values cannot hold its role.
            or NOT_SURE in map(str.lower, markable.values.values())
            or self._roles.get_canonical_value(FUNCTION, markable.values) == NOT_SURE
        )
