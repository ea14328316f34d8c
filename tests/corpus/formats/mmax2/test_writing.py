import re
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from msgspec.structs import replace

from corpus.antecedents import antecedents
from corpus.formats.mmax2 import open_corpus, read_document, write_documents
from corpus.markable import Markable
from corpus.schemes import BUILT_IN_SCHEMES
from tests.support.builders import build_pronoun, build_story
from tests.support.mmax_files import (
    COMMON_PATHS,
    LEVEL_FILE,
    SCHEME,
    WORDS_FILE,
    build_markables_xml,
    build_mmax_files,
    build_words_xml,
    check_mmax2_can_open,
    read_raw_content,
    read_support_files,
    write_files,
)


def export_document(directory, document, **options):
    return (
        write_files(directory, write_documents([document], **options))
        / document.language.upper()
        / f"{document.name}.mmax"
    )


def replace_markables(document, *markables):
    return replace(
        document,
        markables=list((document.by_key | {markable.key: markable for markable in markables}).values()),
    )


def build_linked_story(**options):
    return replace_markables(
        build_story(**options),
        build_pronoun(3, 5, type="anaphoric", antecedent="markable_1;markable_2", split="split reference"),
        build_pronoun(4, 8, type="anaphoric", antecedent="markable_1"),
        build_pronoun(5, 12, type="anaphoric", antecedent="markable_2"),
    )


TEXT = st.text(st.sampled_from("aZ ß&<>\"'\n\t😀\u0301م"), max_size=5)


@st.composite
def generate_mmax_files(draw):
    numbers = sorted(draw(st.sets(st.integers(0, 60), min_size=1, max_size=12)))
    ids = [
        f"word_{number // 2}{draw(st.sampled_from(['.5', 'a'])) if number % 2 else ''}" for number in numbers
    ]
    word = st.sampled_from(range(len(ids)))
    fragment = word.map(ids.__getitem__) | st.tuples(word, word).map(
        lambda bounds: f"{ids[min(bounds)]}..{ids[max(bounds)]}"
    )
    values = st.fixed_dictionaries(
        {"span": st.lists(fragment, min_size=1, max_size=3).map(",".join)},
        optional={
            "Mention": st.sampled_from(["np", "PRONOUN", "outside the scheme"]),
            "type": st.sampled_from(["none", "Anaphoric", ""]),
            "coref_class": st.sampled_from(["set_1", "set_2", "empty", ""]),
            "note": TEXT,
            "UnKnown": TEXT,
        },
    )
    markables = draw(st.dictionaries(st.integers(0, 999), values, max_size=8))
    lines = [
        " ".join(
            f"{name}={quoteattr(value)}"
            for name, value in ({"id": f"markable_{number}"} | attributes).items()
        )
        for number, attributes in markables.items()
    ]
    words = [(word_id, escape(draw(TEXT))) for word_id in ids]
    return build_mmax_files(**{WORDS_FILE: build_words_xml(*words), LEVEL_FILE: build_markables_xml(*lines)})


@given(generate_mmax_files())
def test_generated_documents_survive_the_round_trip(tmp_path_factory, files):
    directory = tmp_path_factory.mktemp("trip")
    original = write_files(directory / "EN", files) / "fox.mmax"
    exported = export_document(directory / "out", read_document(original))
    assert read_raw_content(exported) == read_raw_content(original)
    check_mmax2_can_open(exported, strict=False)
    assert dict(write_documents([read_document(exported)])) == dict(
        write_documents([read_document(original)])
    )


def test_schemes_hints_customizations_and_stylesheets_are_carried_through(tmp_path):
    carried = {
        "Schemes/coref.xml": build_mmax_files()["Schemes/coref.xml"].replace(
            'name="Type"', 'name="Type" description="type.html"'
        ),
        "Schemes/type.html": "<p>Hint</p>",
        "Customizations/colours.xml": b"<customization/><!-- \xe4 -->",
        "Styles/view.xsl": '<xsl:include href="part.xsl"/> not even XML',
        "Styles/part.xsl": '<xsl:include href="view.xsl"/>',
    }
    words = build_mmax_files()[WORDS_FILE].replace('id="word_2"', 'id="word_2" pos="NN"')
    original = write_files(tmp_path / "EN", build_mmax_files(**carried, **{WORDS_FILE: words})) / "fox.mmax"
    exported = export_document(tmp_path / "out", read_document(original))
    assert read_support_files(exported) == read_support_files(original)
    assert all(
        (exported.parent / path).read_bytes() == (original.parent / path).read_bytes() for path in carried
    )
    assert read_raw_content(exported)["words"][1] == ({"id": "word_2", "pos": "NN"}, "fox")


