"""Generates texts for a project: the demo talk, repeated to length, with labels that differ at random."""

from itertools import cycle
from random import Random

from django.db import transaction
from django.utils import timezone
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.store import (
    add_document,
    copy_annotation,
    load_document,
    write_annotation,
)
from annotator.projects.models import Project
from annotator.review.services.gold import start_gold
from annotator.texts.models import Document, Text
from corpus import document as corpus
from tests.support.scale.mt_data import add_systems
from tests.support.scale.repetition import align_repeated, repeated

LANGUAGES = ("en", "de")
CHANGED_FRACTION = 0.1
UNSURE_FRACTION = 0.005
GOLD_INTERVAL = 10
UNFINISHED_INTERVAL = 7
# Further annotations are copies of these, which is much quicker.
DISTINCT_ANNOTATIONS = 40


class TextGenerator:
    """Adds texts in two languages, aligned, annotated and translated, to the project of the demo talk."""

    def __init__(
        self, talk: Text, *, token_count: int, member_count: int, annotators_per_document: int = 2
    ) -> None:
        self.project: Project = talk.project
        self.annotators_per_document = annotators_per_document
        self.random = Random(1)
        self.originals = [talk.documents.get(language=language) for language in LANGUAGES]
        self.repeat_count = max(
            1, round(2 * token_count / sum(document.token_count for document in self.originals))
        )
        self.contents = {
            document.language: [
                repeated(load_document(annotation), self.repeat_count)
                for annotation in document.annotations.exclude(kind=Kind.GOLD)
            ]
            for document in self.originals
        }
        self.written: dict[str, list[Annotation]] = {language: [] for language in LANGUAGES}
        self.members = [self._create_member() for _ in range(member_count)]
        self.gold_flags = cycle([True, *[False] * (GOLD_INTERVAL - 1)])
        self.finished_flags = cycle([*[True] * (UNFINISHED_INTERVAL - 1), False])

    def _create_member(self) -> User:
        user = User.objects.create_user(f"annotator-{User.objects.count():03}")
        self.project.memberships.create(user=user)
        return user

    @transaction.atomic
    def add_text(self) -> Text:
        number, has_gold = self.project.texts.count(), next(self.gold_flags)
        source, target = (self._add_document(language, number, has_gold) for language in LANGUAGES)
        align_repeated(self.originals, source, target, self.repeat_count)
        add_systems(source, target, self.random)
        return source.text

    def _add_document(self, language: str, number: int, has_gold: bool) -> Document:
        start, *labelled = self.contents[language]
        # Long words get an ending, so the vocabulary grows and no text is served from another's cache.
        words = [
            f"{word}{self.random.randrange(number + 9)}" if len(word) > 7 else word
            for word in start.tokens.words
        ]
        start = replace(start, name=f"Talk {number:04}", tokens=replace(start.tokens, words=words))
        document = add_document(self.project, start)
        annotations = []
        for index, user in enumerate(self.random.sample(self.members, self.annotators_per_document)):
            document.assignments.create(user=user, is_primary=not index)
            finished = timezone.now() if next(self.finished_flags) else None
            annotations.append(
                Annotation(
                    document=document, kind=Kind.PERSON, annotator=user, has_work=True, finished_at=finished
                )
            )
            if len(written := self.written[language]) < DISTINCT_ANNOTATIONS:
                write_annotation(annotations[-1], self._vary_labels(labelled[index % len(labelled)]))
                written.append(annotations[-1])
            else:
                copy_annotation(self.random.choice(written), annotations[-1])
        if has_gold:
            start_gold(document, annotations)
        return document

    def _vary_labels(self, content: corpus.Document) -> corpus.Document:
        """Return `content` with some pronouns given another pronoun's labels, and a few flagged."""
        changed = {}
        for pronoun in content.pronouns:
            donor, draw = self.random.choice(content.pronouns), self.random.random()
            if draw < CHANGED_FRACTION:
                values = {name: value for name, value in donor.values.items() if value != pronoun.id}
                changed[pronoun.key] = replace(
                    pronoun, values=values, origins={}, certain=False, unsure=draw < UNSURE_FRACTION
                )
        return replace(
            content, markables=[changed.get(markable.key, markable) for markable in content.markables]
        )
