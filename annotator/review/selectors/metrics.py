"""Agreement as data, for the API and `agreement --json`."""

from typing import Any

import msgspec

from annotator.review.selectors.scope import AgreementScope
from corpus.adjudication.items import GOLD
from corpus.agreement.report import compute_metrics


def build_agreement_metrics(scope: AgreementScope, *, by_document: bool = False) -> dict[str, Any]:
    metrics: dict[str, Any] = msgspec.to_builtins(scope.build_report())
    metrics["unfinished"] = [
        {"document": entry.document.label, "annotators": entry.unfinished_annotators}
        for entry in scope.entries
        if entry.unfinished_annotators
    ]
    metrics["basis"] = scope.describe()
    metrics["left_out"] = [exclusion._asdict() for exclusion in scope.exclusions]
    metrics["against_gold"] = {
        name: msgspec.to_builtins(compute_metrics([entry.tally for entry in entries], [GOLD, name]))
        | {"unfinished": [entry.document.label for entry in entries if entry.unfinished_annotators]}
        for name, entries in scope.compare_with_gold().items()
    }
    if by_document:
        metrics["by_document"] = [
            {"document": entry.document.label, "id": entry.document.id}
            | msgspec.to_builtins(compute_metrics([entry.tally], entry.tally.annotators))
            for entry in scope.entries
        ]
    return metrics
