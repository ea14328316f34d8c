import re
from typing import Any

import msgspec
from django import forms
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.intake.models import Draft, DraftFile
from annotator.intake.services.drafts import create_draft, get_draft_options
from annotator.projects.models import Project
from annotator.site.forms import LanguageField, UploadField, as_form_error
from corpus import limits
from corpus.formats.encoding import ENCODINGS
from corpus.formats.raw.model import RawReadOptions, RawSource, TableLayout
from corpus.formats.raw.reader import MARKUP_FORMATS, PARALLEL_FORMATS
from corpus.languages import get_language_name, parse_language_tag, parse_language_tags
from corpus.names import validate_name
from corpus.schemes import BUILT_IN_SCHEMES
from corpus.validation import check_upload_size

SLOT_COUNT = 4
FLAG_FIELDS = ("segmented", "tokenized", "aligned")
FILE_FIELDS = (*(f"file_{slot}" for slot in range(SLOT_COUNT)), "parallel")


def _build_language_input() -> forms.TextInput:
    return forms.TextInput({"list": "languages", "autocomplete": "off"})


class LanguageTagField(forms.CharField):
    """As `LanguageField`, but keeps a region, as in pt-BR."""

    def to_python(self, value: Any) -> str:
        text = super().to_python(value)
        with as_form_error():
            return parse_language_tag(text) if text else ""


class ImportSettingsForm(forms.Form):
    """The settings that apply to all files of an import."""

    name = forms.CharField(required=False, help_text="Without one, the text is called after its file.")
    scheme = forms.ChoiceField(
        required=False, help_text="parcor-spoken is for talks, and parcor-written for publications."
    )
    segmented = forms.BooleanField(label="Each line is one sentence", required=False)
    tokenized = forms.BooleanField(label="Spaces alone separate the tokens", required=False)
    aligned = forms.BooleanField(
        label="Each line translates the same line of the other files", required=False
    )

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        project_scheme_names = list(project.schemes.values_list("name", flat=True))
        choices = [(name, name) for name in dict.fromkeys([*project_scheme_names, *BUILT_IN_SCHEMES])]
        self.fields["scheme"] = forms.ChoiceField(
            choices=[("", "As in this project"), *choices] if project_scheme_names else choices,
            required=False,
            help_text=self.fields["scheme"].help_text,
        )

    def clean_name(self) -> str:
        with as_form_error():
            return validate_name(self.cleaned_data["name"], "a text") if self.cleaned_data["name"] else ""

    def get_flag_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in FLAG_FIELDS]

    def get_options(self) -> RawReadOptions:
        return msgspec.convert(self.cleaned_data, RawReadOptions)


