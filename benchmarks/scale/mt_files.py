"""The files that the `mt` commands read, for one text. Runs inside `parcor shell`."""

from pathlib import Path

from annotator.annotations.services.store import load_document
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from corpus.formats.files import save_files
from corpus.formats.mmax2 import write_documents
from corpus.formats.moses import format_links, format_words
from corpus.translation.parallel import Translation, get_sentences
from corpus.translation.prediction.task import CLASSES
from tests.support.scale.mt_data import build_french_translation


def write_files(name: str, directory: str) -> None:
    document = Document.objects.get(text__project__name="Demo", text__name=name, language="en")
    source, french = get_sentences(load_tokens(document)), build_french_translation(document)
    files = {
        "en": map(format_words, source),
        "fr": map(format_words, french.sentences),
        "align": map(format_links, french.links),
        "gaps": (_format_prediction_line(words, french, line) for line, words in enumerate(source)),
    }
    for file, lines in files.items():
        Path(directory, file).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    annotated = load_document(document.annotations.exclude(annotator=None).earliest("pk"))
    save_files(write_documents([annotated]), Path(directory, "annotated"))


def _format_prediction_line(source: list[str], french: Translation, line: int) -> str:
    """Return one line of a DiscoMT prediction file."""
    target, answers = list(french.sentences[line]), {}
    for source_index, target_index in french.links[line]:
        if source[source_index].lower() in ("it", "they") and target[target_index].lower() in CLASSES:
            answers[target_index], target[target_index] = (
                target[target_index].lower(),
                f"REPLACE_{source_index}",
            )
    removed = " ".join(word for _, word in sorted(answers.items()))
    return "\t".join(
        [removed, removed, *map(format_words, (source, target)), format_links(french.links[line])]
    )
