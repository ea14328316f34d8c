from typing import Any

from django import forms
from django.db.models import QuerySet

from annotator.annotations.models import Annotation, Kind
from annotator.annotations.querysets import AnnotationStatus
from annotator.annotations.selectors.authors import get_author_names
from annotator.projects.models import Project
from annotator.review.selectors.scope import AgreementScope
from annotator.site.forms import RowsField, build_filter_field
from annotator.texts.models import Document
from corpus.agreement.cases import COUNTED, CaseSelector
from corpus.languages import get_language_name


class AgreementScopeForm(forms.Form):
    def __init__(self, projects: QuerySet[Project], *args: Any, names_projects: bool = False) -> None:
        super().__init__(*args)
        self.projects, self.names_projects = projects, names_projects
        documents = Document.objects.filter(text__project__in=projects).order_by()
        languages = sorted(documents.values_list("language", flat=True).distinct())
        texts = sorted(documents.values_list("text__name", flat=True).distinct())
        names = get_author_names(Annotation.objects.filter(document__in=documents))
        self.fields = {
            "language": build_filter_field((code, get_language_name(code)) for code in languages),
            "text": build_filter_field((name, name) for name in texts),
            "work": build_filter_field([("finished", "Finished only")]),
            "annotators": forms.MultipleChoiceField(
                choices=[(name, name) for name in names], required=False, widget=forms.CheckboxSelectMultiple
            ),
            "document": forms.IntegerField(required=False, min_value=1, widget=forms.HiddenInput),
        }

    def build_scope(self) -> AgreementScope:
        values = self.cleaned_data
        return AgreementScope(
            self.projects,
            annotators=values["annotators"],
            language=values["language"],
            text=values["text"],
            document_id=values["document"],
            finished_only=values["work"] == "finished",
            names_projects=self.names_projects,
        )


class CaseSelectorForm(forms.Form):
    attribute = forms.CharField(required=False)
    topic = forms.CharField(required=False)
    outcome = forms.CharField(required=False, empty_value=COUNTED)
    without_accepted = forms.BooleanField(required=False)
    first = forms.CharField(required=False, strip=False)
    second = forms.CharField(required=False, strip=False)
    category = forms.CharField(required=False, strip=False)
    form = forms.CharField(required=False, strip=False)

    def build_selector(self) -> CaseSelector:
        return CaseSelector(**self.cleaned_data)


class _AnnotationsField(RowsField[Annotation]):
    statuses: dict[int, AnnotationStatus]

    def label_from_instance(self, obj: Annotation) -> str:
        state = self.statuses[obj.pk].describe()
        return f"{obj} ({state}, {obj.complete_count:,} of {obj.pronoun_count:,} pronouns complete)"


class SourcesForm(forms.Form):
    def __init__(self, document: Document, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.work = document.annotations.begun().filter(kind=Kind.PERSON).select_related("annotator")
        field = self.fields["sources"] = _AnnotationsField(
            self.work,
            label="Annotations",
            widget=forms.CheckboxSelectMultiple,
            help_text="What all agree on is merged, and you decide the rest. A single one is promoted.",
        )
        field.statuses = self.work.get_statuses()
        # Gold's sources stay ticked, and work that gold has not been compared with yet joins them.
        source_ids = self.work.filter(adjudications__isnull=False).values_list("pk", flat=True)
        field.initial = sorted(
            {*source_ids, *(pk for pk, status in field.statuses.items() if status.is_active)}
        )