def test_one_edit_changes_only_what_was_edited(tmp_path):
    original = write_files(tmp_path / "EN", build_mmax_files()) / "fox.mmax"
    document = read_document(original)
    [mention] = document.pronouns
    expected = read_raw_content(original)
    expected["coref"][1]["note"] = "R&D"
    with_note = replace_markables(document, replace(mention, values=mention.values | {"note": "R&D"}))
    assert read_raw_content(export_document(tmp_path / "noted", with_note)) == expected
    expected = read_raw_content(original)
    expected["coref"][1]["span"] = "word_4..word_5,word_7"
    assert (
        read_raw_content(
            export_document(
                tmp_path / "wider", replace_markables(document, replace(mention, span=((3, 5), (6, 7))))
            )
        )
        == expected
    )


def test_a_set_left_with_one_member_is_dissolved(tmp_path):
    document = read_document(write_files(tmp_path / "EN", build_mmax_files()) / "fox.mmax")
    [remaining] = read_raw_content(
        export_document(tmp_path / "out", replace(document, markables=document.markables[:1]))
    )["coref"]
    assert remaining["coref_class"] == "empty"


def test_a_new_span_on_a_repeated_word_id_keeps_its_words(tmp_path):
    words = build_words_xml(("word_1", "The"), ("word_2", "fox"), ("word_2", "knew"), ("word_4", "it"))
    document = read_document(
        write_files(tmp_path / "EN", build_mmax_files(**{WORDS_FILE: words})) / "fox.mmax"
    )
    reimported = read_document(
        export_document(
            tmp_path / "out", replace_markables(document, Markable(id="markable_9", span=((2, 3),)))
        )
    )
    assert [reimported.tokens.text(markable.span) for markable in reimported.markables] == [
        "The fox",
        "it",
        "knew",
    ]


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("scheme", BUILT_IN_SCHEMES)
def test_a_built_in_scheme_opens_in_mmax2_and_round_trips(tmp_path, scheme, language):
    document = build_story(scheme=scheme, language=language)
    exported = export_document(tmp_path, document)
    check_mmax2_can_open(exported, strict=True)
    reimported = read_document(exported)
    assert (reimported.scheme, reimported.tokens, reimported.mentions) == (
        document.scheme,
        document.tokens,
        document.mentions,
    )


def test_a_split_reference_does_not_fuse_chains(tmp_path):
    exported = export_document(tmp_path, build_linked_story())
    check_mmax2_can_open(exported, strict=True)
    john, mary, they, he, she = (
        attributes.get("coref_class") for attributes in read_raw_content(exported)["coref"]
    )
    assert (john, mary, they) == (he, she, None)
    assert len({john, mary, None}) == 3
    reimported = read_document(exported)
    links = [
        [reimported.tokens.text(antecedent.span) for antecedent in antecedents(reimported, mention)]
        for mention in reimported.pronouns
    ]
    assert links == [["John", "Mary"], ["John"], ["Mary"]]
    assert dict(write_documents([reimported])) == dict(write_documents([build_linked_story()]))


SUGGESTION = replace(
    build_pronoun(4, 8, type="pleonastic", position="subject"),
    origins=dict.fromkeys(["mention", "type", "position"], "automatic"),
    comment="Really?",
    unsure=True,
)


def test_a_suggestion_is_written_as_unlabelled_and_is_not_lost(tmp_path):
    exported = export_document(tmp_path, replace_markables(build_story(), SUGGESTION))
    assert read_raw_content(exported)["coref"][3] == {
        "id": "markable_4",
        "span": "word_9",
        "mention": "pronoun",
        "type": "none",
    }
    assert read_document(exported).by_key[SUGGESTION.key] == SUGGESTION


def test_a_value_chosen_in_mmax2_is_manual(tmp_path):
    exported = export_document(tmp_path, replace_markables(build_story(), SUGGESTION))
    level = exported.parent / "Markables/story_coref_level.xml"
    level.write_text(level.read_text().replace('type="none"', 'type="event"'))
    reimported = read_document(exported).by_key[SUGGESTION.key]
    assert (reimported.values["type"], reimported.get_origin("type")) == ("event", "manual")


