"""Pre-marked pronouns, NPs and suggested values against ParCorFull's, on its own tokens and sentences."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from benchmarks.pipeline.parcorfull import load_documents
from benchmarks.reporting import print_metric
from corpus.antecedents import antecedents
from corpus.document import Document
from corpus.markable import Markable
from corpus.pipeline.premark import premark
from corpus.schemes import built_in_scheme

PRONOUN_RECALL = {"en": 98, "de": 97.5, "fr": 92}
EXACT_SPAN = {"en": 82, "de": 85, "fr": 73}
WITH_ALTERNATIVES = {"en": 91, "de": 91, "fr": 82}

# A gold document, and the same tokens pre-marked from nothing.
Pair = tuple[Document, Document]


def report(data: Path) -> None:
    for language in ("en", "de", "fr", "pt"):
        pairs = [_premark_gold(gold, "parcorfull") for gold in load_documents(data, language)]
        _report_pronouns(language, pairs)
        _report_noun_phrases(language, pairs)
        _report_pleonastic(language, pairs)
        for attribute in ("agreement", "position"):
            _report_suggestions(language, attribute, pairs)
        if language == "de":
            # Only this edition still records case.
            _report_suggestions(
                "de",
                "case",
                [
                    _premark_gold(gold, "parcor-spoken")
                    for gold in load_documents(data, "de", "parcorfull-2017")
                ],
            )


def _premark_gold(gold: Document, scheme: str) -> Pair:
    return gold, premark(replace(gold, markables=[], scheme=built_in_scheme(scheme, gold.language)))


def _get_value(markable: Markable | None, attribute: str) -> str:
    return markable.values.get(attribute, "none").lower() if markable else "none"


def _match_pronouns(pairs: list[Pair]) -> Iterator[tuple[Markable, Markable | None]]:
    """Each gold pronoun, with the pre-marked one of the same span."""
    for gold, marked in pairs:
        by_span = {pronoun.span: pronoun for pronoun in marked.pronouns}
        for pronoun in {
            mention.span: mention for mention in gold.mentions if _get_value(mention, "mention") == "pronoun"
        }.values():
            yield pronoun, by_span.get(pronoun.span)


def _report_pronouns(language: str, pairs: list[Pair]) -> None:
    is_found = [marked is not None for _, marked in _match_pronouns(pairs)]
    recall = 100 * sum(is_found) / len(is_found)
    print_metric(
        f"{language}: pronoun recall, %",
        recall,
        minimum=PRONOUN_RECALL.get(language),
        note=f"of {len(is_found)}",
    )


def _report_noun_phrases(language: str, pairs: list[Pair]) -> None:
    counts: Counter[str] = Counter()
    for gold, marked in pairs:
        phrases = [markable for markable in marked.mentions if _get_value(markable, "mention") == "np"]
        spans = {phrase.span for phrase in phrases}
        gold_spans = {
            antecedent.span
            for pronoun in gold.pronouns
            if _get_value(pronoun, "type") == "anaphoric"
            for antecedent in antecedents(gold, pronoun)
            if _get_value(antecedent.markable, "mention") == "np"
        }
        counts.update(
            tokens=len(gold.tokens.words),
            phrases=len(phrases),
            wanted=len(gold_spans),
            exact=len(gold_spans & spans),
            reachable=len(gold_spans & spans.union(*(phrase.alternatives for phrase in phrases))),
        )
    print_metric(f"{language}: NPs per 100 tokens", 100 * counts["phrases"] / counts["tokens"], maximum=20)
    for name, count, targets in (
        ("antecedents with an exact NP", counts["exact"], EXACT_SPAN),
        ("antecedents with an exact NP or alternative", counts["reachable"], WITH_ALTERNATIVES),
    ):
        percentage = 100 * count / counts["wanted"]
        print_metric(
            f"{language}: {name}, %", percentage, minimum=targets.get(language), note=f"of {counts['wanted']}"
        )


def _report_pleonastic(language: str, pairs: list[Pair]) -> None:
    outcomes = Counter(
        (_get_value(gold, "type") == "pleonastic", _get_value(marked, "type") == "pleonastic")
        for gold, marked in _match_pronouns(pairs)
        if _get_value(gold, "type") not in ("none", "not sure. help!")
    )
    correct_count = outcomes[True, True]
    if suggested_count := correct_count + outcomes[False, True]:
        in_gold = correct_count + outcomes[True, False]
        print_metric(
            f"{language}: pleonastic precision",
            correct_count / suggested_count,
            minimum=0.9,
            note=f"of {suggested_count}",
        )
        print_metric(
            f"{language}: pleonastic recall", correct_count / in_gold, minimum=0.58, note=f"of {in_gold}"
        )


def _report_suggestions(language: str, attribute: str, pairs: list[Pair]) -> None:
    labelled = [
        (_get_value(gold, attribute), _get_value(marked, attribute))
        for gold, marked in _match_pronouns(pairs)
        if marked and _get_value(gold, "type") == "anaphoric" and _get_value(gold, attribute) != "none"
    ]
    if is_correct := [gold == suggestion for gold, suggestion in labelled if suggestion != "none"]:
        note = f"offered for {len(is_correct) / len(labelled):.0%} of {len(labelled)}"
        print_metric(
            f"{language}: offered {attribute} as in the gold, %",
            100 * sum(is_correct) / len(is_correct),
            note=note,
        )
