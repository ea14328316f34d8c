"""Renames every attribute and value that holds a role, to test that results do not depend on names."""

from msgspec.structs import replace

from corpus.roles import ensure_roles


def get_new_name(name):
    """Return a lower-case name that does not contain `name`, and that sorts as `name` does."""
    return "x" + "_".join(name.lower()).replace(" ", "-").translate(str.maketrans("().!", "0123"))


def rename_level(level):
    def rename_attribute(attribute):
        values = tuple(
            replace(value, name=get_new_name(value.name)) if value.role else value
            for value in attribute.values
        )
        return replace(attribute, name=get_new_name(attribute.name), values=values)

    level = ensure_roles(level)
    attributes = (
        rename_attribute(attribute) if attribute.roles else attribute for attribute in level.attributes
    )
    return replace(level, attributes=tuple(attributes))


def rename_scheme(scheme):
    levels = (rename_level(level) if level.name == scheme.level else level for level in scheme.levels)
    return replace(scheme, levels=tuple(levels))


def rename_values(values, scheme):
    """Return a markable's `values` under the new names. `scheme` has the old names."""
    roles = scheme.rules.roles
    renamed_values = {}
    for name, value in values.items():
        attribute_roles = [role for role, holder in roles.attributes.items() if holder == name]
        has_role = any(roles.get_value_role(role, value) for role in attribute_roles)
        renamed_values[get_new_name(name) if attribute_roles else name] = (
            get_new_name(value) if has_role else value
        )
    return renamed_values


def rename_document(document):
    """Return `document` with its scheme and its markables under the new names."""
    scheme = document.scheme
    role_holders = set(scheme.rules.roles.attributes.values())

    def rename_markable(markable):
        if markable.level != scheme.level:
            return markable
        origins = {
            get_new_name(name) if name in role_holders else name: origin
            for name, origin in markable.origins.items()
        }
        return replace(markable, values=rename_values(markable.values, scheme), origins=origins)

    markables = [rename_markable(markable) for markable in document.markables]
    return replace(document, scheme=rename_scheme(scheme), markables=markables)
