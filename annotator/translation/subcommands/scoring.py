"""The file arguments that `mt apt` and `mt autoprf` share."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.site.command import ParcorCommand
from corpus.translation.files import read_sentences, read_translation
from corpus.translation.parallel import Sentences, Translation

_FILES = {
    "--source": "tokenized, one sentence a line",
    "--reference": "a person's translation, tokenized; line i translates line i",
    "--reference-alignment": "source to reference, a line of links such as 0-0 1-2 for each sentence",
    "--output": "the system's translation, tokenized",
    "--output-alignment": "source to output",
}


def add_files(parser: ArgumentParser) -> None:
    for name, help_text in _FILES.items():
        parser.add_argument(name, type=Path, required=True, metavar="FILE", help=help_text)
    parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")


def read_files(
    command: ParcorCommand, options: dict[str, Any], language: str = ""
) -> tuple[Sentences, Translation, Translation]:
    source = read_sentences(options["source"])
    reference, output = (
        read_translation(
            source, options[name], options[f"{name}_alignment"], command.stderr.write, language=language
        )
        for name in ("reference", "output")
    )
    return source, reference, output
