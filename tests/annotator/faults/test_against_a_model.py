"""Random edits, undo, token fixes, export and re-import, against a model that has no positions.

In the model a word is an identity with a spelling, and a markable is a set of such words.
"""

import uuid
from io import BytesIO
from itertools import count
from typing import NamedTuple

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotator.annotations.selectors.history import get_revert_steps
from annotator.annotations.services.edits import EditConflictError, revise_annotation
from annotator.annotations.services.lifecycle import save_edit
from annotator.annotations.services.rebase import get_base_digest
from annotator.annotations.services.store import add_document, get_or_create_annotation, load_document
from annotator.corrections.services import correct_text
from annotator.exchange.importing import import_mmax
from annotator.exchange.selectors import ExportSelection
from annotator.exchange.services import export_files
from annotator.projects.models import Project
from corpus.corrections import Rewording
from corpus.edit import Change, Edit
from corpus.formats import mmax2
from corpus.formats.files import ZipArchive, write_zip
from corpus.markable import Markable
from corpus.progress import ignore_progress
from corpus.span import build_span, get_positions
from tests.support.builders import build_document, build_tokens
from tests.support.rewrites import check_history, reload_annotation

pytestmark = pytest.mark.slow

SPELLINGS = st.sampled_from(["it", "Fuchs", "été", "&", "<b>", '"'])
NUMBERS = st.integers(0, 1000)


class Mention(NamedTuple):
    words: frozenset
    # Empty for a noun phrase.
    function: str = ""
    antecedent: str = ""


def pick(choices, number):
    return list(choices)[number % len(choices)]


