"""Times imports, exports, backup and restore through the commands: `python -m benchmarks.exchange`.

The corpus is ParCorFull's TED talks, copied under new names until it is large enough.
Times include starting the command.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from benchmarks.data import add_data_option
from benchmarks.reporting import print_metric
from benchmarks.running import time_command
from corpus.formats import mmax2
from corpus.formats.files import save_files
from tests.support.server import Server

MIN_TOKENS_PER_SECOND = 100_000


def build_corpus(talks: Path, output_directory: Path, tokens: int) -> int:
    """Write a corpus of at least `tokens` tokens, and return its token count."""
    originals = [
        document for language in ("EN", "DE", "FR") for document in mmax2.open_corpus(talks / language)
    ]
    copies, total = [], 0
    for number, document in enumerate(cycle(originals)):
        if total >= tokens:
            break
        copies.append(replace(document, name=f"{document.name}-{number // len(originals)}"))
        total += len(document.tokens.words)
    save_files(mmax2.write_documents(copies), output_directory)
    return total


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.exchange", description=__doc__)
    parser.add_argument("--tokens", type=int, default=1_000_000)
    add_data_option(parser)
    options = parser.parse_args()
    talks = options.data / "mmax2" / "parcorfull" / "TED"

    # A child starts from its parent's peak memory, so another process builds the corpus.
    with TemporaryDirectory() as name, ProcessPoolExecutor(1) as builder:
        directory = Path(name)
        tokens = builder.submit(build_corpus, talks, directory / "corpus", options.tokens).result()
        print(f"Thousands of tokens a second, on {tokens:,} tokens with SQLite")
        time_command(Server(directory / "site"), "migrate")

        def measure(title: str, *arguments: object, home: str = "site", has_target: bool = False) -> None:
            wall_seconds, cpu_seconds, peak_megabytes = time_command(Server(directory / home), *arguments)
            cpu_rate = tokens / cpu_seconds / 1000
            note = f"{wall_seconds:.1f} s; {cpu_rate:.0f} by CPU time; {peak_megabytes:.0f} MB"
            minimum = MIN_TOKENS_PER_SECOND / 1000 if has_target else None
            print_metric(title, tokens / wall_seconds / 1000, minimum=minimum, note=note)

        measure("import_mmax", "import_mmax", directory / "corpus", "--project", "P", has_target=True)
        for export_format in ("mmax", "conllu", "conll2012", "jsonl"):
            export = ("export", directory / export_format, "--project", "P", "--format", export_format)
            measure(f"export {export_format}", *export, has_target=export_format == "mmax")
        measure(
            "export tmx, aligning first", "export", directory / "first", "--project", "P", "--format", "tmx"
        )
        for export_format in ("tmx", "aligned", "csv", "xlsx"):
            export = ("export", directory / export_format, "--project", "P", "--format", export_format)
            measure(f"export {export_format}", *export, "--no-align")
        measure("backup", "backup", directory / "backup.zip")
        measure("restore", "restore", directory / "backup.zip", home="restored")
        measure("check_data", "check_data")
        measure("import_conllu", "import_conllu", directory / "conllu", "--project", "Q")


if __name__ == "__main__":
    main()
