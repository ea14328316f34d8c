import msgspec
import pytest

from corpus.analysis.link_checks import find_link_error
from corpus.antecedents import antecedents
from corpus.document import Document, Tokens
from corpus.markable import Markable
from tests.cases import build_case_scheme, read_cases


@pytest.mark.parametrize("case", read_cases("links"), ids=lambda case: case["name"])
def test_link_errors(case):
    scheme = build_case_scheme(case["scheme"])
    markables = msgspec.convert(case["markables"], list[Markable])
    tokens = Tokens(words=["word"] * 12, sentence_starts=[0, 8])
    document = Document(name="case", language="en", tokens=tokens, scheme=scheme, markables=markables)
    pronoun = document.by_key[scheme.level, "it"]
    # In these schemes, the names of attributes and values equal their roles.
    error = find_link_error(document, pronoun, pronoun.values, antecedents(document, pronoun))
    assert error == case["error"]
