import pytest
from django.urls import reverse
from msgspec.structs import replace

from annotator.alignments.services import store
from annotator.alignments.services.aligning import load_alignment, store_sentence_groups
from annotator.alignments.services.corrections import release_group
from annotator.alignments.services.store import get_or_create_pair
from annotator.annotations.services.edits import revise_annotation
from annotator.annotations.services.lifecycle import save_edit
from annotator.annotations.services.store import (
    add_document,
    get_or_create_annotation,
    load_decisions,
    load_document,
)
from annotator.corrections.services import SpanExpansionError, StaleTextError, correct_text
from annotator.exchange.importing import import_document
from annotator.review.services.gold import list_disputes, list_open_disputes, start_gold
from annotator.texts.selectors import load_tokens
from corpus.alignment import Group
from corpus.corrections import Boundary, Rewording
from corpus.errors import InputError
from corpus.formats.mmax2 import open_corpus, read_document, write_documents
from corpus.markable import DECISIONS, Markable
from tests.support import mmax_files
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens
from tests.support.html_forms import open_form
from tests.support.races import run_against_lock
from tests.support.rewrites import apply_label, build_edit, check_history, load_states, reload_annotation

pytestmark = pytest.mark.slow


def apply_correction(document, correction, **options):
    return correct_text(
        document=document, correction=correction, seen=document.tokens_digest, author=None, **options
    )


def test_a_join_asks_first_and_keeps_both_markables(project):
    markables = [build_pronoun(1, 0), build_noun_phrase(2, (1, 2)), build_pronoun(3, 3)]
    document = add_document(project, build_document(build_tokens("some one saw it"), markables))
    with pytest.raises(SpanExpansionError, match="2 markables cover only some"):
        apply_correction(document, Rewording(0, 2, ("someone",)))
    assert list(load_states(document.annotations.get()).values()) == markables
    notes = apply_correction(document, Rewording(0, 2, ("someone",)), widen=True).notes
    assert [markable.span for markable in load_states(document.annotations.get()).values()] == [
        ((0, 1),),
        ((0, 1),),
        ((2, 3),),
    ]
    assert notes == [
        "2 markables covered only some of the joined tokens, and now cover the whole word.",
        "1 markable now covers the same words as another one, and both are kept.",
    ]


def test_spacing_survives_a_split_and_a_join(project):
    tokens = replace(build_tokens("So it's thecat ."), no_space_after=[2])
    document = add_document(project, build_document(tokens))
    apply_correction(document, Rewording(2, 3, ("the", "cat")))
    apply_correction(document, Rewording(1, 2, ("it", "'s"), no_space_after=True))
    assert load_tokens(document).text(((0, 6),)) == "So it's the cat."
    apply_correction(document, Rewording(3, 5, ("Tom",)))
    assert load_tokens(document).text(((0, 5),)) == "So it's Tom."


def test_progress_follows_a_corrected_form(project):
    markable = build_pronoun(1, 0, type="speaker reference")
    document = add_document(project, build_document(build_tokens("Wee left"), [markable]))
    assert document.annotations.get().complete_count == 1
    apply_correction(document, Rewording(0, 1, ("We",)))
    # "We" is asked for its audience.
    assert document.annotations.get().complete_count == 0


def test_decisions_in_gold_outlive_a_correction_of_their_word(document, first, second, lead):
    first_annotation, second_annotation = (
        get_or_create_annotation(document, first),
        get_or_create_annotation(document, second),
    )
    apply_label(first_annotation, "markable_3", type="event")
    gold = start_gold(document, [first_annotation, second_annotation])
    [dispute] = list_disputes(gold.adjudication)
    decision = Markable(id=dispute.id, level=DECISIONS, span=dispute.span)
    revise_annotation(annotation=gold, author=lead, new_states=lambda document: {decision.key: decision})
    apply_correction(document, Rewording(0, 1, ("Jo", "hn")))
    apply_correction(document, Rewording(6, 7, ("these",)))
    apply_correction(document, Rewording(9, 10, ("It",)))
    assert [markable.span for markable in load_decisions(gold)] == [((6, 7),)]
    assert list_open_disputes(reload_annotation(gold).adjudication) == []
    check_history(gold)


