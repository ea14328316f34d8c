"""The trained model, and the suggestions that are made with or without one."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np
from msgspec import Struct

from corpus.assist.candidates import iter_candidate_batches
from corpus.assist.context import extract_context_features, format_form_feature
from corpus.assist.cues import Referent, find_listed_pronoun, get_cues, get_pronoun_referent
from corpus.assist.features import extract_features
from corpus.document import Document
from corpus.markable import Markable
from corpus.pipeline.parse import normalize_form
from corpus.roles import ANAPHORIC, FUNCTION
from corpus.scheme import Scheme

# The editor has a digit key for each.
MAX_SUGGESTED_ANTECEDENTS = 8
MIN_CONFIDENCE = 0.7
# Masculine forms that can also refer to a clause, or be pleonastic.
NEUTER_HOMOGRAPHS = ("il", "le", "o", "lo")


class SuggestionModel(Struct, frozen=True, kw_only=True):
    """Serializable weights. Where a field is empty, the rules are used instead."""

    # `features.WEIGHTS` little-endian 32-bit floats.
    ranking: bytes = b""
    # Canonical names, so that a model serves every scheme of its language.
    functions: list[str] = []
    # By context feature, a weight for each of the functions.
    function_weights: dict[str, list[float]] = {}


class Suggestion(Struct):
    # The scheme's own name, in lower case.
    function: str | None
    # Markable ids, best first.
    antecedents: list[str]


def compute_suggestions(document: Document, model: SuggestionModel) -> dict[str, Suggestion]:
    """Return the suggested function and antecedents of each pronoun, by its id."""
    ranked = rank_candidates(document, list_third_person_pronouns(document), model)
    function_names = get_function_names(document.scheme)
    return {
        pronoun.id: Suggestion(
            function_names.get(function or ""), [phrase.id for phrase in ranked.get(pronoun.id, ())]
        )
        for pronoun, function in zip(document.pronouns, _predict_functions(document, model), strict=True)
    }


def get_function_names(scheme: Scheme) -> dict[str, str]:
    """Return the lower-case name of each of the scheme's functions, by its canonical name."""
    roles = scheme.rules.roles
    return {
        roles.canonicalize_labels({attribute.name.lower(): value.name})[FUNCTION]: value.name.lower()
        for attribute in reversed(scheme.rules.level.attributes)
        if attribute.name.lower() == roles.function
        for value in reversed(attribute.values)
        if value.name
    }


def rank_candidates(
    document: Document, pronouns: Sequence[Markable], model: SuggestionModel
) -> dict[str, list[Markable]]:
    """Return the best candidates of each of `pronouns`, best first, by pronoun id."""
    weights = np.frombuffer(model.ranking, "<f4")
    ranked: dict[str, list[Markable]] = {}
    for batch, candidates in iter_candidate_batches(document, {pronoun.id for pronoun in pronouns}):
        scores = candidates.rule_scores
        if model.ranking:
            scores = scores + sum(map(weights.take, extract_features(candidates)))
        order = np.argsort(-scores, kind="stable")[:, :MAX_SUGGESTED_ANTECEDENTS]
        best_indices = np.take_along_axis(
            np.where(candidates.is_valid, candidates.phrase_indices, -1), order, axis=1
        )
        for pronoun, phrase_indices in zip(batch, best_indices.tolist(), strict=True):
            ranked[pronoun.id] = [candidates.markables[index] for index in phrase_indices if index >= 0]
    return ranked


def list_third_person_pronouns(document: Document) -> list[Markable]:
    """Return the pronouns that are not in the first or second person."""
    listed = (
        find_listed_pronoun(document.tokens.get_form(pronoun.span), document.language)
        for pronoun in document.pronouns
    )
    pairs = zip(document.pronouns, listed, strict=True)
    return [pronoun for pronoun, features in pairs if features is None or features.person not in (1, 2)]


def _predict_functions(document: Document, model: SuggestionModel) -> list[str | None]:
    """Return each pronoun's likely function, by its canonical name."""
    roles = document.scheme.rules.roles
    functions: list[str | None] = []
    pronouns_to_classify: dict[int, Markable] = {}
    for index, pronoun in enumerate(document.pronouns):
        form = document.tokens.get_form(pronoun.span)
        # The pipeline saw a parse, which the model does not.
        is_suggested = pronoun.get_origin(roles.function or "") == "automatic"
        labels = document.labels(pronoun, suggestions=True) if is_suggested else {}
        premarked_function = roles.canonicalize_labels(labels).get(FUNCTION)
        functions.append(premarked_function or _get_rule_based_function(form, document.language))
        if not premarked_function and format_form_feature(form) in model.function_weights:
            pronouns_to_classify[index] = pronoun
    if pronouns_to_classify:
        for index, function in zip(
            pronouns_to_classify,
            _classify_functions(document, [*pronouns_to_classify.values()], model),
            strict=True,
        ):
            functions[index] = function
    return functions


def _classify_functions(
    document: Document, pronouns: list[Markable], model: SuggestionModel
) -> list[str | None]:
    # Row 0 is for the features that the model has not seen.
    weights = np.array([[0.0] * len(model.functions), *model.function_weights.values()])
    row_by_feature = {feature: row for row, feature in enumerate(model.function_weights, 1)}
    rows: list[int] = []
    starts = []
    for features in extract_context_features(document, pronouns):
        starts.append(len(rows))
        rows += map(row_by_feature.get, features, repeat(0))
    scores = np.add.reduceat(weights.take(rows, axis=0), starts)
    confidence = 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)
    predictions = zip(scores.argmax(axis=1).tolist(), confidence.tolist(), strict=True)
    return [
        model.functions[best_index] if probability >= MIN_CONFIDENCE else None
        for best_index, probability in predictions
    ]


@lru_cache(maxsize=4096)
def _get_rule_based_function(form: str, language: str) -> str | None:
    """Return `ANAPHORIC` for a form that nearly always is, unlike "it" and "that"; otherwise None."""
    listed = find_listed_pronoun(form, language)
    if listed is None or listed.person != 3 or listed.use or listed.is_ambiguous:
        return None
    has_gender = get_pronoun_referent(get_cues(language), form) not in (Referent.UNKNOWN, Referent.NEUTER)
    is_personal = listed.kind == "personal" and has_gender and normalize_form(form) not in NEUTER_HOMOGRAPHS
    return ANAPHORIC if is_personal or listed.kind in ("possessive", "reflexive", "relative") else None
