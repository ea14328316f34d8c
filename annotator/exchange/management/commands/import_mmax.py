from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from annotator.exchange.importing import check_single_annotator, import_mmax
from annotator.exchange.management.import_command import ImportCommand
from corpus.formats.mmax2 import open_corpus


class Command(ImportCommand):
    help = "Import MMAX2 documents. A broken one is reported and left out; the others still arrive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a .mmax file, a folder tree or a zip")
        super().add_arguments(parser)
        parser.add_argument("--common-paths", type=Path, metavar="FILE", help="a shared common_paths.xml")

    def handle(self, *args: Any, **options: Any) -> None:
        reader = open_corpus(options["path"], options["common_paths"])
        check_single_annotator(reader.paths, str(options["path"]))
        self.run(partial(import_mmax, reader), options)
