from io import BytesIO
from typing import Any

import msgspec
from django import forms
from django.core.files.uploadedfile import UploadedFile

from annotator.accounts.models import User
from annotator.annotations.models import Annotation, Kind
from annotator.exchange.formats import FORMATS
from annotator.exchange.selectors import ExportSelection
from annotator.projects.models import Project
from annotator.site.forms import LanguageField, UploadField
from annotator.texts.models import Text
from corpus import limits
from corpus.formats.files import write_zip
from corpus.formats.json import parse_json
from corpus.languages import get_language_name
from corpus.schemes import BUILT_IN_SCHEMES


class ImportForm(forms.Form):
    archive = UploadField(
        label="A zip, or one CoNLL-U file",
        required=False,
        widget=forms.FileInput({"accept": ".zip,.conllu,.conll"}),
    )
    folder = UploadField(
        label="Or a folder",
        required=False,
        widget=forms.FileInput({"webkitdirectory": True}),
        help_text="The .mmax files with their words, markables and schemes, or .conllu files. "
        "Subfolders are searched too.",
    )
    # folder.js sends a folder as one file, with the path and size of each part.
    folder_parts = forms.CharField(required=False, widget=forms.HiddenInput)
    only = forms.CharField(
        label="Only this document", required=False, help_text="The name of one document. Empty takes all."
    )
    annotator = forms.ChoiceField(
        label="Import as",
        required=False,
        help_text="Every annotator begins from a copy of the starting point.",
    )
    language = LanguageField(
        required=False, help_text="Such as en or German. Not needed where folders are named EN, DE and so on."
    )
    scheme = forms.ChoiceField(
        label="Scheme for CoNLL-U", required=False, help_text="MMAX2 documents bring their own."
    )
    update = forms.BooleanField(
        label="Update an earlier import",
        required=False,
        help_text="For a newer version of the same files. Work that was edited here since is never replaced.",
    )

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        members = User.objects.filter(memberships__project=project).order_by("username")
        member_choices = [(user.username, f"{user.username}'s annotation") for user in members]
        self.fields["annotator"].choices = [("", "The starting point"), *member_choices]  # type: ignore[attr-defined]
        schemes = dict.fromkeys([*project.schemes.values_list("name", flat=True), *BUILT_IN_SCHEMES])
        self.fields["scheme"].choices = [  # type: ignore[attr-defined]
            ("", "The one that the file names, or the project's"),
            *((name, name) for name in schemes),
        ]

    def clean(self) -> dict[str, Any]:
        """Return the keyword arguments of `start_import`."""
        values = self.cleaned_data
        if self.errors:
            return values
        archive, directory_upload = values["archive"], values["folder"]
        if bool(archive) == bool(directory_upload):
            raise forms.ValidationError("Choose either a file or a folder.")
        name, content = (archive.name, archive.read()) if archive else self._build_zip(directory_upload)
        options = {key: values[key] for key in ("annotator", "language", "only", "scheme", "update")}
        return options | {"name": name, "content": content}

    def _build_zip(self, upload: "UploadedFile[bytes]") -> tuple[str, bytes]:
        try:
            parts = parse_json(self.cleaned_data["folder_parts"].encode(), list[tuple[str, int]])
        except msgspec.DecodeError:
            parts = []
        if any(size < 0 for _, size in parts) or sum(size for _, size in parts) != upload.size:
            raise forms.ValidationError("The folder did not arrive whole. Try again, or upload it as a zip.")
        archive = BytesIO()
        write_zip(archive, ((path, upload.read(size)) for path, size in parts))
        return f"{parts[0][0].partition('/')[0][:200]}/", archive.getvalue()


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        choices=[(key, format.label) for key, format in FORMATS.items()], initial="mmax"
    )
    whose = forms.ChoiceField(label="Annotation")
    texts = forms.MultipleChoiceField(
        required=False,
        widget=forms.SelectMultiple({"size": 10}),
        help_text="Choose none for the whole project. Hold Ctrl or ⌘ to choose several.",
    )
    include_unfinished = forms.BooleanField(
        label="Include unfinished gold",
        required=False,
        help_text="Also gold with open decisions. Its disputed values are exported as unlabelled.",
    )
    skip_aligning = forms.BooleanField(
        label="Use only the word links that exist",
        required=False,
        help_text="Otherwise a pronoun table first aligns the words, which takes longer.",
    )

    def __init__(self, project: Project, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        annotations = Annotation.objects.filter(document__text__project=project).begun()
        annotators = User.objects.filter(annotations__in=annotations).order_by("username").distinct()
        annotator_choices = [(f"{Kind.PERSON}:{user.username}", user.username) for user in annotators]
        gold_choices = [(Kind.GOLD.value, "Gold")] if annotations.filter(kind=Kind.GOLD).exists() else []
        self.fields["whose"].choices = [  # type: ignore[attr-defined]
            *gold_choices,
            *(
                [("all", "Every annotator, and gold" if gold_choices else "Every annotator")]
                if annotator_choices
                else []
            ),
            *annotator_choices,
            (Kind.START.value, "The starting point"),
        ]
        texts = project.texts.values_list("name", flat=True)
        self.fields["texts"].choices = [(name, name) for name in texts]  # type: ignore[attr-defined]

    def get_selection(self) -> ExportSelection:
        values = self.cleaned_data
        whose, _, annotator = values["whose"].partition(":")
        return ExportSelection(
            format=values["format"],
            whose=whose,
            annotator=annotator or None,
            texts=tuple(values["texts"]),
            align=not values["skip_aligning"],
            include_unfinished=values["include_unfinished"],
        )


class JoinForm(forms.Form):
    source = forms.ModelChoiceField(
        Text.objects.none(),
        label="Translation",
        empty_label="Choose a text",
        help_text="Only texts that share no language with this one are listed.",
        error_messages={"invalid_choice": "That text no longer exists, or shares a language with this one."},
    )

    def __init__(self, text: Text, *args: Any) -> None:
        super().__init__(*args)
        languages = text.documents.values("language")
        self.candidates = text.project.texts.exclude(documents__language__in=languages)
        self.fields["source"].queryset = self.candidates  # type: ignore[attr-defined]


class SeparateForm(forms.Form):
    document = forms.TypedChoiceField(label="Language", coerce=int)
    name = forms.CharField(label="Name of the new text", max_length=limits.NAME_LENGTH)

    def __init__(self, text: Text, *args: Any) -> None:
        super().__init__(*args)
        self.documents = {document.pk: document for document in text.documents.all()}
        self.fields["document"].choices = [  # type: ignore[attr-defined]
            (pk, get_language_name(document.language)) for pk, document in self.documents.items()
        ]
