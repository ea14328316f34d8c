"""Print the editor benchmarks: `python -m benchmarks.editor`."""

import argparse
import os
from pathlib import Path

from benchmarks.editor import actions, speed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.editor", description=__doc__)
    parser.add_argument("--only", choices=("actions", "speed"), help="run this part alone")
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("PARCOR_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"),
        help="the directory of the real corpora (default: PARCOR_TEST_DATA, or ../shared/data)",
    )
    options = parser.parse_args()
    if options.only != "actions":
        speed.print_report()
    if options.only != "speed":
        if not (options.data / "mmax2" / "parcorfull-2017").is_dir():
            parser.error(f"{options.data} holds no mmax2/parcorfull-2017; name the corpora with --data")
        actions.print_report(options.data)


if __name__ == "__main__":
    main()
