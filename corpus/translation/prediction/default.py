"""The default predictor: logistic regression on language model, English and antecedent features."""

import random
from collections import Counter
from typing import NamedTuple

import numpy as np

from corpus.pipeline.transformer import Vectors
from corpus.progress import Progress, ignore_progress, scale_progress
from corpus.translation.prediction.evidence import AntecedentEvidence, collect_evidence
from corpus.translation.prediction.features import extract_features
from corpus.translation.prediction.masked import GapPredictions, GapReader, read_gaps
from corpus.translation.prediction.passages import build_passages
from corpus.translation.prediction.task import CLASSES, Bitext, PredictionTask, PronounGap, TrainingExamples

# Each training gap costs a pass of the language model, and few weights are learned.
MAX_EXAMPLES_PER_CLASS = 300
# Principal components of the model's last layer, and their scale beside the other features.
COMPONENT_COUNT = 64
STATE_SCALE = 2.0
# Classes are weighted by their rarity to this power. At 1, rare ones are predicted far too often.
CLASS_WEIGHT_EXPONENT = 0.5


class GapFeatures(NamedTuple):
    """A row for each gap."""

    features: Vectors
    states: Vectors


def build_gap_features(
    gaps: list[PronounGap], readings: GapPredictions, evidence: AntecedentEvidence
) -> GapFeatures:
    return GapFeatures(extract_features(gaps, readings.forms, evidence), readings.states)


def extract_gap_features(
    task: PredictionTask,
    gaps: list[PronounGap],
    read: GapReader = read_gaps,
    progress: Progress = ignore_progress,
) -> GapFeatures:
    readings = read(list(build_passages(task, gaps)), scale_progress(progress, 0, 0.9))
    return build_gap_features(
        gaps,
        readings,
        collect_evidence(_restrict_to_context(task, gaps), progress=scale_progress(progress, 0.9, 1)),
    )


def _restrict_to_context(task: PredictionTask, gaps: list[PronounGap]) -> PredictionTask:
    """Return `task` with the English far from `gaps` blanked, so that a sample is parsed quickly."""
    text = task.text
    context_lines = {line for gap in gaps for line in range(gap.sentence - 15, gap.sentence + 1)}
    source = [words if line in context_lines else [] for line, words in enumerate(text.source)]
    reduced_text = Bitext(
        source=source, target=text.target, links=text.links, document_starts=text.document_starts
    )
    return PredictionTask(reduced_text, task.gaps)


class PronounPredictor:
    def __init__(self, rows: GapFeatures, answers: list[str], counts: Counter[str] | None = None) -> None:
        """`counts` are the classes of the whole training file, where the answers are a sample of it."""
        from sklearn.linear_model import LogisticRegression

        self._mean = rows.states.mean(axis=0)
        self._standard_deviation = rows.states.std(axis=0) + 1e-6
        axes = np.linalg.svd((rows.states - self._mean) / self._standard_deviation, full_matrices=False)[2]
        self._axes = axes[:COMPONENT_COUNT].T * STATE_SCALE / np.sqrt(rows.states.shape[1])
        sampled = Counter(answers)
        counts = counts or sampled
        mean_count = counts.total() / len(counts)
        self._class_weights = np.array(
            [(mean_count / max(counts[name], 1)) ** CLASS_WEIGHT_EXPONENT for name in CLASSES]
        )
        weights = {
            index: self._class_weights[index]
            * (counts[name] / counts.total())
            / (sampled[name] / len(answers))
            for index, name in enumerate(CLASSES)
            if sampled[name]
        }
        self._model = LogisticRegression(class_weight=weights, max_iter=1000)
        self._model.fit(self._build_inputs(rows), [CLASSES.index(answer) for answer in answers])

    def predict_classes(self, rows: GapFeatures) -> list[str]:
        return [CLASSES[index] for index in self._model.predict(self._build_inputs(rows))]

    def predict_probabilities(self, rows: GapFeatures) -> Vectors:
        """Return a column for each of `CLASSES`, with the class weights divided out."""
        probabilities = np.zeros((len(rows.states), len(CLASSES)), dtype=np.float32)
        probabilities[:, self._model.classes_] = self._model.predict_proba(self._build_inputs(rows))
        probabilities /= self._class_weights
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def _build_inputs(self, rows: GapFeatures) -> Vectors:
        return np.hstack([rows.features, (rows.states - self._mean) / self._standard_deviation @ self._axes])


def train_predictor(
    examples: TrainingExamples, read: GapReader = read_gaps, progress: Progress = ignore_progress
) -> PronounPredictor:
    random_generator = random.Random(0)
    sample_indexes = []
    for name in CLASSES:
        class_indexes = [index for index, answer in enumerate(examples.answers) if answer == name]
        sample_indexes += random_generator.sample(
            class_indexes, min(len(class_indexes), MAX_EXAMPLES_PER_CLASS)
        )
    sample_indexes.sort()
    rows = extract_gap_features(
        examples.task, [examples.task.gaps[index] for index in sample_indexes], read, progress
    )
    return PronounPredictor(
        rows, [examples.answers[index] for index in sample_indexes], Counter(examples.answers)
    )


def predict_pronouns(
    task: PredictionTask,
    examples: TrainingExamples,
    read: GapReader = read_gaps,
    progress: Progress = ignore_progress,
) -> list[str]:
    if not task.gaps:
        return []
    training_count = min(len(examples.answers), MAX_EXAMPLES_PER_CLASS * len(CLASSES))
    middle = training_count / (training_count + len(task.gaps))
    predictor = train_predictor(examples, read, scale_progress(progress, 0, middle))
    return predictor.predict_classes(
        extract_gap_features(task, task.gaps, read, scale_progress(progress, middle, 1))
    )
