"""Stores references, system translations and suites for the MT tests."""

from annotator.alignments.services.aligning import store_sentence_groups
from annotator.alignments.services.store import get_or_create_pair, store_automatic_links
from annotator.annotations.services.store import add_document
from annotator.texts.selectors import load_tokens
from annotator.translation.services.suites import draw_suite
from annotator.translation.services.systems import add_system
from corpus.alignment import Group
from corpus.translation.categories import QUOTAS
from tests.support import mt_fixtures
from tests.support.builders import build_document, build_tokens


def add_reference(source, language, marked):
    reference = mt_fixtures.parse_translation(marked)
    tokens = build_tokens(*map(" ".join, reference.sentences))
    target = add_document(
        source.text.project, build_document(tokens, name=source.text.name, language=language)
    )
    starts = load_tokens(source).sentence_starts
    links = {
        Group((line_index,), (line_index,)): [
            (starts[line_index] + source_index, tokens.sentence_starts[line_index] + target_index)
            for source_index, target_index in line
        ]
        for line_index, line in enumerate(reference.links)
    }
    store_sentence_groups(source, target, list(links))
    store_automatic_links(get_or_create_pair(source, target), links.items())


def create_system(source, name, marked, language="fr"):
    text, links = mt_fixtures.build_output_files(marked)
    return add_system(document=source, language=language, name=name, text=text, links=links)


def create_draft_suite(source, language="fr", name="Suite"):
    annotations = list(source.annotations.all())
    project = source.text.project
    return draw_suite(
        project=project, name=name, language=language, annotations=annotations, quotas=QUOTAS, seed=1
    )