def test_an_export_keeps_ids_attributes_and_spellings(project, tmp_path):
    words = mmax_files.build_words_xml("The", "fox", "knew", "it", "was", "seen", ".")
    for number, tag in ((1, "DT"), (2, "NN"), (5, "VBD")):
        words = words.replace(f'id="word_{number}"', f'id="word_{number}" pos="{tag}"')
    level = mmax_files.build_markables_xml(
        'id="markable_1" span="word_1,word_2"',
        'id="markable_2" span="word_4..word_4"',
        'id="markable_3" span="word_2..word_3,word_4"',
        'id="markable_4" span="word_6..word_6"',
    )
    files = mmax_files.build_mmax_files(**{mmax_files.WORDS_FILE: words, mmax_files.LEVEL_FILE: level})
    document = add_document(
        project, read_document(mmax_files.write_files(tmp_path, files) / "fox.mmax", "en")
    )
    apply_correction(document, Rewording(3, 4, ("it", "all")))
    apply_correction(document, Rewording(3, 4, ("i", "t")))
    apply_correction(document, Rewording(0, 2, ("Reynard",)), widen=True)

    exported = write_documents([load_document(document.annotations.get(), with_source=True)])
    content = mmax_files.read_raw_content(mmax_files.write_files(tmp_path / "out", exported) / "EN/fox.mmax")
    assert content["words"][:6] == [
        ({"id": "word_1", "pos": "DT+NN"}, "Reynard"),
        ({"id": "word_3"}, "knew"),
        ({"id": "word_4"}, "i"),
        ({"id": "word_4.01"}, "t"),
        ({"id": "word_4.1"}, "all"),
        ({"id": "word_5", "pos": "VBD"}, "was"),
    ]
    spans = ["word_1", "word_4..word_4.1", "word_1..word_3,word_4..word_4.1", "word_6..word_6"]
    assert [markable["span"] for markable in content["coref"]] == spans


def test_a_sentence_markable_with_values_of_its_own_is_kept(project):
    sentences = [
        Markable(id=f"markable_{index}", level="sentence", span=(span,), values={"speaker": speaker})
        for index, (span, speaker) in enumerate([((0, 8), "A"), ((8, 15), "B")])
    ]
    document = add_document(project, replace(build_story(), markables=sentences))
    assert "stays apart" in apply_correction(document, Boundary(8, None)).notes[0]
    assert list(load_states(document.annotations.get(), "sentence").values()) == sentences
    apply_correction(document, Boundary(None, 8))
    assert list(load_states(document.annotations.get(), "sentence").values()) == sentences


def test_a_paragraph_break_moves_with_its_sentence(project):
    tokens = replace(build_tokens("a b", "c d", "e f"), paragraph_starts=[0, 4])
    document = add_document(project, build_document(tokens))
    apply_correction(document, Boundary(4, 3))
    assert load_tokens(document).paragraph_starts == [0, 3]


def test_sentence_groups_follow_boundaries(project, document, client_of, lead):
    translation = add_document(project, build_document(build_tokens("a b", "c d"), language="de"))
    store_sentence_groups(document, translation, [Group((0,), (0,)), Group((1,), (1,))])
    pair = store.get_or_create_pair(document, translation)
    store.store_automatic_links(pair, [(Group((0,), (0,)), [(0, 0)]), (Group((1,), (1,)), [(8, 2), (12, 3)])])
    group_lists = []
    for boundary in (Boundary(None, 4), Boundary(8, 9), Boundary(9, None)):
        apply_correction(document, boundary)
        alignment = load_alignment(document, translation)
        group_lists.append(" ".join(map(str, alignment.groups)))
        assert (alignment.links, alignment.has_all_links) == ([(0, 0), (8, 2), (12, 3)], True)
        assert (
            client_of(lead).get(reverse("alignment-words", args=[document.pk, translation.pk])).status_code
            == 200
        )
    assert group_lists == ["[0, 1]:[0] [2]:[1]", "[0, 1]:[0] [2]:[1]", "[0, 1]:[0, 1]"]


