"""Derives the baseline and the work flags of existing annotations from their rows and history."""

import json
from typing import Any

from django.db import migrations

EMPTY_VALUES = {"", "none", "empty"}
PRONOUN_VALUES = {"pronoun", "pron", "pper", "ppos", "pds", "padv", "prel", "prefl"}

States = dict[tuple[str, str], Any]


def read_states(annotation: Any, *, initial: bool) -> States:
    rows = annotation.markables.values_list("level", "name", "state", "initial")
    states = {(level, name): (first if initial and first else state) for level, name, state, first in rows}
    return {key: json.loads(state) for key, state in states.items() if state != "null"}


def read_states_at(annotation: Any, version: int) -> States:
    states = read_states(annotation, initial=False)
    for steps in (
        annotation.edits.filter(version__gt=version).order_by("-version").values_list("steps", flat=True)
    ):
        states |= {(step["level"], step["id"]): step["before"] for step in json.loads(steps)}
    return {key: state for key, state in states.items() if state}


def is_labelled(start: Any) -> bool:
    """As `corpus.labelled.is_labelled` was when this migration was written."""
    scheme = json.loads(start.scheme.definition)
    attributes = next(level for level in scheme["levels"] if level["name"] == scheme["level"]).get(
        "attributes", []
    )
    empty_values = EMPTY_VALUES | {attribute.get("unlabelled") for attribute in attributes}
    mention_names = {
        attribute["name"].lower()
        for attribute in attributes
        if any(value["name"].lower() in PRONOUN_VALUES for value in attribute.get("values", []))
    }
    if "mention" in mention_names:
        mention_names = {"mention"}
    balance = 0
    for (level, _), state in read_states(start, initial=True).items():
        if level != scheme["level"]:
            continue
        values, origins = state.get("values", {}), state.get("origins", {})
        if any(
            name not in mention_names
            and origins.get(name) != "automatic"
            and value.lower() not in empty_values
            for name, value in values.items()
        ):
            balance += 1
        elif origins and not state.get("certain"):
            balance -= any(values.get(name, "").lower() in PRONOUN_VALUES for name in mention_names)
    return balance > 0


def derive_person_flags(annotation: Any, start: Any, gold: Any) -> None:
    was_reopened = bool(annotation.reopened_with) or (annotation.edited_at and not annotation.edits.exists())
    if not annotation.has_work or (
        annotation.source_id == start.source_id
        and read_states(annotation, initial=True) == read_states_at(start, annotation.copied_version)
    ):
        annotation.baseline = "copy"
        annotation.has_work = annotation.is_modified or annotation.finished_at is not None
    else:
        annotation.baseline = "partial" if was_reopened else "whole"
    if gold is None or not annotation.has_work:
        return
    # The time at which gold was shown is not stored, but it cannot precede gold itself.
    edits = annotation.edits.filter(version__gt=annotation.base_version)
    was_edited_since_gold = edits.filter(created_at__gt=gold.created_at).exists()
    annotation.edited_after_gold = annotation.saw_gold and was_edited_since_gold
    annotation.begun_as_practice = (
        (annotation.saw_gold or (annotation.document.text.training and not annotation.finished_at))
        and annotation.baseline == "copy"
        and (annotation.finished_at is None or annotation.finished_at > gold.created_at)
        and not edits.filter(created_at__lte=gold.created_at).exists()
        and not annotation.adjudications.exists()
    )


def derive_gold_baseline(gold: Any, annotation_model: Any) -> str:
    sources = list(annotation_model.objects.filter(adjudications__gold=gold))
    if len(sources) > 1:
        return "merged"
    is_whole = all(
        source.finished_at
        or (source.baseline == "whole" and (source.kind == "start" or not source.is_modified))
        for source in sources
    )
    return "whole" if is_whole else "partial"


def derive_flags(apps: Any, schema_editor: Any) -> None:
    annotation_model = apps.get_model("annotations", "Annotation")
    fields = ["baseline", "is_modified", "has_work", "edited_after_gold", "begun_as_practice"]
    for document_id in list(apps.get_model("texts", "Document").objects.values_list("pk", flat=True)):
        related = annotation_model.objects.select_related("scheme", "document__text")
        # Gold's baseline depends on those of its sources, so gold comes last.
        annotations = list(related.filter(document=document_id).order_by("-kind"))
        by_kind = {annotation.kind: annotation for annotation in annotations}
        for annotation in annotations:
            edited_rows = annotation.markables.filter(version__gt=0).values_list("state", "initial")
            annotation.is_modified = any(
                json.loads(state) != json.loads(initial or "null") for state, initial in edited_rows
            )
            if annotation.kind == "start":
                annotation.baseline = "whole" if is_labelled(annotation) else "partial"
            elif annotation.kind == "person":
                derive_person_flags(annotation, by_kind["start"], by_kind.get("gold"))
            else:
                annotation.baseline = derive_gold_baseline(annotation, annotation_model)
            annotation.save(update_fields=fields)


class Migration(migrations.Migration):
    dependencies = [("annotations", "0002_work_status"), ("review", "0001_initial")]

    operations = [migrations.RunPython(derive_flags, migrations.RunPython.noop)]
