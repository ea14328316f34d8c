"""Training a model on finished annotations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from corpus.assist.candidates import MAX_CANDIDATES, Floats, iter_candidate_batches
from corpus.assist.context import extract_context_features
from corpus.assist.features import WEIGHT_COUNT, extract_features
from corpus.assist.model import SuggestionModel, list_third_person_pronouns
from corpus.confirmed import get_confirmed_antecedents
from corpus.document import Document
from corpus.roles import ANAPHORIC, FUNCTION, NOT_SURE
from corpus.standing import standing

# With fewer examples than these, the rules are used instead.
MIN_TRAINING_LINKS = 50
MIN_TRAINING_LABELS = 100
# More examples would cost time and memory, and barely improve so small a model.
MAX_TRAINING_EXAMPLES = 5_000
# The strength of the L2 regularization, which shrinks the ranking towards the rule-based scores.
L2_PENALTY = 12.0


class LinkExample(NamedTuple):
    """One pronoun's candidates, as in `Candidates`, and which of them are correct."""

    features: NDArray[np.uint16]
    rule_scores: Floats
    is_correct: NDArray[np.bool_]


class TrainingExamples(NamedTuple):
    links: list[LinkExample]
    # Context features, and the function.
    labels: list[tuple[list[str], str]]


def extract_examples(document: Document) -> TrainingExamples:
    """Return the training examples from the confirmed labels and links of `document`."""
    roles = document.scheme.rules.roles
    labelled, functions = [], []
    targets: dict[str, set[str]] = {}
    for pronoun in document.pronouns:
        confirmed = standing(document, pronoun).values
        function = roles.canonicalize_labels(confirmed).get(FUNCTION)
        if function and function != NOT_SURE and not pronoun.unsure:
            labelled.append(pronoun)
            functions.append(function)
        if function in (ANAPHORIC, None) and (
            antecedents := get_confirmed_antecedents(document, pronoun, confirmed)
        ):
            targets[pronoun.id] = {antecedent.markable.id for antecedent in antecedents}
    labels = list(zip(extract_context_features(document, labelled), functions, strict=True))
    return TrainingExamples(list(_build_link_examples(document, targets)), labels)


def _build_link_examples(document: Document, targets: dict[str, set[str]]) -> Iterator[LinkExample]:
    """`targets` has the ids of each linked pronoun's antecedents."""
    # Pronouns contribute to each other's features, so the same set must be used as when suggesting.
    pronoun_ids = {pronoun.id for pronoun in list_third_person_pronouns(document)} | targets.keys()
    for batch, candidates in iter_candidate_batches(document, pronoun_ids) if targets else ():
        is_correct = candidates.is_valid & [
            [candidates.markables[index].id in targets.get(pronoun.id, ()) for index in phrase_indices]
            for pronoun, phrase_indices in zip(batch, candidates.phrase_indices.tolist(), strict=True)
        ]
        has_antecedent = is_correct.any(axis=1)
        features = np.stack([feature[has_antecedent] for feature in extract_features(candidates)], axis=2)
        yield from map(
            LinkExample, features, candidates.rule_scores[has_antecedent], is_correct[has_antecedent]
        )


def train_model(examples: Sequence[TrainingExamples]) -> SuggestionModel:
    links = [link for document_examples in examples for link in document_examples.links][
        :MAX_TRAINING_EXAMPLES
    ]
    labels = [label for document_examples in examples for label in document_examples.labels][
        : 3 * MAX_TRAINING_EXAMPLES
    ]
    # On vectors this short, more threads only wait for each other, and take cores from the server.
    with threadpool_limits(1):
        functions, weights = _fit_functions(labels)
        ranking = _fit_ranking(links) if len(links) >= MIN_TRAINING_LINKS else b""
    return SuggestionModel(ranking=ranking, functions=functions, function_weights=weights)


def _fit_ranking(links: list[LinkExample]) -> bytes:
    """Return the weights of a conditional logit over each pronoun's candidates, offset by the rule scores."""
    features = np.concatenate([link.features for link in links])
    rule_scores, is_correct = (
        np.stack([link.rule_scores for link in links]),
        np.stack([link.is_correct for link in links]),
    )
    starts = np.arange(0, features.size + 1, features.shape[1])
    design = sparse.csr_array(
        (np.ones(features.size, np.float32), features.ravel(), starts), shape=(len(features), WEIGHT_COUNT)
    )

    def compute_loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        probabilities = softmax(
            rule_scores + (design @ weights.astype(np.float32)).reshape(-1, MAX_CANDIDATES), axis=1
        )
        correct_mass = (probabilities * is_correct).sum(axis=1, keepdims=True) + 1e-30
        errors = (probabilities - probabilities * is_correct / correct_mass).ravel().astype(np.float32)
        loss = L2_PENALTY / 2 * weights @ weights - np.log(correct_mass).sum()
        return loss, design.T @ errors + L2_PENALTY * weights

    result = minimize(
        compute_loss_and_gradient,
        np.zeros(WEIGHT_COUNT),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": 40},
    )
    return bytes(result.x.astype("<f4").tobytes())


def _fit_functions(labels: list[tuple[list[str], str]]) -> tuple[list[str], dict[str, list[float]]]:
    if len(labels) < MIN_TRAINING_LABELS or len({function for _, function in labels}) < 2:
        return [], {}
    feature_counts = Counter(feature for features, _ in labels for feature in features)
    vectorizer = DictVectorizer()
    design = vectorizer.fit_transform(
        [{name: 1 for name in features if feature_counts[name] > 1} for features, _ in labels]
    )
    classifier = LogisticRegression(fit_intercept=False, max_iter=300).fit(
        design, [function for _, function in labels]
    )
    weights = (
        classifier.coef_
        if len(classifier.classes_) > 2
        else np.vstack([0 * classifier.coef_, classifier.coef_])
    )
    by_feature = zip(vectorizer.feature_names_, weights.T.round(3).tolist(), strict=True)
    return classifier.classes_.tolist(), dict(by_feature)
