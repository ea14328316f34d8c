"""Scoring a trainee's answers against gold. Only the first answer counts, since gold is shown after it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from corpus.agreement.judgements import AnnotatorJudgements, PronounJudgement, build_judgement
from corpus.document import Document
from corpus.markable import Key, Markable
from corpus.rules import ANTECEDENT
from corpus.span import Span, contains, get_positions

MARKED = "pronoun"


class Answer(Struct, kw_only=True):
    # The trainee's markable.
    id: str
    span: Span
    # Gold's labels; None if gold has no pronoun there.
    labels: dict[str, str] | None
    antecedents: list[Span]
    # Whether the answer was correct: by attribute, and for MARKED and ANTECEDENT.
    right: dict[str, bool]


class PracticeResult(Struct, kw_only=True):
    answers: list[Answer]
    # Gold's pronouns for which the trainee has given no answer. Their `id` is empty.
    missed: list[Answer]


def score_practice(
    start: Document, edits: Iterable[Mapping[Key, Markable | None]], gold: Document
) -> PracticeResult:
    """Return an answer for each pronoun that `edits`, applied to `start`, completed or dismissed."""
    rules, gold_index = start.scheme.rules, _GoldIndex(gold, start)
    replay = _Replay(start)
    answers: dict[str, Answer] = {}
    for edit in edits:
        previous_states = {key: replay.apply_change(key, state) for key, state in edit.items()}
        for key, state in edit.items():
            previous_state = previous_states[key]
            if key[1] in answers:
                continue
            if state and start.is_pronoun(state):
                if not rules.get_missing_names(state, start.tokens.get_form(state.span)):
                    judgement = build_judgement(replay.build_context(state), state)
                    answers[state.id] = _build_answer(state, judgement, gold_index.claim(state.span), gold)
            elif previous_state and start.is_pronoun(previous_state):
                answers[previous_state.id] = _build_answer(
                    previous_state, None, gold_index.claim(previous_state.span), gold
                )
    # Pronouns that were complete in the starting point need no answer.
    for pronoun in start.pronouns:
        if pronoun.id not in answers and not rules.get_missing_names(
            pronoun, start.tokens.get_form(pronoun.span)
        ):
            gold_index.claim(pronoun.span)
    missed = [
        replace(_build_answer(gold_judgement.markable, None, gold_judgement, gold), id="")
        for gold_judgement in gold_index.get_unclaimed()
    ]
    return PracticeResult(answers=list(answers.values()), missed=missed)


class _GoldIndex:
    """Matches a trainee's pronouns with gold's, by the same span or else an overlapping one."""

    def __init__(self, gold: Document, start: Document) -> None:
        self._pronouns = AnnotatorJudgements(gold).pronouns
        self._claimed: set[Span] = set()
        # A gold pronoun that is pre-marked exactly belongs to that markable.
        premarked = {pronoun.span for pronoun in start.pronouns}
        self._spans_by_position: dict[int, list[Span]] = defaultdict(list)
        for span in self._pronouns.keys() - premarked:
            for position in get_positions(span):
                self._spans_by_position[position].append(span)

    def claim(self, span: Span) -> PronounJudgement | None:
        """Return gold's judgement of the pronoun at `span`, if any, and record it as answered."""
        overlapping = {
            candidate
            for position in get_positions(span)
            for candidate in self._spans_by_position.get(position, ())
        }
        gold_span = (
            span if span in self._pronouns else min(overlapping - self._claimed or overlapping, default=None)
        )
        if gold_span is None:
            return None
        self._claimed.add(gold_span)
        return self._pronouns[gold_span]

    def get_unclaimed(self) -> list[PronounJudgement]:
        return [judgement for span, judgement in self._pronouns.items() if span not in self._claimed]


class _Replay:
    """The state of an annotation after the edits applied so far."""

    def __init__(self, start: Document) -> None:
        self._start, self._roles = start, start.scheme.rules.roles
        self._states: dict[Key, Markable] = {}
        self._chains: dict[str, dict[Key, Markable]] = defaultdict(dict)
        for markable in start.markables:
            self.apply_change(markable.key, markable)

    def apply_change(self, key: Key, state: Markable | None) -> Markable | None:
        """Set the state of `key`, and return the previous one."""
        if previous_state := self._states.pop(key, None):
            del self._chains[previous_state.get_relation(self._roles.chain)][key]
        if state:
            self._states[key] = self._chains[state.get_relation(self._roles.chain)][key] = state
        return previous_state

    def build_context(self, pronoun: Markable) -> Document:
        """Return a document with only the markables needed to find the antecedents of `pronoun`."""
        chain = pronoun.get_relation(self._roles.chain)
        chain_members = list(self._chains[chain].values()) if chain else []
        targets = [
            self._states[key] for key in pronoun.get_targets(self._roles.pointer) if key in self._states
        ]
        return replace(self._start, markables=chain_members + targets)


def _build_answer(
    pronoun: Markable, submitted: PronounJudgement | None, expected: PronounJudgement | None, gold: Document
) -> Answer:
    correctness = {} if submitted and expected else {MARKED: submitted is expected}
    labels = None
    if expected:
        mention_attribute = gold.scheme.rules.roles.mention
        labels = {
            name: value
            for name, value in gold.labels(expected.markable).items()
            if value and name != mention_attribute
        }
    if submitted and expected and labels is not None:
        submitted_values = {name: cell.partition(":")[2] for name, cell in submitted.cells.items()}
        correctness = {
            name: submitted_values[name] == value
            for name, value in labels.items()
            if name in submitted_values
        }
        if expected.antecedents and submitted.is_referring:
            pairs = (
                (expected_span, submitted_span)
                for expected_span in expected.antecedents
                for submitted_span in submitted.antecedents
            )
            correctness[ANTECEDENT] = any(
                contains(expected_span, submitted_span) or contains(submitted_span, expected_span)
                for expected_span, submitted_span in pairs
            )
    antecedents = sorted(expected.antecedents) if expected else []
    return Answer(id=pronoun.id, span=pronoun.span, labels=labels, antecedents=antecedents, right=correctness)
