import msgspec
import pytest

from corpus.document import Tokens
from corpus.pipeline.quotes import find_quoted_indices
from tests.cases import read_cases
from tests.support.builders import build_tokens


@pytest.mark.parametrize("case", read_cases("quotations"), ids=lambda case: case["quoted"])
def test_quoted_tokens(case):
    layout = {name: case[name] for name in ("paragraph_starts", "glued") if name in case}
    tokens = msgspec.convert(msgspec.to_builtins(build_tokens(*case["sentences"])) | layout, Tokens)
    assert " ".join(tokens.words[index] for index in sorted(find_quoted_indices(tokens))) == case["quoted"]
