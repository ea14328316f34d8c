import pytest

from corpus.errors import InputError
from corpus.formats.moses import format_words, read_links, split_tokens

LENGTHS = [(2, 3), (1, 1), (2, 2)]


@pytest.mark.parametrize(
    "content",
    [
        b"0-0 1-2\n\n1-0\n",
        b"\xef\xbb\xbf1-2  0-0 0-0 \r\n \r\n1-0\r\n\r\n\r\n",
        b"0-0\t1-2\r\r1-0",
        "0–0 1–2\n\n1–0\n".encode("utf-16"),
    ],
)
def test_files_as_people_save_them(content):
    assert read_links(content, "a", LENGTHS) == [[(0, 0), (1, 2)], [], [(1, 0)]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "a: the file is empty"),
        (b"Links\n0-0\n\n0-0\n", "a, line 1: 'Links' is not a link"),
        (b"0-0\n0-0\n0:1\n", "a, line 3: '0:1' is not a link"),
        (b"0-0\n0-0\n", "a: it has 2 lines for 3 sentence pairs"),
        (b"0-0\n\n0-0\n0-0\n", "a: it has 4 lines for 3 sentence pairs"),
        (b"1-1\n1-1\n2-2\n", "a, line 2: .* count from 1"),
        (b"2-0\n0-0\n0-0\n", "a, line 1: .* the other way round"),
        (b"0-0\n0-0\n0-9\n", "a, line 3: the link 0-9 .* 2 and 2 tokens"),
    ],
)
def test_errors_name_file_line_and_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_links(content, "a", LENGTHS)


def test_a_token_with_a_space_stays_one_token():
    assert split_tokens(format_words(["New York", "", "10\u00a0000"])) == ["New_York", "_", "10_000"]
    assert split_tokens(" 10\u00a0km\t. ") == ["10", "km", "."]
