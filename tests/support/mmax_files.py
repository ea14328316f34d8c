"""MMAX2 files for tests, and a reader of them that shares no code with the product's."""

import re
from pathlib import Path
from xml.etree import ElementTree

SCHEME = """<annotationscheme>
<attribute id="m" name="Mention" type="nominal_button">
  <value id="v" name="none"/><value id="v" name="Pronoun" next="t"/><value id="v" name="np"/>
</attribute>
<attribute id="t" name="Type"><value id="v" name="none"/><value id="v" name="Anaphoric"/></attribute>
<attribute id="c" name="Coref_class" type="markable_set"><value id="v" name="Coref_class"/></attribute>
<attribute id="n" name="note" type="freetext"><value id="v" name="note"/></attribute>
</annotationscheme>"""

COMMON_PATHS = """<common_paths>
<basedata_path>Basedata/</basedata_path><markable_path>Markables/</markable_path>
<scheme_path>Schemes/</scheme_path><style_path>Styles/</style_path>
<customization_path>Customizations/</customization_path>
<views><stylesheet>view.xsl</stylesheet></views>
<annotations>
<level name="coref" schemefile="coref.xml" customization_file="colours.xml">$_coref_level.xml</level>
</annotations>
</common_paths>"""

WORDS_FILE = "Basedata/fox_words.xml"
LEVEL_FILE = "Markables/fox_coref_level.xml"


def build_words_xml(*words):
    """Return a words file. Each of `words` is a text, or a tuple of id and text."""
    pairs = [
        word if isinstance(word, tuple) else (f"word_{number}", word) for number, word in enumerate(words, 1)
    ]
    return (
        "<words>\n" + "".join(f'<word id="{word_id}">{text}</word>\n' for word_id, text in pairs) + "</words>"
    )


def build_markables_xml(*markables):
    lines = "".join(f"<markable {attributes}/>\n" for attributes in markables)
    return f'<markables xmlns="www.eml.org/NameSpaces/coref">\n{lines}</markables>'


def build_mmax_files(**changes):
    """Return the files of a small document by path. A value of None in `changes` removes that file."""
    files = {
        "fox.mmax": "<mmax_project>\n<words>fox_words.xml</words>\n</mmax_project>",
        "common_paths.xml": COMMON_PATHS,
        "Schemes/coref.xml": SCHEME,
        WORDS_FILE: build_words_xml("The", "fox", "knew", "it", "was", "seen", "."),
        LEVEL_FILE: build_markables_xml(
            'id="markable_1" span="word_1..word_2" mention="np" coref_class="set_1"',
            'id="markable_2" span="word_4..word_4" Mention="PRONOUN" type="anaphoric" coref_class="set_1"',
        ),
    } | changes
    return {path: content for path, content in files.items() if content is not None}


def write_files(directory, files):
    for path, content in dict(files).items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory


def _read_layout(mmax_path):
    root = ElementTree.parse(mmax_path.parent / "common_paths.xml").getroot()

    def resolve_path(kind, name):
        return mmax_path.parent / (root.findtext(f"{kind}_path") + name).replace("\\", "/")

    return root, resolve_path


def read_raw_content(mmax_path):
    """Return the words and each level's markables, exactly as the files have them."""
    mmax_path = Path(mmax_path)
    root, resolve_path = _read_layout(mmax_path)
    words = ElementTree.parse(
        resolve_path("basedata", ElementTree.parse(mmax_path).findtext("words"))
    ).getroot()
    content = {"words": [(word.attrib, word.text or "") for word in words]}
    for level in root.iter("level"):
        path = resolve_path("markable", level.text.replace("$", mmax_path.stem))
        elements = ElementTree.parse(path).getroot().findall(".//{*}markable") if path.exists() else []
        content[level.get("name")] = [
            {name: value for name, value in element.items() if name != "mmax_level"} for element in elements
        ]
    return content


def read_support_files(mmax_path):
    root, resolve_path = _read_layout(Path(mmax_path))
    named = [("style", element.text) for element in root.iter("stylesheet")]
    for level in root.iter("level"):
        named += [("scheme", level.get("schemefile")), ("customization", level.get("customization_file"))]
    return {
        name: resolve_path(kind, name).read_bytes()
        for kind, name in named
        if name and resolve_path(kind, name).exists()
    }


def check_mmax2_can_open(mmax_path, *, strict):
    """Assert that MMAX2 can open the files. `strict` adds the rules for ids and values of MMAX2 1.15."""
    root, resolve_path = _read_layout(mmax_path)
    assert resolve_path("style", root.findtext("views/stylesheet")).is_file()
    words = resolve_path("basedata", ElementTree.parse(mmax_path).findtext("words"))
    assert b'<!DOCTYPE words SYSTEM "words.dtd">' in words.read_bytes()
    assert "ID #REQUIRED" in (words.parent / "words.dtd").read_text()
    ids = [word.get("id") for word in ElementTree.parse(words).getroot()]
    if strict:
        numbers = [float(word_id.removeprefix("word_")) for word_id in ids]
        assert numbers == sorted(set(numbers))
    assert root.findall("annotations/level")
    for level in root.iter("level"):
        assert resolve_path("customization", level.get("customization_file")).is_file()
        attributes = ElementTree.parse(resolve_path("scheme", level.get("schemefile"))).getroot()
        path = resolve_path("markable", level.text.replace("$", mmax_path.stem))
        assert b'<!DOCTYPE markables SYSTEM "markables.dtd">' in path.read_bytes()
        assert (path.parent / "markables.dtd").is_file()
        markables = ElementTree.parse(path).getroot()
        assert re.fullmatch(r"\{.+\}markables", markables.tag)
        assert {markable.get("mmax_level") for markable in markables} <= {level.get("name")}
        assert {
            word_id for markable in markables for word_id in re.split(r",|\.\.", markable.get("span"))
        } <= set(ids)
        if strict:
            _check_values(markables, attributes)


def _check_values(markables, attributes):
    assert all(re.fullmatch(r"markable_\d+", markable.get("id")) for markable in markables)
    assert len({attribute.get("name").lower() for attribute in attributes}) == len(attributes)
    next_ids = {
        next_id
        for value in attributes.iter("value")
        for next_id in value.get("next", "").split(",")
        if next_id
    }
    assert next_ids <= {attribute.get("id") for attribute in attributes}
    for attribute in attributes:
        used = [
            markable.get(attribute.get("name"))
            for markable in markables
            if markable.get(attribute.get("name"))
        ]
        if attribute.get("type").startswith("nominal"):
            assert set(used) <= {value.get("name") for value in attribute}
        if attribute.get("type") == "markable_set":
            assert all(
                name == "empty" or (re.fullmatch(r"set_\d+", name) and used.count(name) > 1) for name in used
            )
