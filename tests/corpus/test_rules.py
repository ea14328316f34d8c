import msgspec
import pytest

from corpus.markable import Markable
from tests.cases import build_case_scheme, read_cases


@pytest.mark.parametrize("case", read_cases("rules"), ids=lambda case: case["name"])
def test_what_applies_and_what_is_missing(case):
    scheme = build_case_scheme(case["scheme"])
    markable = msgspec.convert(
        {"id": "it", "span": [[0, 1]], "level": scheme.level} | case["markable"], Markable
    )
    assert scheme.rules.is_pronoun(markable, case["form"]) == case["pronoun"]
    assert list(scheme.rules.get_applicable_attributes(markable, case["form"])) == case["applicable"]
    assert scheme.rules.get_missing_names(markable, case["form"]) == case["missing"]


@pytest.mark.parametrize("name", read_cases("schemes"))
def test_roles_follow_from_names(name):
    roles = msgspec.json.decode(msgspec.json.encode(build_case_scheme(name).rules.roles))
    expected = read_cases("schemes")[name]["roles"]
    assert {field: roles[field] for field in expected} == expected
