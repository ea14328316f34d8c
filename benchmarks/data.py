"""Where the real corpora are."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def add_data_option(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument(
        "--data",
        type=_validate_data_directory,
        default=os.environ.get("PARCOR_TEST_DATA", str(Path(__file__).parents[2] / "shared" / "data")),
        help="the folder of the real corpora (default: PARCOR_TEST_DATA, or ../shared/data)",
    )
    return parser


def parse_data_directory(description: str | None) -> Path:
    """For a benchmark with no other option."""
    directory: Path = add_data_option(ArgumentParser(description=description)).parse_args().data
    return directory


def _validate_data_directory(path: str) -> Path:
    if not Path(path, "mmax2").is_dir():
        raise ArgumentTypeError(f"{path} holds no mmax2 folder")
    return Path(path)
