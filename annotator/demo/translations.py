"""The talk in French, two made-up systems, and suites to try them on. fixtures/README.md has the format."""

import re
from itertools import accumulate
from pathlib import Path

from annotator.alignments.services.aligning import load_alignment, store_sentence_groups
from annotator.alignments.services.store import get_or_create_pair, store_automatic_links
from annotator.annotations.models import Annotation
from annotator.annotations.services.store import add_document
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from annotator.translation.models import JudgingTask
from annotator.translation.services.suites import draw_suite, freeze_suite
from annotator.translation.services.systems import add_system
from corpus import document as corpus
from corpus.alignment import Group, Link
from corpus.formats.moses import format_links
from corpus.pipeline.segment import segment
from corpus.schemes import built_in_scheme
from corpus.translation.categories import QUOTAS
from corpus.translation.outputs import FileLines
from corpus.translation.parallel import get_sentences

FRENCH = "fr"
SYSTEMS = {
    "a": ("made-up careful", "Written for the demo, not by an MT system: other words, and sound pronouns."),
    "b": (
        "made-up literal",
        "Written for the demo, not by an MT system: word for word, with wrong pronouns.",
    ),
}

_LINK = re.compile(r"\{([^=]+)=([^/}]+)(?:/(\d))?\}")

# A sentence, and its links from the English one.
LinkedSentence = tuple[str, list[Link]]


def add_translations(english: Document, german: Document, path: Path, scheme: str) -> None:
    source = get_sentences(load_tokens(english))
    blocks = [
        dict(line.split(": ", 1) for line in block.split("\n"))
        for block in path.read_text(encoding="utf-8").strip().split("\n\n")
    ]

    def parse_version(name: str) -> list[LinkedSentence]:
        return [
            _parse_line(block.get(name, block[FRENCH]), words)
            for block, words in zip(blocks, source, strict=True)
        ]

    _add_reference(english, german, parse_version(FRENCH), scheme)
    for key, (name, description) in SYSTEMS.items():
        lines = parse_version(key)
        add_system(
            document=english,
            language=FRENCH,
            name=name,
            description=description,
            text=FileLines(path.name, [text for text, _ in lines]),
            links=FileLines(path.name, [format_links(links) for _, links in lines]),
            counting="tokens",
        )
    project = english.text.project
    annotations = list(Annotation.objects.filter(document=english).preferred())
    full_suite, _ = (
        draw_suite(
            project=project, name=name, language=FRENCH, annotations=annotations, quotas=quotas, seed=1
        )
        for name, quotas in (("The talk in French", QUOTAS), ("Two of each", dict.fromkeys(QUOTAS, 2)))
    )
    freeze_suite(full_suite)
    full_suite.open_tasks = JudgingTask.values
    full_suite.save()


def _parse_line(marked: str, english: list[str]) -> LinkedSentence:
    text = _LINK.sub(r"\1", marked)
    words = segment([[text]], FRENCH, segmented=True).words
    position_after = {offset: index for index, offset in enumerate(accumulate(map(len, words), initial=0))}
    links = []
    for match in _LINK.finditer(marked):
        occurrences = [index for index, word in enumerate(english) if word == match[2]]
        before = _LINK.sub(r"\1", marked[: match.start()]).replace(" ", "")
        links.append((occurrences[int(match[3] or 1) - 1], position_after[len(before)]))
    return text, sorted(links)


def _add_reference(english: Document, german: Document, lines: list[LinkedSentence], scheme: str) -> None:
    source = load_tokens(english)
    paragraphs: list[list[str]] = []
    for (start, _), (text, _) in zip(source.sentences, lines, strict=True):
        if start in source.paragraph_starts:
            paragraphs.append([])
        paragraphs[-1].append(text)
    tokens = segment(paragraphs, FRENCH, segmented=True)
    content = corpus.Document(
        name=english.text.name, language=FRENCH, tokens=tokens, scheme=built_in_scheme(scheme, FRENCH)
    )
    french = add_document(english.text.project, content, has_work=False)
    direct_links = {
        Group((index,), (index,)): [
            (source.sentences[index][0] + source_index, tokens.sentences[index][0] + target_index)
            for source_index, target_index in links
        ]
        for index, (_, links) in enumerate(lines)
    }
    # German and French are linked by way of English, so that no pair needs the word aligner.
    pivot_alignment = load_alignment(english, german)
    assert pivot_alignment is not None
    pivot_links = {
        Group(group.target, group.source): sorted(
            (word, french_index)
            for index in group.source
            for english_index, french_index in direct_links[Group((index,), (index,))]
            for word in pivot_alignment.targets_by_position.get(english_index, ())
        )
        for group in pivot_alignment.groups
    }
    for document, links in ((english, direct_links), (german, pivot_links)):
        store_sentence_groups(document, french, list(links))
        store_automatic_links(get_or_create_pair(document, french), links.items())
