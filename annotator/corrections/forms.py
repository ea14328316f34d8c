"""The form that the correction page posts."""

from django import forms

from corpus.corrections import Boundary, Correction, Rewording, is_written_together
from corpus.document import Tokens


class CorrectionForm(forms.Form):
    seen = forms.CharField()
    token = forms.IntegerField(min_value=0)
    action = forms.ChoiceField(choices=[(name, name) for name in ("reword", "join", "boundary")])
    words = forms.CharField(required=False)
    # Empty leaves the choice to `is_written_together`.
    glued = forms.ChoiceField(choices=[("on", "on"), ("off", "off")], required=False)
    widen = forms.BooleanField(required=False)
    count = forms.IntegerField(required=False, min_value=2)
    old = forms.IntegerField(required=False)
    new = forms.IntegerField(required=False)

    def build_correction(self, tokens: Tokens) -> Correction:
        data = self.cleaned_data
        position = data["token"]
        if data["action"] == "boundary":
            return Boundary(data["old"], data["new"])
        if data["action"] == "join":
            end = position + (data["count"] or 2)
            return Rewording(position, end, ("".join("".join(tokens.words[position:end]).split()),))
        parts = tuple(data["words"].split())
        no_space_after = (
            data["glued"] == "on"
            if data["glued"]
            else is_written_together("".join(tokens.words[position : position + 1]), parts)
        )
        return Rewording(position, position + 1, parts, no_space_after)