@pytest.mark.parametrize(
    ("correction", "message"),
    [
        (Rewording(0, 1, ()), "cannot be empty"),
        (Rewording(0, 1, ("a b",)), "hold a space"),
        (Rewording(0, 1, ("a\x00",)), "U\\+0000"),
        (Rewording(0, 1, ("John",)), "already"),
        (Rewording(7, 9, (".He",)), "move that boundary first"),
        (Rewording(15, 16, ("a",)), "no such token"),
        (Rewording(-1, 0, ("a",)), "no such token"),
        (Boundary(), "no such token"),
        (Boundary(0, 1), "no sentence ends there"),
        (Boundary(3, None), "no sentence ends there"),
        (Boundary(None, 8), "begins there already"),
        (Boundary(8, 15), "cannot move past"),
    ],
)
def test_an_invalid_correction_is_refused(document, correction, message):
    with pytest.raises(InputError, match=message):
        apply_correction(document, correction)
    document.refresh_from_db()
    assert load_tokens(document) == build_story().tokens


def test_stale_corrections_and_edits_on_unknown_words_are_refused(document, first):
    annotation, seen = get_or_create_annotation(document, first), document.tokens_digest
    apply_correction(document, Rewording(0, 1, ("Jo", "hn")))
    with pytest.raises(StaleTextError):
        correct_text(document=document, correction=Rewording(2, 3, ("Ann",)), seen=seen, author=None)
    edit = replace(
        build_edit(annotation, build_pronoun(3, 5, type="event")), made_on="0123456789ab-0123456789ab"
    )
    with pytest.raises(InputError, match="never had"):
        save_edit(annotation=annotation, edit=edit, author=first, seen_basis=None)


def test_the_page_finds_and_pages_and_is_for_leads(project, client_of, lead, first):
    document = add_document(
        project, build_document(build_tokens(*(f"Line n{index} <b> ." for index in range(1, 61))))
    )
    client, url = client_of(lead), reverse("correct-text", args=[document.pk])

    def get_sentence_numbers(**query):
        return [sentence.number for sentence in client.get(url, query).context["sentences"]]

    assert get_sentence_numbers() == list(range(1, 26))
    assert get_sentence_numbers(q="55") == get_sentence_numbers(token="239") == list(range(51, 61))
    assert get_sentence_numbers(q="LINE n7<b>") == [7]
    assert "<b>" not in client.get(url, {"token": "2"}).text
    data = {"seen": document.tokens_digest, "token": 4, "action": "join", "count": 2}
    assert client_of(first).post(url, data).status_code == 404
    assert "Joined “Line” “n2” into “Linen2”" in client.post(url, data, follow=True).text
    assert "someone corrected this text" in client.post(url, data, follow=True).text


def test_the_page_asks_before_a_join_widens_a_markable(document, client_of, lead):
    client, url = client_of(lead), reverse("correct-text", args=[document.pk])
    data = {"seen": document.tokens_digest, "token": 0, "action": "join", "count": 2}
    assert "Join, and widen" in client.post(url, data, follow=True).text
    assert "into “Johnmet”" in client.post(url, data | {"widen": "on"}, follow=True).text


def test_an_edit_that_waits_for_a_correction_follows_it(transactional_db, document, first):
    annotation = get_or_create_annotation(document, first)
    edit = build_edit(annotation, build_pronoun(3, 5, type="event"))

    run_against_lock(
        lambda: apply_correction(document, Rewording(0, 1, ("Jo", "hn"))),
        lambda: save_edit(annotation=reload_annotation(annotation), edit=edit, author=first, seen_basis=None),
    )
    assert load_states(annotation)["markable_3"] == build_pronoun(3, 6, type="event")


