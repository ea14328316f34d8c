"""Change requests, and the schemes and annotations that they affect. Nothing here writes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated

from django.db.models import QuerySet, Sum
from msgspec import Meta, Struct
from msgspec.structs import replace

from annotator.annotations.models import Annotation, StoredMarkable
from annotator.projects.models import ProjectScheme
from annotator.schemes.answers import Answer, group_choices_by_level
from annotator.schemes.selectors.schemes import is_built_in
from annotator.site.ids import Id
from annotator.site.reports import format_count
from corpus.errors import InputError, StaleVersionError
from corpus.level import Level
from corpus.role_assignment import RoleAssignment, assign_roles, validate_assignment
from corpus.role_proposal import describe_roles
from corpus.scheme import Scheme
from corpus.scheme_changes.editing import AttributeDraft, with_attribute, without_attribute
from corpus.scheme_changes.effects import Transition, find_transitions
from corpus.scheme_changes.role_changes import describe_role_changes
from corpus.scheme_changes.survey import Survey


class StaleSchemeError(StaleVersionError, InputError):
    def __init__(self) -> None:
        super().__init__("someone changed the scheme after you opened this form; this is how it stands now")


class AttributeChange(Struct, forbid_unknown_fields=True):
    """Without `at` it adds an attribute, and without `attribute` it removes one. `seen` is the digest.

    If `level` is given, the change is refused unless that is still the annotated level.
    """

    seen: str
    at: Annotated[int, Meta(ge=0)] | None = None
    attribute: AttributeDraft | None = None
    choices: list[Answer] = []
    apply: bool = False
    level: str | None = None


class RoleChange(Struct, forbid_unknown_fields=True):
    """Replaces all roles of the annotated level. `seen` and `level` are as for an attribute."""

    seen: str
    roles: RoleAssignment
    apply: bool = False
    level: str | None = None


class LevelChange(Struct, forbid_unknown_fields=True):
    """Chooses the level that annotators work on. `seen` is the digest."""

    seen: str
    level: str
    apply: bool = False


class DocumentMove(Struct, forbid_unknown_fields=True):
    """`seen` is this scheme's digest followed by the target's."""

    seen: str
    target: Id
    documents: list[Id]
    choices: list[Answer] = []
    apply: bool = False


ChangeRequest = AttributeChange | RoleChange | LevelChange | DocumentMove


class Proposal(ABC):
    """The annotations go from the scheme `stored` to `target`, which may be the same row."""

    title: str
    # The digest of the current schemes. A change is applied only if the request's `seen` equals it.
    digest: str
    annotations: QuerySet[Annotation]
    changes: list[Transition]
    # Only wording changes, so no markable is affected.
    is_wording_only = False

    def __init__(
        self,
        stored: ProjectScheme,
        target: ProjectScheme,
        change_request: ChangeRequest,
        answers: Sequence[Answer] = (),
    ) -> None:
        self.stored, self.target, self.change_request = stored, target, change_request
        self.choices = group_choices_by_level(answers)

    @abstractmethod
    def build_new_scheme(self) -> Scheme:
        """Return the target scheme after the change. Raises InputError if the change is invalid."""

    @abstractmethod
    def describe_result(self, document_count: int) -> str:
        """Return the message that confirms the change."""

    def check_digest(self) -> None:
        if self.change_request.seen != self.digest:
            raise StaleSchemeError

    def build_survey(self) -> Survey:
        """Return a survey that has read no markables yet. Raises InputError if the proposal is invalid."""
        changes = [] if self.is_wording_only else self.changes
        return Survey(self.stored.scheme, self.build_new_scheme(), changes, self.choices)

    def get_annotated_change(self) -> Transition | None:
        return next((change for change in self.changes if change.old.name == self.stored.scheme.level), None)

    def describe_role_changes(self) -> list[str]:
        old_scheme, new_scheme = self.stored.scheme, self.build_new_scheme()
        if old_scheme.level != new_scheme.level:
            roles = "; ".join(describe_roles(new_scheme.rules.level))
            return [f"Annotators will work on the level {new_scheme.level} ({roles})."]
        change = self.get_annotated_change()
        return describe_role_changes(change) if change else []

    def count_tokens(self) -> int:
        """Return the number of affected tokens, counted once for each annotation."""
        if self.is_wording_only:
            return 0
        return int(self.annotations.aggregate(tokens=Sum("document__token_count", default=0))["tokens"])


class EditProposal(Proposal):
    """Changes one scheme in place, for every annotation that uses it."""

    def __init__(
        self, stored: ProjectScheme, change_request: ChangeRequest, answers: Sequence[Answer] = ()
    ) -> None:
        super().__init__(stored, stored, change_request, answers)
        self.digest, self.annotations, self.changes = stored.digest, stored.annotations.all(), []

    def build_new_scheme(self) -> Scheme:
        if is_built_in(self.stored):
            raise InputError(f"{self.stored.name} is built in; copy it, and change the copy")
        scheme, new_levels = self.stored.scheme, {change.old.name: change.new for change in self.changes}
        return replace(scheme, levels=tuple(new_levels.get(level.name, level) for level in scheme.levels))

    def describe_result(self, document_count: int) -> str:
        return f"{self.stored.name} is changed. Open editors follow by themselves."


def _get_annotated_level(stored: ProjectScheme, expected_name: str | None) -> Level:
    if expected_name not in (None, stored.scheme.level):
        raise StaleSchemeError
    return stored.scheme.rules.level


class AttributeProposal(EditProposal):
    def __init__(self, stored: ProjectScheme, change_request: AttributeChange) -> None:
        super().__init__(stored, change_request, change_request.choices)
        level, attribute_index, draft = (
            _get_annotated_level(stored, change_request.level),
            change_request.at,
            change_request.attribute,
        )
        if attribute_index is not None and attribute_index >= len(level.attributes):
            raise InputError(f"the level has no attribute {attribute_index}")
        value_indexes = range(0 if attribute_index is None else len(level.attributes[attribute_index].values))
        if draft and any(value.was not in (None, *value_indexes) for value in draft.values):
            raise InputError("a value's `was` names no value of this attribute")
        if draft:
            self.title = (
                f"Add {draft.name}"
                if attribute_index is None
                else f"Change {level.attributes[attribute_index].name}"
            )
            change = with_attribute(level, attribute_index, draft)
        elif attribute_index is not None:
            self.title, change = (
                f"Remove {level.attributes[attribute_index].name}",
                without_attribute(level, attribute_index),
            )
        else:
            raise InputError("give `at`, `attribute` or both")
        self.changes, self.is_wording_only = [change], change.is_wording_only


class RoleProposal(EditProposal):
    title = "Change the roles"

    def __init__(self, stored: ProjectScheme, change_request: RoleChange) -> None:
        super().__init__(stored, change_request)
        level = _get_annotated_level(stored, change_request.level)
        validate_assignment(level, change_request.roles)
        change = Transition(level, assign_roles(level, change_request.roles))
        self.changes, self.is_wording_only = [change], change.is_wording_only


class LevelProposal(EditProposal):
    """No markable changes, but progress is counted again."""

    def __init__(self, stored: ProjectScheme, change_request: LevelChange) -> None:
        super().__init__(stored, change_request)
        if all(level.name != change_request.level for level in stored.scheme.levels):
            raise InputError(f"the scheme has no level {change_request.level!r}")
        self.title, self._level_name = f"Annotate the level {change_request.level}", change_request.level

    def build_new_scheme(self) -> Scheme:
        return replace(super().build_new_scheme(), level=self._level_name)

    def describe_result(self, document_count: int) -> str:
        return f"Annotators now work on the level {self._level_name} of {self.stored}."


class MoveProposal(Proposal):
    """For every annotation of the documents that uses `stored`."""

    def __init__(self, stored: ProjectScheme, target: ProjectScheme, change_request: DocumentMove) -> None:
        super().__init__(stored, target, change_request, change_request.choices)
        if stored == target or (stored.project_id, stored.language) != (target.project_id, target.language):
            raise InputError("choose another scheme of this project and language")
        count = len(change_request.documents)
        self.title = f"Move {format_count(count, 'document')} to {target.name}"
        self.digest = stored.digest + target.digest
        self.annotations = stored.annotations.filter(document__in=change_request.documents)
        self.changes = find_transitions(stored.scheme, target.scheme)

    def build_new_scheme(self) -> Scheme:
        """Return the target, plus the other levels on which the annotations have or had markables."""
        source, target = self.stored, self.target
        rows = StoredMarkable.objects.filter(annotation__in=self.annotations)
        target_level_names = {level.name for level in target.scheme.levels}
        added_levels = [
            level
            for level in source.scheme.levels
            if level.name not in target_level_names and rows.filter(level=level.name).exists()
        ]
        if any(level.name == source.scheme.level for level in added_levels):
            raise InputError(
                f"the documents are annotated on the level {source.scheme.level}, which {target.name} lacks; "
                f"copy {source.name} instead, and change the copy"
            )
        if added_levels and is_built_in(target):
            raise InputError(
                f"the documents have markables on the level {added_levels[0].name}, which a built-in "
                f"scheme cannot take in; copy {target.name}, and move them to the copy"
            )
        return replace(target.scheme, levels=(*target.scheme.levels, *added_levels))

    def describe_result(self, document_count: int) -> str:
        return f"{format_count(document_count, 'document')} moved to {self.target.name}."
