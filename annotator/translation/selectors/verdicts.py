"""What the judges have decided about the translations that do not match the reference."""

from collections import Counter, defaultdict
from enum import StrEnum

import msgspec

from annotator.translation.models import Judgement, JudgingTask, Suite
from corpus.translation.matching import get_accepted_wordings
from corpus.translation.selection import AnswerOption
from corpus.translation.suite import SuiteItem

CORRECT = AnswerOption("correct", "Correct", "y")
WRONG = AnswerOption("wrong", "Wrong", "n")
UNSURE = AnswerOption("unsure", "Cannot tell", "u")
OPTIONS = (CORRECT, WRONG, UNSURE)


class Verdict(StrEnum):
    MATCH = "matches the reference"
    ACCEPTED = "judged correct"
    REMEMBERED = "accepted before"
    REJECTED = "judged wrong"
    WAITING = "waits for a judge"

    @property
    def is_correct(self) -> bool:
        return self in (Verdict.MATCH, Verdict.ACCEPTED, Verdict.REMEMBERED)


class SuiteVerdicts:
    """A lead's decision settles a case, or else the majority. "Cannot tell" is no vote, and a tie waits."""

    def __init__(self, suite: Suite) -> None:
        judgements = Judgement.objects.filter(case__item__text__suite=suite, case__task=JudgingTask.JUDGING)
        rows = list(judgements.values_list("case", "case__item", "case__wording", "answer", "is_decision"))
        # By case: the votes for each answer, and the answer of the lead who decided.
        self.votes: dict[int, Counter[str]] = defaultdict(Counter)
        self.decisions = {case: answer for case, _, _, answer, is_decision in rows if is_decision}
        for case, _, _, answer, _ in rows:
            self.votes[case][answer] += 1
        # By case: positive if it is correct, negative if it is wrong.
        self._margins = Counter[int]()
        for case, votes in self.votes.items():
            counted = Counter([self.decisions[case]]) if case in self.decisions else votes
            self._margins[case] = counted[CORRECT.name] - counted[WRONG.name]
        self.tied_cases = {
            case for case, votes in self.votes.items() if votes[CORRECT.name] and not self._margins[case]
        }
        # By item id: the wordings that count as correct in any system.
        self.accepted: dict[int, set[str]] = defaultdict(set)
        for item_id, content in suite.get_active_items().values_list("pk", "content"):
            stored_item = msgspec.json.decode(content, type=SuiteItem)
            self.accepted[item_id] = get_accepted_wordings(stored_item, suite.language)
        for case, item, wording, *_ in rows:
            if wording and self._margins[case] > 0:
                self.accepted[item].add(wording)
        # A wording that is right in one sentence and wrong in another has to be judged each time.
        for case, item, wording, *_ in rows:
            if self._margins[case] < 0:
                self.accepted[item].discard(wording)

    def get_verdict(self, case: int, item: int, wording: str, matches: bool) -> Verdict:
        if matches:
            return Verdict.MATCH
        if margin := self._margins[case]:
            return Verdict.ACCEPTED if margin > 0 else Verdict.REJECTED
        is_remembered = case not in self.tied_cases and wording in self.accepted[item]
        return Verdict.REMEMBERED if is_remembered else Verdict.WAITING

    def describe_votes(self, case: int) -> str:
        """For example "1 correct, 1 wrong; decided by a lead". Empty if nobody has answered."""
        votes = self.votes.get(case, Counter())
        tally = ", ".join(
            f"{votes[option.name]} {option.label.lower()}" for option in OPTIONS if votes[option.name]
        )
        return tally + (
            "; decided by a lead" if case in self.decisions else "; tied" if case in self.tied_cases else ""
        )
