"""The built-in schemes. Each is a TOML file in this directory."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from corpus.errors import InputError
from corpus.level import Attribute, Level, Value
from corpus.markable import COREF
from corpus.roles import ensure_roles
from corpus.scheme import Scheme

DEFAULT_SCHEME = "parcor-spoken"
BUILT_IN_SCHEMES = (DEFAULT_SCHEME, "parcor-written", "parcorfull")

_ORDER = Attribute(id="orderid", name="orderid", kind="freetext", values=(Value(name="orderid"),))
SENTENCE_LEVEL = Level(name="sentence", attributes=(_ORDER,), has_roles=True)
PARAGRAPH_LEVEL = Level(name="paragraph", attributes=(_ORDER,), has_roles=True)


@cache
def built_in_scheme(name: str, language: str) -> Scheme:
    """Return the built-in scheme `name`, with the attributes that it has for `language`."""
    if name not in BUILT_IN_SCHEMES:
        raise InputError(f"there is no scheme {name!r}; choose from {', '.join(BUILT_IN_SCHEMES)}")
    definition = _read_definition(name)
    attributes = [_build_attribute(entry, language) for entry in definition["attributes"]]
    language_attributes = [attribute for attribute in attributes if attribute]
    attribute_ids = {attribute["id"] for attribute in language_attributes}
    for attribute in language_attributes:
        for value in attribute["values"]:
            value["next"] = [
                attribute_id for attribute_id in value.get("next", []) if attribute_id in attribute_ids
            ]
    coref = ensure_roles(msgspec.convert({"name": COREF, "attributes": language_attributes}, Level))
    return Scheme(
        name=name, levels=(coref, SENTENCE_LEVEL, PARAGRAPH_LEVEL), level=COREF, genre=definition["genre"]
    )


def _read_definition(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))


def _build_attribute(entry: dict[str, Any], language: str) -> dict[str, Any] | None:
    """Return the attribute of `entry` with the shared wording filled in, or None if `language` lacks it."""
    shared = _read_definition("shared")
    attribute: dict[str, Any] = {"name": entry["id"]} | shared["attributes"].get(entry["id"], {}) | entry
    if language not in attribute.get("only", [language]) or language in attribute.get("except", []):
        return None
    attribute["forms"] = attribute.get("forms", {}).get(language, [])
    attribute["values"] = [
        shared["values"].get(value["name"], {}) | value for value in attribute.get("values", [])
    ]
    if any(value["name"] == "none" for value in attribute["values"]):
        attribute.setdefault("unlabelled", "none")
    return attribute
