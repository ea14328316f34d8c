"""The base class of the commands that work on a stored alignment."""

from argparse import ArgumentParser

from annotator.projects.selectors import get_project_by_name
from annotator.site.command import ParcorCommand
from annotator.texts.models import Document
from annotator.texts.selectors import find_document
from corpus.errors import InputError
from corpus.languages import parse_language_code


class PairCommand(ParcorCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--text", required=True, help="the text's name")
        parser.add_argument(
            "--languages", nargs=2, required=True, metavar="L", help="in the order of a link's two numbers"
        )


def get_named_documents(project: str, text: str, languages: list[str]) -> tuple[Document, Document]:
    stored_project = get_project_by_name(project)
    documents = []
    for language in map(parse_language_code, languages):
        document = find_document(stored_project, text, language)
        if document is None:
            raise InputError(f"the project {stored_project.name!r} has no text {text!r} in {language}")
        documents.append(document)
    source, target = documents
    if source == target:
        raise InputError("give two different languages")
    return source, target
