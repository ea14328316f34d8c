from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import msgspec

from annotator.exchange.formats import FORMATS
from annotator.exchange.selectors import AnnotationScope, ExportSelection
from annotator.exchange.services import export_files
from annotator.projects.selectors import get_project_by_name
from annotator.site.command import ParcorCommand
from corpus.formats.export_directory import save_export
from corpus.formats.files import save_files


class Command(ParcorCommand):
    help = "Export one annotator's work, everyone's, gold, or the starting point."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "output_path",
            metavar="out",
            type=Path,
            help="a directory; a zip if it ends in .zip; or the .csv, .xlsx or .jsonl file",
        )
        parser.add_argument("--project", required=True)
        parser.add_argument("--format", required=True, choices=FORMATS)
        whose = parser.add_mutually_exclusive_group()
        whose.add_argument("--annotator")
        whose.add_argument("--gold", action="store_true")
        whose.add_argument("--all", action="store_true", help="every annotator's work, and gold")
        whose.add_argument(
            "--start", action="store_true", help="the starting point; the default if nobody has worked yet"
        )
        parser.add_argument(
            "--include-unfinished",
            action="store_true",
            help="with --gold or --all: also gold with open decisions, its disputed values unlabelled",
        )
        parser.add_argument("--text", action="append", metavar="NAME", help="only this text; may be repeated")
        parser.add_argument(
            "--no-align", action="store_true", help="in a pronoun table, use only the word links that exist"
        )
        parser.add_argument(
            "--overwrite", action="store_true", help="replace an earlier export in the directory"
        )

    def handle(self, *args: Any, output_path: Path, annotator: str | None, **options: Any) -> None:
        choices: tuple[AnnotationScope, ...] = ("all", "gold", "start")
        selection = ExportSelection(
            format=options["format"],
            whose=next((choice for choice in choices if options[choice]), None),
            annotator=annotator,
            texts=tuple(options["text"] or ()),
            align=not options["no_align"],
            include_unfinished=options["include_unfinished"],
        )
        project = get_project_by_name(options["project"])
        suffix, overwrite = FORMATS[selection.format].suffix, options["overwrite"]
        with self.show_progress_bar() as progress:
            files, notes, count_annotations = export_files(project, selection, progress)
            if suffix and output_path.suffix.lower() == suffix:
                save_files(
                    ((output_path.name, content) for _, content in files),
                    output_path.parent,
                    overwrite=overwrite,
                )
            elif suffix or output_path.suffix.lower() == ".zip":
                save_files(files, output_path, overwrite=overwrite)
            else:
                identity = (
                    project.name,
                    selection.get_scope(),
                    (annotator or "").lower(),
                    sorted(selection.texts),
                )
                key = msgspec.json.encode(identity).decode()
                save_export(files, output_path, format=selection.format, selection=key, overwrite=overwrite)
        if selection.format == "mmax" and not str(output_path.absolute()).isascii():
            notes.append(
                f"MMAX2 opens only ASCII paths, so move the export out of {output_path.absolute()} first"
            )
        for note in notes:
            self.stderr.write(f"note: {note}")
        self.stdout.write(f"Exported {count_annotations()} document(s) to {output_path}")
