"""Importing annotated documents. `storing` decides what happens to existing annotations."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from msgspec.structs import replace

from annotator.exchange.alignments import import_alignments
from annotator.exchange.storing import import_document
from annotator.projects.models import Project
from annotator.projects.selectors import resolve_scheme
from annotator.site.reports import ReportEntry
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from corpus import document as corpus
from corpus.errors import InputError
from corpus.formats import conllu, mmax2
from corpus.formats.mmax2.alignments import AlignmentRecord
from corpus.formats.notes import DocumentReadResult
from corpus.languages import get_language_name
from corpus.progress import Progress
from corpus.role_proposal import describe_roles
from corpus.scheme import Scheme
from corpus.schemes import BUILT_IN_SCHEMES, DEFAULT_SCHEME, built_in_scheme

# A path prefix that an export of all annotators writes, above the language directory.
_OWNER_DIRECTORY = re.compile(r"(?:^|/)(annotator-[^/]+|gold)/[^/]+/(?:scheme-[^/]+/)?[^/]+$")


def check_single_annotator(paths: Sequence[str], file: str) -> None:
    """Raise InputError if `paths` hold several annotators' work, which would be imported as one's."""
    owners = sorted({match[1] for path in paths if (match := _OWNER_DIRECTORY.search(path))})
    if len(owners) > 1:
        raise InputError(
            f"it holds several people's work, in {', '.join(owners)}; "
            "import each of these folders by itself, and say whose work it is",
            file=file,
        )


def import_mmax(
    reader: mmax2.Reader,
    *,
    project: Project,
    annotator: str | None,
    language: str | None,
    progress: Progress,
    update: bool = False,
) -> Iterator[ReportEntry]:
    """Import each document in its own transaction, and yield the report entries."""
    importer = _Importer(project, annotator, update=update)
    yield from (ReportEntry(kind="note", text=note) for note in reader.notes)
    for path_index, path in enumerate(reader.paths):
        progress(path_index / len(reader.paths), f"Importing {path.rpartition('/')[2]}")
        try:
            reading, records = reader.read(path, language), reader.read_alignments(path)
            if reading.is_language_guessed and (
                stored_language := _find_stored_language(project, reading.document)
            ):
                reading = (
                    reader.read(path, stored_language)
                    if stored_language != reading.document.language
                    else reading
                )
            yield from importer.run(reading, records)
        except InputError as error:
            yield _build_error_entry(error, path)


def import_conllu(
    reader: conllu.Reader,
    *,
    project: Project,
    annotator: str | None,
    language: str | None,
    progress: Progress,
    scheme: str | None = None,
    only: str = "",
    update: bool = False,
) -> Iterator[ReportEntry]:
    """As `import_mmax`. A file may hold many documents, of which `only` names one."""
    importer = _Importer(project, annotator, update=update)
    choose_scheme, has_match = cache(partial(_choose_conllu_scheme, project, scheme)), False
    for path_index, path in enumerate(reader.paths):
        try:
            sections = [section for section in reader.read_sections(path) if only in ("", section.name)]
        except InputError as error:
            yield _build_error_entry(error, path)
            continue
        for section_index, section in enumerate(sections):
            has_match = True
            progress(
                (path_index + section_index / len(sections)) / len(reader.paths), f"Importing {section.name}"
            )
            try:
                reading = reader.read(section, language, choose_scheme)
                if reading.is_language_guessed and (
                    stored_language := _find_stored_language(project, reading.document)
                ):
                    reading = reader.read(section, stored_language, choose_scheme)
                yield from importer.run(reading)
            except InputError as error:
                yield _build_error_entry(error, path)
    if only and not has_match:
        raise InputError(f"there is no document {only!r} among these files")


def _choose_conllu_scheme(
    project: Project, requested_name: str | None, language: str, exported_name: str
) -> Scheme:
    """Return the requested or exported scheme, or else one that holds chains and split antecedents."""
    stored_language = {
        *BUILT_IN_SCHEMES,
        *project.schemes.filter(language=language).values_list("name", flat=True),
    }
    if requested_name or exported_name in stored_language:
        return resolve_scheme(project, language, requested_name or exported_name)
    default_scheme = resolve_scheme(project, language)
    roles = default_scheme.rules.roles
    return default_scheme if roles.chain and roles.pointer else built_in_scheme(DEFAULT_SCHEME, language)


class _Importer:
    """Stores documents, and builds the report entries for each."""

    def __init__(self, project: Project, annotator: str | None, *, update: bool) -> None:
        self._project, self._annotator, self._update = project, annotator, update
        self._reported_scheme_ids: set[int] = set()

    def run(self, reading: DocumentReadResult, records: Sequence[AlignmentRecord] = ()) -> list[ReportEntry]:
        content, notes = reading.document, reading.notes
        if reading.is_language_guessed:
            notes.append(f"no language was given, and it reads as {get_language_name(content.language)}")
        content = replace(content, name=_find_stored_name(self._project, reading))
        document, result = import_document(
            self._project, content, self._annotator, reading.provenance, update=self._update
        )
        annotation = result.annotation
        if result.outcome == "unchanged":
            notes = []
        elif annotation.scheme_id not in self._reported_scheme_ids:
            self._reported_scheme_ids.add(annotation.scheme_id)
            scheme = annotation.scheme.scheme
            notes.append(
                f"its scheme {scheme.name!r} annotates the level {scheme.level} with these roles, which a "
                f"lead can change under Schemes: {'; '.join(describe_roles(scheme.rules.level))}"
            )
        notes += [*result.notes, *import_alignments(document, records)]
        suffix = {"unchanged": " is there already", "updated": " is updated"}.get(result.outcome, "")
        return [
            ReportEntry(kind="done", text=f"{document}{suffix}", url=document.get_absolute_url()),
            *(ReportEntry(kind="note", text=f"{document}: {note}") for note in notes),
        ]


def _build_error_entry(error: InputError, path: str) -> ReportEntry:
    return {"kind": "error", "text": str(error) if error.file else f"{path}: {error}"}


def _find_stored_name(project: Project, reading: DocumentReadResult) -> str:
    """An earlier import may have stored talk_en as talk or the reverse, depending on what came with it."""
    content = reading.document
    if alternatives := set(reading.alternative_names) - {content.name}:
        documents = Document.objects.filter(
            text__project=project, text__name__in=[content.name, *alternatives], language=content.language
        )
        by_name = {document.text.name: document for document in documents.select_related("text")}
        for name in () if content.name in by_name else sorted(by_name):
            if load_tokens(by_name[name]).words == content.tokens.words:
                return name
    return content.name


def _find_stored_language(project: Project, content: corpus.Document) -> str | None:
    """Return the language of the stored document that has the name and words of `content`, if any."""
    candidates = Document.objects.filter(text__project=project, text__name=content.name)
    return next(
        (document.language for document in candidates if load_tokens(document).words == content.tokens.words),
        None,
    )
