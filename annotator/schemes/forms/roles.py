"""The form in which a lead gives roles to a level's attributes and values."""

from typing import NamedTuple

from django import forms
from django.forms import BoundField
from django.http import QueryDict

from corpus.level import Level
from corpus.pronoun_forms import get_pronoun_forms
from corpus.role_assignment import AttributeRoles, RoleAssignment, get_assignment
from corpus.roles import ATTRIBUTE_ROLES, index_roles, propose_value_role
from corpus.scheme_changes.mapping import group_attributes_by_name

_NO_ROLE = ("", "No role")


class RoleRow(NamedTuple):
    name: str
    field: BoundField
    # By lower-case value name.
    value_fields: list[tuple[str, BoundField]]


class RolesForm(forms.Form):
    """An attribute's values have fields only while it has a role, since the role decides their choices."""

    uses_forms = forms.BooleanField(
        label="If no attribute has the role Kind of mention, only these forms are pronouns",
        required=False,
        help_text="Unticked, every markable is then a pronoun.",
    )
    pronoun_forms = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 4}), help_text="Separated by commas."
    )

    def __init__(self, data: QueryDict | None, *, level: Level, language: str) -> None:
        stored = get_assignment(level)
        initial = {
            "uses_forms": index_roles(level).distinguishes_pronouns,
            "pronoun_forms": ", ".join(stored.pronoun_forms or get_pronoun_forms(language)),
        }
        super().__init__(None if data is None else data.copy(), initial=initial)
        self.rows: list[RoleRow] = []
        # Attributes that just got another role, and whose values' roles the lead has not seen yet.
        self.unreviewed_names: list[str] = []
        for index, (name, attributes) in enumerate(group_attributes_by_name(level).items()):
            kinds = {attribute.kind for attribute in attributes}
            choices = {
                role: definition.label
                for role, definition in ATTRIBUTE_ROLES.items()
                if definition.kind in kinds
            }
            if not choices:
                continue
            entry = stored.attributes.get(name, AttributeRoles(()))
            if len(entry.roles) > 1:
                choices[" ".join(entry.roles)] = " and ".join(choices[role] for role in entry.roles)
            field = self._add_choice(f"attribute{index}", choices, " ".join(entry.roles), f"Role of {name}")
            roles = tuple(field.value().split()) if field.value() in choices else ()
            value_names = [
                value.name.lower()
                for attribute in attributes
                for value in attribute.values
                if value.name.lower() != attribute.unlabelled
            ]
            value_fields = self._add_value_fields(index, name, roles, list(dict.fromkeys(value_names)), entry)
            self.rows.append(RoleRow(name, field, value_fields))

    def _add_choice(self, field_name: str, choices: dict[str, str], initial: str, label: str) -> BoundField:
        self.fields[field_name] = forms.ChoiceField(
            choices=[_NO_ROLE, *choices.items()],
            initial=initial,
            required=False,
            widget=forms.Select({"aria-label": label}),
        )
        return self[field_name]

    def _add_value_fields(
        self, index: int, name: str, roles: tuple[str, ...], value_names: list[str], stored: AttributeRoles
    ) -> list[tuple[str, BoundField]]:
        choices = {
            value_role: value_role for role in roles for value_role in ATTRIBUTE_ROLES[role].value_roles
        }
        fields = []
        for value_index, value_name in enumerate(value_names if choices else ()):
            field_name = f"attribute{index}-{'-'.join(roles)}-{value_index}"
            is_stored = roles == stored.roles
            initial = (
                stored.values.get(value_name, "") if is_stored else propose_value_role(roles, value_name)
            )
            if self.is_bound and field_name not in self.data:
                self.data[field_name] = initial  # type: ignore[index]
                if not is_stored and name not in self.unreviewed_names:
                    self.unreviewed_names.append(name)
            label = f"Role of {name}: {value_name}"
            fields.append((value_name, self._add_choice(field_name, choices, initial, label)))
        return fields

    def get_assignment(self) -> RoleAssignment:
        data = self.cleaned_data
        attributes = {
            row.name: AttributeRoles(
                tuple(data[row.field.name].split()),
                {name: data[field.name] for name, field in row.value_fields if data[field.name]},
            )
            for row in self.rows
            if data[row.field.name]
        }
        pronoun_forms = data["pronoun_forms"].replace("\n", ",").split(",") if data["uses_forms"] else ()
        return RoleAssignment(attributes, tuple(pronoun_forms))
