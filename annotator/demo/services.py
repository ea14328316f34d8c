"""Adding the demo project to a site."""

from itertools import count
from pathlib import Path
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from annotator.accounts.models import User
from annotator.accounts.services import set_random_password
from annotator.alignments.services.aligning import store_sentence_groups
from annotator.alignments.services.store import get_or_create_pair, store_automatic_links
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.store import add_document, write_annotation
from annotator.demo.documents import apply_label_column, build_starting_point
from annotator.demo.source import read_source
from annotator.demo.translations import add_translations
from annotator.projects.models import Project, Role
from corpus.schemes import built_in_scheme

PROJECT = "Demo"
DESCRIPTION = (
    "A talk and a leaflet, written for this demo by a language model. The talk's two annotations and the "
    "alignments are model-labelled: they show how the tool works, and are no evidence about people."
)
MODELS = ("model-a", "model-b")

_PACKAGE = Path(__file__).parents[1]
# The directory is inside the package in a wheel, and beside it in a checkout.
FIXTURES = _PACKAGE / "fixtures" if (_PACKAGE / "fixtures").is_dir() else _PACKAGE.parent / "fixtures"


class DemoText(NamedTuple):
    name: str
    file: str
    scheme: str
    is_annotated: bool
    # A file with a French translation and made-up systems.
    translations: str = ""


TALK = DemoText("The repair café", "talk.txt", "parcor-spoken", is_annotated=True, translations="talk-fr.txt")
LEAFLET = DemoText("Trees for our streets", "leaflet.txt", "parcor-written", is_annotated=False)


@transaction.atomic
def add_demo() -> dict[str, str]:
    """Create the demo project unless it exists, and return the new accounts' passwords by username."""
    project, is_new = Project.objects.get_or_create(name=PROJECT, defaults={"description": DESCRIPTION})
    if not is_new:
        return {}
    people = [
        _create_member(project, "lead", Role.LEAD),
        _create_member(project, "annotator", Role.ANNOTATOR),
    ]
    models = [_create_member(project, name, Role.ANNOTATOR) for name in MODELS]
    for text in (TALK, LEAFLET):
        _add_text(project, text, models if text.is_annotated else [])
    return {person.username: set_random_password(person) for person in people}


def _create_member(project: Project, name: str, role: Role) -> User:
    """Create a member with the first unused username, so that no existing account is reused."""
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    username = next(
        candidate for candidate in names if not User.objects.filter(username__iexact=candidate).exists()
    )
    user = User.objects.create_user(username)
    project.memberships.create(user=user, role=role)
    return user


def _add_text(project: Project, text: DemoText, annotators: list[User]) -> None:
    source = read_source(FIXTURES / text.file)
    documents = []
    for language, side in source.sides.items():
        scheme = built_in_scheme(text.scheme, language)
        start = build_starting_point(side, name=text.name, language=language, scheme=scheme)
        documents.append(add_document(project, start))
        for column, user in enumerate(annotators, 1):
            annotation = Annotation(
                document=documents[-1],
                kind=Kind.PERSON,
                annotator=user,
                has_work=True,
                finished_at=timezone.now(),
            )
            write_annotation(annotation, apply_label_column(start, side, column))
    english, german = documents
    store_sentence_groups(english, german, list(source.links))
    # With links for every group, opening the demo starts no download of the word aligner.
    store_automatic_links(get_or_create_pair(english, german), source.links.items())
    if text.translations:
        add_translations(english, german, FIXTURES / text.translations, text.scheme)
