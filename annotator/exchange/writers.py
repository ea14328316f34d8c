"""Adapters from the database to the format writers. Each yields the paths and contents of its files."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from msgspec.structs import replace

from annotator.alignments.services.aligning import align_fully, align_text
from annotator.annotations.models import Annotation, Kind
from annotator.exchange.alignments import build_record_loader, load_document_alignments
from annotator.exchange.exporting import ExportRun, LoadedAnnotation
from annotator.site.snapshot import read_snapshot
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from annotator.texts.services import refresh_document
from corpus import document as corpus
from corpus.errors import InputError
from corpus.formats import bitext, mmax2
from corpus.formats.conll2012 import write_conll2012
from corpus.formats.conllu import Writer
from corpus.formats.export_directory import STATUS_FILE
from corpus.formats.jsonl import write_line
from corpus.formats.pronoun_table import PronounTable
from corpus.formats.provenance import Provenance, compute_annotation_digest, get_status_cells
from corpus.formats.tables import CellValue, write_csv
from corpus.formats.workbook import write_workbook
from corpus.names import UniqueNames, build_ascii_file_name, sanitize_file_name
from corpus.progress import scale_progress

ExportFiles = Iterator[tuple[str, bytes]]


def export_mmax(export: ExportRun) -> ExportFiles:
    rows: list[list[CellValue]] = []
    for prefix, annotations in export.group_by_directory(build_ascii_file_name).items():
        yield from _write_mmax_files(export, prefix, annotations, rows)
    if export.selection.whose == "all":
        yield _write_status_file(rows)


def _write_mmax_files(
    export: ExportRun, prefix: str, annotations: Sequence[Annotation], rows: list[list[CellValue]]
) -> ExportFiles:
    """Appends a row of the status file to `rows` for each document."""
    current: LoadedAnnotation | None = None

    def load_documents() -> Iterator[corpus.Document]:
        nonlocal current
        for current in export.load_annotations(annotations, with_source=True):
            yield current.document

    def get_provenance(document: corpus.Document) -> Provenance | None:
        return current and replace(current.provenance, digest=compute_annotation_digest(document))

    has_open_decisions = export.selection.include_unfinished and annotations[0].kind == Kind.GOLD
    for path, content in mmax2.write_documents(
        load_documents(),
        get_provenance=get_provenance,
        alignments=build_record_loader([annotation.document for annotation in annotations]),
        has_open_decisions=has_open_decisions and any(export.count_open_decisions()),
        note=export.add_note,
    ):
        if current and path.endswith(".mmax"):
            rows.append(_build_status_row(prefix + path, current))
        yield prefix + path, content


def export_conllu(export: ExportRun) -> ExportFiles:
    writer = Writer(export.add_note)
    return _write_file_per_document(
        export, ".conllu", writer.write, with_status_file=export.selection.whose == "all"
    )


def export_conll2012(export: ExportRun) -> ExportFiles:
    """The format has no comments, so the annotations' statuses go into the status file."""
    return _write_file_per_document(
        export,
        ".conll",
        lambda document, _: write_conll2012(document, export.add_note),
        with_status_file=export.selection.get_scope() != "start",
    )


def _write_file_per_document(
    export: ExportRun,
    suffix: str,
    write: Callable[[corpus.Document, Provenance], bytes],
    *,
    with_status_file: bool,
) -> ExportFiles:
    names, rows = UniqueNames(), []
    for prefix, annotations in export.group_by_directory().items():
        for loaded in export.load_annotations(annotations):
            document = loaded.document
            path = (
                names.allocate(f"{prefix}{document.language.upper()}/{sanitize_file_name(document.name)}")
                + suffix
            )
            rows.append(_build_status_row(path, loaded))
            yield path, write(document, loaded.provenance)
    if with_status_file:
        yield _write_status_file(rows)


def _get_owner_name(annotation: Annotation) -> str:
    """Return the username, or the kind in parentheses, which no username can contain."""
    return str(annotation) if annotation.annotator else f"({annotation})"


def _build_status_row(path: str, loaded: LoadedAnnotation) -> list[CellValue]:
    annotation, document, _, provenance = loaded
    status_cells = get_status_cells(provenance).values()
    return [
        path,
        document.name,
        document.language,
        _get_owner_name(annotation),
        *status_cells,
        provenance.open_decisions,
    ]


