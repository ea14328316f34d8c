"""Assisted mode against ParCorFull, cross-validated by document: python -m benchmarks.assist"""

import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from benchmarks.data import parse_data_directory
from benchmarks.pipeline.parcorfull import load_documents
from benchmarks.reporting import print_metric
from corpus.antecedents import antecedents
from corpus.assist.cues import list_noun_phrases
from corpus.assist.model import SuggestionModel, compute_suggestions, rank_candidates
from corpus.assist.training import extract_examples, train_model
from corpus.document import Document
from corpus.markable import Markable
from corpus.pipeline.premark import premark
from corpus.schemes import built_in_scheme
from corpus.span import Span, get_positions

FOLDS = 10
TARGET = {"en": 83}


class AntecedentCase(NamedTuple):
    """A gold anaphoric pronoun whose antecedent is one NP."""

    pronoun: Markable
    antecedent: Span
    # The pre-marked NP that stands for the antecedent, if there is one.
    phrase: Markable | None


class PreparedDocument(NamedTuple):
    fresh: Document
    # As if someone had entered the gold labels and links on the pre-marked document.
    finished: Document
    cases: list[AntecedentCase]


def premark_gold(gold: Document) -> Document:
    return premark(replace(gold, markables=[], scheme=built_in_scheme("parcorfull", gold.language)))


def find_matching_phrase(span: Span, phrases: list[Markable]) -> Markable | None:
    """The NP with this span; else one that has it as an alternative; else the widest with its head in it."""
    headed = [phrase for phrase in phrases if (phrase.head or phrase.start) in get_positions(span)]
    return max(
        headed,
        key=lambda phrase: (phrase.span == span, span in phrase.alternatives, phrase.end - phrase.start),
        default=None,
    )


def get_gold_function(gold: Document, pronoun: Markable) -> str | None:
    """In ParCor's terms, where a pronoun that stands for a clause is an event pronoun."""
    labels = gold.labels(pronoun)
    return "event" if labels.get("antetype") == "event" else labels.get("type")


def prepare_document(gold: Document, marked: Document) -> PreparedDocument:
    fresh = replace(marked, scheme=built_in_scheme("parcor-spoken", gold.language))
    phrases, by_span = list_noun_phrases(fresh), {pronoun.span: pronoun for pronoun in fresh.pronouns}
    labelled_pronouns, cases = {}, []
    for pronoun in gold.pronouns:
        premarked_pronoun, gold_antecedents = by_span.get(pronoun.span), antecedents(gold, pronoun)
        values = {"mention": "pronoun", "type": get_gold_function(gold, pronoun) or "none"}
        kinds = [antecedent.markable.values.get("mention") for antecedent in gold_antecedents]
        if gold.labels(pronoun).get("type") == "anaphoric" and kinds == ["np"]:
            phrase = find_matching_phrase(gold_antecedents[0].span, phrases)
            cases.append(
                AntecedentCase(premarked_pronoun or replace(pronoun, id=""), gold_antecedents[0].span, phrase)
            )
            values |= {"antecedent": phrase.id} if phrase else {}
        if premarked_pronoun:
            labelled_pronouns[premarked_pronoun.id] = Markable(
                id=premarked_pronoun.id, span=premarked_pronoun.span, values=values
            )
    return PreparedDocument(
        fresh,
        replace(
            fresh, markables=[labelled_pronouns.get(markable.id, markable) for markable in fresh.markables]
        ),
        cases,
    )


def cross_validate(prepared: list[PreparedDocument]) -> Iterator[tuple[PreparedDocument, SuggestionModel]]:
    examples = [extract_examples(document.finished) for document in prepared]
    for fold in range(FOLDS):
        model = train_model(
            [document_examples for index, document_examples in enumerate(examples) if index % FOLDS != fold]
        )
        yield from ((document, model) for document in prepared[fold::FOLDS])


def rank_by_distance(document: Document, pronoun: Markable) -> list[Markable]:
    earlier = [
        phrase for phrase in list_noun_phrases(document) if (phrase.head or phrase.start) < pronoun.start
    ]
    return sorted(earlier, key=lambda phrase: (-min(phrase.end, pronoun.start), -phrase.start))


def report(language: str, prepared: list[PreparedDocument]) -> None:
    counts: Counter[str] = Counter()
    for (fresh, finished, cases), model in cross_validate(prepared):
        by_rule, learned = (
            rank_candidates(fresh, fresh.pronouns, SuggestionModel()),
            compute_suggestions(fresh, model),
        )
        for pronoun, antecedent, phrase in cases:
            ids = learned[pronoun.id].antecedents if pronoun.id else []
            best = [fresh.by_key[fresh.scheme.level, markable_id] for markable_id in ids[:3]]
            counts["cases"] += 1
            counts["has a pre-marked NP"] += bool(pronoun.id and phrase)
            counts["top three by distance"] += (
                bool(pronoun.id) and phrase in rank_by_distance(fresh, pronoun)[:3]
            )
            counts["top three by rules"] += phrase in by_rule.get(pronoun.id, [])[:3]
            counts["first, learned"] += phrase in best[:1]
            counts["top three, learned"] += phrase in best
            counts["top three with the exact span"] += any(
                antecedent in (markable.span, *markable.alternatives) for markable in best
            )
        for name, suggestions in (
            ("rules", compute_suggestions(fresh, SuggestionModel())),
            ("learned", learned),
        ):
            for pronoun in finished.pronouns:
                if not pronoun.origins and pronoun.values["type"] in ("anaphoric", "event", "pleonastic"):
                    guess = suggestions[pronoun.id].function
                    counts.update({f"{name} all": 1, f"{name} made": guess is not None})
                    counts[f"{name} right"] += guess == pronoun.values["type"]
    for name in [name for name in counts if name.startswith(("has", "top", "first"))]:
        minimum = TARGET.get(language) if name == "top three, learned" else None
        print_metric(
            f"{language}: {name}, %",
            100 * counts[name] / counts["cases"],
            minimum=minimum,
            note=f"of {counts['cases']}",
        )
    reachable = counts["has a pre-marked NP"]
    percentage = 100 * counts["top three, learned"] / reachable
    print_metric(
        f"{language}: top three where pre-marked, %",
        percentage,
        minimum=TARGET.get(language),
        note=f"of {reachable}",
    )
    for name in ("rules", "learned"):
        suggested_count, correct_count = counts[f"{name} made"], counts[f"{name} right"]
        note = f"suggested for {suggested_count / counts[f'{name} all']:.0%} of {counts[f'{name} all']}"
        print_metric(
            f"{language}: function right, {name}, %", 100 * correct_count / suggested_count, note=note
        )


def report_speed(prepared: list[PreparedDocument]) -> None:
    started = time.process_time()
    model = train_model([extract_examples(document.finished) for document in prepared])
    trained = time.process_time()
    for document in prepared:
        compute_suggestions(document.fresh, model)
    tokens = sum(len(document.fresh.tokens.words) for document in prepared)
    print_metric(f"training on {tokens:,} tokens, s", trained - started)
    print_metric(f"suggesting for {tokens:,} tokens, s", time.process_time() - trained)


if __name__ == "__main__":
    data = parse_data_directory(__doc__)
    for language in ("en", "de", "fr"):
        prepared = [prepare_document(gold, premark_gold(gold)) for gold in load_documents(data, language)]
        report(language, prepared)
        if language == "en":
            report_speed(prepared)
