"""Importing raw texts into a project: segmenting, pre-marking, storing and aligning."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

from django.db import transaction

from annotator.alignments.services.aligning import align_text, store_sentence_groups
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.store import add_document
from annotator.projects.models import Project
from annotator.projects.selectors import resolve_scheme
from annotator.site.reports import ReportEntry, format_count
from annotator.texts import models
from annotator.texts.selectors import find_document, load_tokens
from annotator.texts.services import StaleTextError
from corpus import limits
from corpus.alignment import Group
from corpus.document import Document, Tokens
from corpus.errors import InputError
from corpus.formats.raw.model import LanguageVersion, RawReadOptions, RawReadResult, RawText
from corpus.formats.raw.pairing import (
    SentencesByRow,
    build_row_groups,
    group_sentences_by_row,
    map_rows_to_sentences,
)
from corpus.languages import get_language_name
from corpus.pipeline.premark import can_premark, premark
from corpus.pipeline.segment import check_segmentable, segment_pieces
from corpus.progress import Progress, scale_progress
from corpus.schemes import BUILT_IN_SCHEMES
from corpus.validation import check_tokens


class _ImportPlan(NamedTuple):
    """What a text adds to the project."""

    documents: list[Document]
    # The sentence groups that the files specify, by pair of languages.
    groups: dict[tuple[str, str], list[Group]]
    # By language, the token digests of the already stored documents, which `groups` may index.
    digests: dict[str, str]


def import_reading(
    reading: RawReadResult, *, project: Project, scheme: str, options: RawReadOptions, progress: Progress
) -> Iterator[ReportEntry]:
    """Import each text atomically, skipping documents that exist, and yield the report.

    A text that is invalid is reported and skipped. A failure of the pipeline is raised.
    """
    yield from (ReportEntry(kind="error", text=str(problem)) for problem in reading.problems)
    yield from (ReportEntry(kind="note", text=note) for note in reading.notes)
    for index, text in enumerate(reading.texts):
        text_progress = scale_progress(progress, index / len(reading.texts), (index + 1) / len(reading.texts))
        text_progress(0, f"Splitting {text.name} into sentences")
        try:
            plan = _plan_import(project, text, scheme, options)
        except InputError as error:
            yield ReportEntry(kind="error", text=str(error))
            continue
        premarked_documents = _premark_documents(plan.documents, scale_progress(text_progress, 0.05, 0.8))
        text_progress(0.8, f"Storing {text.name}")
        try:
            stored_text = _store_text(project, text.name, premarked_documents, plan)
        except InputError as error:
            yield ReportEntry(kind="error", text=str(error))
            continue
        # Outside the transaction, so that annotators can save concurrently. If this fails, the text is
        # still complete: like an imported MMAX2 text, it is aligned on first use.
        align_text(stored_text, scale_progress(text_progress, 0.9, 1))
        yield from _report_import(stored_text, text, premarked_documents)


def reject_unimportable_texts(
    reading: RawReadResult, *, project: Project, scheme: str, options: RawReadOptions
) -> None:
    """Move each text that `import_reading` would refuse from `reading.texts` to `reading.problems`."""
    stored_names = set(project.texts.values_list("name", flat=True))
    importable_texts = []
    checked_languages: set[str] = set()
    for text in reading.texts:
        try:
            if text.name in stored_names or any(map(_may_exceed_limits, text.versions)):
                _plan_import(project, text, scheme, options)
            else:  # Tokenizing is slow, and would find nothing.
                for language in {version.language for version in text.versions} - checked_languages:
                    resolve_scheme(project, language, scheme)
                    checked_languages.add(language)
            importable_texts.append(text)
        except InputError as error:
            reading.problems.append(error)
    reading.texts = importable_texts


def _may_exceed_limits(version: LanguageVersion) -> bool:
    lengths = list(map(len, version.pieces))
    return sum(lengths) > limits.DOCUMENT_TOKENS or max(lengths) > min(
        limits.SENTENCE_TOKENS, limits.TOKEN_LENGTH
    )


def _segment_version(version: LanguageVersion, options: RawReadOptions) -> tuple[Tokens, list[int]]:
    try:
        if not options.tokenized and sum(map(len, version.pieces)) > limits.DOCUMENT_TOKENS:
            check_segmentable(version.pieces, version.language)
        tokens, piece_starts = segment_pieces(
            version.paragraphs, version.language, segmented=options.segmented, tokenized=options.tokenized
        )
        check_tokens(tokens)
    except InputError as error:
        raise InputError(error.cause, file=version.file) from error
    return tokens, piece_starts


@transaction.atomic
def _store_text(project: Project, name: str, documents: list[Document], plan: _ImportPlan) -> models.Text:
    for document in documents:
        add_document(project, document)
    stored_text = project.texts.filter(name=name).first()
    by_language = (
        {document.language: document for document in stored_text.documents.all()} if stored_text else {}
    )
    if stored_text is None or plan.digests.keys() - by_language.keys():
        raise InputError(f"{name} was deleted in the meantime")
    if plan.groups and any(
        by_language[language].tokens_digest != digest for language, digest in plan.digests.items()
    ):
        raise StaleTextError(name)
    for (source, target), groups in plan.groups.items():
        store_sentence_groups(by_language[source], by_language[target], groups)
    return stored_text


def _plan_import(project: Project, text: RawText, scheme: str, options: RawReadOptions) -> _ImportPlan:
    documents: list[Document] = []
    rows: dict[str, SentencesByRow] = {}
    stored_documents = list(models.Document.objects.filter(text__project=project, text__name=text.name))
    for version in text.versions:
        tokens, piece_starts = _segment_version(version, options)
        if version.rows:
            rows[version.language] = group_sentences_by_row(tokens, piece_starts, version.rows)
        document_scheme = resolve_scheme(
            project, version.language, scheme, hint=_find_text_scheme_name(project, text.name)
        )
        document = Document(name=text.name, language=version.language, tokens=tokens, scheme=document_scheme)
        if _is_new_document(project, document):
            documents.append(document)
    original = stored_documents[0] if stored_documents else None
    if original and documents and options.aligned and len(rows) == 1:
        rows[original.language] = map_rows_to_sentences(
            list(rows[documents[0].language]),
            sentence_count=original.sentence_count,
            original=str(original),
            file=text.versions[0].file,
        )
    new_languages = {document.language for document in documents}
    pairs = (pair for pair in combinations(rows, 2) if new_languages.intersection(pair))
    groups = {(source, target): build_row_groups(rows[source], rows[target]) for source, target in pairs}
    return _ImportPlan(
        documents, groups, {stored.language: stored.tokens_digest for stored in stored_documents}
    )


def _premark_documents(documents: list[Document], progress: Progress) -> list[Document]:
    def report_progress(index: int, fraction: float, message: str) -> None:
        progress(
            (index + fraction) / len(documents),
            f"{message}: {documents[index].name} ({documents[index].language.upper()})",
        )

    return [premark(document, partial(report_progress, index)) for index, document in enumerate(documents)]


def _find_text_scheme_name(project: Project, name: str) -> str | None:
    """Return the name of the text's built-in scheme, if any, so that a translation gets the same one."""
    starting_points = Annotation.objects.filter(
        document__text__project=project, document__text__name=name, kind=Kind.START
    )
    return (
        starting_points.filter(scheme__name__in=BUILT_IN_SCHEMES)
        .values_list("scheme__name", flat=True)
        .first()
    )


