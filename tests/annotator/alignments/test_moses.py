import pytest

from annotator.alignments.services import corrections
from annotator.alignments.services.aligning import (
    align_fully,
    align_text,
    ensure_word_alignment,
    load_alignment,
    realign_sentences,
)
from annotator.alignments.services.moses import export_files, import_links
from annotator.alignments.services.store import get_or_create_pair
from annotator.texts.services import create_document
from corpus.errors import InputError
from tests.support.alignment_fixtures import ENGLISH, GERMAN, get_group_sides
from tests.support.builders import build_tokens

LINKS_FILE = ("own.align", b"0-1\n9-7\n\n\n\n")
LINKS = [(0, 1), (15, 12)]


def test_own_links_replace_automatic_ones_and_never_the_reverse(pair):
    align_fully(pair.source, pair.target)
    import_links(pair.source, pair.target, LINKS_FILE)
    corrections.regroup_sentences(pair, [pair.groups.all()[1].pk], (1, 1))
    realign_sentences(pair)
    assert ensure_word_alignment(pair.source, pair.target).state == "ready"
    alignment = align_fully(pair.source, pair.target)
    assert alignment.links == LINKS
    assert "Left out: 1 of your own links" in export_files(pair.source, pair.target, alignment).note


def test_a_bad_file_leaves_the_earlier_import(pair):
    import_links(pair.source, pair.target, LINKS_FILE)
    with pytest.raises(InputError, match="short: it has 2 lines for 5 sentence pairs"):
        import_links(pair.source, pair.target, ("short", b"0-0\n0-0\n"))
    assert load_alignment(pair.source, pair.target).links == LINKS


def test_sentence_files_must_match_line_by_line(pair):
    english = ("en", "\n".join(ENGLISH).lower().encode())
    with pytest.raises(InputError, match="de, line 2: these are not the tokens of sentence pair 2"):
        import_links(pair.source, pair.target, LINKS_FILE, [english, ("de", "\n".join(GERMAN).encode())])
    import_links(pair.source, pair.target, LINKS_FILE, [english, None])
    assert load_alignment(pair.source, pair.target).links == LINKS


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_a_line_for_each_sentence_pairs_them_unless_a_lead_said_otherwise(project, english, is_confirmed):
    tokens = build_tokens(*GERMAN[:4], GERMAN[5])
    german = create_document(project=project, name="trip", language="de", tokens=tokens)
    align_text(english.text)
    pair = get_or_create_pair(english, german)
    file = ("own.align", b"0-0\n" * 5)
    if is_confirmed:
        corrections.regroup_sentences(pair, [pair.groups.all()[1].pk])
        with pytest.raises(InputError, match="5 lines for 4 sentence pairs"):
            import_links(english, german, file)
    else:
        assert "one to one" in import_links(english, german, file)
        assert get_group_sides(load_alignment(english, german).groups) == [
            ((index,), (index,)) for index in range(5)
        ]