def test_an_import_that_waits_for_a_correction_is_refused(transactional_db, project, document, first):
    old = load_document(document.annotations.get())

    with pytest.raises(InputError, match="the file has 'John', the project 'Jo'"):
        run_against_lock(
            lambda: apply_correction(document, Rewording(0, 1, ("Jo", "hn"))),
            lambda: import_document(project, old, first.username),
        )
    assert not document.annotations.filter(annotator=first).exists()


@pytest.mark.parametrize("corpus", ["pcc", "trainline", "parcorfull-2017"])
def test_real_documents_keep_their_words_through_corrections(real_data, project, tmp_path, corpus):
    content = next(iter(open_corpus(real_data / "mmax2" / corpus)))
    document = add_document(project, content)
    second, third = (start for start, _ in content.tokens.sentences[1:3])
    word = content.tokens.words[0]
    apply_correction(document, Boundary(third, None))
    apply_correction(document, Boundary(None, third))
    apply_correction(document, Rewording(second, second + 1, ("a", "b", "c")))
    apply_correction(document, Rewording(second, second + 3, (content.tokens.words[second],)))
    apply_correction(document, Rewording(0, 1, (word, "x")))

    start = document.annotations.get()
    files = dict(write_documents([load_document(start, with_source=True)]))
    [after] = open_corpus(mmax_files.write_files(tmp_path, files))
    assert after.tokens.sentences[1:] == [(start + 1, end + 1) for start, end in content.tokens.sentences[1:]]
    forms = [
        [version.tokens.get_form(markable.span) for markable in version.mentions if markable.start]
        for version in (content, after)
    ]
    assert forms[0] == forms[1]


def test_a_correction_that_waits_for_another_is_refused(transactional_db, document):
    seen = document.tokens_digest
    with pytest.raises(InputError, match="someone corrected this text"):
        run_against_lock(
            lambda: apply_correction(document, Rewording(0, 1, ("Jo", "hn"))),
            lambda: correct_text(
                document=document, correction=Rewording(1, 2, ("saw",)), seen=seen, author=None
            ),
        )
    assert load_tokens(document).words[:3] == ["Jo", "hn", "met"]


@pytest.mark.parametrize(
    ("token", "typed", "spacing", "expected"),
    [
        ("bigcat", "big cat", "", "big cat"),
        ("big cat", "big cat", "", "big cat"),
        ("big,cat", "big, cat", "", "big, cat"),
        ("don't", "do n't", "", "don't"),
        ("l'eau", "l' eau", "", "l'eau"),
        ("(cat)", "( cat )", "", "(cat)"),
        ("大猫", "大 猫", "", "大猫"),
        ("dámelo", "dá me lo", "on", "dámelo"),
        ("cat-", "cat -", "off", "cat -"),
    ],
)
def test_a_split_puts_spaces_between_words_only(project, client_of, lead, token, typed, spacing, expected):
    document = add_document(project, build_document(replace(build_tokens("x y"), words=[token, "y"])))
    client, url = client_of(lead), reverse("correct-text", args=[document.pk])
    open_form(client, f"{url}?token=0", "Correct or split").submit(
        client, words=typed, **({"glued": spacing} if spacing else {})
    )
    document.refresh_from_db()
    tokens = load_tokens(document)
    assert tokens.text(((0, len(tokens.words)),)) == f"{expected} y"


@pytest.mark.parametrize("released_index", [0, 1])
def test_joining_sentences_keeps_a_fixed_group_fixed(project, released_index):
    source = add_document(project, build_document(build_tokens("One .", "Two .", "Three .")))
    target = add_document(project, build_document(build_tokens("Eins .", "Zwei .", "Drei ."), language="de"))
    store_sentence_groups(source, target, [Group((index,), (index,)) for index in range(3)])
    pair = get_or_create_pair(source, target)
    for index in (released_index, 2):
        release_group(pair, pair.groups.all()[index].pk)
    apply_correction(source, Boundary(2, None))
    assert [(str(row), row.fixed) for row in pair.groups.all()] == [("[0]:[0, 1]", True), ("[1]:[2]", False)]
