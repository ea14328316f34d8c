"""Every list and string of an edit is bounded."""

import pytest
from msgspec.structs import replace

from corpus import limits
from corpus.edit import check_state
from tests.support.builders import build_pronoun, build_story

LONG_TEXT = "x" * 100_000


@pytest.mark.parametrize(
    ("fields", "expected_message"),
    [
        ({"alternatives": [[[0, 1]]] * 101}, "101 alternative spans; the maximum is 100"),
        ({"alternatives": [[[0, 1]] * 101]}, "at most 100 fragments"),
        ({"span": [[0, 1]] * 101}, "at most 100 fragments"),
        ({"values": {f"name{index}": "" for index in range(1_000)}}, "1,001 values; the maximum is 1,000"),
        ({"origins": {f"name{index}": "manual" for index in range(1_001)}}, "the maximum is 1,000"),
        ({"values": {LONG_TEXT: "none"}}, "an attribute name may have at most 5,000 characters"),
        ({"origins": {LONG_TEXT: "manual"}}, "an attribute name may have at most 5,000 characters"),
        ({"values": {"unknown": LONG_TEXT}}, "unknown may have at most 5,000 characters"),
        ({"values": {"antecedent": "markable_1;" * 10_000}}, "antecedent may have at most 5,000 characters"),
        ({"comment": LONG_TEXT}, "a comment may have at most 5,000 characters"),
        ({"id": LONG_TEXT}, "has another id or level"),
        ({"level": LONG_TEXT}, "has another id or level"),
    ],
)
def test_an_oversized_state_is_refused_briefly(tab, annotation, fields, expected_message):
    response = tab.send(tab.change(3, **fields))
    assert response.status_code == 400
    assert expected_message in response.json()["detail"]
    assert len(response.content) < 200
    assert not annotation.edits.exists()


def test_the_maximum_number_of_alternatives_is_stored(tab):
    assert tab.send(tab.change(3, alternatives=[[[0, 1]]] * limits.MAX_ALTERNATIVE_SPANS)).status_code == 200


def test_an_imported_comment_beyond_the_limit_does_not_block_other_changes():
    imported = replace(build_pronoun(3, 5), comment=LONG_TEXT)
    assert (
        check_state(replace(imported, unsure=True), [imported], rules=build_story().scheme.rules, form="they")
        is None
    )