def test_names_and_schemes_never_collide(tmp_path):
    documents = [
        build_story(name="../a"),
        build_story(name="../A"),
        build_story(name="b", scheme="parcor-written"),
    ]
    write_files(tmp_path, write_documents(documents))
    paths = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.mmax"))
    assert paths == ["EN/_._A-2.mmax", "EN/_._a.mmax", "EN/scheme-parcor-written/b.mmax"]
    assert read_document(tmp_path / paths[1]).name == "../a"
    assert read_document(tmp_path / paths[0]).name == "../A"
    assert read_document(tmp_path / paths[2]).scheme.name == "parcor-written"


def test_our_stylesheet_draws_brackets_and_lines(tmp_path):
    """Run the stylesheet as MMAX2 does, with stubs for its Java functions."""
    directory = export_document(tmp_path, build_story()).parent
    markables = [
        element
        for path in sorted(directory.glob("Markables/*_[cs]*.xml"))[::-1]
        for element in etree.parse(path).getroot()
    ]

    def build_boundary_lookup(boundary_index):
        return lambda _, ids: [
            element for element in markables if element.get("span").split("..")[boundary_index] == ids[0]
        ]

    functions = {
        "registerDiscourseElement": lambda _, word_id: "",
        "setDiscourseElementStart": lambda _: "",
        "setDiscourseElementEnd": lambda _: "",
        "getStartedMarkables": build_boundary_lookup(0),
        "getEndedMarkables": build_boundary_lookup(-1),
        "addLeftMarkableHandle": lambda _, level, markable_id, text: text,
        "addRightMarkableHandle": lambda _, level, markable_id, text: text,
    }
    extensions = {
        ("org.eml.MMAX2.discourse.MMAX2DiscourseLoader", name): function
        for name, function in functions.items()
    }
    transform = etree.XSLT(etree.parse(directory / "Styles/parcor.xsl"), extensions=extensions)
    text = str(transform(etree.parse(directory / "Basedata/story_words.xml")))
    assert text == "\n[John] met [Mary] , and [they] talked . \n[He] asked , and [she] answered . "


@pytest.mark.parametrize(
    "name", ["The repair café", "Доклад", "演讲", "a.mmax.b", "100% [draft] #2", "nul", "😀"]
)
def test_paths_are_ascii_and_the_import_restores_the_names(tmp_path, name):
    renamed = build_story(name=f"{name} 2", scheme="parcor-written")
    documents = [build_story(name=name), replace(renamed, scheme=replace(renamed.scheme, name="schéma.mmax"))]
    files = dict(write_documents(documents))
    for path in files:
        assert re.fullmatch(r"[A-Za-z0-9 ./_-]+", path)
        assert ".mmax" not in path.removesuffix(".mmax")
        assert "/nul." not in path
    reader = open_corpus(write_files(tmp_path, files))
    assert {(document.name, document.scheme.name) for document in reader} == {
        (name, "parcor-spoken"),
        (f"{name} 2", "schéma.mmax"),
    }
    reader.filter_by_name(name)
    assert [document.name for document in reader] == [name]


def test_carried_files_and_levels_get_ascii_names(tmp_path):
    layout = (
        COMMON_PATHS.replace("coref.xml", "schéma.xml")
        .replace("view.xsl", "vué.xsl")
        .replace("$_coref", "$_réf")
    )
    files = build_mmax_files(
        **{"common_paths.xml": layout, "Schemes/schéma.xml": SCHEME, "Styles/vué.xsl": "<style/>"}
    )
    files["Markables/fox_réf_level.xml"] = files.pop(LEVEL_FILE)
    original = write_files(tmp_path / "EN", files) / "fox.mmax"
    exported = export_document(tmp_path / "out", read_document(original))
    assert all(path.name.isascii() for path in (tmp_path / "out").rglob("*"))
    assert read_raw_content(exported) == read_raw_content(original)
    assert read_support_files(exported)["schema.xml"] == SCHEME.encode()
    check_mmax2_can_open(exported, strict=False)


def test_a_pronoun_without_a_function_matches_the_highlighting_rule(tmp_path):
    exported = export_document(tmp_path, build_story())
    rules = etree.parse(exported.parent / "Customizations/coref_customization.xml").getroot()
    [pattern] = [rule.get("pattern") for rule in rules if "background" in rule.get("style")]
    conditions = dict(re.findall(r"(\w+)=\{(.*?)\}", pattern))
    highlighted = [
        markable["id"]
        for markable in read_raw_content(exported)["coref"]
        if conditions.items() <= markable.items()
    ]
    assert highlighted == ["markable_3", "markable_4", "markable_5"]
