"""APT, the accuracy of pronoun translation (Miculicich Werlen and Popescu-Belis 2017)."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.site.command import ParcorCommand
from annotator.site.tables import Table, build_count_cell, build_decimal_cell, build_text_cell
from annotator.translation.subcommands.scoring import add_files, read_files
from corpus.errors import InputError
from corpus.formats.tables import write_csv
from corpus.languages import parse_language_code
from corpus.translation.apt import CASES, DEFAULT_WEIGHTS, PRONOUNS, build_finding_rows, compute_apt
from corpus.translation.files import read_word_list


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument(
        "--source-pronouns", type=Path, metavar="FILE", help="a list of words (default: it and they)"
    )
    parser.add_argument(
        "--language",
        metavar="L",
        help="of the translations; fr and de bring their pronouns, fr its equivalent pairs, de formal Sie",
    )
    parser.add_argument(
        "--target-pronouns", type=Path, metavar="FILE", help="a list; any other translation counts as OTHER"
    )
    parser.add_argument("--other-equal", action="store_true", help="count two OTHERs as the same")
    parser.add_argument(
        "--weights",
        nargs=len(CASES),
        type=float,
        default=DEFAULT_WEIGHTS,
        metavar="W",
        help=f"from 0 to 1, for: {', '.join(CASES)} (default: 1 0.5 0 0 0 0)",
    )
    parser.add_argument("--details", type=Path, metavar="FILE", help="write each pronoun's case as CSV")


def run(
    command: ParcorCommand,
    *,
    source_pronouns: Path | None,
    target_pronouns: Path | None,
    language: str | None,
    other_equal: bool,
    weights: list[float],
    details: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    if not all(0 <= weight <= 1 for weight in weights):
        raise InputError("each weight must be from 0 to 1")
    language = parse_language_code(language) if language else ""
    source, reference, output = read_files(command, options, language)
    result = compute_apt(
        source,
        reference,
        output,
        pronouns=read_word_list(source_pronouns) if source_pronouns else PRONOUNS,
        language=language,
        target_pronouns=read_word_list(target_pronouns) if target_pronouns else None,
        other_equal=other_equal,
        weights=weights,
    )
    if result.score is None:
        cause = "it has none of the pronouns; list them in a file, and name it with --source-pronouns"
        raise InputError(cause, file=str(options["source"]))
    if details:
        details.write_bytes(write_csv(build_finding_rows(source, result)))
    if as_json:
        metrics = {"score": result.score, "pronouns": len(result.findings), "counts": result.counts}
        command.stdout.write(json.dumps(metrics | {"cases": CASES, "weights": weights}, indent=2))
        return
    rows = [
        [build_text_cell(case), build_count_cell(pronoun_count), build_decimal_cell(weight, decimal_places=2)]
        for case, pronoun_count, weight in zip(CASES, result.counts, weights, strict=True)
    ]
    title = f"APT {result.score:.4f} on {len(result.findings):,} pronouns"
    command.stdout.write(str(Table(title, ["Case", "Pronouns", "Weight"], rows)))
