"""A project's guidelines: a lead's text, and a reference generated from the schemes."""

from typing import NamedTuple

from django.db import transaction
from django.utils.safestring import SafeString

from annotator.projects.models import Project
from annotator.schemes.models import Guidelines
from corpus import limits
from corpus.edit import INVALID_XML_CHARACTER
from corpus.errors import InputError, StaleVersionError
from corpus.level import Attribute, Level
from corpus.roles import ATTRIBUTE_ROLES, index_roles
from corpus.scheme_changes.editing import find_parents
from corpus.schemes.keys import assign_keys


class StaleGuidelinesError(StaleVersionError, InputError):
    def __init__(self) -> None:
        super().__init__("someone saved the guidelines after you opened this form")


def get_guidelines(project: Project) -> Guidelines:
    return Guidelines.objects.filter(project=project).first() or Guidelines(project=project)


@transaction.atomic
def save_guidelines(*, project: Project, text: str, seen: int) -> Guidelines:
    """Save `text`. Raises `StaleGuidelinesError` unless `seen` is the current revision."""
    if len(text) > limits.GUIDELINES_LENGTH:
        raise InputError(f"the guidelines may have at most {limits.GUIDELINES_LENGTH:,} characters")
    if match := INVALID_XML_CHARACTER.search(text):
        raise InputError(f"the guidelines hold the control character U+{ord(match[0]):04X}")
    guidelines, _ = Guidelines.objects.select_for_update().get_or_create(project=project)
    if guidelines.revision != seen:
        raise StaleGuidelinesError
    guidelines.text, guidelines.revision = text, seen + 1
    guidelines.save()
    return guidelines


def render_markdown(text: str) -> SafeString:
    """Return Markdown `text` as HTML. Raw HTML is escaped, and an image becomes a link."""
    from markdown_it import MarkdownIt  # Slow to import, and only the guidelines page needs it.

    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    tokens = markdown.parse(text)
    for token in tokens:
        # A column's alignment, which the content security policy would refuse.
        token.attrs.pop("style", None)
    return SafeString(markdown.renderer.render(tokens, markdown.options, {}))


class ReferenceEntry(NamedTuple):
    # With the keys and help that the editor shows.
    attribute: Attribute
    # For each attribute that it depends on, its label and the values that lead here.
    conditions: list[tuple[str, list[str]]]
    role_labels: list[str]


def build_reference(level: Level) -> list[ReferenceEntry]:
    keyed_level = assign_keys(level)
    roles_by_name = index_roles(level).get_roles_by_name()
    entries = []
    for attribute in keyed_level.attributes:
        conditions: dict[str, list[str]] = {}
        for attribute_index, value_index in find_parents(keyed_level, attribute):
            parent = keyed_level.attributes[attribute_index]
            conditions.setdefault(parent.label, []).append(parent.values[value_index].name)
        role_labels = [ATTRIBUTE_ROLES[role].label for role in roles_by_name.get(attribute.name.lower(), ())]
        # Not the dict, in which a template would take a label "items" for the method.
        entries.append(ReferenceEntry(attribute, list(conditions.items()), role_labels))
    return entries
