import pytest

from corpus.pipeline.quotes import find_quoted_indices
from corpus.pipeline.segment import segment


@pytest.mark.parametrize(
    ("paragraphs", "tokenized", "expected"),
    [
        (['I said, "Go. Run." Then I left.'], False, "Go Run"),
        (["Er sagte „ja“ und »nein« dazu."], False, "ja nein"),
        (["Il dit « oui » et « non » ici."], False, "oui non"),
        (["The dogs' bowls, he said, 'are mine' now."], False, "are mine"),
        (["He said, ‘the dogs are mine.’ I left."], False, "the dogs are mine"),
        (['"One', '"Two" out'], False, "One Two"),
        (['A 5" nail and "this" too'], False, "this"),
        (["He said , `` Go . '' I said &quot; no &quot; twice ."], True, "Go no"),
    ],
)
def test_quoted_words(paragraphs, tokenized, expected):
    tokens = segment([[text] for text in paragraphs], "en", tokenized=tokenized)
    quoted = [tokens.words[index] for index in sorted(find_quoted_indices(tokens))]
    assert [word for word in quoted if word.isalpha()] == expected.split()
