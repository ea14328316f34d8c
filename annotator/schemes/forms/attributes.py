"""The forms for schemes, attributes, moves and guidelines."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from annotator.projects.models import Project, ProjectScheme
from annotator.site.forms import RowsField, UploadField, as_form_error
from annotator.texts.models import Document
from corpus import limits
from corpus.languages import get_language_name, parse_language_code
from corpus.level import Level
from corpus.scheme_changes.editing import UNLABELLED, AttributeDraft, ValueDraft, build_attribute_draft
from corpus.schemes import BUILT_IN_SCHEMES
from corpus.schemes.keys import assign_keys

KIND_LABELS = {
    "nominal": "One of a list of values",
    "freetext": "Free text",
    "pointer": "A link to other markables",
    "set": "A chain of markables",
}


def _build_text_field(**options: Any) -> forms.CharField:
    options = {"required": False, "max_length": limits.FREE_TEXT_LENGTH, **options}
    return forms.CharField(**options)


class NewSchemeForm(forms.Form):
    start = forms.ChoiceField(label="Start from")
    file = UploadField(
        label="MMAX2 scheme file",
        required=False,
        help_text="Optional. Its attributes replace those of the annotated level. The rest is copied.",
    )
    name = _build_text_field(
        max_length=limits.NAME_LENGTH, help_text="Without one, a built-in scheme is added as it is."
    )
    languages = _build_text_field(
        required=True, help_text="Such as en, de. Each language gets a copy of its own."
    )
    default = forms.BooleanField(label="Use it for new texts", required=False, initial=True)

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        custom_schemes = project.schemes.exclude(name__in=BUILT_IN_SCHEMES)
        self.fields["start"] = forms.ChoiceField(
            label="Start from",
            choices=[
                *((name, f"{name} (built in)") for name in BUILT_IN_SCHEMES),
                *(
                    (str(scheme.pk), f"{scheme.name} ({get_language_name(scheme.language)})")
                    for scheme in custom_schemes
                ),
            ],
        )

    def clean_languages(self) -> list[str]:
        text = self.cleaned_data["languages"].replace(";", ",")
        names = text.split(",") if "," in text else text.split()
        with as_form_error():
            return list(dict.fromkeys(parse_language_code(name) for name in names if name.strip())) or [
                parse_language_code(text)
            ]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not data.get("name") and data.get("start") in BUILT_IN_SCHEMES and not data.get("file"):
            data["name"] = data["start"]
        elif data.get("name") == "":
            self.add_error("name", "Give your scheme a name.")
        return data


class ValueForm(forms.Form):
    order = forms.FloatField(required=False, widget=forms.TextInput({"size": 2, "inputmode": "decimal"}))
    name = _build_text_field(label="Value", max_length=limits.NAME_LENGTH)
    key = _build_text_field(max_length=4, widget=forms.TextInput({"size": 3}))
    help = _build_text_field(widget=forms.Textarea({"rows": 2}))
    example = _build_text_field(widget=forms.Textarea({"rows": 2}))
    remove = forms.BooleanField(required=False)


class AttributeForm(forms.Form):
    """One attribute, with a row for each of its values and some blank ones."""

    name = _build_text_field(
        required=True,
        max_length=limits.NAME_LENGTH,
        help_text="As it stands in exported files: letters, digits, - and _.",
    )
    label = _build_text_field(
        max_length=limits.NAME_LENGTH, help_text="What annotators see in place of the name."
    )
    kind = forms.ChoiceField(choices=list(KIND_LABELS.items()))
    help = _build_text_field(widget=forms.Textarea({"rows": 2}))
    words = _build_text_field(
        label="Only for these words", help_text="Such as we, us, our. Empty means every word."
    )
    max_targets = forms.IntegerField(
        label="Most links", required=False, min_value=1, max_value=10**6, help_text="Empty means any number."
    )
    parents = forms.MultipleChoiceField(required=False)

    def __init__(self, data: QueryDict | None, *, level: Level, attribute_index: int | None) -> None:
        self.old = AttributeDraft(name="", values=[ValueDraft(name=UNLABELLED)])
        if attribute_index is not None:
            self.old = build_attribute_draft(level, attribute_index)
        initial: dict[str, Any] = {
            **{name: getattr(self.old, name) for name in ("name", "label", "kind", "help")},
            "words": ", ".join(self.old.forms),
            "max_targets": self.old.max_targets or None,
            "parents": [f"{parent_index}.{index}" for parent_index, index in self.old.parents],
        }
        super().__init__(data, initial=initial)
        if attribute_index is not None:
            del self.fields["kind"]
        if self.old.kind != "pointer":
            del self.fields["max_targets"]
        keyed_attributes = assign_keys(level).attributes
        self.branches = [
            (
                f"{attribute.label} ({attribute.name})",
                [
                    (f"{parent_index}.{value_index}", value.name)
                    for value_index, value in enumerate(attribute.values)
                ],
            )
            for parent_index, attribute in enumerate(keyed_attributes)
            if parent_index != attribute_index and attribute.kind in ("nominal", "pointer")
        ]
        self.branches.sort(
            key=lambda branch: all(choice_id not in initial["parents"] for choice_id, _ in branch[1])
        )
        self.fields["parents"] = forms.MultipleChoiceField(required=False, choices=self.branches)
        self.rows = self._build_rows(data) if self.old.kind == "nominal" else []
        for row, value in zip(
            self.rows,
            () if attribute_index is None else keyed_attributes[attribute_index].values,
            strict=False,
        ):
            for name in ("key", "help", "example"):
                row.fields[name].widget.attrs["placeholder"] = getattr(value, name)

    def _build_rows(self, data: QueryDict | None) -> list[ValueForm]:
        values = [*self.old.values, *[ValueDraft(name="")] * (3 if self.old.name else 7)]
        rows = []
        for row_index, value in enumerate(values):
            initial = {name: getattr(value, name) for name in ("name", "key", "help", "example")}
            rows.append(
                row := ValueForm(data, prefix=f"value{row_index}", initial=initial | {"order": row_index + 1})
            )
            for name, field in row.fields.items():
                field.widget.attrs["aria-label"] = f"{row[name].label} {row_index + 1}"
        return rows

    def clean(self) -> dict[str, Any]:
        if not all([row.is_valid() for row in self.rows]):  # noqa: C419 (every row must show its errors)
            raise forms.ValidationError("Please correct the values below.")
        return self.cleaned_data

    def build_draft(self) -> AttributeDraft:
        data, values = self.cleaned_data, []
        for row_index, row in enumerate(self.rows):
            row_data = row.cleaned_data
            old_index = self.old.values[row_index].was if row_index < len(self.old.values) else None
            texts = {name: _normalize_newlines(row_data[name]) for name in ("name", "key", "help", "example")}
            if not row_data["remove"] and (old_index is not None or any(texts.values())):
                order = row_index + 1 if row_data["order"] is None else row_data["order"]
                # A row that was given another's number goes before it if it moves up.
                sort_key = order, order - row_index
                values.append((sort_key, ValueDraft(was=old_index, **texts | {"key": texts["key"].lower()})))
        return AttributeDraft(
            name=data["name"],
            kind=data.get("kind", self.old.kind),
            label=data["label"],
            help=_normalize_newlines(data["help"]),
            values=[value for _, value in sorted(values, key=lambda pair: pair[0])],
            parents={
                (int(parent_index), int(index))
                for parent_index, index in (parent.split(".") for parent in data["parents"])
            },
            forms=[word for word in data["words"].split(",") if word.strip()],
            max_targets=data.get("max_targets") or 0,
        )


def format_attribute_input(data: QueryDict) -> str:
    """Return the texts of a posted AttributeForm, one line for each field and each value's row."""
    lines = [data.get(name, "") for name in ("name", "label", "help", "words")]
    for prefix in (name.removesuffix("name") for name in data if name.endswith("-name")):
        texts = (data.get(prefix + name, "") for name in ("name", "key", "help", "example"))
        lines.append(" | ".join(filter(None, texts)))
    return "\n".join(filter(None, lines))


def _normalize_newlines(text: str) -> str:
    return "\n".join(text.splitlines())


class MoveForm(forms.Form):
    def __init__(
        self, *args: Any, source: ProjectScheme, documents: QuerySet[Document], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        others = source.project.schemes.filter(language=source.language).exclude(pk=source.pk)
        self.fields["target"] = forms.ModelChoiceField(others, label="Move to", empty_label=None)
        self.fields["documents"] = RowsField(
            documents,
            label="Only these documents",
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="Tick none to move them all.",
        )


class GuidelinesForm(forms.Form):
    text = _build_text_field(
        label="Guidelines",
        max_length=None,
        strip=False,
        widget=forms.Textarea({"rows": 24}),
        help_text="Markdown: # Heading, **bold**, *italic*, - list item, [link](https://…) and tables.",
    )
    seen = forms.IntegerField(widget=forms.HiddenInput)
