"""Actions per pronoun: ParCorFull 2017's gold labels, entered into the editor over the pipeline's
pre-marking.
"""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import Any

import msgspec
from msgspec.structs import replace

from benchmarks.pipeline.parcorfull import load_documents
from benchmarks.reporting import print_metric
from corpus.antecedents import antecedents
from corpus.document import Document
from corpus.markable import Markable
from corpus.pipeline.premark import premark
from corpus.schemes import built_in_scheme
from corpus.schemes.keys import build_editor_scheme

# Maps ParCorFull's value names to those of parcor-spoken.
SPELLINGS = {
    "they (sg.)": "singular",
    "they (pl.)": "plural",
    "you (sg.)": "singular",
    "you (pl.)": "plural",
    "it (subject)": "subject",
    "it (non-subject)": "non-subject",
}
REPLAYED_ATTRIBUTES = ("type", "audience", "agreement", "position", "case")


class ReplayResult(msgspec.Struct):
    function: str
    method: str
    actions: int
    repairs: int
    mmax: int


def print_report(data_directory: Path) -> None:
    for language in ("en", "de"):
        cases = [_build_case(gold) for gold in load_documents(data_directory, language, "parcorfull-2017")]
        excluded_count = sum(replay_case["leftOut"] for replay_case in cases)
        print(
            f"\nActions, {language.upper()} ({excluded_count} gold pronouns have no answer in parcor-spoken)"
        )
        for uses_mouse in (False, True):
            _print_results(
                _run_replay(cases, uses_mouse=uses_mouse),
                "with the mouse for repairs" if uses_mouse else "keyboard alone",
            )


def _build_case(gold: Document) -> dict[str, Any]:
    premarked = premark(replace(gold, markables=[], scheme=built_in_scheme("parcor-spoken", gold.language)))
    functions = {
        value.name
        for attribute in premarked.scheme.rules.level.attributes
        if attribute.id == "type"
        for value in attribute.values[1:]
    }
    pronouns = {pronoun.span: _build_answer(gold, pronoun) for pronoun in gold.pronouns}.values()
    answers = [
        answer for answer in pronouns if answer["values"].get("type") in functions and _is_complete(answer)
    ]
    return {
        "tokens": premarked.tokens,
        "scheme": build_editor_scheme(premarked.scheme),
        "markables": premarked.markables,
        "answers": answers,
        "leftOut": len(pronouns) - len(answers),
    }


def _build_answer(gold: Document, pronoun: Markable) -> dict[str, Any]:
    gold_values = {name: value.lower() for name, value in pronoun.values.items()}
    values = {
        name: SPELLINGS.get(gold_values[name], gold_values[name])
        for name in REPLAYED_ATTRIBUTES
        if name in gold_values
    }
    if values.get("type") == "generic":
        values |= {"type": "addressee reference", "audience": "generic you"}
    is_referring = values.get("type") in ("anaphoric", "cataphoric")
    has_no_explicit_antecedent = is_referring and gold_values.get("split") == "no explicit antecedent"
    spans = (
        [antecedent.span for antecedent in antecedents(gold, pronoun)]
        if is_referring and not has_no_explicit_antecedent
        else []
    )
    return {
        "span": pronoun.span,
        "values": values,
        "antecedents": spans,
        "unnamed": has_no_explicit_antecedent,
    }


def _is_complete(answer: dict[str, Any]) -> bool:
    """Return False for an anaphoric pronoun whose chain has only pronouns."""
    is_referring = answer["values"]["type"] in ("anaphoric", "cataphoric")
    return bool(not is_referring or answer["antecedents"] or answer["unnamed"])


def _run_replay(cases: list[dict[str, Any]], *, uses_mouse: bool) -> list[ReplayResult]:
    command = [Path(sys.executable).with_name("node"), Path(__file__).with_name("replay.ts")]
    payload = msgspec.json.encode({"documents": cases, "mouse": uses_mouse})
    process = subprocess.run(command, input=payload, stdout=subprocess.PIPE, check=True)
    return msgspec.json.decode(process.stdout, type=list[ReplayResult])


def _print_results(results: list[ReplayResult], mode: str) -> None:
    mmax_mean = mean(result.mmax for result in results)
    note = f"MMAX2 at best {mmax_mean:.2f}; {len(results):,} pronouns"
    editor_mean = mean(result.actions for result in results)
    print_metric(
        f"fraction of MMAX2's actions, {mode}",
        editor_mean / mmax_mean,
        maximum=0.5,
        note=f"mean {editor_mean:.2f}; {note}",
    )
    for function, count in Counter(result.function for result in results).most_common():
        group = [result for result in results if result.function == function]
        actions, repairs = mean(result.actions for result in group), mean(result.repairs for result in group)
        mmax = mean(result.mmax for result in group)
        print(
            f"    {function:<24}{count:>6}  {actions:.2f}, of which repairs {repairs:.2f}; MMAX2 {mmax:.2f}"
        )
    method_counts = Counter(result.method for result in results if result.method)
    print(
        "    links by "
        + ", ".join(
            f"{method} {count / method_counts.total():.0%}" for method, count in method_counts.most_common()
        )
    )
