"""Importing an export that was edited in MMAX2 equals making the same edits natively."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from corpus.chains import chains
from corpus.formats.comparison import find_changes
from corpus.formats.jsonl import write_line
from corpus.formats.mmax2 import open_corpus, read_document, write_documents
from corpus.markable import Markable
from corpus.standing import standing
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens
from tests.support.mmax2_editor import Mmax2Editor
from tests.support.mmax_files import check_mmax2_can_open, read_raw_content, write_files
from tests.support.renaming import rename_document

pytestmark = pytest.mark.slow

TOKENS = build_tokens(
    "Ida and Ben met a nurse .",
    "She said they owed her money , and it rained .",
    "He thanked them for the old van .",
)


def premark(markable, **options):
    return replace(markable, origins=dict.fromkeys(markable.values, "automatic"), **options)


MARKABLES = [
    build_noun_phrase(1, (0, 1)),
    premark(build_noun_phrase(2, (2, 3)), head=2),
    build_noun_phrase(3, (4, 6)),
    build_pronoun(4, 7, type="anaphoric", antecedent="markable_3", agreement="singular"),
    build_pronoun(5, 9, type="anaphoric", antecedent="markable_1;markable_2", split="split reference"),
    replace(build_pronoun(6, 11, type="anaphoric", antecedent="markable_4"), comment="or Ida"),
    premark(build_pronoun(7, 15, type="pleonastic", position="subject")),
    premark(build_pronoun(8, 18, position="subject")),
    build_pronoun(9, 20, type="anaphoric", antecedent="markable_5"),
    replace(build_noun_phrase(10, (22, 25)), comment="whose van?", unsure=True),
]
DOCUMENT = build_document(TOKENS, MARKABLES)
PRONOUN_IDS = [markable.id for markable in DOCUMENT.pronouns]
NOUN_PHRASE_IDS = [markable.id for markable in MARKABLES if markable.id not in PRONOUN_IDS]


def export_document(directory, document=DOCUMENT):
    return write_files(directory, write_documents([document])) / "EN/story.mmax"


def convert_to_format_1(mmax_path):
    """Keep only what the first release wrote, which has no spans, links or filled values."""
    path = mmax_path.parent / "Parcor/story_document.json"
    side_file = json.loads(path.read_text())
    fields = ("values", "withheld", "comment", "unsure", "certain", "head", "alternatives")
    records = {
        markable_id: retained_fields
        for markable_id, record in side_file["records"]["coref"].items()
        if (retained_fields := {name: record[name] for name in fields if name in record})
    }
    retained_fields = {name: side_file[name] for name in ("name", "language", "words", "glued")}
    path.write_text(json.dumps(retained_fields | {"format": 1, "records": {"coref": records}}))


@pytest.fixture(params=[1, 2], ids=["format 1", "format 2"])
def mmax_path(request, tmp_path):
    path = export_document(tmp_path)
    if request.param == 1:
        convert_to_format_1(path)
    return path


def reimport(editor, mmax_path):
    editor.save()
    return read_document(mmax_path)


def get_chain_words(document):
    return [[document.tokens.text(mention.span) for mention in chain] for chain in chains(document)]


def summarize_annotation(document):
    line = json.loads(write_line(document, {}, {}))
    return {mention["id"]: mention for mention in line["mentions"]}, sorted(map(sorted, line["chains"]))


def test_validating_and_saving_changes_nothing(mmax_path):
    imported = reimport(Mmax2Editor(mmax_path), mmax_path)
    assert find_changes(DOCUMENT, imported, {"coref"}) == {}
    assert summarize_annotation(imported) == summarize_annotation(DOCUMENT)


@pytest.mark.parametrize("side_file_format", [1, 2])
def test_defaults_that_mmax2_writes_on_unvisited_mentions_are_no_labels(tmp_path, side_file_format):
    document = build_document(
        TOKENS, [premark(build_noun_phrase(1, (0, 1))), premark(build_pronoun(2, 7))], scheme="parcorfull"
    )
    path = export_document(tmp_path, document)
    if side_file_format == 1:
        convert_to_format_1(path)
    editor = Mmax2Editor(path)
    imported = reimport(editor, path)
    assert editor.markables["markable_1"]["nptype"] == "antecedent"
    assert summarize_annotation(imported) == summarize_annotation(document)


def test_a_label_that_equals_the_withheld_suggestion_is_manual(mmax_path):
    editor = Mmax2Editor(mmax_path)
    editor.set_values("markable_7", type="pleonastic")
    markable = reimport(editor, mmax_path).by_key["coref", "markable_7"]
    assert (markable.values["type"], markable.get_origin("type")) == ("pleonastic", "manual")


@pytest.mark.parametrize(
    ("markable_id", "values", "expected"),
    [
        ("markable_4", {"antecedent": "markable_1"}, ["Ida", "She", "her"]),
        ("markable_6", {"antecedent": "empty"}, ["a nurse", "She"]),
        ("markable_6", {"type": "pleonastic"}, ["a nurse", "She"]),
    ],
)
def test_a_derived_set_does_not_outlive_its_pointer(mmax_path, markable_id, values, expected):
    editor = Mmax2Editor(mmax_path)
    editor.set_values(markable_id, **values)
    assert get_chain_words(reimport(editor, mmax_path)) == [expected, ["they", "them"]]


def test_a_new_markable_inherits_nothing_with_a_reused_id(mmax_path):
    editor = Mmax2Editor(mmax_path)
    editor.delete("markable_10")
    assert editor.create("word_13") == "markable_10"
    markable = reimport(editor, mmax_path).by_key["coref", "markable_10"]
    assert (markable.span, markable.comment, markable.unsure) == (((12, 13),), "", False)


def test_a_resized_markable_keeps_its_comment(mmax_path):
    editor = Mmax2Editor(mmax_path)
    editor.set_values("markable_10", span="word_24..word_25")
    assert reimport(editor, mmax_path).by_key["coref", "markable_10"].comment == "whose van?"


def test_records_follow_their_markables_past_an_inserted_word(tmp_path):
    path = export_document(tmp_path)
    words_file = path.parent / "Basedata/story_words.xml"
    words_file.write_text(
        words_file.read_text().replace("Ida</word>", 'Ida</word><word id="word_1.5">Lee</word>')
    )
    reader = open_corpus(path)
    imported, notes, *_ = reader.read(reader.paths[0])
    assert any("its words were changed" in note for note in notes)
    assert imported.by_key["coref", "markable_10"].comment == "whose van?"
    assert imported.by_key["coref", "markable_2"].head is None


def test_a_pointer_does_not_undo_an_edit_of_the_set(tmp_path):
    editor = Mmax2Editor(path := export_document(tmp_path))
    editor.add_to_set("markable_4", "markable_1")
    editor.add_to_set("markable_10", "markable_9")
    expected = [["Ida", "She"], ["a nurse", "her"], ["they", "them", "the old van"]]
    assert get_chain_words(reimport(editor, path)) == expected


def test_a_pointer_drawn_in_mmax2_gets_its_set_in_the_next_export(mmax_path, tmp_path):
    editor = Mmax2Editor(mmax_path)
    editor.set_values("markable_8", type="anaphoric", antecedent="markable_2")
    second_export = export_document(tmp_path / "second", reimport(editor, mmax_path))
    check_mmax2_can_open(second_export, strict=True)
    assert sorted(Mmax2Editor(second_export).get_set_members("markable_8")) == ["markable_2", "markable_8"]


def test_a_pointer_that_mmax2_cannot_show_survives_its_validation(tmp_path):
    document = build_document(
        TOKENS, [*MARKABLES[:2], build_pronoun(5, 9, antecedent="markable_1;markable_2")]
    )
    editor = Mmax2Editor(path := export_document(tmp_path, document))
    imported = reimport(editor, path)
    assert "antecedent" not in editor.markables["markable_5"]
    assert summarize_annotation(imported) == summarize_annotation(document)


@pytest.mark.parametrize("deleted", [False, True])
def test_a_suggested_link_lasts_as_long_as_its_target(tmp_path, deleted):
    suggestion = premark(build_pronoun(8, 18, type="anaphoric", antecedent="markable_10"))
    editor = Mmax2Editor(
        path := export_document(
            tmp_path, build_document(TOKENS, [suggestion, build_noun_phrase(9, (0, 1)), MARKABLES[9]])
        )
    )
    if deleted:
        editor.delete("markable_10")
        editor.create("word_3", mention="np")
    markable = reimport(editor, path).by_key[suggestion.key]
    assert markable.get_relation("antecedent") == ("" if deleted else "markable_10")


def test_a_disputed_value_without_a_placeholder_never_reads_as_the_first_value(tmp_path):
    disputed = build_pronoun(4, 7, type="anaphoric", split="simple antecedent")
    document = build_document(
        TOKENS, [replace(disputed, origins={"split": "automatic"})], scheme="parcorfull"
    )
    editor = Mmax2Editor(path := export_document(tmp_path, document))
    check_mmax2_can_open(path, strict=True)
    imported = reimport(editor, path)
    assert read_raw_content(path)["coref"][0]["split"] == "unlabelled"
    assert (imported.scheme, summarize_annotation(imported)) == (
        document.scheme,
        summarize_annotation(document),
    )
    (path.parent / "Parcor").rename(tmp_path / "elsewhere")
    foreign = read_document(path)
    assert {"split", "antetype"}.isdisjoint(standing(foreign, foreign.mentions[0]).values)


def test_links_are_reconciled_whatever_the_scheme_calls_them(tmp_path):
    renamed = rename_document(DOCUMENT)
    editor = Mmax2Editor(path := export_document(tmp_path, renamed))
    editor.set_values("markable_4", **{renamed.scheme.rules.roles.pointer: "markable_1"})
    assert get_chain_words(reimport(editor, path)) == [["Ida", "She", "her"], ["they", "them"]]


class NativeEditor:
    """The same edits on our own markables, where a link is a pointer alone."""

    def __init__(self):
        self.markables = {markable.id: markable for markable in MARKABLES}

    def set_values(self, markable_id, **values):
        """A manual value that no longer applies is dropped, and a suggestion waits."""
        markable = self.markables[markable_id]
        origins = {name: origin for name, origin in markable.origins.items() if name not in values}
        markable = replace(markable, values=markable.values | values, origins=origins)
        applicable = DOCUMENT.scheme.rules.get_applicable_attributes(markable, TOKENS.get_form(markable.span))
        retained_values = {
            name: value for name, value in markable.values.items() if name in applicable or name in origins
        }
        self.markables[markable_id] = replace(markable, values=retained_values)

    def get_sources(self, markable_id):
        return [
            markable.id
            for markable in self.markables.values()
            if ("coref", markable_id) in markable.get_targets("antecedent")
        ]

    def delete(self, markable_id):
        for source_id in self.get_sources(markable_id):
            targets = [
                target_id
                for _, target_id in self.markables[source_id].get_targets("antecedent")
                if target_id != markable_id
            ]
            self.set_values(source_id, antecedent=";".join(targets) or "empty")
        del self.markables[markable_id]

    def is_chain_end(self, markable_id):
        """Deleting another member leaves a chain held by its set, which separate tests cover."""
        single_links = [
            source_id
            for source_id in self.get_sources(markable_id)
            if len(self.markables[source_id].get_targets("antecedent")) == 1
        ]
        return (
            len(single_links) + bool(self.markables[markable_id].get_relation("antecedent")) < 2
            and len(single_links) < 2
        )


EDITS = st.one_of(
    st.tuples(
        st.just("label"), st.sampled_from(PRONOUN_IDS), st.sampled_from(["pleonastic", "event", "anaphoric"])
    ),
    st.tuples(
        st.just("link"),
        st.sampled_from(PRONOUN_IDS),
        st.lists(st.sampled_from(NOUN_PHRASE_IDS + PRONOUN_IDS), max_size=2, unique=True),
    ),
    st.tuples(
        st.just("delete"), st.sampled_from(NOUN_PHRASE_IDS + PRONOUN_IDS + ["markable_10"] * 3), st.none()
    ),
    st.tuples(st.just("create"), st.none(), st.sampled_from([12, 16, 19])),
    st.tuples(st.just("resize"), st.just("markable_10"), st.sampled_from([21, 23])),
)


@settings(max_examples=150)
@example(edits=[("link", "markable_4", ["markable_6"])])
@given(st.lists(EDITS, max_size=6))
def test_edits_in_mmax2_equal_the_same_edits_made_here(tmp_path_factory, edits):
    path = export_document(tmp_path_factory.mktemp("edits"))
    mmax2, native, created_ids = Mmax2Editor(path), NativeEditor(), set()
    for action, markable_id, argument in edits:
        if action == "create":
            created_ids.add(new_id := mmax2.create(f"word_{argument + 1}", mention="np"))
            native.markables[new_id] = Markable(
                id=new_id, span=((argument, argument + 1),), values={"mention": "np"}
            )
        elif markable_id not in native.markables or markable_id in created_ids:
            continue
        elif action == "resize":
            mmax2.set_values(markable_id, span=f"word_{argument + 1}..word_25")
            native.markables[markable_id] = replace(native.markables[markable_id], span=((argument, 25),))
        elif action == "label":
            for editor in (mmax2, native):
                editor.set_values(markable_id, type=argument)
        elif action == "link":
            targets = [
                target_id
                for target_id in argument
                if target_id in native.markables and target_id != markable_id
            ]
            for editor in (mmax2, native):
                editor.set_values(markable_id, type="anaphoric", antecedent=";".join(targets) or "empty")
        elif native.is_chain_end(markable_id) and len(mmax2.get_set_members(markable_id)) < 3:
            for editor in (mmax2, native):
                editor.delete(markable_id)
    expected = replace(DOCUMENT, markables=list(native.markables.values()))
    assert summarize_annotation(reimport(mmax2, path)) == summarize_annotation(expected)


@pytest.mark.parametrize(
    ("markable_id", "expected"), [("markable_4", ["a nurse", "her"]), ("markable_3", ["She", "her"])]
)
def test_deleting_a_member_keeps_the_rest_of_its_chain(tmp_path, markable_id, expected):
    editor = Mmax2Editor(mmax_path := export_document(tmp_path))
    editor.delete(markable_id)
    assert expected in get_chain_words(reimport(editor, mmax_path))
