"""Prints the pipeline's figures beside their targets: `python -m benchmarks.pipeline`."""

import argparse
from importlib import import_module

from benchmarks.data import add_data_option

# Speed is first, as a new process starts from its parent's peak memory.
PARTS = ("speed", "segmenting", "premarking", "alignment")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pipeline", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part alone; may be repeated")
    options = add_data_option(parser).parse_args()
    for part in sorted(options.only or PARTS, key=PARTS.index):
        print(f"\n{part.capitalize()}", flush=True)
        import_module(f"benchmarks.pipeline.{part}").report(options.data)


if __name__ == "__main__":
    main()