class TextUploadForm(ImportSettingsForm):
    parallel = UploadField(
        label="Table, TMX or zip",
        required=False,
        allow_empty_file=True,
        widget=forms.FileInput({"accept": ",".join([*PARALLEL_FORMATS, *MARKUP_FORMATS, ".zip", ".txt"])}),
        help_text="A TSV, CSV or xlsx table with a column for each language, a TMX file, a WMT test set, "
        "or a zip of texts paired by name, such as talk.en.txt and talk.de.txt.",
    )

    def __init__(self, *args: Any, project: Project, owner: User, **kwargs: Any) -> None:
        super().__init__(*args, project=project, **kwargs)
        self.project, self.owner = project, owner
        self.kept_files = self._get_kept_files()
        for slot in range(SLOT_COUNT):
            self.fields[f"language_{slot}"] = LanguageField(
                label="Language", required=False, widget=_build_language_input()
            )
            self.fields[f"file_{slot}"] = UploadField(
                label="Text or subtitle file", required=False, allow_empty_file=True, widget=forms.FileInput
            )
            self.fields[f"text_{slot}"] = forms.CharField(
                label="Or paste the text",
                required=False,
                strip=False,
                widget=forms.Textarea({"rows": 7, "dir": "auto"}),
            )

    def _get_kept_files(self) -> dict[str, DraftFile]:
        """Return, by field name, the files that `keep_files` stored and the user has not replaced."""
        owner_files = DraftFile.objects.filter(draft__project=self.project, draft__owner=self.owner)
        file_ids = {name: self.data.get(f"kept_{name}", "") for name in FILE_FIELDS if name not in self.files}
        return {
            name: file
            for name, file_id in file_ids.items()
            if re.fullmatch("[0-9]{1,9}", file_id) and (file := owner_files.filter(pk=file_id).first())
        }

    def keep_files(self) -> None:
        """Store the uploads of an invalid form, since a browser empties the file inputs of a new page."""
        uploads = {name: file for name in FILE_FIELDS if (file := self.cleaned_data.get(name))}
        if uploads and sum(file.size for file in uploads.values()) <= limits.UPLOAD_BYTES:
            sources = [RawSource(file.name, file.open().read()) for file in uploads.values()]
            draft = create_draft(
                project=self.project,
                owner=self.owner,
                name="",
                scheme="",
                options=RawReadOptions(),
                sources=sources,
            )
            self.kept_files |= zip(uploads, draft.files.defer("content"), strict=True)

    def save(self) -> Draft:
        draft = create_draft(
            project=self.project,
            owner=self.owner,
            name=self.cleaned_data["name"],
            scheme=self.cleaned_data["scheme"],
            options=self.get_options(),
            sources=self.sources,
        )
        Draft.objects.filter(files__in=self.kept_files.values()).delete()
        return draft

    def _get_file(self, field_name: str) -> RawSource | None:
        if file := self.cleaned_data[field_name]:
            return RawSource(file.name, file.read())
        kept_file = self.kept_files.get(field_name)
        return RawSource(kept_file.name, bytes(kept_file.content)) if kept_file else None

    def get_slot_fields(self) -> list[list[forms.BoundField]]:
        return [
            [self[f"{part}_{slot}"] for part in ("language", "file", "text")] for slot in range(SLOT_COUNT)
        ]

    def has_extra_slot_input(self) -> bool:
        fields = (field for slot in self.get_slot_fields()[2:] for field in slot)
        return any(field.errors or field.value() or field.name in self.kept_files for field in fields)

    def clean(self) -> None:
        if self.errors:
            return
        self.sources = [source for slot in range(SLOT_COUNT) if (source := self._clean_slot(slot))]
        if parallel := self._get_file("parallel"):
            if self.sources:
                raise forms.ValidationError("Give a text for each language or one file for all, not both.")
            self.sources = [parallel]
        if not (self.sources or self.errors):
            raise forms.ValidationError("Choose a file or paste a text.")
        with as_form_error():
            check_upload_size(sum(len(source.content) for source in self.sources))

    def _clean_slot(self, slot: int) -> RawSource | None:
        language, text = (self.cleaned_data[f"{part}_{slot}"] for part in ("language", "text"))
        file = self._get_file(f"file_{slot}")
        if file and text.strip():
            self.add_error(f"text_{slot}", "Choose a file or paste the text, not both.")
        elif file and file.file.lower().endswith((*PARALLEL_FORMATS, ".zip")):
            return file
        elif (file or text.strip()) and not language:
            self.add_error(f"language_{slot}", "Name the language of this text.")
        elif file:
            return RawSource(file.file, file.content, language)
        elif text.strip():
            if not (self.cleaned_data["name"] or "name" in self.errors):
                self.errors["name"] = self.error_class(["A pasted text needs a name."])
            return RawSource(f"pasted text {slot + 1}", text.encode(), language, "utf-8")
        return None


