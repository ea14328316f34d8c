"""Stores the roles that were, until now, derived from names at each use.

The rules are a frozen copy of `corpus.roles.ensure_roles`, applied to the JSON of each scheme.
"""

import json
from typing import Any

from django.db import migrations

PRONOUN_ROLES = "pronoun|pper|ppos|pds|padv|prel|prefl"
AGREEMENT_ROLES = "singular|plural|they (sg.)|they (pl.)|you (sg.)|you (pl.)"
POSITION_ROLES = "subject|non-subject|it (subject)|it (non-subject)|you (subject)|you (non-subject)"
AUDIENCE_ROLES = "exclusive we|co-present we|all-inclusive we|deictic you|generic you"
# Each attribute role with its value roles, separated by "|".
VALUE_ROLES = {
    "mention": f"{PRONOUN_ROLES}|np|vp|clause",
    "type": "anaphoric|cataphoric|event|pleonastic|speaker reference|addressee reference|"
    "extratextual reference|generic|pronoun|antecedent|comparative|nom substitution|"
    "anaphoric but no explicit antecedent|not sure. help!",
    "antecedent": "",
    "coref_class": "",
    "split": "simple antecedent|split reference|no explicit antecedent",
    "antetype": "entity|event|generic",
    "agreement": AGREEMENT_ROLES,
    "position": POSITION_ROLES,
    "case": "nominative|accusative|dative|possessive",
    "audience": AUDIENCE_ROLES,
    "type_of_pronoun": "personal|possessive|demonstrative|reflexive|relative|indefinite|adverb",
    "personal_or_reflexive": "personal|reflexive",
}
KINDS = {"antecedent": "pointer", "coref_class": "set"}
ALIASES = {"pron": "pronoun", "defnp": "np", "event reference": "event"}
REQUIRED_VALUES = {"mention": PRONOUN_ROLES, "type": "anaphoric", "split": "split reference"}
DISTINCTIVE_VALUES = REQUIRED_VALUES | {
    "agreement": AGREEMENT_ROLES,
    "position": POSITION_ROLES,
    "audience": AUDIENCE_ROLES,
}


def get_value_role(value: dict[str, Any], allowed_roles: str) -> str:
    name = value["name"].lower()
    role = "not sure. help!" if name.startswith("not sure") else ALIASES.get(name, name)
    return role if role in allowed_roles.split("|") else ""


def choose_holder(candidates: list[dict[str, Any]], role: str) -> str | None:
    names = [attribute["name"].lower() for attribute in candidates]
    if role == "coref_class":
        return next((name for name in names if "coref" in name), next(iter(names), None))
    if role == "antecedent":
        return next(
            (name for name in names if any(part in name for part in ("ante", "anaphor", "coref"))), None
        )
    matches = {
        attribute["name"].lower()
        for attribute in candidates
        if any(
            get_value_role(value, DISTINCTIVE_VALUES.get(role, "")) for value in attribute.get("values", [])
        )
    }
    if role in (matches if role in REQUIRED_VALUES else names):
        return role
    return next((name for name in names if name in matches), None)


def add_roles(level: dict[str, Any]) -> None:
    for role, value_roles in VALUE_ROLES.items():
        candidates = [
            attribute
            for attribute in level.get("attributes", [])
            if attribute.get("kind", "nominal") == KINDS.get(role, "nominal")
        ]
        holder = choose_holder(candidates, role)
        for attribute in candidates:
            if attribute["name"].lower() == holder:
                attribute.setdefault("roles", []).append(role)
                for value in attribute.get("values", []):
                    if value_role := get_value_role(value, value_roles):
                        value["role"] = value_role
    level["has_roles"] = True


def store_roles(apps: Any, schema_editor: Any) -> None:
    schemes = apps.get_model("projects", "ProjectScheme").objects
    for scheme_id in list(schemes.values_list("pk", flat=True)):
        stored = schemes.get(pk=scheme_id)
        definition = json.loads(stored.definition)
        for level in definition["levels"]:
            if not level.get("has_roles"):
                add_roles(level)
        stored.definition = json.dumps(definition, ensure_ascii=False, separators=(",", ":"))
        stored.save(update_fields=["definition"])


class Migration(migrations.Migration):
    dependencies = [("projects", "0001_initial")]

    # The earlier release ignores the added fields.
    operations = [migrations.RunPython(store_roles, migrations.RunPython.noop)]
