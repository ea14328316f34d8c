import msgspec
import pytest

from corpus.antecedents import antecedents
from corpus.chains import chains
from corpus.document import Document, Tokens
from corpus.markable import Markable
from tests.cases import build_case_scheme, read_cases
from tests.support.renaming import rename_document


@pytest.mark.parametrize("case", read_cases("antecedents"), ids=lambda case: case["name"])
@pytest.mark.parametrize("is_renamed", [False, True])
def test_antecedents_and_chains(case, is_renamed):
    scheme = build_case_scheme(case["scheme"])
    markables = msgspec.convert(case["markables"], list[Markable])
    tokens = Tokens(words=["word"] * 10)
    document = Document(name="case", language="en", tokens=tokens, scheme=scheme, markables=markables)
    if is_renamed:
        document = rename_document(document)
    actual_antecedents = antecedents(document, document.by_key[scheme.level, "it"])
    assert [
        [antecedent.markable.id, [list(part) for part in antecedent.span]]
        for antecedent in actual_antecedents
    ] == case["antecedents"]
    assert [[member.id for member in chain] for chain in chains(document)] == case["chains"]
