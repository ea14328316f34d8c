from django import forms
from django.forms.utils import pretty_name

from annotator.projects.models import Project
from annotator.site.forms import as_form_error
from annotator.site.revisions import RevisionForm, StoredValues
from corpus.names import validate_name


class NewProjectForm(forms.ModelForm[Project]):
    class Meta:
        model = Project
        fields = ["name", "description"]
        widgets = {"description": forms.Textarea({"rows": 3})}

    def clean_name(self) -> str:
        with as_form_error():
            return validate_name(self.cleaned_data["name"], "a project")


class SettingsForm(RevisionForm, NewProjectForm):
    kappa_threshold = forms.FloatField(
        min_value=0, max_value=1, help_text=Project._meta.get_field("kappa_threshold").help_text
    )

    class Meta(NewProjectForm.Meta):
        fields = [
            *NewProjectForm.Meta.fields,
            "assigned_only",
            "show_translation",
            "assisted",
            "kappa_threshold",
        ]


def get_stored_settings(project: Project) -> StoredValues:
    return {
        str(SettingsForm.base_fields[name].label or pretty_name(name)): getattr(project, name)
        for name in SettingsForm.Meta.fields
    }
