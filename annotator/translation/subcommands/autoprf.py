"""Pronoun precision, recall and F (Hardmeier and Federico 2010)."""

import json
from argparse import ArgumentParser
from typing import Any

import msgspec

from annotator.site.command import ParcorCommand
from annotator.site.tables import Table, build_count_cell, build_decimal_cell, build_text_cell
from annotator.translation.subcommands.scoring import add_files, read_files
from corpus.errors import InputError
from corpus.translation.autoprf import PRONOUNS, AutoPrfCounts, compute_autoprf_by_pronoun, sum_counts


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument(
        "--pronouns",
        nargs="+",
        default=PRONOUNS,
        metavar="WORD",
        help=f"of the source, as written (default: {' '.join(PRONOUNS)})",
    )


def run(command: ParcorCommand, *, pronouns: list[str], as_json: bool, **options: Any) -> None:
    by_pronoun = compute_autoprf_by_pronoun(*read_files(command, options), pronouns)
    if not by_pronoun:
        cause = f"it has none of the pronouns {', '.join(pronouns)}; name others with --pronouns"
        raise InputError(cause, file=str(options["source"]))
    total_counts = sum_counts(by_pronoun.values())
    if as_json:
        metrics_by_form = {form: _serialize_counts(counts) for form, counts in by_pronoun.items()}
        command.stdout.write(
            json.dumps(_serialize_counts(total_counts) | {"by_pronoun": metrics_by_form}, indent=2)
        )
        return
    headers = ["Pronoun", "Tokens", "Matches", "Output words", "Reference words", "Precision", "Recall", "F"]
    rows = [
        [
            build_text_cell(form),
            *map(build_count_cell, msgspec.structs.astuple(counts)),
            *(
                build_decimal_cell(score, decimal_places=4)
                for score in (counts.precision, counts.recall, counts.f)
            ),
        ]
        for form, counts in [*by_pronoun.items(), ("All", total_counts)]
    ]
    command.stdout.write(str(Table("Pronoun precision and recall", headers, rows)))


def _serialize_counts(counts: AutoPrfCounts) -> dict[str, Any]:
    scores = {"precision": counts.precision, "recall": counts.recall, "f": counts.f}
    return scores | msgspec.structs.asdict(counts)
