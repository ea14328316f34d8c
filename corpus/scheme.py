"""Schemes: which attributes a markable can have. A scheme is data; `corpus.rules` interprets it."""

from functools import cached_property
from typing import Literal

from msgspec import Struct

from corpus.level import Level
from corpus.rules import Rules

# Which pronouns are pre-marked: by the TED rules, by the EU Bookshop rules, or every form.
Genre = Literal["spoken", "written", "full"]


class Scheme(Struct, frozen=True, kw_only=True, dict=True):
    name: str
    levels: tuple[Level, ...]
    # The level that annotators work on.
    level: str
    genre: Genre = "full"

    @cached_property
    def rules(self) -> Rules:
        """The rules of the annotated level."""
        return self.build_rules(self.level)

    @cached_property
    def pointer_names(self) -> frozenset[str]:
        """The lower-case names of the pointer attributes of every level."""
        attributes = (attribute for level in self.levels for attribute in level.attributes)
        return frozenset(attribute.name.lower() for attribute in attributes if attribute.kind == "pointer")

    def build_rules(self, level: str) -> Rules:
        return Rules({candidate.name: candidate for candidate in self.levels}[level])
