from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.alignments.management.pair_command import PairCommand, get_named_documents
from annotator.alignments.services.aligning import align_fully, align_text, load_alignment
from annotator.alignments.services.moses import export_files
from corpus.formats.files import save_files


class Command(PairCommand):
    help = "Write a text's tokenized sentence pairs and their word links, in Moses format."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", type=Path, metavar="OUT", help="a folder, or a zip if it ends in .zip")
        super().add_arguments(parser)
        parser.add_argument(
            "--no-links", action="store_true", help="only the sentences, which needs no model"
        )
        parser.add_argument("--overwrite", action="store_true", help="replace files that are in the way")

    def handle(self, *args: Any, out: Path, no_links: bool, **options: Any) -> None:
        source, target = get_named_documents(options["project"], options["text"], options["languages"])
        with self.show_progress_bar() as progress:
            align_text(source.text, progress)
            alignment = load_alignment(source, target, with_links=False)
            if alignment is None or not no_links:
                alignment = align_fully(source, target, progress)
        files, note = export_files(source, target, alignment)
        save_files(files, out, overwrite=options["overwrite"])
        self.stdout.write(f"Wrote {', '.join(name for name, _ in files)} to {out}")
        if note:
            self.stderr.write(note)