def _is_new_document(project: Project, document: Document) -> bool:
    """Return whether `project` lacks `document`. Raise InputError if it has it with other tokens."""
    stored = find_document(project, document.name, document.language)
    if stored is None:
        return True
    tokens = load_tokens(stored)
    if (tokens.words, tokens.sentences) != (document.tokens.words, document.tokens.sentences):
        raise InputError(
            f"the project already has {stored}, with other words or sentences; choose another name"
        )
    return False


def _report_import(
    stored_text: models.Text, text: RawText, added_documents: list[Document]
) -> Iterator[ReportEntry]:
    by_language = {document.language: document for document in added_documents}
    languages = [version.language for version in text.versions]
    for stored in stored_text.documents.filter(language__in=languages):
        if document := by_language.get(stored.language):
            counts = (
                f"{format_count(stored.sentence_count, 'sentence')}, "
                f"{format_count(stored.token_count, 'token')}, "
                f"{format_count(len(document.pronouns), 'pronoun')}"
            )
            yield ReportEntry(kind="done", text=f"{stored}: {counts}", url=stored.get_absolute_url())
            if not can_premark(stored.language):
                language = get_language_name(stored.language)
                yield ReportEntry(
                    kind="note", text=f"{language} is not pre-marked; annotators mark it by hand"
                )
        else:
            yield ReportEntry(kind="done", text=f"{stored} was there already", url=stored.get_absolute_url())
