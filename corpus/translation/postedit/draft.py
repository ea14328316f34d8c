"""A translation to repair, split finely enough that each French pronoun is a word of its own."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from corpus.pipeline.parse import normalize_token
from corpus.pipeline.segment import get_splitter
from corpus.translation.forms import PRONOUNS
from corpus.translation.parallel import Sentences, Translation
from corpus.translation.prediction.english import is_source_pronoun
from corpus.translation.prediction.task import Bitext

SUBJECTS = ("il", "elle", "ils", "elles", "ce", "ça", "cela", "on")
# Reflexives and relatives that happen to be linked to "it" are no translation of it.
TARGET_PRONOUNS = frozenset({*PRONOUNS["fr"], "cela"} - {"se", "s'", "qui"})
_PUNCTUATED = re.compile(r"\w[,;:!?)»]|\w{4}\.$|[(«]\w")
_SPELLINGS = {"c'": "ce", "ç'": "ce", "ca": "ça", "l'on": "on"}


class PronounChange(Struct, frozen=True):
    sentence: int
    # The English pronoun's position, and the French word's among those of `split_token`.
    source: int
    target: int
    # The new pronoun, without elision, hyphen or capital.
    pronoun: str
    reason: str
    # Whether the pronoun is inserted before that word, instead of replacing it.
    is_inserted: bool = False


class PronounSlot(NamedTuple):
    """Where an English pronoun is translated."""

    sentence: int
    source: int
    target: int
    # The French pronoun there, as `normalize_pronoun` names it, or "" if the word is none.
    pronoun: str

    def build_change(self, pronoun: str, reason: str) -> PronounChange:
        return PronounChange(self.sentence, self.source, self.target, pronoun, reason, not self.pronoun)


def normalize_pronoun(word: str) -> str:
    """Return the canonical French pronoun that `word` spells, or ""."""
    form = normalize_token(word).lower().removeprefix("-t-").removeprefix("-")
    form = _SPELLINGS.get(form, form)
    return form if form in TARGET_PRONOUNS else ""


@lru_cache(maxsize=50_000)
def split_token(token: str) -> tuple[str, ...]:
    """Split a token that contains a pronoun or punctuation, such as "a-t-il" or "qu'il", into words."""
    if token.isalnum() or normalize_pronoun(token) or "&" in token:
        return (token,)
    parts = get_splitter("fr")(token)
    return parts if any(map(normalize_pronoun, parts)) or _PUNCTUATED.search(token) else (token,)


def build_bitext(source: Sentences, translation: Translation, document_starts: Sequence[int] = ()) -> Bitext:
    """Return the bitext with tokens split by `split_token`. Each word inherits its token's links."""
    target, links = [], []
    for tokens, line_links in zip(translation.sentences, translation.links, strict=True):
        words: list[str] = []
        parts = []
        for token in tokens:
            parts.append(range(len(words), len(words) + len(split_token(token))))
            words += split_token(token)
        target.append(words)
        links.append(
            [
                (source_index, part)
                for source_index, target_index in line_links
                for part in parts[target_index]
            ]
        )
    return Bitext(source=source, target=target, links=links, document_starts=[*document_starts])


def find_slots(text: Bitext) -> list[PronounSlot]:
    """Return a slot for each linked "it" and "they". A French word that two share goes to the first."""
    slots = []
    for sentence, words in enumerate(text.source):
        used_targets: set[int] = set()
        for source, word in enumerate(words):
            if is_source_pronoun(word):
                unused_targets = [
                    index for index in text.get_linked_indexes(sentence, source) if index not in used_targets
                ]
                candidates = [
                    PronounSlot(sentence, source, index, normalize_pronoun(text.target[sentence][index]))
                    for index in unused_targets
                ]
                if candidates:
                    slots.append(
                        min(candidates, key=lambda slot: (slot.pronoun not in SUBJECTS, not slot.pronoun))
                    )
                    used_targets.add(slots[-1].target)
    return sorted(slots, key=lambda slot: (slot.sentence, slot.target))
