from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from typing import Any

from annotator.exchange.importing import check_single_annotator, import_conllu
from annotator.exchange.management.import_command import ImportCommand
from corpus.formats.conllu import open_corpus


class Command(ImportCommand):
    help = "Import CorefUD documents. A broken one is reported and left out; the others still arrive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="a .conllu file, a folder tree or a zip")
        super().add_arguments(parser)
        parser.add_argument("--scheme", help="by default the one that the file names, or the project's")

    def handle(self, *args: Any, **options: Any) -> None:
        reader = open_corpus(options["path"])
        check_single_annotator(reader.paths, str(options["path"]))
        self.run(partial(import_conllu, reader, scheme=options["scheme"]), options)
