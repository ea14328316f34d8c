from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from annotator.intake.services.premarking import find_premarkings, premark_document, undo_premarking
from annotator.site.command import ParcorCommand
from annotator.site.reports import ReportEntry
from annotator.texts.models import Document
from corpus.errors import InputError
from corpus.languages import parse_language_code
from corpus.names import validate_name
from corpus.pipeline.premark import can_premark
from corpus.progress import Progress, scale_progress


class Command(ParcorCommand):
    help = "Add missing pronouns and noun phrases to the starting points of a project's documents."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--text", help="only the text of this name")
        parser.add_argument("--language", help="only documents in this language")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--dry-run", action="store_true", help="only count what would be added")
        action.add_argument("--undo", action="store_true", help="remove what the latest pre-marking added")

    def handle(
        self, *args: Any, project: str, text: str | None, language: str | None, **options: Any
    ) -> None:
        documents = Document.objects.filter(text__project__name=validate_name(project, "a project"))
        if not documents.exists():
            raise InputError(f"there is no project {project!r} with documents")
        if text:
            documents = documents.filter(text__name=validate_name(text, "a text"))
        if language:
            documents = documents.filter(language=parse_language_code(language))
        if not documents:
            raise InputError(f"the project {project!r} has no such document")
        if options["undo"]:
            self.print_report(_undo_documents(list(documents)))
            return
        with self.show_progress_bar() as progress:
            self.print_report(_premark_documents(list(documents), progress, dry_run=options["dry_run"]))


def _undo_documents(documents: list[Document]) -> Iterator[ReportEntry]:
    premarked_documents = [
        document
        for document in documents
        if any(premarking.pending_count for premarking in find_premarkings(document))
    ]
    if not premarked_documents:
        raise InputError("none of these documents has a pre-marking to undo")
    for document in premarked_documents:
        try:
            yield from undo_premarking(document, author=None)
        except InputError as error:
            yield ReportEntry(kind="error", text=f"{document}: {error}")


def _premark_documents(
    documents: list[Document], progress: Progress, *, dry_run: bool
) -> Iterator[ReportEntry]:
    for index, document in enumerate(documents):
        try:
            document_progress = scale_progress(progress, index / len(documents), (index + 1) / len(documents))
            yield from premark_document(document, document_progress, dry_run=dry_run)
        except InputError as error:
            is_error = can_premark(document.language) or len(documents) == 1
            yield ReportEntry(kind="error" if is_error else "note", text=str(error))
