"""Long parallel texts for the speed benchmark. Runs inside `parcor shell`, after the demo is added."""

from msgspec.structs import replace

from annotator.annotations.models import Kind
from annotator.annotations.services.store import add_document, load_document
from annotator.texts.models import Text
from corpus.document import Document
from tests.support.scale.repetition import align_repeated, repeated

LINKS_PER_TOKEN = 500 / 32_000


def add_long_text(token_count: int) -> None:
    """Repeat the demo talk to `token_count` tokens, and print the English document's URL and size."""
    text = Text.objects.earliest("pk")
    pair = [text.documents.get(language=language) for language in ("en", "de")]
    english, german = (load_document(document.annotations.get(kind=Kind.START)) for document in pair)
    repeat_count = -(-token_count // len(english.tokens.words))
    long_document = _add_links(repeated(english, repeat_count))
    source, target = (
        add_document(text.project, long_document),
        add_document(text.project, repeated(german, repeat_count)),
    )
    align_repeated(pair, source, target, repeat_count)
    print(source.get_absolute_url(), len(long_document.tokens.words), len(long_document.markables))


def _add_links(document: Document) -> Document:
    """Return `document` with as many links per token as ParCor's longest document has."""
    link_count = round(len(document.tokens.words) * LINKS_PER_TOKEN)
    linked_ids = {pronoun.id for pronoun in document.pronouns[:: len(document.pronouns) // link_count]}
    markables, last_noun_phrase_id = [], None
    for markable in document.mentions:
        if not document.is_pronoun(markable):
            last_noun_phrase_id = markable.id
        link_values = (
            {"type": "anaphoric", "antecedent": last_noun_phrase_id}
            if last_noun_phrase_id and markable.id in linked_ids
            else {}
        )
        markables.append(replace(markable, values=markable.values | link_values))
    return replace(document, markables=markables)
