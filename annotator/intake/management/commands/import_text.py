import os
import re
from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from annotator.intake.services.importing import import_reading
from annotator.projects.models import Project
from annotator.site.command import ParcorCommand
from annotator.site.reports import ReportEntry
from corpus import limits
from corpus.errors import InputError
from corpus.formats.raw.checks import LanguageMismatchError
from corpus.formats.raw.columns import parse_column_names
from corpus.formats.raw.model import RawReadOptions, RawSource
from corpus.formats.raw.reader import read_texts
from corpus.languages import parse_language_code, parse_language_tags
from corpus.names import validate_name
from corpus.schemes import BUILT_IN_SCHEMES
from corpus.validation import check_upload_size


class Command(ParcorCommand):
    help = "Split, align and pre-mark raw text, add it to a project, and print each document's address."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "files",
            nargs="+",
            metavar="[LANGUAGE=]FILE",
            help="text, subtitles or <seg> files as en=FILE de=FILE; or a table, TMX file or zip by itself",
        )
        add("--project", required=True, help="made if it does not exist")
        add("--name", default="", help="the text's name (the file's); an existing one gains the translations")
        add("--scheme", default="", help=f"{', '.join(BUILT_IN_SCHEMES)}, or one that the project has")
        add("--segmented", action="store_true", help="each line is one sentence")
        add("--tokenized", action="store_true", help="spaces alone separate the tokens")
        add("--aligned", action="store_true", help="line i translates line i")
        add(
            "--languages",
            default="",
            metavar="L,L",
            help="such as en,pt-BR: picks from a table, TMX or zip, or names the languages of --columns",
        )
        add(
            "--columns",
            default="",
            metavar="C,C",
            help="a table's text columns, by number or heading (detected)",
        )
        add("--header", action=BooleanOptionalAction, help="whether a table has a header row (detected)")
        add(
            "--encoding",
            action="append",
            default=[],
            metavar="[LANGUAGE=]NAME",
            help="such as cp1252 or de=mac-roman (detected)",
        )
        add("--trust-languages", action="store_true", help="accept languages that the text contradicts")

    def handle(self, *args: Any, files: list[str], name: str, scheme: str, **arguments: Any) -> None:
        options = RawReadOptions(
            segmented=arguments["segmented"],
            tokenized=arguments["tokenized"],
            aligned=arguments["aligned"],
            languages=parse_language_tags(arguments["languages"]),
            columns=parse_column_names(arguments["columns"]),
            header=arguments["header"],
            trust_languages=arguments["trust_languages"],
        )
        encodings = dict(map(_split_language_prefix, arguments["encoding"]))
        reading = read_texts([_read_source(file, encodings) for file in files], name=name, options=options)
        if any(isinstance(problem, LanguageMismatchError) for problem in reading.problems):
            reading.problems.append(InputError("If the languages are right, add --trust-languages."))
        project, is_new = Project.objects.get_or_create(name=validate_name(arguments["project"], "a project"))
        try:
            with self.show_progress_bar() as progress:
                lines = import_reading(
                    reading, project=project, scheme=scheme, options=options, progress=progress
                )
                self.print_report(lines)
        finally:
            if is_new and not project.texts.exists():
                project.delete()
            elif is_new:
                note = f"created the project {project.name!r}, as there was none of this name"
                self.print_report([ReportEntry(kind="note", text=note)])


def _split_language_prefix(argument: str) -> tuple[str, str]:
    """Return the language code, or "", and the value of an argument of the form [LANGUAGE=]VALUE."""
    match = re.fullmatch(r"([\w-]+)=(.+)", argument)
    return (parse_language_code(match[1]), match[2]) if match else ("", argument)


def _read_source(argument: str, encodings: dict[str, str]) -> RawSource:
    language, path = ("", argument) if Path(argument).is_file() else _split_language_prefix(argument)
    # The shell does not expand a ~ after the =.
    with Path(path).expanduser().open("rb") as file:
        check_upload_size(os.fstat(file.fileno()).st_size, path)
        # A pipe has no size, so the read is bounded too.
        content = file.read((limits.UPLOAD_BYTES if path.lower().endswith(".zip") else limits.FILE_BYTES) + 1)
    check_upload_size(len(content), path)
    return RawSource(path, content, language, encodings.get(language, encodings.get("", "")))
