"""Pronoun prediction on the DiscoMT 2015 development set, leaving out one talk at a time.

python -m benchmarks.prediction [--data FOLDER] [--cache FOLDER]
"""

import argparse
from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.data import add_data_option
from benchmarks.readings import build_cached_reader
from corpus.progress import ignore_progress
from corpus.translation.prediction import discomt, luong
from corpus.translation.prediction.default import GapFeatures, PronounPredictor, extract_gap_features
from corpus.translation.prediction.features import compute_class_probabilities
from corpus.translation.prediction.masked import read_gaps
from corpus.translation.prediction.passages import build_passages
from corpus.translation.prediction.scoring import score_predictions
from corpus.translation.prediction.task import CLASSES

RESAMPLE_COUNT = 1000


def is_set_aside(document: int) -> bool:
    """No feature or setting was chosen by the scores of these documents."""
    return document % 3 == 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--cache", type=Path, help="a folder for the language model's readings")
    options = parser.parse_args()
    directory = options.data / "translation" / "prediction"
    table = discomt.read_table((directory / "data.csv").read_bytes(), "data.csv")
    starts = discomt.parse_document_starts((directory / "doc-ids.csv").read_bytes(), "doc-ids.csv", table)
    task, answers = discomt.parse_examples(table, starts)
    documents = [bisect_right(starts, gap.sentence) - 1 for gap in task.gaps]
    read = build_cached_reader(options.cache) if options.cache else read_gaps
    readings = read(list(build_passages(task, task.gaps)), ignore_progress)
    rows, paper = extract_gap_features(task, task.gaps, lambda *_: readings), luong.build_feature_rows(task)

    def predict_with_default(train: list[int], test: list[int]) -> list[str]:
        predictor = PronounPredictor(
            GapFeatures(*(features[train] for features in rows)), [answers[index] for index in train]
        )
        return predictor.predict_classes(GapFeatures(*(features[test] for features in rows)))

    def build_paper_method(classifier: luong.Classifier) -> Callable[[list[int], list[int]], list[str]]:
        return lambda train, test: luong.classify_gaps(
            [paper[index] for index in test],
            [paper[index] for index in train],
            [answers[index] for index in train],
            classifier,
        )

    def predict_with_language_model(train: list[int], test: list[int]) -> list[str]:
        return [CLASSES[index] for index in compute_class_probabilities(readings.forms[test]).argmax(axis=1)]

    methods = {
        "naive Bayes": build_paper_method("naive-bayes"),
        "decision tree": build_paper_method("decision-tree"),
        "language model alone": predict_with_language_model,
        "default": predict_with_default,
    }
    indexes = range(len(answers))
    for name, method in methods.items():
        predicted = [
            guess
            for left_out in sorted(set(documents))
            for guess in method(
                [index for index in indexes if documents[index] != left_out],
                [index for index in indexes if documents[index] == left_out],
            )
        ]
        print(name)
        set_aside_indexes = [index for index in indexes if is_set_aside(documents[index])]
        for part, chosen in (("all", list(indexes)), ("set aside", set_aside_indexes)):
            _report_scores(part, [answers[index] for index in chosen], [predicted[index] for index in chosen])


def _report_scores(part: str, gold: list[str], predicted: list[str]) -> None:
    scores = score_predictions(gold, predicted)
    samples = np.random.default_rng(0).integers(len(gold), size=(RESAMPLE_COUNT, len(gold))).tolist()
    macro_f_scores = [
        score_predictions([gold[index] for index in sample], [predicted[index] for index in sample]).macro_f
        for sample in samples
    ]
    low, high = np.percentile(macro_f_scores, [2.5, 97.5])
    by_class = " ".join(
        f"{name} {class_scores.f:.0%} ({class_scores.gold})" for name, class_scores in scores.classes.items()
    )
    print(
        f"  {part}: {scores.gaps} gaps, macro F {scores.macro_f:.1%} ({low:.1%} to {high:.1%}), "
        f"accuracy {scores.accuracy:.1%}; {by_class}"
    )


if __name__ == "__main__":
    main()
