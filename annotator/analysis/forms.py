from collections.abc import Iterable, Iterator
from typing import Any

from django import forms
from django.http import QueryDict

from annotator.analysis.selectors.scope import AnalysisScope
from annotator.annotations.models import Annotation
from annotator.annotations.querysets import START
from annotator.annotations.selectors.authors import get_author_names
from annotator.projects.models import Project
from annotator.site.forms import RowsField, build_filter_field
from annotator.site.revisions import RevisionForm
from annotator.texts.models import Text
from corpus import limits
from corpus.analysis.consistency_checks import POSSIBLE_ERRORS
from corpus.analysis.search import SearchQuery
from corpus.analysis.words import compile_pattern
from corpus.errors import InputError
from corpus.languages import get_language_name
from corpus.pronoun_forms.pronoun import FormClass

OUTCOMES = {
    "matched": "Matched",
    "unmatched": "Deleted or inserted",
    "unlinked": "No link, to check",
    "undecided": "Cannot be judged yet",
}


def _build_choices(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(set(names))]


class AnalysisScopeForm(forms.Form):
    """Filters on the documents. Each subclass lists its fields in `scope_field_names`."""

    scope_field_names = ["annotator", "genre", "text", "language"]

    def __init__(self, project: Project, data: QueryDict) -> None:
        super().__init__(data)
        self._scope = scope = AnalysisScope(project)
        names = _build_choices(get_author_names(Annotation.objects.filter(document__text__project=project)))
        languages = [(code, get_language_name(code)) for code in scope.languages]
        fields = {
            "annotator": forms.ChoiceField(
                choices=[("", "Gold, else primary"), *names, (START, "The starting point")], required=False
            ),
            "genre": build_filter_field(_build_choices(work.genre for work in scope.default_works)),
            "text": build_filter_field(_build_choices(work.text for work in scope.default_works)),
            "language": build_filter_field(languages),
            "source": forms.ChoiceField(label="From", choices=languages, required=False),
            "target": forms.ChoiceField(label="Into", choices=languages, required=False),
            "measure": forms.ChoiceField(
                label="Tests and documents",
                choices=[("", "Counts"), ("rate", "Per 1,000 tokens")],
                required=False,
            ),
        }
        self.fields |= {name: fields[name] for name in self.scope_field_names}

    def get_scope(self) -> AnalysisScope:
        scope, values = self._scope, self.cleaned_data
        scope.annotator, scope.language = values.get("annotator", ""), values.get("language", "")
        scope.genre, scope.text = values["genre"], values["text"]
        return scope


class LanguagePairForm(AnalysisScopeForm):
    """Two languages, by default the project's first two."""

    scope_field_names = ["source", "target", "genre", "text"]

    def __init__(self, project: Project, data: QueryDict) -> None:
        super().__init__(project, data.copy())
        for name, other_name in (("source", "target"), ("target", "source")):
            unused_codes = (code for code in self._scope.languages if code != self.data.get(other_name))
            self.data[name] = self.data.get(name) or next(unused_codes, "")  # type: ignore[index]

    def clean_target(self) -> str:
        target: str = self.cleaned_data["target"]
        if target and target == self.cleaned_data.get("source"):
            raise forms.ValidationError("Choose two different languages.")
        return target


class StatisticsForm(LanguagePairForm):
    scope_field_names = ["annotator", "genre", "text", "source", "target", "measure"]

    def __init__(self, project: Project, data: QueryDict) -> None:
        super().__init__(project, data)
        self.fields["source"].label, self.fields["target"].label = "Test", "Against"
        if len(self._scope.languages) < 3:
            self.fields["source"].widget = self.fields["target"].widget = forms.HiddenInput()


class WordsField(forms.CharField):
    def validate(self, value: str) -> None:
        try:
            if value:
                compile_pattern(value)
        except InputError as error:
            raise forms.ValidationError(f"{str(error).capitalize()}.") from error


