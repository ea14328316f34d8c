"""The post-editor of Luong, Miculicich Werlen and Popescu-Belis (2015), section 3.2."""

import re
from collections.abc import Iterator, Mapping, Sequence

from corpus.pipeline.language import parse_word_list
from corpus.pipeline.parse import normalize_token
from corpus.translation.french_spelling import is_elision_trigger
from corpus.translation.postedit.decoder import DecoderScores
from corpus.translation.postedit.draft import PronounChange, PronounSlot
from corpus.translation.prediction.evidence import SUBJECT_PRONOUNS, AntecedentEvidence, FrenchNoun
from corpus.translation.prediction.tags import FEMININE, MASCULINE

# The paper's estimate of how often its coreference system was right.
CONFIDENCE = 0.6
UNCHANGED_PRONOUNS = parse_word_list("ce ça cela celui celle celui-là celui-ci on y en")
# Verbs whose object takes "à", by stem.
INDIRECT_VERB = re.compile(
    r"(parl|téléphon|ressembl|succéd|succèd|résist|pardonn|échapp)(e[rsz]?|ent|é|ons|ai[st]|aient|ant|er[ao]\w*)"
    r"|(dés)?obéi\w*|répond\w*|(dé)?(pla[iî](re|s|t|sent|sait|ra)|plu)|nui(re|sent|sait|ra)?"
    r"|(appart|conv)(enir|ien\w+|enait|enu)|souri(t|re|ent|ait)?|surv(it|ivre|ivent|écu)"
)


def combine_scores(noun: FrenchNoun, decoder: Mapping[str, float]) -> dict[str, float]:
    """Return the mean of the coreference and decoder scores for both pronouns of the noun's number."""
    scores = {}
    for gender in (MASCULINE, FEMININE):
        pronoun = SUBJECT_PRONOUNS[gender, noun.number]
        coreference = CONFIDENCE if gender == noun.gender else 1 - CONFIDENCE
        scores[pronoun] = (coreference + decoder.get(pronoun, 0)) / 2
    return scores


def propose_luong_changes(
    slots: Sequence[PronounSlot], evidence: AntecedentEvidence, decoder: DecoderScores
) -> Iterator[PronounChange]:
    """With no decoder scores the antecedent decides alone, as in the paper's second system."""
    for slot in slots:
        usage = evidence.usages.get((slot.sentence, slot.source))
        if usage is None or slot.pronoun in UNCHANGED_PRONOUNS:
            continue
        noun = evidence.find_antecedent(usage)
        if not usage.is_subject and evidence.text.source[slot.sentence][slot.source].lower() == "it":
            yield from _propose_object_change(slot, noun, evidence.text.target[slot.sentence])
        elif noun:
            scores = combine_scores(noun, decoder.get((slot.sentence, slot.source), {}))
            best = max(scores, key=lambda pronoun: (round(scores[pronoun], 9), pronoun == slot.pronoun))
            if best != slot.pronoun:
                means = ", ".join(f"{pronoun} {score:.3f}" for pronoun, score in scores.items())
                yield slot.build_change(best, f"the antecedent {noun}; mean scores: {means}")


def _propose_object_change(
    slot: PronounSlot, noun: FrenchNoun | None, words: list[str]
) -> Iterator[PronounChange]:
    following = [normalize_token(word).lower() for word in words[slot.target + bool(slot.pronoun) :][:2]]
    preceding = [normalize_token(word).lower() for word in words[max(slot.target - 1, 0) : slot.target]]
    if verb := next(filter(INDIRECT_VERB.fullmatch, preceding + following), None):
        if slot.pronoun != "lui":
            yield slot.build_change("lui", f"“{verb}” takes an indirect object")
    elif following and is_elision_trigger(following[0]) and not words[slot.target].startswith("-"):
        if slot.pronoun != "l'":
            yield slot.build_change("le", "a direct object before a vowel")
    elif noun and slot.pronoun != (pronoun := "la" if noun.gender == FEMININE else "le"):
        yield slot.build_change(pronoun, f"a direct object, whose antecedent {noun}")
