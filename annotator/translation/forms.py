from typing import Any

from django import forms
from django.db.models import QuerySet

from annotator.projects.models import Project
from annotator.site.forms import LanguageField, RowsField, UploadField
from annotator.site.revisions import RevisionForm
from annotator.texts.models import Document
from corpus import limits
from corpus.languages import get_language_name
from corpus.translation.categories import CATEGORIES, SOURCE_LANGUAGE

REPAIR_METHODS = {
    "default": "Language model and antecedent: changes a pronoun only when confident",
    "guillou": "Guillou's rules (2016): for comparison; they often do harm",
    "luong": "Luong et al.'s rules (2015): for comparison; they often do harm",
}


def get_project_documents(project: Project) -> QuerySet[Document]:
    return Document.objects.filter(text__project=project).select_related("text").order_by("text__name", "pk")


class SystemForm(forms.Form):
    document = forms.ModelChoiceField(Document.objects.none(), label="Source", empty_label=None)
    language = LanguageField(label="Language of the translation", help_text="Such as fr or German.")
    name = forms.CharField(
        label="System",
        max_length=limits.NAME_LENGTH,
        help_text="Use the same name for each text that it translates. Judges never see it.",
    )
    description = forms.CharField(required=False, max_length=limits.FREE_TEXT_LENGTH)
    text = UploadField(label="Translation", help_text="Plain text, with one line for each source sentence.")
    links = UploadField(
        label="Alignment (optional)",
        required=False,
        help_text="Moses format: links such as 0-0 1-2, line by line. Without it, we align the words.",
    )
    counting = forms.ChoiceField(
        label="In the translation, the alignment counts",
        required=False,
        choices=[
            ("", "What its links show"),
            ("words", "The words between spaces"),
            ("tokens", "Tokens, with punctuation and clitics split off"),
        ],
    )
    source = UploadField(
        label="The system's tokenized source (optional)",
        required=False,
        help_text="Only if its tokens or lines differ from those of the download.",
    )

    def __init__(self, project: Project, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["document"].queryset = get_project_documents(project)  # type: ignore[attr-defined]
        self.fields["document"].initial = (
            get_project_documents(project).filter(language=SOURCE_LANGUAGE).first
        )


class QuotaForm(RevisionForm):
    seed = forms.IntegerField(
        min_value=0, max_value=limits.SEED, initial=1, help_text="The same seed gives the same sample."
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, category in CATEGORIES.items():
            self.fields[name] = forms.IntegerField(
                label=category.label, min_value=0, max_value=limits.SUITE_PRONOUNS, initial=category.quota
            )

    def get_quota_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in CATEGORIES]

    def get_quotas(self) -> dict[str, int]:
        return {name: self.cleaned_data[name] for name in CATEGORIES}


class SampleSuiteForm(QuotaForm):
    name = forms.CharField(max_length=limits.NAME_LENGTH)
    language = forms.ChoiceField(label="Language of the reference translation")
    documents = RowsField(
        Document.objects.none(),
        label="Texts",
        required=False,
        widget=forms.SelectMultiple(attrs={"size": 6}),
        help_text="Choose none to use every text that has the reference translation.",
    )

    def __init__(self, project: Project, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.sources = get_project_documents(project).filter(language=SOURCE_LANGUAGE)
        targets = Document.objects.filter(text__in=self.sources.values("text")).exclude(
            language=SOURCE_LANGUAGE
        )
        self.languages = sorted(set(targets.values_list("language", flat=True)))
        choices = [(code, get_language_name(code)) for code in self.languages]
        self.fields["language"].choices = choices  # type: ignore[attr-defined]
        self.fields["documents"].queryset = self.sources  # type: ignore[attr-defined]

    def clean_documents(self) -> list[Document]:
        selected, language = list(self.cleaned_data["documents"]), self.cleaned_data.get("language")
        translated = list(self.sources.filter(text__documents__language=language))
        translated_set = set(translated)
        if language and (
            untranslated := [document for document in selected if document not in translated_set]
        ):
            raise forms.ValidationError(
                f"{untranslated[0]} has no {get_language_name(language)} translation."
            )
        return selected or translated


class SuiteFileForm(forms.Form):
    prefix = "upload"
    file = UploadField(label="Suite file")
    name = forms.CharField(
        required=False,
        max_length=limits.NAME_LENGTH,
        help_text="Leave it empty to keep the file's, with a number if that is taken.",
    )


class StartRepairForm(forms.Form):
    method = forms.ChoiceField(choices=REPAIR_METHODS, initial="default", widget=forms.RadioSelect)
    use_annotation = forms.BooleanField(
        label="Take antecedents from the annotation",
        initial=True,
        required=False,
        help_text="From gold, or else an annotator's work. Other pronouns get an automatic antecedent.",
    )
    decoder = UploadField(
        label="Moses search graph or n-best list",
        required=False,
        help_text="Optional, and only for Luong et al.'s rules. Without it, the antecedent decides alone.",
    )

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("decoder") and self.cleaned_data.get("method") != "luong":
            self.add_error("decoder", "Only Luong et al.'s rules read this file.")
        return self.cleaned_data


class SaveRepairForm(forms.Form):
    name = forms.CharField(label="Name of the new system", max_length=limits.NAME_LENGTH)
    # The excluded changes are sent, since Django limits the number of fields in a request.
    left_out = forms.TypedMultipleChoiceField(coerce=int, required=False)

    def __init__(self, change_count: int, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [(index, index) for index in range(change_count)]
        self.fields["left_out"].choices = choices  # type: ignore[attr-defined]
