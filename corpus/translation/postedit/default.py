"""The default post-editor, which changes a pronoun only if predictor and antecedent give high confidence."""

import re
from collections.abc import Iterator, Sequence
from math import exp

from corpus.pipeline.parse import normalize_token
from corpus.pipeline.transformer import Vectors
from corpus.progress import Progress, ignore_progress
from corpus.translation.postedit.draft import SUBJECTS, PronounChange, PronounSlot
from corpus.translation.prediction.default import PronounPredictor, build_gap_features
from corpus.translation.prediction.english import PronounUsage
from corpus.translation.prediction.evidence import AntecedentEvidence
from corpus.translation.prediction.features import MIN_PROBABILITY, compute_class_probabilities
from corpus.translation.prediction.masked import GapReader, read_gaps
from corpus.translation.prediction.passages import build_passages
from corpus.translation.prediction.task import CLASSES, PredictionTask, PronounGap

OTHER_GENDER = {"il": "elle", "elle": "il", "ils": "elles", "elles": "ils"}
OTHER_NUMBER = {"il": "ils", "ils": "il", "elle": "elles", "elles": "elle"}
FEMININE = ("elle", "elles")
# The antecedent's weight beside the predictor, in log odds, if it is ranked and if it is annotated.
RANKED_WEIGHT = 1.0
ANNOTATED_WEIGHT = 3.0
# People write "ils" for mixed groups and for organisations, whatever the noun's gender. In log odds.
ILS_BIAS = 1.0
# How much likelier a new pronoun must be. One of another number or kind must exceed both genders.
MIN_ODDS_RATIO = 30
_BE = "(ne |n' )?(est|était|sera|serait|soit|fut) "
_BEFORE_BE = re.compile(_BE)
# French identifies with "ce": "c'est un jeu". The model cannot say so, since "c'" is two of its pieces.
_IDENTIFYING = re.compile(
    _BE + r"(pas |\w+ment |aussi )*(un(?! peu)|une|ce|cet|cette|pourquoi|parce|quelque) "
)


def get_subject_gaps(slots: Sequence[PronounSlot]) -> list[PronounGap]:
    """Return a gap for each subject pronoun. All are masked for the predictor, since any may be wrong."""
    return [PronounGap(slot.sentence, slot.source, slot.target) for slot in slots if slot.pronoun in SUBJECTS]


def propose_default_changes(
    slots: Sequence[PronounSlot],
    evidence: AntecedentEvidence,
    predictor: PronounPredictor | None = None,
    read: GapReader = read_gaps,
    progress: Progress = ignore_progress,
) -> Iterator[PronounChange]:
    """Yield the proposed changes. Without `predictor`, the language model's probabilities are used."""
    gendered_slots = [slot for slot in slots if slot.pronoun in OTHER_GENDER]
    if not gendered_slots:
        return
    gaps = get_subject_gaps(gendered_slots)
    readings = read(
        list(build_passages(PredictionTask(evidence.text, get_subject_gaps(slots)), gaps, mask_elision=True)),
        progress,
    )
    probabilities = compute_class_probabilities(readings.forms)
    if predictor:
        probabilities = (
            probabilities * predictor.predict_probabilities(build_gap_features(gaps, readings, evidence))
        ) ** 0.5
    for slot, row in zip(gendered_slots, probabilities, strict=True):
        if change := _choose_change(slot, row, evidence):
            yield change


def _choose_change(slot: PronounSlot, row: Vectors, evidence: AntecedentEvidence) -> PronounChange | None:
    usage = evidence.usages.get((slot.sentence, slot.source), PronounUsage())
    probabilities = dict(zip(CLASSES, row.clip(MIN_PROBABILITY).tolist(), strict=True))
    antecedent_weight = ANNOTATED_WEIGHT if usage.is_annotated else RANKED_WEIGHT
    antecedent_bias = evidence.compute_feminine_score(usage) * antecedent_weight
    for pronoun in OTHER_GENDER:
        feminine_bias = antecedent_bias - (ILS_BIAS if pronoun.endswith("s") else 0)
        probabilities[pronoun] *= exp(feminine_bias / 2 if pronoun in FEMININE else -feminine_bias / 2)
    opposite_gender = OTHER_GENDER[slot.pronoun]
    threshold = max(
        MIN_ODDS_RATIO * max(probabilities[slot.pronoun], probabilities[opposite_gender]),
        sum(probabilities.values()) / 2,
    )
    thresholds = {
        OTHER_NUMBER[slot.pronoun]: threshold,
        opposite_gender: MIN_ODDS_RATIO * probabilities[slot.pronoun],
    }
    if _is_neuter_possible(slot, usage, evidence):
        words = evidence.text.target[slot.sentence][slot.target + 1 : slot.target + 8]
        following = "".join(f"{normalize_token(word).lower()} " for word in words)
        if slot.pronoun == "il" and _IDENTIFYING.match(following):
            return slot.build_change("ce", "“être” with a noun phrase or a clause takes “ce”")
        neuter = "ce" if _BEFORE_BE.match(following) else max(("cela", "ça"), key=probabilities.__getitem__)
        probabilities[neuter] = probabilities["ce"] + probabilities["cela"] + probabilities["ça"]
        thresholds = {neuter: threshold} | thresholds
    for new_pronoun, min_probability in thresholds.items():
        if probabilities[new_pronoun] >= min_probability:
            return slot.build_change(
                new_pronoun, _describe_change(slot, new_pronoun, probabilities, evidence, usage)
            )
    return None


def _is_neuter_possible(slot: PronounSlot, usage: PronounUsage, evidence: AntecedentEvidence) -> bool:
    """Whether the slot is a subject "it" before its verb, with no annotated noun phrase as antecedent."""
    return (
        evidence.text.source[slot.sentence][slot.source].lower() == "it"
        and slot.pronoun in ("il", "elle")
        and usage.is_subject
        and not (usage.is_annotated and usage.chain)
        and not normalize_token(evidence.text.target[slot.sentence][slot.target]).startswith("-")
    )


def _describe_change(
    slot: PronounSlot,
    new_pronoun: str,
    probabilities: dict[str, float],
    evidence: AntecedentEvidence,
    usage: PronounUsage,
) -> str:
    odds = probabilities[new_pronoun] / probabilities[slot.pronoun]
    odds_text = "over 1,000" if odds > 1000 else str(round(odds))
    reason = f"“{new_pronoun}” is {odds_text} times as likely as “{slot.pronoun}”"
    if (noun := evidence.find_antecedent(usage)) and noun.pronoun == new_pronoun:
        reason += f"; the {'annotated' if usage.is_annotated else 'likely'} antecedent {noun}"
    return reason
