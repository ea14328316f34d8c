"""Repair the translations of "it" and "they" in English-French output."""

import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from annotator.projects.selectors import get_project_by_name
from annotator.site.command import ParcorCommand, migrate_if_needed
from annotator.site.tables import Table, build_count_cell, build_text_cell
from annotator.texts.models import Document as StoredDocument
from annotator.texts.selectors import load_tokens
from annotator.translation.selectors.annotations import load_preferred_documents
from corpus.document import Document
from corpus.errors import InputError
from corpus.formats import moses
from corpus.formats.tables import write_csv
from corpus.progress import Progress, scale_progress
from corpus.translation import files, outputs
from corpus.translation.parallel import Sentences, Translation

METHODS = ("default", "guillou", "luong")
_INPUTS = {
    "--source": "English, one sentence a line",
    "--translation": "French, tokenized or not; line i translates line i",
    "--alignment": "Moses links between the words, as spaces separate them (default: align here)",
    "--documents": "the first line of each document, counted from 0 (default: one document)",
    "--decoder": "for luong: a Moses search graph or n-best list (default: the antecedent decides alone)",
    "--train": "for the default method: a DiscoMT prediction file with its answers",
}
_OUTPUTS = {
    "--out": "write the repaired text here (default: standard output)",
    "--changes": "write the table of changes here as CSV (default: show it on standard error)",
    "--out-alignment": "with --alignment, write the repaired text's links here; insertions shift them",
}


def add_arguments(parser: ArgumentParser) -> None:
    for name, help_text in (_INPUTS | _OUTPUTS).items():
        required = name in ("--source", "--translation")
        parser.add_argument(name, type=Path, metavar="FILE", required=required, help=help_text)
    parser.add_argument(
        "--method",
        choices=METHODS,
        default=METHODS[0],
        help="the default uses a language model (1.1 GB on first use); the others are the papers' rules",
    )
    parser.add_argument("--project", metavar="P", help="take antecedents from this project's annotation")


def run(command: ParcorCommand, *, method: str, project: str | None, **options: Any) -> None:
    from corpus.translation.postedit.boundaries import read_boundaries
    from corpus.translation.postedit.repair import build_change_rows, propose_repairs
    from corpus.translation.postedit.rewriting import apply_changes, replace_lines
    from corpus.translation.prediction import discomt

    _check_options(method, options)
    content = moses.read_file(options["translation"])
    text = outputs.decode_lines(str(options["translation"]), content, "fr")
    source = _read_source(options["source"], is_tokenized=options["alignment"] is not None)
    lines = files.validate_line_count(text.lines, len(source), text.file)
    path = options["documents"]
    starts = read_boundaries(moses.read_file(path), str(path), len(source)) if path else []
    examples = discomt.parse_examples(*discomt.load_table(options["train"])) if options["train"] else None
    annotated, basis = _load_annotated_documents(project, source) if project else ([], "")
    with ExitStack() as stack:
        path = options["decoder"]
        decoder = (str(path), stack.enter_context(path.open("rb"))) if path else None
        progress = stack.enter_context(command.show_progress_bar())
        alignment_end = 0 if options["alignment"] else 0.4
        translation = _read_translation(
            command, source, text, options, scale_progress(progress, 0, alignment_end)
        )
        proposal = propose_repairs(
            source,
            translation,
            method=method,
            document_starts=starts,
            annotated=annotated,
            decoder=decoder,
            examples=examples,
            progress=scale_progress(progress, alignment_end, 1),
        )
    result = apply_changes(lines, translation, proposal.changes)
    repaired = replace_lines(content, text.file, result.lines)
    if options["out"]:
        options["out"].write_bytes(repaired)
    else:
        sys.stdout.buffer.write(repaired)
        sys.stdout.buffer.flush()
    if options["out_alignment"]:
        links = "".join(f"{moses.format_links(line)}\n" for line in result.translation.links)
        options["out_alignment"].write_text(links, encoding="utf-8")
    if options["changes"]:
        options["changes"].write_bytes(write_csv(build_change_rows(source, lines, result.applied_changes)))
    elif result.applied_changes:
        rows = [
            [
                build_count_cell(applied.change.sentence + 1),
                *map(build_text_cell, (applied.old, applied.new, applied.change.reason)),
            ]
            for applied in result.applied_changes
        ]
        command.stderr.write(str(Table("Changes", ["Line", "Old", "New", "Reason"], rows)), style_func=str)
    summary = f"Changed {len(result.applied_changes):,} of {proposal.pronoun_count:,} pronouns."
    if project:
        summary += f" The annotation covered {proposal.annotated_count:,} of them. {basis}"
    command.stderr.write(summary, style_func=str)


def _check_options(method: str, options: dict[str, Any]) -> None:
    for name, required_method in (("decoder", "luong"), ("train", "default")):
        if options[name] and method != required_method:
            raise InputError(f"--{name} works only with --method {required_method}")
    if options["out_alignment"] and not options["alignment"]:
        raise InputError("--out-alignment needs --alignment")
    flag_by_path: dict[Path, str] = {}
    for flag in _INPUTS | _OUTPUTS:
        if path := options[flag[2:].replace("-", "_")]:
            if flag in _OUTPUTS and path.resolve() in flag_by_path:
                raise InputError(
                    f"{flag} would overwrite the file of {flag_by_path[path.resolve()]}", file=str(path)
                )
            if flag in _OUTPUTS and (path.is_dir() or not path.parent.is_dir()):
                raise InputError(f"{flag} must name a file in a directory that exists", file=str(path))
            flag_by_path[path.resolve()] = flag


def _read_source(path: Path, *, is_tokenized: bool) -> Sentences:
    sentences = files.read_sentences(path, "en")
    if is_tokenized:
        return sentences
    lines = outputs.FileLines(str(path), [" ".join(sentence) for sentence in sentences])
    return outputs.tokenize_translation(lines, len(sentences), "en").sentences


def _read_translation(
    command: ParcorCommand,
    source: Sentences,
    text: outputs.FileLines,
    options: dict[str, Any],
    progress: Progress,
) -> Translation:
    if options["alignment"]:
        return files.read_translation(
            source, options["translation"], options["alignment"], command.stderr.write, language="fr"
        )
    return outputs.read_output(source, "fr", text, progress=progress)


def _load_annotated_documents(project_name: str, source: Sentences) -> tuple[list[Document], str]:
    from corpus.translation.prediction.annotated import SourceTextIndex

    migrate_if_needed()
    documents = StoredDocument.objects.filter(text__project=get_project_by_name(project_name), language="en")
    source_index = SourceTextIndex(source)
    document_ids = [
        document.pk
        for document in documents
        if any(source_index.find_occurrences(load_tokens(document).words))
    ]
    if not document_ids:
        raise InputError(f"the source holds none of the English documents of {project_name!r} in full")
    return load_preferred_documents(document_ids)
