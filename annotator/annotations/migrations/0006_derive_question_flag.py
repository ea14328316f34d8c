"""Computes `is_question` for every stored markable.

The rule is a frozen copy of `FlagCalculator`, applied to the JSON of each markable.
"""

import json
from typing import Any

from django.db import migrations

NOT_SURE = "not sure. help!"
UPDATE_BATCH_SIZE = 900


def get_question_labels(scheme: dict[str, Any]) -> set[tuple[str, str]]:
    """Return the lower-case attribute and value names of the functions that have the role "not sure"."""
    return {
        (attribute["name"].lower(), value["name"].lower())
        for level in scheme["levels"]
        if level["name"] == scheme["level"]
        for attribute in level.get("attributes", [])
        if "type" in attribute.get("roles", [])
        for value in attribute.get("values", [])
        if value.get("role") == NOT_SURE
    }


def is_question(state: str, question_labels: set[tuple[str, str]]) -> bool:
    try:
        markable = json.loads(state) or {}
        labels = [(name, value.lower()) for name, value in markable.get("values", {}).items()]
    except (ValueError, AttributeError):
        # A damaged row must not stop the upgrade; `check_data` reports it.
        return False
    return bool(markable.get("unsure")) or any(
        value == NOT_SURE or (name, value) in question_labels for name, value in labels
    )


def derive_question_flags(apps: Any, schema_editor: Any) -> None:
    markables = apps.get_model("annotations", "StoredMarkable")._base_manager
    schemes = apps.get_model("projects", "ProjectScheme")._base_manager
    for scheme_id, definition in schemes.values_list("pk", "definition"):
        question_labels = get_question_labels(json.loads(definition))
        rows = markables.filter(annotation__scheme=scheme_id).values_list("pk", "state").iterator()
        question_ids = [pk for pk, state in rows if is_question(state, question_labels)]
        for start in range(0, len(question_ids), UPDATE_BATCH_SIZE):
            markables.filter(pk__in=question_ids[start : start + UPDATE_BATCH_SIZE]).update(is_question=True)


class Migration(migrations.Migration):
    dependencies = [("annotations", "0005_store_question_flag"), ("projects", "0002_store_roles")]

    operations = [migrations.RunPython(derive_question_flags, migrations.RunPython.noop)]
