import msgspec
import pytest

from corpus.errors import InputError
from corpus.formats.encoding import decode_text, split_lines
from corpus.formats.json import parse_json

SHORT = [
    ("de", "Sie ist schön."),
    ("de", "Die Straße ist für ihn zu groß."),
    ("de", "„Öffne es“, sagte er – und ging."),
    ("fr", "Ils sont perdus à jamais."),
    ("fr", "Où est-elle allée ? C’est l’œuvre d’un élève."),
    ("pt", "Ele não está lá."),
    ("pt", "A ação é dela."),
    ("en", "She didn’t say “no”."),
]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "mac-roman", "utf-16", "utf-16-le", "utf-16-be"]
)
@pytest.mark.parametrize(("language", "text"), SHORT)
def test_short_texts_read_the_same_in_every_usual_encoding(language, text, encoding):
    assert decode_text(text.encode(encoding), "a.txt", language=language)[0] == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_umlaut_may_come_late(encoding):
    text = "Das ist ein Satz ohne Umlaut.\n" * 20_000 + "Die Brücke ist schön.\n"
    assert decode_text(text.encode(encoding), "a.txt", language="de") == (text, encoding)


def test_other_scripts_are_detected():
    text = "Старый мост закрыли в мае, и теперь он снова открыт."
    assert decode_text(text.encode("cp1251"), "a.txt", language="ru") == (text, "cp1251")


def test_a_named_encoding_wins():
    assert decode_text(b"c\xbdur", "a.txt", "latin9") == ("cœur", "iso8859-15")


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"gut\nsch\xf6n", "utf-8", "a.txt, line 2: this is not UTF-8 text"),
        (b"gut", "klingon", "'klingon' is not an encoding"),
        (b"gut", "zip", "'zip' is not an encoding"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "", "not a text file"),
    ],
)
def test_bad_bytes_and_names_are_explained(content, encoding, message):
    with pytest.raises(InputError, match=message):
        decode_text(content, "a.txt", encoding)


@pytest.mark.parametrize("repeat_count", [1, 30])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "line",
    [
        "Er würde es tun.",
        "She didn’t go.",
        "Il va à Paris.",
        "Eski köprü kapatıldı.",
        "Старый мост закрыли в мае.",
        "Η παλιά γέφυρα έκλεισε.",
        "旧桥五月关闭了，现在又重新开放了。",
    ],
)
def test_utf8_with_one_foreign_byte_is_refused_with_its_line(line, line_end, repeat_count):
    content = (line + line_end).encode() * repeat_count + b"Das war sch\xf6n."
    with pytest.raises(InputError, match="0xF6 after 'Das war sch'") as raised:
        decode_text(content, "a.txt")
    assert raised.value.line == repeat_count + 1


def test_windows_1252_with_one_utf8_line_is_refused():
    content = "Die Brücke ist schön, für Fußgänger.\n".encode("cp1252") * 20 + "Er käme.".encode()
    with pytest.raises(InputError, match="line 1: this is not UTF-8"):
        decode_text(content, "a.txt", language="de")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "„Das ist zu groß“, sagte er. »Viel Spaß« und Gruß… Schön."),
        ("cp1252", "«\u00a0L’ÉTÉ\u00a0» est déjà\u00a0là… Un café\u00a0» et un thé…"),
        ("cp1251", "Её старый мост закрыли в мае, и теперь он снова открыт."),
        ("gb18030", "旧桥五月关闭了，现在又重新开放了。\n骑自行车的人很喜欢它，他们写了很多信。"),
    ],
)
def test_legacy_text_that_resembles_utf8_is_read(encoding, text):
    assert decode_text(text.encode(encoding), "a.txt")[0] == text


def test_json_names_the_line_of_a_foreign_byte():
    with pytest.raises(msgspec.DecodeError, match=r"line 2: .* 0xF6"):
        parse_json(b'["gut",\n"sch\xf6n"]', list[str])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\rb\nc\n", ["a b", "c"]),
        ("a\rb\r\nc\r\n", ["a b", "c"]),
        ("a\r\r\nb\r\r\n", ["a", "b"]),
        ("a\r\rb\rc\n", ["a", "", "b", "c"]),
        ("a\x0cb\u2028c\n\nd", ["a\x0cb\u2028c", "", "d"]),
    ],
)
def test_a_lone_carriage_return_ends_a_line_only_where_most_lines_end_so(text, expected):
    assert split_lines(text) == expected
