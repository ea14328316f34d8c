import pytest

from corpus.pipeline.segment import segment


@pytest.mark.parametrize(("hyphen", "apostrophe"), [("-", "'"), ("\u2011", "\u02bc"), ("\u2010", "\u2019")])
@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("fr", ["Viendra", "-t-elle", "puisqu'", "il", "part"]),
        ("fr", ["Donne", "-le", "-lui"]),
        ("en", ["It", "'s"]),
        ("pt", ["Viu", "-a"]),
    ],
)
def test_typographic_hyphens_and_apostrophes_split_like_ascii(language, expected, hyphen, apostrophe):
    text = " ".join(expected).replace(" -", "-").replace(" '", "'").replace("' ", "'")
    table = str.maketrans("-'", hyphen + apostrophe)
    assert segment([[text.translate(table)]], language).words == [word.translate(table) for word in expected]
