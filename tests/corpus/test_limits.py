import re
import socket
from io import BytesIO
from pathlib import Path

import msgspec
import pytest

from corpus import limits
from corpus.errors import InputError
from corpus.formats import conllu, mmax2
from corpus.formats.files import ZipArchive, write_zip
from corpus.formats.json import parse_json
from corpus.formats.xml import parse_xml
from corpus.pipeline.segment import segment
from corpus.schemes.keys import build_editor_scheme
from tests.support.limit_cases import CASES, build_mmax_files

# Too large to build in a quick test.
LARGE = {"unpacked size", "file size", "number of files", "lines", "XML nodes", "tokens", "markables"}


def read_files(files):
    packed = BytesIO()
    write_zip(packed, ((f"EN/{path}", text) for path, text in files.items()))
    [document] = (conllu if "a.conllu" in files else mmax2).Reader(ZipArchive(packed, "case.zip"), "case.zip")
    return document


def test_the_page_states_every_limit():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text()
    stated = {
        name: int(number.replace(",", "")) * (2**20 if unit else 1)
        for number, unit, name in re.findall(r"\| ([\d,]+)( MB)? \| `([A-Z_]+)`", page)
    }
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name].refusal and name not in LARGE])
def test_a_file_past_a_limit_is_refused_with_the_cause(name):
    with pytest.raises(InputError, match=CASES[name].refusal):
        read_files(CASES[name].files())


@pytest.mark.parametrize(
    ("name", "files", "cause"),
    [
        ("FILE_LINES", {"a.conllu": "\n" * 3}, "2 lines"),
        ("XML_NODES", build_mmax_files(), "2 tags and attributes"),
        ("DOCUMENT_MARKABLES", build_mmax_files(3, ["w0"] * 3), "2 markables"),
    ],
)
def test_the_large_limits_hold_when_made_small(monkeypatch, name, files, cause):
    monkeypatch.setattr(limits, name, 2)
    with pytest.raises(InputError, match=cause):
        read_files(files)


@pytest.mark.parametrize(
    ("name", "count"), [("most overlap", 100), ("most crossing", 1000), ("cyclic next", 1)]
)
def test_a_file_at_a_limit_gets_in(name, count):
    assert len(read_files(CASES[name].files()).mentions) == count


def test_each_value_of_the_largest_scheme_has_its_own_key():
    values = (
        build_editor_scheme(read_files(CASES["most values"].files()).scheme)["level"].attributes[1].values
    )
    assert len({value.key for value in values}) == 10_000


def test_text_without_a_sentence_end_is_cut():
    assert read_files(build_mmax_files(12_000)).tokens.sentence_starts == [0, 5000, 10_000]
    assert segment([["Go on.", "on " * 12_000]], "en").sentence_starts == [0, 3, 5003, 10_003]


def test_nesting_is_refused_just_past_its_limit():
    assert parse_xml(b"<a>" * 256 + b"</a>" * 256, "file").tag == "a"
    with pytest.raises(InputError, match="256 deep"):
        parse_xml(b"<a>" * 257 + b"</a>" * 257, "file")
    assert parse_json(b"[" * 100 + rb'"\\", "[\"[\\u0000"' + b"]" * 100, list)
    with pytest.raises(msgspec.DecodeError, match="100 deep"):
        parse_json(b"[" * 101 + b"]" * 101, list)


def test_external_entities_are_never_fetched(tmp_path):
    (secret := tmp_path / "secret.dtd").write_text('<!ENTITY e "secret">')
    with socket.create_server(("127.0.0.1", 0)) as server:
        for address in (secret.as_uri(), f"http://127.0.0.1:{server.getsockname()[1]}/"):
            for doctype in (
                f'SYSTEM "{address}"',
                f'[<!ENTITY e SYSTEM "{address}">]',
                f'[<!ENTITY % p SYSTEM "{address}"> %p;]',
            ):
                with pytest.raises(InputError, match=r"[Ee]ntity"):
                    read_files(build_mmax_files(before=f"<!DOCTYPE words {doctype}>", word="&e;"))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
