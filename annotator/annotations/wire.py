"""The JSON that the editor exchanges with the server.

`python manage.py generate_wire_types` writes the editor's TypeScript declarations from these Structs.
"""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

from annotator.annotations.services.edits import Current, Step
from corpus.adjudication.queue import Dispute
from corpus.agreement.practice import Answer
from corpus.document import Tokens
from corpus.level import Level
from corpus.markable import Markable
from corpus.roles import Roles
from corpus.scheme import Genre

# Stored JSON, which is sent without being decoded. `tsType` is its type in TypeScript.
RawState = Annotated[Raw, Meta(extra_json_schema={"tsType": "Markable | null"})]
RawMarkables = Annotated[Raw, Meta(extra_json_schema={"tsType": "Markable[]"})]

# "sentences" while the sentences are being aligned; afterwards the state of the word alignment.
TranslationState = Literal["sentences", "running", "ready", "failed"]
ReviewMode = Literal["gold", "practice"]


class EditorUser(Struct):
    id: int
    name: str


class EditorConfig(Struct, kw_only=True, rename="camel"):
    """The user's permissions and the URLs, embedded in the editor's page."""

    title: str
    # Empty for the user's own annotation.
    whose: str
    url: str
    document_url: str
    back_url: str
    guidelines_url: str
    sign_in_url: str
    user: EditorUser
    may_edit: bool
    may_finish: bool
    review: ReviewMode | None
    # The lead's message on reopening the annotation.
    reopened_with: str
    # The key of this user's edit queue for this annotation in the browser's storage.
    outbox: str
    csrf_cookie: str


class SchemeTable(Struct, kw_only=True):
    """The fields of `corpus.schemes.keys.build_editor_scheme`."""

    level: Level
    roles: Roles
    genre: Genre
    # The names of the pointer attributes, by level.
    pointers: dict[str, list[str]]


class ChangedMarkable(Struct):
    level: str
    id: str
    revision: str
    state: RawState


class EditorChanges(Struct, kw_only=True, rename="camel"):
    # The editor reloads the content when this differs from the value that it loaded.
    basis: str
    version: int
    finished: bool
    changed: list[ChangedMarkable]


class EditorContent(EditorChanges, kw_only=True, rename="camel"):
    language: str
    right_to_left: bool
    tokens: Tokens
    # Identifies the tokens and the scheme that positions and values refer to.
    digest: str
    scheme: SchemeTable
    # The markables that were never edited, which all have `revision`. The others are in `changed`.
    markables: RawMarkables
    revision: str
    assisted: bool
    translated: bool


class EditResponse(Struct):
    version: int


class EditorErrorResponse(Struct, omit_defaults=True):
    detail: str
    # With status 409: the stored states that the edit conflicts with.
    current: list[Current] = []


class HistoryEntry(Struct, kw_only=True):
    version: int
    author: str | None
    at: datetime
    # The first few of the edit's `count` steps.
    steps: list[Step]
    count: int


class HistoryPage(Struct, kw_only=True):
    # The version before the annotation's first edit.
    first: int
    edits: list[HistoryEntry]


class TranslationLanguage(Struct):
    code: str
    name: str


class TranslationContent(Struct, kw_only=True, rename="camel"):
    language: str
    right_to_left: bool
    languages: list[TranslationLanguage]
    state: TranslationState
    tokens: Tokens
    # For each sentence group: its first source token, and the start and end of its target tokens.
    groups: list[tuple[int, int, int]]
    # The word links as two columns, ascending by source: a browser parses these much faster than pairs.
    ours: list[int]
    theirs: list[int]


class RebaseStates(Struct):
    """The request and the response of a rebase: states, and the digest that they are valid for."""

    digest: str
    states: list[Markable | None]


class FinishRequest(Struct):
    finished: bool


class DisputesResponse(Struct):
    disputes: list[Dispute]


class ProposedChange(Struct):
    level: str
    id: str
    state: Markable | None


class ProposalResponse(Struct):
    changes: list[ProposedChange]


class PracticeResponse(Struct, kw_only=True, rename="camel"):
    answers: list[Answer]
    missed_count: int
    # Empty for the trainee until the annotation is finished.
    missed: list[Answer]
