import pytest

from corpus.formats.raw.model import RawReadOptions, RawSource
from corpus.formats.raw.reader import read_texts
from tests.support.raw_texts import (
    ENGLISH,
    GERMAN,
    encode_lines,
    encode_zip,
    get_error_message,
    get_pieces,
    read_raw_file,
)


def build_segments(sentences, first_id=1):
    return "".join(f'<seg id="{index}"> {text} </seg>\n' for index, text in enumerate(sentences, first_id))


def build_sgml(element, attributes, sentences):
    documents = (
        f'<DOC sysid="ref" docid="{name}" origlang="fr">\n<p>\n{build_segments(segments)}</p>\n</DOC>\n'
        for name, segments in (("city.1", sentences[:2]), ("city.2", sentences[2:]))
    )
    return f"<{element} {attributes}>\n{''.join(documents)}</{element}>\n".encode()


SOURCE = build_sgml("srcset", 'setid="t" srclang="any"', ENGLISH)
REFERENCE = build_sgml("refset", 'setid=t srclang="any" trglang=de', GERMAN)
DOCUMENTS = {
    "city.1": {"en": ENGLISH[:2], "de": GERMAN[:2]},
    "city.2": {"en": ENGLISH[2:], "de": GERMAN[2:]},
}
WMT_XML = f"""<?xml version='1.0' encoding='utf-8'?>
<dataset id="test"><collection id="general"><doc id="city.1" origlang="en">
<src lang="en"><p>{build_segments(ENGLISH)}</p></src>
<hyp system="engine" lang="de"><p>{build_segments(GERMAN[::-1])}</p></hyp>
<ref lang="de" translator="A"><p>{build_segments(GERMAN)}</p></ref>
<ref lang="de" translator="B"><p>{build_segments(GERMAN[::-1])}</p></ref>
</doc></collection></dataset>""".encode()


def read_sources(*sources, name=""):
    return read_texts([RawSource(*source) for source in sources], name=name, options=RawReadOptions())


def get_documents(reading):
    assert reading.problems == []
    return {
        text.name: {version.language: version.pieces for version in text.versions} for text in reading.texts
    }


@pytest.mark.parametrize(
    "sources",
    [
        [("a.sgm", SOURCE, "en"), ("b.sgm", REFERENCE, "de")],
        [("test-ende-src.en.sgm", SOURCE), ("test-ende-ref.de.sgm", REFERENCE)],
        [
            (
                "all.zip",
                encode_zip({"sgm/test-ende-src.en.sgm": SOURCE, "sgm/test-ende-ref.de.sgm": REFERENCE}),
            )
        ],
    ],
    ids=["named", "inferred", "zip"],
)
def test_each_document_is_a_text_aligned_by_segment(sources):
    reading = read_sources(*sources)
    assert get_documents(reading) == DOCUMENTS
    assert [version.rows for text in reading.texts for version in text.versions] == [[0, 1]] * 4


@pytest.mark.parametrize(
    ("name", "expected"),
    [("news", ["news city.1", "news city.2"]), ("city.2", ["city.2"]), ("news city.2", ["news city.2"])],
)
def test_a_name_is_a_prefix_or_picks_its_document(name, expected):
    documents = get_documents(read_sources(("b.sgm", REFERENCE, "de"), name=name))
    assert list(documents) == expected
    assert documents[expected[-1]] == {"de": GERMAN[2:]}


@pytest.mark.parametrize("file", ["test.en-de.xml", "all.zip"])
def test_wmt_xml_gives_the_source_and_the_first_reference(file):
    reading = read_raw_file(file, encode_zip({"test.en-de.xml": WMT_XML}) if file == "all.zip" else WMT_XML)
    assert get_pieces(reading) == {"en": ENGLISH, "de": GERMAN}
    assert reading.notes == ["test.en-de.xml: one translation for each language is read; left out: B, engine"]


def test_a_language_picks_its_side_of_wmt_xml():
    assert get_pieces(read_raw_file("a.xml", WMT_XML, "de")) == {"de": GERMAN}
    assert get_pieces(read_raw_file("a.xml", WMT_XML, languages=("en",))) == {"en": ENGLISH}
    assert "there is no French text, only en, de" in get_error_message(read_raw_file("a.xml", WMT_XML, "fr"))


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_iwslt_metadata_is_no_text(encoding):
    text = f"""<?xml version="1.0" encoding="{encoding}"?><mteval><refset srclang="english" trglang="german">
    <doc docid="7"><url>http://example.org/?a=1&b=2</url><description>Ein Vortrag.</description>
    <talkid>7</talkid><!-- <seg>Alt.</seg> -->
    {build_segments(["Die Brücke ist schön."], 412)}</doc></refset></mteval>"""
    reading = read_raw_file("talk.xml", text.encode(encoding))
    assert (get_pieces(reading), reading.notes) == ({"de": ["Die Brücke ist schön."]}, [])


def test_sgml_excerpts_keep_bare_signs_and_paragraphs():
    text = (
        "<p><seg id=1>R&D &amp; cut&copy, if a<b or x < 3.</seg></p><p><seg id=2/><seg>It is.</seg></p></doc>"
    )
    (version,) = read_raw_file("a.en", text.encode(), "en").texts[0].versions
    assert version.paragraphs == [["R&D & cut&copy, if a<b or x < 3."], ["It is."]]


def test_an_empty_segment_is_a_missing_translation():
    german = build_segments([GERMAN[0], "", *GERMAN[2:]]).encode()
    (text,) = read_sources(("a.en", build_segments(ENGLISH).encode(), "en"), ("a.de", german, "de")).texts
    assert [version.rows for version in text.versions] == [[0, 1, 2, 3], [0, 2, 3]]


def test_different_segment_ids_are_not_paired():
    english, german = build_segments(ENGLISH).encode(), build_segments(GERMAN, 2).encode()
    reading = read_sources(("a.en", english, "en"), ("a.de", german, "de"))
    assert [version.rows for version in reading.texts[0].versions] == [None, None]
    assert "aligned automatically" in reading.notes[0]


def test_documents_without_a_common_id_are_refused():
    reading = read_sources(("a.sgm", SOURCE, "en"), ("b.txt", encode_lines(GERMAN), "de"))
    assert "no id in common; a.sgm has 2, b.txt has 1" in get_error_message(reading)


@pytest.mark.parametrize(
    ("content", "language", "message"),
    [
        (b"<doc>\n<seg>It is.\n<seg>So.</seg>", "en", "line 2: this <seg> has no </seg>"),
        (b"<doc>\n<seg>It is.</seg>\nLost words\n</doc>", "en", "line 3: the text 'Lost words' is outside"),
        (SOURCE.replace(b"city.2", b"city.1"), "en", "'city.1' was used on line 4 already"),
        (SOURCE, "", "name its language"),
    ],
    ids=range(4),
)
def test_broken_markup_is_explained(content, language, message):
    assert message in get_error_message(read_raw_file("a.sgm", content, language))
