"""Markables: labelled spans."""

from typing import Literal

from msgspec import Struct

from corpus.span import Span

COREF = "coref"
# The level of a lead's decisions in gold (see corpus.adjudication.queue). No scheme can name a level so.
DECISIONS = "parcor;decisions"
NO_RELATION = "empty"

Origin = Literal["automatic", "accepted", "manual"]

# A markable's level and id. An id is unique within its level only.
Key = tuple[str, str]


class Markable(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A labelled span. Change one with `msgspec.structs.replace`.

    `values` maps lower-case attribute names to values as MMAX2 stores them: a value name in any
    letter case, free text, `set_N`, or target ids joined by `;`.
    """

    id: str
    span: Span
    level: str = COREF
    values: dict[str, str] = {}
    # Values that are not listed are manual.
    origins: dict[str, Origin] = {}
    comment: str = ""
    unsure: bool = False
    # The pipeline's values need no confirmation, so annotators can skip this pronoun.
    certain: bool = False
    # The head word's position, and wider and narrower spans around it, where a parser found them.
    head: int | None = None
    alternatives: tuple[Span, ...] = ()

    @property
    def key(self) -> Key:
        return self.level, self.id

    @property
    def start(self) -> int:
        return self.span[0][0]

    @property
    def end(self) -> int:
        return self.span[-1][1]

    def get_origin(self, name: str) -> Origin:
        return self.origins.get(name, "manual")

    def get_relation(self, name: str | None) -> str:
        """Return the value of the set or pointer attribute `name`, or "" if it is absent or `empty`."""
        value = self.values.get(name, "") if name else ""
        return "" if value.lower() == NO_RELATION else value

    def get_targets(self, name: str | None) -> list[Key]:
        """Return the keys of the markables that the pointer attribute `name` refers to."""
        if not (value := self.get_relation(name)):
            return []
        parsed_targets = (target.strip().rpartition(":") for target in value.split(";"))
        return [(level or self.level, target) for level, _, target in parsed_targets if target]


def format_pointer_value(targets: list[Key], *, level: str) -> str:
    """Return the attribute value with which a markable on `level` points to `get_targets`."""
    return (
        ";".join(
            markable_id if target_level == level else f"{target_level}:{markable_id}"
            for target_level, markable_id in targets
        )
        or NO_RELATION
    )
