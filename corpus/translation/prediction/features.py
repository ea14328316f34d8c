"""The features of a gap for the default predictor."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from corpus.pipeline.language import parse_word_list
from corpus.pipeline.parse import normalize_token
from corpus.pipeline.transformer import Vectors
from corpus.translation.french_spelling import is_elision_trigger
from corpus.translation.prediction.english import PronounUsage
from corpus.translation.prediction.evidence import AntecedentEvidence
from corpus.translation.prediction.masked import FORMS
from corpus.translation.prediction.tags import PLURAL, SINGULAR, WordTag
from corpus.translation.prediction.task import CLASSES, PronounGap

SPELLINGS = {"ce": ("ce", "c"), "ça": ("ça", "ca")}
# Below this, the model's probabilities are noise.
MIN_PROBABILITY = 1e-5
# Sentences on each side that show whether the translator writes "ça" or "cela".
REGISTER_SENTENCES = 40
BE = parse_word_list("est était sera serait soit fut sont étaient seront seraient")
ENGLISH_BE = parse_word_list("'s is was 're are were")
CLITICS = parse_word_list("ne n' me m' te t' se s' nous vous le la l' les lui leur y en")


def compute_class_probabilities(forms: Vectors) -> Vectors:
    """Return the language model's probability of each class. OTHER gets the remainder."""
    probabilities = np.exp(forms)
    columns = [
        probabilities[:, [FORMS.index(form) for form in SPELLINGS.get(name, (name,))]].sum(axis=1)
        for name in CLASSES[:-1]
    ]
    return np.stack([*columns, 1 - np.sum(columns, axis=0)], axis=1).clip(MIN_PROBABILITY, 1)


def extract_features(gaps: Sequence[PronounGap], forms: Vectors, evidence: AntecedentEvidence) -> Vectors:
    probabilities = compute_class_probabilities(forms)
    pronouns = probabilities[:, :-1] / probabilities[:, :-1].sum(axis=1, keepdims=True)
    other_forms = np.exp(forms[:, FORMS.index("ceci") :]).sum(axis=1, keepdims=True)
    context = np.array([_extract_context_features(gap, evidence) for gap in gaps], dtype=np.float32)
    logs = np.log(np.hstack([probabilities, pronouns]) + 1e-3) / 4
    return np.hstack([logs, np.sqrt(probabilities), np.sqrt(other_forms), context])


def _extract_context_features(gap: PronounGap, evidence: AntecedentEvidence) -> list[float]:
    text = evidence.text
    usage = evidence.usages.get((gap.sentence, gap.source), PronounUsage())
    english = [
        normalize_token(word).lower() for word in text.source[gap.sentence][gap.source : gap.source + 3]
    ]
    is_they = english[0] == "they"
    tags = evidence.tags.get(gap.sentence, [])
    following = tags[gap.target + 1 : gap.target + 7]
    next_word = following[0].word if following else ""
    verb, after_verb = _find_verb(following)
    is_be = verb.word in BE
    feminine_score = evidence.compute_feminine_score(usage)
    noun = evidence.find_antecedent(usage)
    link_count = len(text.get_linked_indexes(gap.sentence, gap.source))
    target_link_count = sum(target_index == gap.target for _, target_index in text.links[gap.sentence])
    return [
        2 * is_they,
        usage.is_subject,
        not usage.is_anaphoric,
        english[1:2] != [] and english[1] in ENGLISH_BE,
        english[1:2] == ["'s"],
        2 * is_be,
        is_be and next_word != "" and is_elision_trigger(next_word),
        is_be and after_verb.pos in ("DET", "NOUN", "PROPN", "PRON", "NUM", "SCONJ"),
        is_be and after_verb.pos == "VERB",
        is_be and after_verb.pos == "ADJ",
        verb.pos in ("VERB", "AUX") and not is_be and verb.number == SINGULAR,
        verb.number == PLURAL,
        is_they and verb.number == SINGULAR,
        feminine_score * (not is_they),
        feminine_score * is_they,
        noun is not None and noun.number == PLURAL,
        link_count == 0,
        target_link_count > 1,
        _compute_formality(gap, evidence),
    ]


def _find_verb(following: list[WordTag]) -> tuple[WordTag, WordTag]:
    """The first word that is no clitic, and the next one that is no adverb."""
    remaining_tags = iter(following)
    verb = next((tag for tag in remaining_tags if tag.word not in CLITICS), WordTag(""))
    return verb, next((tag for tag in remaining_tags if tag.pos != "ADV"), WordTag(""))


def _compute_formality(gap: PronounGap, evidence: AntecedentEvidence) -> float:
    document = evidence.text.get_document_range(gap.sentence)
    start = max(document.start, gap.sentence - REGISTER_SENTENCES)
    context_sentences = evidence.text.target[start : min(document.stop, gap.sentence + REGISTER_SENTENCES)]
    counts = Counter(
        word.lower() for sentence in context_sentences for word in sentence if len(word) in (2, 4)
    )
    return float(np.log((counts["cela"] + 1) / (counts["ça"] + 1)) / 2)
