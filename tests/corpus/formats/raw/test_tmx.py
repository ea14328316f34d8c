import pytest

from tests.support.raw_texts import get_error_message, get_pieces, read_raw_file

TMX = """<?xml version="1.0" encoding="{}"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en-GB" segtype="sentence"/><body>
<tu><note>Not text.</note>
  <tuv xml:lang="DE-DE"><seg>Die <bpt i="1">&lt;b&gt;</bpt>Brücke<ept i="1">}}</ept> ist alt.</seg></tuv>
  <tuv xml:lang="en-GB"><seg>The <hi>bridge</hi>
    is old.</seg></tuv></tu>
<tu><tuv lang="en"><seg>It is weak.</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>It is shut.</seg></tuv><tuv xml:lang="de"><seg>Sie ist zu.</seg></tuv></tu>
</body></tmx>"""


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_units_without_their_formatting(encoding):
    reading = read_raw_file("a.tmx", TMX.format(encoding).encode(encoding))
    assert list(get_pieces(reading).items()) == [
        ("en", ["The bridge is old.", "It is weak.", "It is shut."]),
        ("de", ["Die Brücke ist alt.", "Sie ist zu."]),
    ]
    assert [version.rows for version in reading.texts[0].versions] == [[0, 1, 2], [0, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html/>", "not TMX"),
        ("<tmx><body/></tmx>", "is empty"),
        (TMX.replace(' lang="en"', ""), "line 8: xml:lang must name a language"),
        (TMX.replace("DE-DE", "en-US"), "two texts in the language 'en'"),
    ],
    ids=range(4),
)
def test_invalid_tmx_files_are_explained(text, message):
    assert message in get_error_message(read_raw_file("a.tmx", text.format("UTF-8").encode()))


def build_tmx(*units, encoding="UTF-8"):
    variants = (
        "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items())
        for unit in units
    )
    body = "".join(f"<tu>{unit}</tu>\n" for unit in variants)
    return f'<?xml version="1.0" encoding="{encoding}"?>\n<tmx><body>\n{body}</body></tmx>'.encode()


@pytest.mark.parametrize(
    "segment",
    [
        'She saw it<ph type="lb"/>there.',
        "She saw it<ph>&lt;br/&gt;</ph>there.",
        r"She saw it<ut>\line </ut>there.",
        # Trados
        '<bpt i="1" type="5" x="1"/>S<ept i="1"/>he saw it<ph x="2" type="7"/>there<ph x="3" type="8"/>.',
        # memoQ
        'She saw it<ph>&lt;mq:ch val="&#9;" /&gt;</ph>the<ph type="softhyphen"/>re.',
        "She saw<ph>&amp;nbsp;</ph>it there<ph>&amp;#46;</ph>",
        # OmegaT
        "&lt;f0&gt;She&lt;/f0&gt; saw&lt;x1/&gt;it&lt;br2/&gt;there&lt;x3/&gt;.",
        'She saw &lt;a href="b.html"&gt;it&lt;/a&gt; there.',
    ],
)
def test_inline_codes_separate_words_and_are_no_text(segment):
    assert get_pieces(read_raw_file("a.tmx", build_tmx({"en": segment}))) == {"en": ["She saw it there."]}


VARIANTS = {"en-GB": "She took the bus.", "pt-PT": "Ela apanhou o autocarro.", "PT-br": "Ela pegou o ônibus."}


@pytest.mark.parametrize(
    ("languages", "expected"),
    [
        (("en",), {"en": [VARIANTS["en-GB"]]}),
        (("en", "pt-BR"), {"en": [VARIANTS["en-GB"]], "pt": [VARIANTS["PT-br"]]}),
        (("pt-PT",), {"pt": [VARIANTS["pt-PT"]]}),
    ],
)
def test_regional_variants_are_chosen_by_tag(languages, expected):
    assert get_pieces(read_raw_file("a.tmx", build_tmx(VARIANTS), languages=languages)) == expected


@pytest.mark.parametrize(
    ("languages", "message"),
    [
        ((), "choose pt-PT or pt-BR"),
        (("pt",), "choose pt-PT or pt-BR"),
        (("pt-AO",), "only en-GB, pt-PT, pt-BR"),
    ],
)
def test_an_ambiguous_or_absent_variant_is_refused(languages, message):
    assert message in get_error_message(read_raw_file("a.tmx", build_tmx(VARIANTS), languages=languages))


def test_variants_in_different_units_are_one_document():
    content = build_tmx({"en-US": "It is old."}, {"eng": "It is weak."}, {"en-US": "It is shut."})
    assert get_pieces(read_raw_file("a.xml", content)) == {"en": ["It is old.", "It is weak.", "It is shut."]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (build_tmx({"en": "foot&#x1E;bridge"}), "line 3: the text holds the control character U+001E"),
        (build_tmx({"en": "foot\x0bbridge"}), "line 3: the text holds the control character U+000B"),
        (build_tmx({"en": "foot&nbsp;bridge"}), "write the character itself"),
        (build_tmx({"de": "Brücke"}, encoding="utf-16"), 'says encoding="utf-16", but'),
        (build_tmx({"de": "Brücke"}, encoding="ISO-8859-1"), 'says encoding="ISO-8859-1", but'),
        (build_tmx({"de": "Brücke"}, {"de": "sch?n"}).replace(b"?n", b"\xf6n"), "line 4: this is not UTF-8"),
    ],
    ids=range(6),
)
def test_xml_faults_have_a_cause_that_a_translator_can_fix(content, message):
    assert message in get_error_message(read_raw_file("a.tmx", content))