class Annotating(RuleBasedStateMachine):
    def __init__(self, project, user):
        super().__init__()
        self.savepoint, self.user, self.numbers = transaction.savepoint(), user, count(100)
        tokens = build_tokens("The old fox saw it , and they ran off .")
        self.words = dict(enumerate(tokens.words))
        self._begin(get_or_create_annotation(add_document(project, build_document(tokens)), user), {})

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def _begin(self, annotation, mentions):
        self.annotation, self.versions, self.sent = annotation, [mentions], []

    @property
    def mentions(self):
        return self.versions[-1]

    def _edit(self, markable_id, mention):
        state = None
        if mention:
            span = build_span(
                (position, position + 1) for position, word in enumerate(self.words) if word in mention.words
            )
            values = (
                {"mention": "pronoun", "type": mention.function} if mention.function else {"mention": "np"}
            )
            link = {"antecedent": mention.antecedent} if mention.antecedent else {}
            state = Markable(id=markable_id, span=span, values=values | link)
        seen = (
            self.annotation.markables.filter(markable_id=markable_id)
            .values_list("revision", flat=True)
            .first()
        )
        change = Change(id=markable_id, seen=seen, state=state)
        return Edit(
            id=uuid.uuid4().hex, changes=[change], made_on=get_base_digest(reload_annotation(self.annotation))
        )

    def _send(self, edit):
        return save_edit(annotation=self.annotation, edit=edit, author=self.user, seen_basis=None)

    def _change(self, markable_id, mention, edit=None):
        edit = edit or self._edit(markable_id, mention)
        self.sent.append((edit, self._send(edit)))
        self.versions.append(
            {name: mention for name, mention in (self.mentions | {markable_id: mention}).items() if mention}
        )

    def _phrases(self):
        return [markable_id for markable_id, mention in self.mentions.items() if not mention.function]

    def _fix(self, start, end, spellings):
        words = list(self.words.items())
        if [spelling for _, spelling in words[start:end]] == spellings:
            return
        document = reload_annotation(self.annotation).document
        correction = Rewording(start, end, tuple(spellings))
        correct_text(
            document=document, correction=correction, seen=document.tokens_digest, author=None, widen=True
        )
        old, new = (
            {word for word, _ in words[start:end]},
            {next(self.numbers): mention for mention in spellings},
        )
        self.words = dict(words[:start]) | new | dict(words[end:])
        for version in self.versions:
            for markable_id, mention in version.items():
                if mention.words & old:
                    version[markable_id] = mention._replace(words=mention.words - old | frozenset(new))

    @rule(
        choices=st.sets(NUMBERS, min_size=1, max_size=3),
        function=st.sampled_from(["", "event", "pleonastic"]),
    )
    def mark(self, choices, function):
        words = frozenset(pick(self.words, choice_index) for choice_index in choices)
        self._change(f"markable_{next(self.numbers)}", Mention(words, function))

    @precondition(lambda self: self._phrases())
    @rule(choice_index=NUMBERS, choice=NUMBERS)
    def link(self, choice_index, choice):
        mention = Mention(
            frozenset([pick(self.words, choice_index)]), "anaphoric", pick(self._phrases(), choice)
        )
        self._change(f"markable_{next(self.numbers)}", mention)

    @precondition(lambda self: self.mentions)
    @rule(choice=NUMBERS)
    def delete(self, choice):
        markable_id = pick(self.mentions, choice)
        if any(mention.antecedent == markable_id for mention in self.mentions.values()):
            with pytest.raises(EditConflictError):
                self._send(self._edit(markable_id, None))
        else:
            self._change(markable_id, None)

    @precondition(lambda self: self.mentions)
    @rule(choice=NUMBERS, choice_index=NUMBERS, parts=st.lists(SPELLINGS, min_size=1, max_size=3))
    def relabel_while_a_lead_splits_a_token(self, choice, choice_index, parts):
        markable_id, position = pick(self.mentions, choice), choice_index % len(self.words)
        function = self.mentions[markable_id].function and "event"
        queued = self._edit(markable_id, Mention(self.mentions[markable_id].words, function))
        self._fix(position, position + 1, parts)
        self._change(markable_id, Mention(self.mentions[markable_id].words, function), queued)

    @precondition(lambda self: len(self.words) > 3)
    @rule(choice_index=NUMBERS, spelling=SPELLINGS)
    def join_tokens(self, choice_index, spelling):
        position = choice_index % (len(self.words) - 1)
        self._fix(position, position + 2, [spelling])

    @precondition(lambda self: self.sent)
    @rule(choice=NUMBERS)
    def send_again(self, choice):
        edit, version = pick(self.sent, choice)
        assert self._send(edit) == version

    @precondition(lambda self: self.sent)
    @rule(to=NUMBERS)
    def undo(self, to):
        to, annotation = to % (len(self.versions) - 1), reload_annotation(self.annotation)
        back = {(s.level, s.id): s.after for s in get_revert_steps(annotation, annotation.base_version + to)}
        if revise_annotation(annotation=annotation, author=self.user, new_states=lambda _: back):
            self.versions.append(dict(self.versions[to]))
        assert self.mentions == self.versions[to]

    @precondition(lambda self: len(self.sent) > 2 and self.mentions)
    @rule()
    def export_and_carry_on_in_a_new_project(self):
        selection = ExportSelection(format="mmax", whose="person", annotator=self.user.username)
        write_zip(
            file := BytesIO(),
            export_files(self.annotation.document.text.project, selection, ignore_progress).files,
        )
        reader = mmax2.Reader(ZipArchive(file, "export.zip"), "export.zip")
        project = Project.objects.create(name=f"Copy {next(self.numbers)}")
        report = list(
            import_mmax(
                reader, project=project, annotator=self.user.username, language="en", progress=ignore_progress
            )
        )
        assert [line["kind"] for line in report if line["kind"] != "note"] == ["done"]
        self._begin(self.user.annotations.get(document__text__project=project), self.mentions)

    @invariant()
    def the_database_holds_the_model(self):
        stored, words = load_document(reload_annotation(self.annotation)), list(self.words)
        assert stored.tokens.words == list(self.words.values())
        assert self.mentions == {
            mention.id: Mention(
                frozenset(words[position] for position in get_positions(mention.span)),
                mention.values.get("type", ""),
                mention.get_relation("antecedent"),
            )
            for mention in stored.markables
            if mention.level == "coref"
        }
        check_history(self.annotation)


def test_the_database_follows_the_model(project, first):
    chosen = settings(max_examples=15, stateful_step_count=30)
    run_state_machine_as_test(lambda: Annotating(project, first), settings=chosen)
