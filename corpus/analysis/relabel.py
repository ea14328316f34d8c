"""Setting one label of a markable."""

from msgspec.structs import replace

from corpus.document import Document
from corpus.errors import InputError
from corpus.markable import Markable
from corpus.roles import FUNCTION


def relabel_markable(document: Document, markable: Markable, name: str, value: str) -> Markable:
    """Return `markable` with the attribute `name` set to the lower-case `value`.

    Values that no longer apply are removed, as are the links of a pronoun that no longer refers.
    Raise InputError if the label is invalid for `markable`, or already set.
    """
    rules, form = document.scheme.rules, document.tokens.get_form(markable.span)
    old_attributes = rules.get_applicable_attributes(markable, form)
    if name not in old_attributes or old_attributes[name].kind != "nominal":
        raise InputError(f"{name} does not apply to it")
    spelling = next(
        (candidate.name for candidate in old_attributes[name].values if candidate.name.lower() == value), None
    )
    if spelling is None:
        raise InputError(f"its {name} cannot be {value}")
    is_suggestion = markable.get_origin(name) == "automatic" and not markable.certain
    if document.labels(markable, suggestions=True).get(name) == value and not is_suggestion:
        raise InputError("it has this label already")
    state = replace(markable, values=markable.values | {name: spelling})
    new_attributes = rules.get_applicable_attributes(state, form)
    # Attributes on two branches may share a name and differ in their values.
    dropped = {
        attribute_name
        for attribute_name, attribute in old_attributes.items()
        if attribute_name not in new_attributes
        or (
            new_attributes[attribute_name] != attribute
            and not _has_valid_value(state, attribute_name, document)
        )
    }
    needed_antecedent = rules.needs_antecedent(document.labels(markable, suggestions=True))
    new_labels = document.labels(state, suggestions=True)
    begins_chain = rules.roles.get_canonical_value(FUNCTION, new_labels) == "antecedent"
    if needed_antecedent and not rules.needs_antecedent(new_labels) and not begins_chain:
        dropped |= {link for link in (rules.roles.chain, rules.roles.pointer) if link}
    values = {
        attribute_name: stored_value
        for attribute_name, stored_value in state.values.items()
        if attribute_name not in dropped
    }
    # An absent value reads as the first one, which may be a label that nobody chose.
    placeholders = {
        attribute_name: placeholder.name
        for attribute_name, attribute in new_attributes.items()
        for placeholder in attribute.values[1:]
        if old_attributes.get(attribute_name) != attribute
        and placeholder.name.lower() == attribute.unlabelled
    }
    return replace(
        state,
        values=placeholders | values,
        origins={
            attribute_name: origin
            for attribute_name, origin in state.origins.items()
            if attribute_name not in {name, *dropped}
        },
        certain=markable.certain and name not in (rules.roles.function, rules.roles.mention),
    )


def _has_valid_value(markable: Markable, name: str, document: Document) -> bool:
    attribute = document.scheme.rules.get_applicable_attributes(
        markable, document.tokens.get_form(markable.span)
    )[name]
    return any(value.name.lower() == markable.values.get(name, "").lower() for value in attribute.values)
