"""A generic "you" no longer needs a number, so one that lacked nothing else now counts as complete.

The rules are a frozen copy of `corpus.rules`, applied to the JSON of each markable.
"""

import json
from typing import Any

from django.db import migrations
from django.db.models import F

Json = dict[str, Any]
PRONOUN_ROLES = ("pronoun", "pper", "ppos", "pds", "padv", "prel", "prefl")


def has_link(markable: Json, name: str) -> bool:
    return markable["values"].get(name, "").lower() not in ("", "empty")


def get_chosen_value(attribute: Json, markable: Json) -> Json:
    name, values = attribute["name"].lower(), attribute.get("values", [])
    if attribute.get("kind") == "pointer":
        return dict(next(iter(values[has_link(markable, name) :]), {}))
    if attribute.get("kind", "nominal") != "nominal":
        return {}
    chosen = (markable["values"].get(name) or (values[0]["name"] if values else "")).lower()
    return next((value for value in values if value["name"].lower() == chosen), {"name": chosen})


def get_applicable(attributes: list[Json], markable: Json, form: str) -> dict[str, Json]:
    values = (value for attribute in attributes for value in attribute.get("values", []))
    dependent_ids = {id for value in values for id in value.get("next", [])}
    stack = [attribute for attribute in reversed(attributes) if attribute["id"] not in dependent_ids]
    applicable: dict[str, Json] = {}
    while stack:
        attribute = stack.pop()
        if attribute["name"].lower() not in applicable and form in attribute.get("forms", [form]):
            applicable[attribute["name"].lower()] = attribute
            for id in reversed(get_chosen_value(attribute, markable).get("next", [])):
                stack.extend(child for child in attributes if child["id"] == id)
    return applicable


def lacks_only_number(attributes: list[Json], markable: Json, form: str) -> bool:
    holders = {
        role: attribute["name"].lower() for attribute in attributes for role in attribute.get("roles", [])
    }
    value_roles: Json = {}
    missing_names = []
    for name, attribute in get_applicable(attributes, markable, form).items():
        if attribute.get("kind", "nominal") == "nominal":
            value = get_chosen_value(attribute, markable)
            value_roles |= dict.fromkeys(attribute.get("roles", []), value.get("role"))
            is_unlabelled = value["name"].lower() in (attribute.get("unlabelled"), "")
            is_suggested = markable.get("origins", {}).get(name) == "automatic"
            if name != holders.get("mention") and (is_unlabelled or is_suggested):
                missing_names.append(name)
    link_names = [holders[role] for role in ("antecedent", "coref_class") if role in holders]
    lacks_link = (
        bool(link_names)
        and value_roles.get("type") in ("anaphoric", "cataphoric")
        and value_roles.get("split") != "no explicit antecedent"
        and not any(has_link(markable, name) for name in link_names)
    )
    return (
        value_roles.get("mention", "pronoun") in PRONOUN_ROLES
        and "audience" in value_roles
        and markable["values"].get(holders["audience"], "").lower() == "generic you"
        and missing_names == [holders.get("agreement")]
        and not (lacks_link or markable.get("certain"))
    )


def count_generic_you(apps: Any, schema_editor: Any) -> None:
    annotations = apps.get_model("annotations", "Annotation")._base_manager
    rows = apps.get_model("annotations", "StoredMarkable")._base_manager.filter(
        state__icontains="generic you"
    )
    stored_tokens = apps.get_model("texts", "DocumentTokens")._base_manager
    for annotation_id in set(rows.values_list("annotation", flat=True).distinct()):
        annotation = annotations.filter(pk=annotation_id)
        definition, document_id = annotation.values_list("scheme__definition", "document").get()
        scheme = json.loads(definition)
        level = next(level for level in scheme["levels"] if level["name"] == scheme["level"])
        words = json.loads(stored_tokens.get(pk=document_id).content)["words"]
        completed_count = 0
        for state in rows.filter(annotation=annotation_id, level=level["name"]).values_list(
            "state", flat=True
        ):
            markable = {"values": {}} | json.loads(state)
            form = " ".join(word for start, end in markable["span"] for word in words[start:end]).lower()
            completed_count += lacks_only_number(level.get("attributes", []), markable, form)
        annotation.update(complete_count=F("complete_count") + completed_count)


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0001_initial"),
        ("projects", "0002_store_roles"),
        ("schemes", "0001_initial"),
        ("texts", "0001_initial"),
    ]

    operations = [migrations.RunPython(count_generic_you, migrations.RunPython.noop)]
