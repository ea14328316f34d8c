from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.alignments.management.pair_command import PairCommand, get_named_documents
from annotator.alignments.services.aligning import align_text
from annotator.alignments.services.moses import import_links
from corpus.formats.moses import read_file


class Command(PairCommand):
    help = "Import your own word links, in Moses format, for the sentence pairs that export_alignment writes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a line such as 0-0 1-2 for each pair")
        super().add_arguments(parser)
        parser.add_argument(
            "--sentences",
            nargs=2,
            type=Path,
            default=[],
            metavar="FILE",
            help="the tokenized files that the links were made from, to check them line by line",
        )

    def handle(self, *args: Any, file: Path, sentences: list[Path], **options: Any) -> None:
        source, target = get_named_documents(options["project"], options["text"], options["languages"])
        links, *sentence_files = ((str(path), read_file(path)) for path in (file, *sentences))
        with self.show_progress_bar() as progress:
            align_text(source.text, progress)
        self.stdout.write(import_links(source, target, links, sentence_files))
