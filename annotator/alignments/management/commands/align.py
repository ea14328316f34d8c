from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.site.command import ParcorCommand
from corpus import limits
from corpus.alignment import Group
from corpus.errors import InputError
from corpus.formats import moses
from corpus.formats.raw.characters import normalize_text
from corpus.languages import parse_language_code
from corpus.progress import Progress


class Command(ParcorCommand):
    help = (
        "Align two files of one sentence a line, and print groups of line numbers from 0, such as [0, 1]:[0]."
    )
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs=2, type=Path, metavar="FILE")
        parser.add_argument(
            "--languages", nargs=2, required=True, metavar="L", help="of the files, such as en de"
        )
        parser.add_argument(
            "--words",
            action="store_true",
            help="the files are tokenized and line i translates line i: print links such as 0-0 1-2 for each",
        )

    def handle(
        self, *args: Any, files: list[Path], languages: list[str], words: bool, **options: Any
    ) -> None:
        # Both aligners work the same way for every language. The codes only help to decode the files.
        source, target = map(_read_lines, files, [parse_language_code(language) for language in languages])
        with self.show_progress_bar() as progress:
            lines = (
                _align_word_lines(source, target, files, progress)
                if words
                else _align_sentence_lines(source, target, progress)
            )
        self.stdout.write("".join(f"{line}\n" for line in lines), ending="")


def _read_lines(path: Path, language: str) -> list[str]:
    lines = moses.read_lines(moses.read_file(path), str(path), language)
    if sum(len(line.split()) or 1 for line in lines) > limits.DOCUMENT_TOKENS:
        raise InputError(f"a file may have at most {limits.DOCUMENT_TOKENS:,} tokens", file=str(path))
    return lines


def _align_sentence_lines(source: list[str], target: list[str], progress: Progress) -> list[str]:
    """Return one formatted group per output line. An empty input line keeps its number but is in no group."""
    from corpus.pipeline.alignment.sentences import align_sentences

    source_sentences, target_sentences = (
        {index: text for index, text in enumerate(map(normalize_text, lines)) if text}
        for lines in (source, target)
    )
    source_line_numbers, target_line_numbers = list(source_sentences), list(target_sentences)
    groups = align_sentences(
        list(source_sentences.values()), list(target_sentences.values()), progress=progress
    )
    return [
        str(
            Group(
                tuple(source_line_numbers[index] for index in group.source),
                tuple(target_line_numbers[index] for index in group.target),
            )
        )
        for group in groups
    ]


def _align_word_lines(
    source: list[str], target: list[str], files: list[Path], progress: Progress
) -> list[str]:
    from corpus.pipeline.alignment.words import align_words

    line_count = min(len(source), len(target))
    source, target = (
        moses.strip_trailing_empty_lines(source, line_count),
        moses.strip_trailing_empty_lines(target, line_count),
    )
    if len(source) != len(target):
        raise InputError(
            f"{files[0]} has {len(source):,} lines and {files[1]} has {len(target):,}, but with --words "
            "line i must translate line i; without --words, the command finds the pairs"
        )
    pairs = [
        (moses.split_tokens(source_line), moses.split_tokens(target_line))
        for source_line, target_line in zip(source, target, strict=True)
    ]
    return [moses.format_links(links) for links in align_words(pairs, progress=progress)]
