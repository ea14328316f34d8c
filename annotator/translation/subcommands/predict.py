"""Fill in the French pronouns of a DiscoMT 2015 prediction file."""

from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from annotator.site.command import ParcorCommand
from annotator.site.tables import Table, build_count_cell, build_percent_cell, build_text_cell
from corpus.errors import InputError
from corpus.formats import moses

if TYPE_CHECKING:
    from corpus.translation.prediction.scoring import PredictionScores

METHODS = ("default", "naive-bayes", "decision-tree")


def add_arguments(parser: ArgumentParser) -> None:
    def add_file(name: str, help_text: str, *, required: bool = False) -> None:
        parser.add_argument(name, type=Path, metavar="FILE", required=required, help=help_text)

    parser.add_argument("file", type=Path, metavar="FILE", help="printed with its first column filled in")
    add_file("--train", "a file of the same format, with its answers", required=True)
    parser.add_argument(
        "--method",
        choices=METHODS,
        default=METHODS[0],
        help="the default uses a language model (1.1 GB on first use); the others are Luong et al.'s (2015)",
    )
    add_file("--doc-ids", "the document of each line of FILE (default: one document)")
    add_file("--train-doc-ids", "the same for the training file")
    add_file("--gold", "FILE with its answers; scores and a confusion matrix go to standard error")
    add_file("--scores", "with --gold, write those metrics here as JSON")


def run(
    command: ParcorCommand,
    *,
    file: Path,
    train: Path,
    method: Literal["default", "naive-bayes", "decision-tree"],
    doc_ids: Path | None,
    train_doc_ids: Path | None,
    gold: Path | None,
    scores: Path | None,
    **options: Any,
) -> None:
    from corpus.translation.prediction import default, discomt, luong, scoring

    if scores and not gold:
        raise InputError("--scores needs the answers; name their file with --gold")
    table, starts = discomt.load_table(file, doc_ids)
    task = discomt.parse_task(table, starts)
    examples = discomt.parse_examples(*discomt.load_table(train, train_doc_ids))
    # Read first, so that an invalid file fails before the slow prediction.
    answers = (
        discomt.parse_gold_answers(table, discomt.read_table(moses.read_file(gold), str(gold)))
        if gold
        else None
    )
    with command.show_progress_bar() as progress:
        if method == "default":
            predictions = default.predict_pronouns(task, examples, progress=progress)
        else:
            predictions = luong.predict_pronouns(task, examples, method, progress)
    command.stdout.write(discomt.format_predictions(table, predictions), ending="")
    if answers is not None:
        result = scoring.score_predictions(answers, predictions)
        command.stderr.write("\n\n".join(map(str, _build_score_tables(result))), style_func=str)
        if scores:
            scores.write_bytes(msgspec.json.format(msgspec.json.encode(result)) + b"\n")


def _build_score_tables(scores: "PredictionScores") -> list[Table]:
    title = (
        f"Macro F {scores.macro_f:.1%} and accuracy {scores.accuracy:.1%} on {scores.gaps:,} gaps "
        f"(F is the mean of the {len(scores.classes)} classes that are in the gold or predicted)"
    )
    by_class = [
        [
            build_text_cell(name),
            build_count_cell(class_score.gold),
            *map(build_percent_cell, (class_score.precision, class_score.recall, class_score.f)),
        ]
        for name, class_score in scores.classes.items()
    ]
    confusion = [
        [build_text_cell(name), *map(build_count_cell, row.values())]
        for name, row in scores.confusion.items()
    ]
    return [
        Table(title, ["Class", "Gaps", "Precision", "Recall", "F"], by_class),
        Table("Confusion, with a column for each predicted class", ["Gold", *scores.confusion], confusion),
    ]
