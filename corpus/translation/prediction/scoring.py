"""The shared task's scores."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from corpus.translation.prediction.task import CLASSES


class ClassScore(Struct, frozen=True):
    """As in the task's scorer, a metric whose denominator is 0 is 0."""

    gold: int
    precision: float
    recall: float
    f: float


class PredictionScores(Struct, frozen=True):
    gaps: int
    accuracy: float
    # The mean F of the classes that the gold or the predictions have.
    macro_f: float
    classes: dict[str, ClassScore]
    # By gold class, then by predicted class.
    confusion: dict[str, dict[str, int]]


def score_predictions(gold: Sequence[str], predicted: Sequence[str]) -> PredictionScores:
    pairs = Counter(zip(gold, predicted, strict=True))
    gold_counts, predicted_counts = Counter(gold), Counter(predicted)
    classes = {
        name: ClassScore(
            gold_counts[name],
            pairs[name, name] / max(predicted_counts[name], 1),
            pairs[name, name] / max(gold_counts[name], 1),
            2 * pairs[name, name] / (gold_counts[name] + predicted_counts[name]),
        )
        for name in CLASSES
        if gold_counts[name] or predicted_counts[name]
    }
    return PredictionScores(
        gaps=len(gold),
        accuracy=sum(pairs[name, name] for name in CLASSES) / max(len(gold), 1),
        macro_f=fmean([class_score.f for class_score in classes.values()] or [0]),
        classes=classes,
        confusion={
            gold_class: {predicted_class: pairs[gold_class, predicted_class] for predicted_class in CLASSES}
            for gold_class in CLASSES
        },
    )
