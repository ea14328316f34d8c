import html
import json
import unicodedata
from collections.abc import Sequence
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

# A frozen copy of `corpus.translation.sampling`'s choice of the expected pronoun. Do not update it.
EXPECTED_FORMS = {
    "fr": {"il", "elle", "ils", "elles", "ce", "ça", "on", "le", "la", "l'", "les", "tu", "te", "vous"},
    "de": {
        "er", "sie", "es", "ihn", "ihm", "ihr", "ihnen", "das", "man", "du", "dich", "dir", "euch",
        "Sie", "Ihnen",
    },
}  # fmt: skip
FRENCH_SPELLINGS = {"c'": "ce", "ç'": "ça", "ca": "ça", "cela": "ça", "l'on": "on", "t'": "te"}
FORMAL_GERMAN = {"sie", "ihnen", "ihr", "ihre", "ihrem", "ihren", "ihrer", "ihres"}
ASCII_PUNCTUATION = str.maketrans(
    "’´‘ʼ′＇“”„«»‐‑", "'" * 6 + '"""""--', "\u00ad\u200b\u200e\u200f\u2060\ufeff"
)


def normalize_form(token: str, language: str) -> str:
    if token.endswith(";") or token.startswith("&"):
        token = html.unescape(token)
    form = (unicodedata.normalize("NFC", token).translate(ASCII_PUNCTUATION) or token).lower()
    if language != "fr":
        return form
    form = form.removeprefix("-t-").removeprefix("-") or form
    return FRENCH_SPELLINGS.get(form, form)


def starts_sentence(tokens: Sequence[str], index: int) -> bool:
    start = index
    while start and not any(map(str.isalnum, tokens[start - 1])):
        start -= 1
    marks = "".join(tokens[start:index])
    opens_quotation = marks[-1:] in ("„", "‚") or ("," in marks and marks[-1] in "\"'„“”‚‘’«»‹›")
    return start == 0 or opens_quotation or any(mark in ".!?…:" for mark in marks)


def get_form(tokens: Sequence[str], index: int, language: str, *, is_second_person: bool) -> str:
    """Return the token's normalized form, capitalized if it is a German formal pronoun."""
    token = tokens[index]
    form = normalize_form(token, language)
    if language != "de" or form not in FORMAL_GERMAN:
        return form
    if token.isupper() or starts_sentence(tokens, index):
        is_formal = is_second_person and form in ("sie", "ihnen")
    else:
        is_formal = not token.islower()
    return form.capitalize() if is_formal else form


def get_expected_pronoun(reference: dict[str, Any], item: dict[str, Any], language: str) -> str:
    """Return the first expected form that `reference` links to the item's pronoun, or ""."""
    line, pronoun_index = item["pronoun"]
    is_second_person = item["category"].startswith("you-")
    for source_index, target_index in reference["links"][line]:
        if source_index != pronoun_index:
            continue
        form = get_form(
            reference["sentences"][line], target_index, language, is_second_person=is_second_person
        )
        if form in EXPECTED_FORMS[language] if language in EXPECTED_FORMS else any(map(str.isalnum, form)):
            return form
    return ""


def fill_expected(apps: Any, schema_editor: Any) -> None:
    Item = apps.get_model("translation", "Item")
    for row in apps.get_model("translation", "SuiteText").objects.select_related("suite").iterator(10):
        reference, items = json.loads(row.content)["reference"], list(row.items.all())
        for item in items:
            item.expected = get_expected_pronoun(reference, json.loads(item.content), row.suite.language)
        Item.objects.bulk_update([item for item in items if item.expected], ["expected"], batch_size=100)


class Migration(migrations.Migration):
    dependencies = [("translation", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="StoredScore",
            fields=[
                (
                    "system",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="translation.system",
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("content", models.TextField()),
            ],
        ),
        migrations.AddField(model_name="item", name="expected", field=models.TextField(default="")),
        migrations.RunPython(fill_expected, migrations.RunPython.noop),
    ]