def _write_status_file(rows: list[list[CellValue]]) -> tuple[str, bytes]:
    header: list[CellValue] = [
        "file",
        "text",
        "language",
        "annotator",
        *get_status_cells(Provenance()),
        "open_decisions",
    ]
    return STATUS_FILE, write_csv([header, *rows])


def export_jsonl(export: ExportRun) -> ExportFiles:
    lines = []
    for _, document, translations, provenance in export.load_annotations(
        export.annotations, with_translations=True
    ):
        metadata = {
            "kind": provenance.kind,
            "annotator": provenance.annotator,
            "status": provenance.status,
            "whole": provenance.is_whole,
            "independent": provenance.is_independent,
            "open_decisions": provenance.open_decisions,
        }
        alignments = {language: translation.alignment for language, translation in translations.items()}
        lines.append(write_line(document, alignments, metadata))
    yield "documents.jsonl", b"".join(lines)


def export_csv(export: ExportRun) -> ExportFiles:
    yield "pronouns.csv", write_csv(_build_pronoun_rows(export))


def export_xlsx(export: ExportRun) -> ExportFiles:
    yield "pronouns.xlsx", write_workbook("Pronouns", _build_pronoun_rows(export))


def _build_pronoun_rows(export: ExportRun) -> list[list[CellValue]]:
    table = PronounTable()

    def align_translations(annotation: Annotation) -> None:
        document = annotation.document
        if not annotation.pronoun_count:
            return
        align_text(document.text, export.annotation_progress)
        try:
            for translation in (
                document.text.documents.exclude(pk=document.pk) if export.selection.align else ()
            ):
                align_fully(document, translation, export.annotation_progress)
        except InputError as error:
            raise InputError(
                f"the words of {document.text} could not be aligned: {error}. To export without the missing "
                'links, choose Use only the word links that exist (--no-align; in the API, "align": false)'
            ) from error

    loaded = export.load_annotations(
        export.annotations, with_translations=True, before_load=align_translations
    )
    for annotation, document, translations, provenance in loaded:
        if document.pronouns and not all(
            translation.alignment.has_all_links for translation in translations.values()
        ):
            text = annotation.document.text
            export.add_note(f"{text} is not fully word-aligned, so some of its aligned words are empty")
        table.add_document(document, _get_owner_name(annotation), translations, provenance)
    return table.build_rows()


def export_aligned_text(export: ExportRun) -> ExportFiles:
    for stem, languages, pairs in _iter_sentence_pairs(export):
        for language, content in zip(languages, bitext.write_lines(pairs), strict=True):
            yield f"{stem}.{language}", content


def export_tmx(export: ExportRun) -> ExportFiles:
    for stem, languages, pairs in _iter_sentence_pairs(export):
        yield f"{stem}.tmx", bitext.write_tmx(pairs, languages)


def _iter_sentence_pairs(export: ExportRun) -> Iterator[tuple[str, tuple[str, str], list[tuple[str, str]]]]:
    texts = list(dict.fromkeys(annotation.document.text for annotation in export.annotations))
    names, has_pairs = UniqueNames(), False
    for text_index, text in enumerate(texts):
        text_progress = scale_progress(
            export.progress, text_index / len(texts), (text_index + 1) / len(texts)
        )
        text_progress(0, f"Exporting {text}")
        align_text(text, text_progress)
        documents: list[Document] = list(text.documents.all())
        if len(documents) < 2:
            export.add_note(f"{text} has one language only, and is left out")
        name = names.allocate(sanitize_file_name(text.name))
        for source, target in combinations(documents, 2):
            with read_snapshot():
                for document in (source, target):
                    refresh_document(document)
                groups = load_document_alignments(source, with_links=False)[target].groups
                tokens = load_tokens(source), load_tokens(target)
            languages, has_pairs = (source.language, target.language), True
            stem = f"{name}.{'-'.join(languages)}"
            if unmatched_count := sum(
                len(group.source + group.target) for group in groups if not group.is_matched
            ):
                export.add_note(
                    f"{stem}: {unmatched_count} sentence(s) have no translation, and are left out"
                )
            yield stem, languages, bitext.build_sentence_pairs(*tokens, groups)
    if not has_pairs:
        raise InputError("none of these texts has two languages, so there is nothing to pair")
