from collections.abc import Callable
from typing import Any

from django import forms
from django.http import QueryDict

from annotator.assignments.selectors import STATUSES, DocumentProgress, get_assignable_members
from annotator.projects.models import Membership, Project, Role
from annotator.site.forms import RowsField, build_filter_field
from annotator.texts.models import Document
from corpus.languages import get_language_name

PROGRESS_SORT_KEYS: dict[str, Callable[[DocumentProgress], Any]] = {
    "name": lambda row: row.name.casefold(),
    "language": lambda row: row.language,
    "tokens": lambda row: row.tokens,
    "status": lambda row: STATUSES.index(row.status),
    "left": lambda row: sum(work.left for work in row.required_work),
}


class ProgressFilterForm(forms.Form):
    def __init__(self, rows: list[DocumentProgress], query: QueryDict) -> None:
        super().__init__(query, auto_id="filter_%s")
        self.rows = rows
        self.fields = {
            "name": forms.CharField(required=False),
            "language": build_filter_field(
                (code, get_language_name(code)) for code in sorted({row.language for row in rows})
            ),
            "status": build_filter_field((status, status) for status in STATUSES),
            "person": build_filter_field(
                (name, name) for name in sorted({work.name for row in rows for work in row.work})
            ),
        }

    def get_matching_rows(self) -> list[DocumentProgress]:
        if not self.is_valid():
            return []
        filters = self.cleaned_data
        return [
            row
            for row in self.rows
            if filters["name"].casefold() in row.name.casefold()
            and filters["language"] in ("", row.language)
            and filters["status"] in ("", row.status)
            and filters["person"] in ("", *(work.name for work in row.work))
        ]


def _format_member(member: Membership) -> str:
    return f"{member.user} ({', '.join(member.languages).upper()})" if member.languages else str(member.user)


class _MemberField(forms.ModelChoiceField[Membership]):
    def label_from_instance(self, obj: Membership) -> str:
        return _format_member(obj)


class _MembersField(RowsField[Membership]):
    def label_from_instance(self, obj: Membership) -> str:
        return _format_member(obj)


class AssignForm(forms.Form):
    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields = {
            "documents": RowsField(
                Document.objects.filter(text__project=project),
                error_messages={"required": "Tick at least one document."},
            ),
            "member": _MemberField(
                get_assignable_members(project), label="Assign the ticked documents to", empty_label=None
            ),
            "rank": forms.ChoiceField(
                label="As", choices=[(rank, f"{rank} annotator") for rank in ("primary", "secondary")]
            ),
        }


class DistributionForm(forms.Form):
    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        members = get_assignable_members(project)
        self.fields = {
            "members": _MembersField(
                members,
                label="Among",
                initial=members.filter(role=Role.ANNOTATOR),
                widget=forms.CheckboxSelectMultiple,
            ),
            "percent_twice": forms.IntegerField(
                label="Annotated twice, %", min_value=0, max_value=100, initial=20
            ),
        }


class ReopenForm(forms.Form):
    comment = forms.CharField(max_length=1000)


class HomeFilterForm(forms.Form):
    name = forms.CharField(required=False)
    status = build_filter_field([("open", "to do"), ("finished", "finished")])
