import re
from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from annotator.accounts.models import User
from annotator.people.models import Invitation
from annotator.projects.models import Membership, Role
from annotator.site.forms import LanguageField
from annotator.site.revisions import RevisionForm, StoredValues


class InvitationForm(forms.ModelForm[Invitation]):
    class Meta:
        model = Invitation
        fields = ["note", "role"]


class MemberForm(RevisionForm):
    role = forms.ChoiceField(choices=Role)
    languages = forms.CharField(required=False, max_length=200)

    def clean_languages(self) -> list[str]:
        language_names = filter(None, re.split(r"[,;\s]+", self.cleaned_data["languages"]))
        return list(dict.fromkeys(map(LanguageField().clean, language_names)))


def get_stored_membership(member: Membership) -> StoredValues:
    return {"Role": member.role, "Languages": member.languages}


class RightsForm(RevisionForm):
    active = forms.BooleanField(label="May sign in", required=False)
    admin = forms.BooleanField(required=False)
    can_create_projects = forms.BooleanField(label="May create projects", required=False)


def get_stored_rights(user: User) -> StoredValues:
    return {
        "May sign in": user.is_active,
        "Admin": user.is_superuser,
        "May create projects": user.can_create_projects,
    }


class NewAccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["username"].help_text = "Others see it beside your work. Letters, digits and @.+-_ only."
