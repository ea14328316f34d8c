from typing import Any

from django import forms

from annotator.alignments.models import Pair
from annotator.alignments.services.corrections import Cut
from annotator.alignments.services.moses import NamedContent
from annotator.site.forms import UploadField
from corpus.languages import get_language_name


class GroupCorrectionForm(forms.Form):
    """The arguments of `corrections.regroup`, as one of the page's small forms sends them."""

    group = forms.IntegerField(min_value=0, max_value=2**62)
    neighbour = forms.IntegerField(min_value=0, max_value=2**62, required=False)
    cut = forms.RegexField(r"^[0-9]{1,9},[0-9]{1,9}$", required=False)

    @property
    def group_ids(self) -> list[int]:
        return [
            group_id
            for group_id in (self.cleaned_data["group"], self.cleaned_data["neighbour"])
            if group_id is not None
        ]

    @property
    def boundary(self) -> Cut | None:
        source_count, _, target_count = self.cleaned_data["cut"].partition(",")
        return (int(source_count), int(target_count)) if target_count else None


class LinkImportForm(forms.Form):
    links = UploadField(
        label="Links", help_text="A line such as 0-0 1-2 for each sentence pair, counted from 0."
    )
    first = forms.ChoiceField(label="The first number of each link is")
    source = UploadField(required=False)
    target = UploadField(
        required=False, help_text="The files that the links were made from. They are checked line by line."
    )

    def __init__(self, pair: Pair, *args: Any) -> None:
        super().__init__(*args)
        names = {
            "source": get_language_name(pair.source.language),
            "target": get_language_name(pair.target.language),
        }
        first_field = self.fields["first"]
        assert isinstance(first_field, forms.ChoiceField)
        first_field.choices = list(names.items())
        for side, name in names.items():
            self.fields[side].label = f"{name} sentences (optional)"

    def read_file(self, field_name: str) -> NamedContent | None:
        upload = self.cleaned_data[field_name]
        return (upload.name, upload.read()) if upload else None
