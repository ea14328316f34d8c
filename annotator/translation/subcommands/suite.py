"""Draw a PROTEST test suite from annotated files, print its source, or score systems on it."""

from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from annotator.site.command import ParcorCommand


def add_arguments(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True, metavar="STEP")

    draw = steps.add_parser("draw", help="print a suite file, drawn from English MMAX2 documents")
    draw.add_argument("documents", nargs="+", type=Path, metavar="MMAX", help="a .mmax file")
    draw.add_argument("--language", required=True, metavar="L", help="of the reference, such as fr")
    _add_files(draw, "reference", "a translation of each document, with a line for each of its sentences")
    draw.add_argument("--seed", type=int, default=1, help="the same seed draws the same sample (default: 1)")
    draw.add_argument(
        "--quota", nargs="+", default=[], metavar="CATEGORY=N", help="in place of the thesis's; also all=N"
    )
    draw.add_argument("--name", default="Suite")

    source = steps.add_parser("source", help="print what a system is to translate, one sentence a line")
    source.add_argument("suite", type=Path, metavar="SUITE")
    source.add_argument("--tokenized", action="store_true", help="with the tokens that alignments count")
    source.add_argument("--text", metavar="NAME", help="only this text")

    score = steps.add_parser("score", help="count each system's matches with the reference, by category")
    score.add_argument("suite", type=Path, metavar="SUITE")
    _add_files(score, "output", "each system's translation of the suite's source, tokenized or not")
    score.add_argument(
        "--source", type=Path, metavar="FILE", help="as the systems tokenized it, if that is another way"
    )
    score.add_argument("--mismatches", type=Path, metavar="FILE", help="write what needs a judge as CSV")
    score.add_argument("--json", action="store_true", dest="as_json", help="print JSON")


def _add_files(parser: ArgumentParser, name: str, help_text: str) -> None:
    parser.add_argument(f"--{name}", nargs="+", type=Path, required=True, metavar="FILE", help=help_text)
    parser.add_argument(
        f"--{name}-alignment",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help=f"Moses links for each {name}; without them, the words are aligned here",
    )
    parser.add_argument(
        "--counting",
        choices=("words", "tokens"),
        default="",
        help="whether links count a translation's words between spaces or its tokens, if they do not show it",
    )


def run(command: ParcorCommand, *, step: str, **options: Any) -> None:
    from annotator.translation.subcommands import suite_steps  # Slow to import.

    step_functions: dict[str, Callable[..., None]] = {
        "draw": suite_steps.print_sampled_suite,
        "source": suite_steps.print_source,
        "score": suite_steps.print_scores,
    }
    step_functions[step](command, **options)
