"""The gender and number of each pronoun's antecedent in the French translation."""

from collections.abc import Sequence
from typing import NamedTuple

from corpus.document import Document
from corpus.progress import Progress, ignore_progress, scale_progress
from corpus.translation.parallel import TokenPosition
from corpus.translation.prediction.english import MentionHeads, PronounUsage, analyze_pronouns
from corpus.translation.prediction.tags import (
    FEMININE,
    MASCULINE,
    PLURAL,
    SINGULAR,
    Tags,
    WordTag,
    tag_french_sentences,
)
from corpus.translation.prediction.task import Bitext, PredictionTask

SUBJECT_PRONOUNS = {
    (MASCULINE, SINGULAR): "il",
    (FEMININE, SINGULAR): "elle",
    (MASCULINE, PLURAL): "ils",
    (FEMININE, PLURAL): "elles",
}


class FrenchNoun(NamedTuple):
    """The translation of an antecedent's head, or of all the heads of a coordination."""

    words: str
    gender: str
    number: str

    @property
    def pronoun(self) -> str:
        return SUBJECT_PRONOUNS[self.gender, self.number]

    def __str__(self) -> str:
        gender = "feminine" if self.gender == FEMININE else "masculine"
        return f"“{self.words}” is {gender} {'plural' if self.number == PLURAL else 'singular'}"


class AntecedentEvidence(NamedTuple):
    text: Bitext
    usages: dict[TokenPosition, PronounUsage]
    # Of the French sentences with a pronoun or an antecedent.
    tags: Tags

    def find_noun(self, mention: MentionHeads) -> FrenchNoun | None:
        """Return the French noun for `mention`, or None if no head has a translation of known gender."""
        nouns = [self._find_rightmost_noun(position) for position in mention]
        known_nouns = [noun for noun in nouns if noun]
        if not known_nouns:
            return None
        words = " + ".join(noun.word for noun in known_nouns)
        if len(mention) == 1:
            return FrenchNoun(words, known_nouns[0].gender, known_nouns[0].number)
        is_feminine = all(noun and noun.gender == FEMININE for noun in nouns)
        return FrenchNoun(words, FEMININE if is_feminine else MASCULINE, PLURAL)

    def find_antecedent(self, usage: PronounUsage) -> FrenchNoun | None:
        """The first mention of the chain that has a French noun."""
        return next(filter(None, map(self.find_noun, usage.chain)), None)

    def compute_feminine_score(self, usage: PronounUsage) -> float:
        """Return a score from -1 (all candidates masculine) to 1 (all feminine). Weights halve with rank."""
        nouns = [self.find_antecedent(usage), *map(self.find_noun, usage.candidates[1:])]
        signs = [0 if noun is None else 1 if noun.gender == FEMININE else -1 for noun in nouns]
        weights = [0.5**rank for rank in range(len(nouns))]
        return sum(sign * weight for sign, weight in zip(signs, weights, strict=True)) / sum(weights)

    def _find_rightmost_noun(self, position: TokenPosition) -> WordTag | None:
        tags = [self.tags[position[0]][index] for index in self.text.get_linked_indexes(*position)]
        nouns = [tag for tag in tags if tag.is_noun and (tag.gender, tag.number) in SUBJECT_PRONOUNS]
        return nouns[-1] if nouns else None


def collect_evidence(
    task: PredictionTask, annotated: Sequence[Document] = (), progress: Progress = ignore_progress
) -> AntecedentEvidence:
    usage_by_position = analyze_pronouns(task.text, annotated, scale_progress(progress, 0, 0.5))
    mentions = (
        mention for usage in usage_by_position.values() for mention in (*usage.chain, *usage.candidates)
    )
    positions = [*usage_by_position, *(position for mention in mentions for position in mention)]
    tags = tag_french_sentences(
        task, (sentence for sentence, _ in positions), scale_progress(progress, 0.5, 1)
    )
    return AntecedentEvidence(task.text, usage_by_position, tags)
