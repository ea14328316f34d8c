"""Importing and exporting suite files."""

from msgspec.structs import replace

from annotator.projects.models import Project
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from annotator.translation.models import Suite
from annotator.translation.selectors.suites import decode_item, decode_text
from annotator.translation.selectors.verdicts import SuiteVerdicts
from annotator.translation.services.suites import SampledText, store_suite
from corpus.errors import InputError
from corpus.names import UniqueNames
from corpus.translation import suite as corpus
from corpus.translation.categories import SOURCE_LANGUAGE
from corpus.translation.parallel import SystemOutput, Translation, get_sentences
from corpus.translation.rebase import rebase_output


def export_suite(suite: Suite) -> corpus.SuiteFile:
    """Return `suite` in its file form, including the translations that judges have accepted."""
    accepted = SuiteVerdicts(suite).accepted
    texts = [
        replace(
            decode_text(row),
            name=row.document.text.name,
            items=[
                replace(decode_item(item), accepted=sorted(accepted[item.pk])) for item in row.items.all()
            ],
        )
        for row in suite.get_active_texts().prefetch_related("items")
    ]
    if not texts:
        raise InputError("all texts of the suite have been deleted")
    return corpus.SuiteFile(
        name=suite.name, language=suite.language, seed=suite.seed, quotas=suite.quotas, texts=texts
    )


def import_suite(project: Project, file_suite: corpus.SuiteFile, *, file: str, name: str = "") -> Suite:
    """Store `file_suite` as a frozen suite. Its texts must be in `project`, under any name."""
    documents = list(
        Document.objects.filter(text__project=project, language=SOURCE_LANGUAGE).select_related("text")
    )
    texts = []
    for text in (text for text in file_suite.texts if text.items):
        document = _find_source_document(text, documents, file)
        documents.remove(document)
        is_same = get_sentences(load_tokens(document)) == text.source
        texts.append(SampledText(document, document.tokens_digest if is_same else "", text))
    name = name or UniqueNames(project.suites.values_list("name", flat=True)).allocate(file_suite.name)
    suite = Suite(project=project, name=name, language=file_suite.language, seed=file_suite.seed)
    suite.quotas, suite.frozen_size = file_suite.quotas, sum(len(text.items) for text in file_suite.texts)
    store_suite(suite, texts)
    return suite


def _find_source_document(text: corpus.SuiteFileText, documents: list[Document], file: str) -> Document:
    token_count = sum(map(len, text.source))
    untranslated = SystemOutput(
        text.source, Translation([[] for _ in text.source], [[] for _ in text.source])
    )
    for document in sorted(
        documents,
        key=lambda candidate: (candidate.text.name != text.name, abs(candidate.token_count - token_count)),
    ):
        has_similar_length = 0.8 * token_count <= document.token_count <= 1.25 * token_count
        if has_similar_length and rebase_output(untranslated, get_sentences(load_tokens(document))):
            return document
    raise InputError(
        f"the project has no English text with the words of {text.name!r}; add it first. "
        "The command “parcor mt suite source” prints the suite's texts",
        file=file,
    )