class DraftForm(ImportSettingsForm):
    """Corrections made beside the preview. `table` is the first table that the stored settings give."""

    trust_languages = forms.BooleanField(label="The languages are right as they are named", required=False)

    def __init__(self, data: Any, *, draft: Draft, table: TableLayout | None) -> None:
        self.draft, self.table, self.stored_options = draft, table, get_draft_options(draft)
        initial = {"name": draft.name, "scheme": draft.scheme} | msgspec.structs.asdict(self.stored_options)
        initial["languages"] = " ".join(self.stored_options.languages)
        super().__init__(data, project=draft.project, initial=initial)
        self.uploads = list(draft.files.defer("content"))
        for index, file in enumerate(self.uploads):
            if file.language:
                self.fields[f"language_{index}"] = LanguageField(
                    label="Language", initial=get_language_name(file.language), widget=_build_language_input()
                )
            else:
                self.fields["languages"] = forms.CharField(
                    required=False, help_text="Such as en pt-BR: imports only these. Empty imports all."
                )
            if not file.name.lower().endswith((".xlsx", ".tmx")):
                self.fields[f"encoding_{index}"] = forms.ChoiceField(
                    label="Encoding",
                    choices=[("", "Detect"), *ENCODINGS.items()],
                    initial=file.encoding,
                    required=False,
                )
        if table:
            self._add_table_fields(table)

    def _add_table_fields(self, table: TableLayout) -> None:
        choices = [("unknown", "Detect"), ("true", "Is a header"), ("false", "Is a pair")]
        widget = forms.NullBooleanSelect()
        widget.choices = choices
        self.fields["header"] = forms.NullBooleanField(label="The first row", widget=widget)
        for index in range(table.column_count):
            tag = table.languages.get(index, "")
            self.fields[f"column_{index}"] = LanguageTagField(
                label=f"Language of column {index + 1}",
                required=False,
                initial=get_language_name(tag),
                widget=forms.TextInput(
                    {"list": "languages", "autocomplete": "off", "placeholder": "Left out"}
                ),
            )

    def clean_languages(self) -> tuple[str, ...]:
        with as_form_error():
            return parse_language_tags(self.cleaned_data["languages"])

    def get_fields_by_file(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [
            (
                file.name,
                [self[name] for name in (f"language_{index}", f"encoding_{index}") if name in self.fields],
            )
            for index, file in enumerate(self.uploads)
        ]

    def get_column_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith("column_")]

    def get_options(self) -> RawReadOptions:
        options, stored_options = super().get_options(), self.stored_options
        tags = {
            index: tag
            for index, field in enumerate(self.get_column_fields())
            if (tag := self.cleaned_data[field.name])
        }
        if self.table and "column_0" in self.data and tags != self.table.languages:
            columns = tuple(str(index + 1) for index in tags)
            return replace(options, columns=columns, languages=tuple(tags.values()))
        # A changed list of languages selects from all columns again.
        return replace(
            options, columns=stored_options.columns if options.languages == stored_options.languages else ()
        )

    def save(self, *, swap: bool) -> bool:
        """Store the settings, and return whether any that the preview depends on has changed.

        Call inside the transaction in which the draft is locked.
        """
        data, options = self.cleaned_data, self.get_options()
        self.draft.refresh_from_db()
        has_changed = (data["name"], options) != (self.draft.name, get_draft_options(self.draft))
        self.draft.name, self.draft.scheme = data["name"], data["scheme"]
        self.draft.options = msgspec.to_builtins(options)
        self.draft.save()
        languages = [data.get(f"language_{index}", "") for index in range(len(self.uploads))]
        for index, (file, language) in enumerate(
            zip(self.uploads, languages[:: -1 if swap else 1], strict=True)
        ):
            encoding = (
                data.get(f"encoding_{index}", "") if f"encoding_{index}" in self.data else file.encoding
            )
            settings = {"language": language, "encoding": encoding}
            has_changed |= self.draft.files.filter(pk=file.pk).exclude(**settings).update(**settings) > 0
        return has_changed


class PremarkForm(forms.Form):
    """With neither field, it asks for a preview."""

    # The starting point's revision that the preview was made for.
    confirmed = forms.CharField(required=False, max_length=64)
    # The id of a pre-marking's edit.
    undo = forms.IntegerField(required=False)
