"""Scheme files, one for each level."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from lxml import etree
from msgspec.structs import replace

from corpus import limits
from corpus.errors import InputError
from corpus.formats.xml import Element, parse_xml, serialize_xml
from corpus.level import Attribute, AttributeKind, Level, Value
from corpus.markable import Markable
from corpus.names import is_attribute_name
from corpus.validation import check_level_size

_KINDS: dict[str, AttributeKind] = {
    "nominal_button": "nominal",
    "nominal_list": "nominal",
    "freetext": "freetext",
    "markable_set": "set",
    "markable_pointer": "pointer",
}
_TYPES = {kind: type for type, kind in reversed(_KINDS.items())}
_PLACEHOLDERS = {"none", "not_specified", "unspecified", "not_set", "unset", "unlabelled", "unlabeled"}
_MAX_INFERRED_VALUES = 30
# Written for a disputed or unconfirmed value, in an attribute that has no value for "not labelled yet".
ADDED_PLACEHOLDER = "unlabelled"


@lru_cache(maxsize=64)
def read_level(name: str, content: bytes, file: str) -> Level:
    root = parse_xml(content, file)
    if etree.QName(root).localname != "annotationscheme":
        raise InputError("the root element is not <annotationscheme>", file=file, line=root.sourceline)
    if sum(1 for _ in root.iter("{*}value")) > limits.SCHEME_VALUES:
        raise InputError(f"a scheme may have at most {limits.SCHEME_VALUES:,} values", file=file)
    elements = islice(root.iter("{*}attribute"), limits.SCHEME_ATTRIBUTES + 1)
    level = Level(name=name, attributes=tuple(_parse_attribute(element, file) for element in elements))
    check_level_size(level, file)
    return level


def list_hint_files(content: bytes, file: str) -> list[str]:
    """Return the names of the HTML hint files that a scheme file refers to."""
    return [name for element in parse_xml(content, file).iter() if (name := element.get("description"))]


def _parse_attribute(element: Element, file: str) -> Attribute:
    name = element.get("name", "").strip()
    if not is_attribute_name(name):
        raise InputError(f"{name!r} cannot be the name of an attribute", file=file, line=element.sourceline)
    mmax_type = element.get("type") or "nominal_list"
    kind = _KINDS.get(mmax_type.partition(":")[0].strip().lower())
    if kind is None:
        raise InputError(f"{name!r} has the unknown type {mmax_type!r}", file=file, line=element.sourceline)
    values = tuple(
        Value(name=value.get("name", ""), next=_split_names(value.get("next")), help=value.get("text", ""))
        for value in element.iter("{*}value")
    )
    max_size = element.get("max_size", "").strip()
    return Attribute(
        id=element.get("id", name).strip(),
        name=name,
        kind=kind,
        values=values,
        help=element.get("text", ""),
        unlabelled=_find_placeholder(name, values) if kind == "nominal" else None,
        max_targets=int(max_size) if re.fullmatch("[0-9]{1,9}", max_size) else 0,
        target_levels=_split_names(element.get("target_domain")),
    )


def _split_names(text: str | None) -> tuple[str, ...]:
    return tuple(name.strip() for name in (text or "").split(",") if name.strip())


def _find_placeholder(attribute: str, values: tuple[Value, ...]) -> str | None:
    names = [value.name.lower() for value in values]
    if names and names[0] in _PLACEHOLDERS:
        return names[0]
    if ADDED_PLACEHOLDER in names:
        return ADDED_PLACEHOLDER
    # ParCorFull lists `none` late. There it is a label only in `npmod`, where it means a bare noun.
    return "none" if "none" in names and attribute.lower() in ("mention", "type", "type_of_pronoun") else None


def add_placeholders(level: Level) -> Level:
    """Return `level` with ADDED_PLACEHOLDER as the last value of each nominal attribute that has none."""
    attributes = tuple(
        replace(attribute, values=(*attribute.values, Value(name=ADDED_PLACEHOLDER)))
        if attribute.kind == "nominal" and not attribute.unlabelled
        else attribute
        for attribute in level.attributes
    )
    return replace(level, attributes=attributes)


@lru_cache(maxsize=64)
def write_level(level: Level) -> bytes:
    """Attributes that share a name are merged, because MMAX2 1.15 loses data on shared names."""
    attributes_by_name: dict[str, list[Attribute]] = {}
    for attribute in level.attributes:
        attributes_by_name.setdefault(attribute.name.lower(), []).append(attribute)
    merged_ids = {attribute.id: group[0].id for group in attributes_by_name.values() for attribute in group}

    root = etree.Element("annotationscheme")
    for group in attributes_by_name.values():
        element = etree.SubElement(root, "attribute", _build_xml_attributes(group[0]))
        values: dict[str, list[Value]] = {}
        for value in (value for attribute in group for value in attribute.values):
            values.setdefault(value.name.lower(), []).append(value)
        for number, duplicates in enumerate(values.values(), 1):
            next_ids = dict.fromkeys(
                merged_ids[next_id] for value in duplicates for next_id in value.next if next_id in merged_ids
            )
            optional = {"next": ",".join(next_ids), "text": duplicates[0].help}
            settings = {"id": f"{group[0].id}_{number}", "name": duplicates[0].name}
            etree.SubElement(
                element, "value", settings | {key: text for key, text in optional.items() if text}
            )
    return serialize_xml(root)


def _build_xml_attributes(attribute: Attribute) -> dict[str, str]:
    settings = {
        "id": attribute.id,
        "name": attribute.name,
        "type": _TYPES[attribute.kind],
        "text": attribute.help,
    }
    if attribute.kind == "set":
        settings |= {
            "color": "green",
            "width": "2",
            "style": "lcurve",
            "add_to_markableset_text": "Add to this chain",
            "remove_from_markableset_text": "Take out of this chain",
            "adopt_into_markableset_text": "Move into this chain",
            "merge_into_markableset_text": "Merge the two chains",
        }
    if attribute.kind == "pointer":
        settings |= {
            "color": "red",
            "width": "2",
            "style": "rcurve",
            "point_to_markable_text": "Link to this",
            "remove_pointer_to_markable_text": "Remove the link to this",
        }
        if attribute.max_targets:
            settings["max_size"] = str(attribute.max_targets)
        if attribute.target_levels:
            settings["target_domain"] = ",".join(attribute.target_levels)
    return settings


def infer_level(name: str, markables: Iterable[Markable]) -> Level:
    """Infer the scheme of a level without a scheme file from the values of `markables`."""
    used_values: dict[str, set[str]] = {}
    for markable in markables:
        for attribute, value in markable.values.items():
            used_values.setdefault(attribute, set()).add(value.lower())
    names = sorted(filter(is_attribute_name, used_values))
    return Level(
        name=name,
        attributes=tuple(
            _infer_attribute(attribute_name, used_values[attribute_name] - {""}) for attribute_name in names
        ),
    )


def _infer_attribute(name: str, used_values: set[str]) -> Attribute:
    def build_attribute(kind: AttributeKind, *values: str) -> Attribute:
        listed = tuple(Value(name=value) for value in values)
        unlabelled = "none" if kind == "nominal" else None
        return Attribute(id=name, name=name, kind=kind, values=listed, unlabelled=unlabelled)

    relation_values = used_values - {"empty"}
    if used_values and all(re.fullmatch(r"set_\d+", value) for value in relation_values):
        return build_attribute("set", name)
    if used_values and all(
        re.fullmatch(r"(([^:;]+:)?markable_\d+(;|$))+", value) for value in relation_values
    ):
        return build_attribute("pointer", "not_set", "set")
    if len(used_values) > _MAX_INFERRED_VALUES or all(value.isdecimal() for value in used_values):
        return build_attribute("freetext", name)
    return build_attribute("nominal", "none", *sorted(used_values - {"none"}))
