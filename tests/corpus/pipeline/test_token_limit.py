import pytest

from corpus.errors import InputError
from corpus.pipeline.segment import check_segmentable


@pytest.mark.parametrize(
    ("language", "text", "token_count"),
    [("en", "Dr. Roy didn't see No. 5, etc. today.", 11), ("de", "Am 3. Mai kam z.B. Otto IV. zurück.", 9)],
)
def test_tokens_are_counted_without_the_stops_of_abbreviations(language, text, token_count, monkeypatch):
    monkeypatch.setattr("corpus.limits.DOCUMENT_TOKENS", 2 * token_count)
    check_segmentable([text, text], language)
    with pytest.raises(InputError, match="tokens; split it"):
        check_segmentable([text, text, "x"], language)
