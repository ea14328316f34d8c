"""The forms of the account page."""

from django import forms

from annotator.accounts.models import ApiToken


class TokenForm(forms.ModelForm[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["name"]