class LabelsField(forms.Field):
    """Any number of `attribute=value`."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[tuple[str, str]]:
        return [parse_label(label) for label in dict.fromkeys(value or ()) if label]


def parse_label(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value or "\0" in text:
        raise forms.ValidationError("Write a label as attribute=value.")
    return name.lower(), value


def _build_distance_field(label: str) -> forms.IntegerField:
    max_distance = limits.DOCUMENT_TOKENS
    return forms.IntegerField(label=label, required=False, min_value=-max_distance, max_value=max_distance)


def _build_exact_match_field(label: str) -> forms.CharField:
    """Return a hidden field, for a condition that is set only by links from a table."""
    return forms.CharField(label=label, required=False, strip=False, widget=forms.HiddenInput)


class SearchForm(AnalysisScopeForm):
    scope_field_names = [*AnalysisScopeForm.scope_field_names, "target"]
    # The page collapses the other fields, to leave room for the results.
    expanded_field_names = {"words", "translation", "function", "language"}

    words = WordsField(label="Word or phrase", required=False)
    function = forms.CharField(required=False, widget=forms.Select)
    form_class = build_filter_field((member.value, member.value) for member in FormClass)
    label = LabelsField(required=False, help_text="attribute=value; may be repeated")
    antecedent = WordsField(label="Antecedent has", required=False)
    min_distance = _build_distance_field("Fewest sentences back")
    max_distance = _build_distance_field("Most sentences back")
    translation = WordsField(label="Translated as", required=False)
    outcome = build_filter_field(OUTCOMES.items())
    form = _build_exact_match_field("Form")
    rendering = _build_exact_match_field("Pronoun in the translation")
    partner_function = _build_exact_match_field("Function in the translation")
    phrase = _build_exact_match_field("Phrase")
    across_sentences = forms.BooleanField(required=False, widget=forms.HiddenInput)
    counted = forms.BooleanField(
        label="Only what the metrics count",
        required=False,
        widget=forms.HiddenInput,
        help_text="Leave out unannotated documents, and unvisited pronouns of partial work",
    )
    slip = forms.ChoiceField(
        choices=[("", ""), *POSSIBLE_ERRORS.items()], required=False, widget=forms.HiddenInput
    )

    def __init__(self, project: Project, data: QueryDict) -> None:
        super().__init__(project, data)
        languages = [(code, get_language_name(code)) for code in self._scope.languages]
        self.fields["target"] = forms.ChoiceField(
            label="Translation", choices=[("", "Any language"), *languages], required=False
        )

    def has_collapsed_errors(self) -> bool:
        return bool(self.errors.keys() - self.expanded_field_names)

    def iter_collapsed_conditions(self) -> Iterator[tuple[str, str, str]]:
        """Yield the parameter, value and description of each active condition whose field is collapsed."""
        for name, value in self.cleaned_data.items():
            if name in self.expanded_field_names or value is False or value in (None, ""):
                continue
            if name == "label":
                for label in filter(None, dict.fromkeys(self[name].value() or ())):
                    yield name, label, label.replace("=", ": ", 1)
            else:
                label = self[name].label
                text = dict(getattr(self.fields[name], "choices", ())).get(value, value)
                description = {"slip": text, "across_sentences": label, "counted": label}.get(
                    name, f"{label}: {text}"
                )
                yield name, self.data[name], description

    def build_query(self) -> SearchQuery:
        values = self.cleaned_data
        conditions = {name: values[name] for name in SearchQuery.__struct_fields__ if name in values}
        return SearchQuery(**conditions, labels=tuple(values["label"]))


class RelabelForm(forms.Form):
    new_label = forms.CharField(help_text="attribute=value")
    begin_gold = forms.BooleanField(required=False)
    # The preview's digest. Without it nothing is changed.
    confirmed = forms.CharField(required=False)

    def clean_new_label(self) -> tuple[str, str]:
        name, value = parse_label(self.cleaned_data["new_label"])
        return name, value.lower()


class GenreForm(RevisionForm):
    name = forms.CharField(label="Genre", max_length=limits.NAME_LENGTH, required=False)
    texts = RowsField(Text.objects.none(), error_messages={"required": "Tick at least one text."})

    def __init__(self, project: Project, data: QueryDict) -> None:
        super().__init__(data)
        self.fields["texts"].queryset = project.texts.all()  # type: ignore[attr-defined]


class WordForm(forms.Form):
    """A token position in the left document of the parallel reader, or in the right one."""

    word = forms.IntegerField(min_value=0)
    right = forms.BooleanField(required=False)


class PositionsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[int | None]:
        return [forms.IntegerField().clean(position) for position in value or ()]


class WordLinksForm(WordForm, RevisionForm):
    links = PositionsField(required=False)
    # A digest of both documents' tokens, since splitting or joining a token shifts the positions.
    tokens = forms.CharField()
