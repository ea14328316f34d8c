import pytest

from corpus.formats.mmax2 import read_document
from corpus.level import Attribute, Level, Value
from corpus.markable import Markable
from corpus.rules import Rules
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme
from corpus.schemes.keys import assign_keys

WITHOUT_KEY = ("simple antecedent", "split reference")


def generate_attribute_sets(rules, form, values):
    """Every set of attributes that can apply together."""
    applicable = rules.get_applicable_attributes(Markable(id="it", span=((0, 1),), values=values), form)
    name = next(
        (
            attribute_name
            for attribute_name, attribute in applicable.items()
            if attribute_name not in values and any(value.next for value in attribute.values)
        ),
        None,
    )
    if name is None:
        yield applicable.values()
        return
    for value in applicable[name].values:
        yield from generate_attribute_sets(rules, form, values | {name: value.name})


def assert_keys_are_usable(level):
    keyed = assign_keys(level)
    for form in ("it", "we", "uns"):
        for attributes in generate_attribute_sets(Rules(keyed), form, {}):
            values = [
                (attribute, value)
                for attribute in attributes
                if attribute.kind == "nominal"
                for value in attribute.values
            ]
            keys = [
                value.key
                for attribute, value in values
                if value.name.lower() not in (attribute.unlabelled, *WITHOUT_KEY)
            ]
            assert all(key and key[-1] not in "qwxz" and set(key[:-1]) <= {"z"} for key in keys)
            assert len(set(keys)) == len(keys)


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("name", BUILT_IN_SCHEMES)
def test_every_built_in_value_has_a_key_of_its_own_and_a_guideline(name, language):
    level = built_in_scheme(name, language).rules.level
    assert_keys_are_usable(level)
    values = [value for attribute in assign_keys(level).attributes for value in attribute.values if value.key]
    assert [value.name for value in values if not (value.help and "[" in value.example)] == []


def test_one_letter_serves_on_branches_that_exclude_each_other():
    level = assign_keys(built_in_scheme("parcor-spoken", "de").rules.level)
    keys = {value.name: value.key for attribute in level.attributes for value in attribute.values}
    assert (keys["dative"], keys["deictic you"], keys["pleonastic"]) == ("d", "d", "p")


def test_more_values_than_letters_take_a_prefix():
    values = tuple(Value(name=f"ä{number}") for number in range(70))
    assert_keys_are_usable(Level(name="coref", attributes=(Attribute(id="tag", name="tag", values=values),)))


@pytest.mark.parametrize("path", ["pcc/maz-00001.mmax", "parcorfull-2017/TED/EN/009_805.mmax"])
def test_imported_schemes_get_keys_and_borrow_guidelines(real_data, path):
    level = read_document(real_data / "mmax2" / path).scheme.rules.level
    assert_keys_are_usable(level)
    function = next(attribute for attribute in assign_keys(level).attributes if attribute.name == "Type")
    anaphoric = next(value for value in function.values if value.name == "anaphoric")
    assert (anaphoric.key, anaphoric.help[:24]) == ("a", "Stands for a noun phrase")
