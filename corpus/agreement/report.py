"""Computing the agreement metrics from tallies."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from msgspec import Struct
from msgspec.structs import asdict, replace

from corpus.agreement import cells, coefficients, tally
from corpus.agreement.cells import Cells
from corpus.agreement.chain_scores import ScoreSums
from corpus.agreement.tally import Tally, pool_tallies, sum_by_key, sum_counters, sum_pair_tallies

MIN_SAMPLE_SIZE = 30


class Kappa(Struct, kw_only=True):
    measure: str
    n: int
    disagree: int
    # Of the `n` pronouns, those whose value every annotator accepted from a suggestion.
    accepted: int
    accepted_share: float | None
    observed: float | None
    kappa: float | None
    interval: tuple[float, float] | None
    # Why there is no kappa, if there is none.
    undefined: str | None
    too_few: bool
    left_out: dict[str, int]


class Alpha(Struct, kw_only=True):
    n: int
    alpha: float | None
    interval: tuple[float, float] | None


class AttributeMetrics(Kappa, kw_only=True):
    without_accepted: Kappa
    krippendorff: Alpha


class AntecedentAgreement(Struct, kw_only=True):
    n: int
    exact: int
    partial: int
    disagree: int
    # Disagreements in which the two antecedents are mentions of one entity.
    same_entity: int
    left_out: dict[str, int]


class F1Score(Struct, kw_only=True):
    """The first annotator of a pair is the key, the second the response."""

    precision: float | None
    recall: float | None
    f1: float | None


class ChainScore(F1Score, kw_only=True):
    # The denominators of recall and precision: links for MUC, chains for CEAF-e, and otherwise mentions.
    key_count: int
    response_count: int


class DetectionScore(F1Score, kw_only=True):
    both: int
    first_only: int
    second_only: int
    left_out: dict[str, int]


class MarkedPronounCounts(Struct, kw_only=True):
    by_annotator: dict[str, int]
    by_all: int
    not_by_all: int


class AgreementMetrics(Struct, kw_only=True):
    annotators: list[str]
    documents: int
    pronouns: MarkedPronounCounts
    attributes: Mapping[str, Kappa]
    # From here on, summed over all pairs of annotators.
    antecedent: AntecedentAgreement
    markables: dict[str, DetectionScore]
    chains: dict[str, ChainScore]
    conll: float | None
    # Mentions of a chain that are in no chain metric.
    chains_left_out: dict[str, int]


class Report(AgreementMetrics, kw_only=True):
    attributes: Mapping[str, AttributeMetrics]
    # With three or more annotators, each pair that shares a document. A large team has hundreds, so
    # these have no intervals.
    pairs: list[AgreementMetrics] = []


def build_report(tallies: Iterable[Tally], annotators: Sequence[str], *, with_pairs: bool = True) -> Report:
    """Return the basic metrics plus alpha, kappa without accepted suggestions, and each pair's metrics."""
    pooled = _pool_annotators(tallies, annotators)
    metrics = compute_metrics(pooled, annotators)
    names = metrics.annotators
    attributes = {
        name: _add_variants(basic_kappa, count_cell_rows(pooled, name), len(names))
        for name, basic_kappa in metrics.attributes.items()
    }
    tallies_by_pair: dict[tuple[str, str], list[Tally]] = {}
    for pooled_tally in pooled if with_pairs and len(names) > 2 else ():
        for pair in combinations(pooled_tally.annotators, 2):
            tallies_by_pair.setdefault(pair, []).append(pooled_tally)
    pairs = [
        compute_metrics(tallies_by_pair[pair], pair, intervals=False)
        for pair in combinations(names, 2)
        if pair in tallies_by_pair
    ]
    return Report(**asdict(replace(metrics, attributes=attributes)), pairs=pairs)


def compute_metrics(
    tallies: Iterable[Tally], annotators: Sequence[str], *, intervals: bool = True
) -> AgreementMetrics:
    """Return the metrics of `annotators`, with Cohen's kappa for two of them and Fleiss' for more."""
    pooled = _pool_annotators(tallies, annotators)
    names = [name for name in annotators if any(name in pooled_tally.annotators for pooled_tally in pooled)]
    attributes = {
        name: count_cell_rows(pooled, name)
        for name in dict.fromkeys(attribute for pooled_tally in pooled for attribute in pooled_tally.labels)
    }
    pair_totals = sum_pair_tallies([pair for pooled_tally in pooled for pair in pooled_tally.pairs.values()])
    chains = {
        metric: ChainScore(
            **asdict(compute_f1_score(sums)),
            key_count=round(sums.recall_denominator),
            response_count=round(sums.precision_denominator),
        )
        for metric, sums in pair_totals.chains.items()
    }
    conll_f1_scores = [chains[metric].f1 for metric in ("muc", "b_cubed", "ceaf_e") if metric in chains]
    return AgreementMetrics(
        annotators=names,
        documents=sum(pooled_tally.documents for pooled_tally in pooled),
        pronouns=_count_marked(pooled),
        attributes={
            name: compute_kappa(counts, len(names), with_interval=intervals)
            for name, counts in attributes.items()
            if counts
        },
        antecedent=_count_links(pair_totals.outcomes),
        markables={
            topic: _score_detection(pair_totals.outcomes, topic) for topic in (tally.PRONOUNS, tally.MENTIONS)
        },
        chains=chains,
        conll=fmean(f1 or 0 for f1 in conll_f1_scores)
        if conll_f1_scores and None not in conll_f1_scores
        else None,
        chains_left_out=_count_left_out(pair_totals.outcomes, tally.CHAINS),
    )


def _pool_annotators(tallies: Iterable[Tally], annotators: Sequence[str]) -> list[Tally]:
    return pool_tallies(
        selected_tally
        for document_tally in tallies
        if len((selected_tally := document_tally.select_annotators(annotators)).annotators) > 1
    )


def count_cell_rows(tallies: Iterable[Tally], attribute: str) -> dict[Cells, int]:
    """Return the count of each row of cells in which `attribute` applies for some annotator."""
    counts = sum_counters(document_tally.labels.get(attribute, {}) for document_tally in tallies)
    return {row: count for row, count in counts.items() if cells.is_applicable(row)}


def compute_kappa(
    counts: Mapping[Cells, int],
    annotator_count: int,
    *,
    without_accepted: bool = False,
    with_interval: bool = True,
) -> Kappa:
    """Return kappa for `counts`, which maps each row of cells to its frequency."""
    items: dict[tuple[str, ...], int] = {}
    excluded_counts: dict[str, int] = {}
    accepted_count = 0
    for row, count in counts.items():
        if reason := cells.get_exclusion_reason(row, without_accepted=without_accepted):
            excluded_counts[reason] = excluded_counts.get(reason, 0) + count
        else:
            labels = cells.get_values(row) if annotator_count == 2 else tuple(sorted(cells.get_values(row)))
            items[labels] = items.get(labels, 0) + count
            if cells.get_exclusion_reason(row, without_accepted=True):
                accepted_count += count
    item_count = sum(items.values())
    coefficient = (
        coefficients.compute_cohen_kappa if annotator_count == 2 else coefficients.compute_fleiss_kappa
    )
    value = coefficients.estimate_coefficient(coefficient, items)
    undefined_reason = "only one category is in use" if items else "there are no pronouns to compare"
    return Kappa(
        measure="cohen" if annotator_count == 2 else "fleiss",
        n=item_count,
        disagree=sum(count for labels, count in items.items() if len(set(labels)) > 1),
        accepted=accepted_count,
        accepted_share=accepted_count / item_count if item_count else None,
        observed=coefficients.compute_observed_agreement(items),
        kappa=value,
        interval=coefficients.compute_confidence_interval(coefficient, items)
        if with_interval and value is not None
        else None,
        undefined=undefined_reason if value is None else None,
        too_few=item_count < MIN_SAMPLE_SIZE,
        left_out={
            reason: excluded_counts[reason] for reason in cells.EXCLUSION_REASONS if reason in excluded_counts
        },
    )


def _add_variants(basic_kappa: Kappa, counts: Mapping[Cells, int], annotator_count: int) -> AttributeMetrics:
    items = sum_by_key(
        (tuple(sorted(labels)), count)
        for row, count in counts.items()
        if (labels := cells.get_alpha_values(row))
    )
    return AttributeMetrics(
        **asdict(basic_kappa),
        without_accepted=compute_kappa(counts, annotator_count, without_accepted=True),
        krippendorff=Alpha(
            n=sum(items.values()),
            alpha=coefficients.estimate_coefficient(coefficients.compute_krippendorff_alpha, items),
            interval=coefficients.compute_confidence_interval(coefficients.compute_krippendorff_alpha, items),
        ),
    )


def _count_marked(pooled: list[Tally]) -> MarkedPronounCounts:
    rows = [
        (pooled_tally.annotators, row, count)
        for pooled_tally in pooled
        for row, count in pooled_tally.marked.items()
        if any(row)
    ]
    return MarkedPronounCounts(
        by_annotator=sum_by_key(
            (name, count * is_marked)
            for annotators, row, count in rows
            for name, is_marked in zip(annotators, row, strict=True)
        ),
        by_all=sum(count for _, row, count in rows if all(row)),
        not_by_all=sum(count for _, row, count in rows if not all(row)),
    )


def _count_links(outcomes: Mapping[tuple[str, str], int]) -> AntecedentAgreement:
    counts = Counter({outcome: count for (topic, outcome), count in outcomes.items() if topic == tally.LINKS})
    disagreement_count = counts[tally.SAME_ENTITY] + counts[tally.OTHER_ENTITY]
    return AntecedentAgreement(
        n=counts[tally.EXACT] + counts[tally.PARTIAL] + disagreement_count,
        exact=counts[tally.EXACT],
        partial=counts[tally.PARTIAL],
        disagree=disagreement_count,
        same_entity=counts[tally.SAME_ENTITY],
        left_out=_count_left_out(outcomes, tally.LINKS),
    )


def _count_left_out(outcomes: Mapping[tuple[str, str], int], topic: str) -> dict[str, int]:
    return {
        reason: outcomes[topic, reason] for reason in cells.EXCLUSION_REASONS if (topic, reason) in outcomes
    }


def compute_f1_score(sums: ScoreSums) -> F1Score:
    """Return precision, recall and F1. A ratio with a zero denominator is None."""
    recall = sums.recall_numerator / sums.recall_denominator if sums.recall_denominator else None
    precision = sums.precision_numerator / sums.precision_denominator if sums.precision_denominator else None
    if recall and precision:
        return F1Score(precision=precision, recall=recall, f1=2 * precision * recall / (precision + recall))
    return F1Score(
        precision=precision,
        recall=recall,
        f1=0.0 if sums.recall_denominator or sums.precision_denominator else None,
    )


def _score_detection(outcomes: Mapping[tuple[str, str], int], topic: str) -> DetectionScore:
    both, first_only, second_only = (
        outcomes.get((topic, outcome), 0) for outcome in (tally.BOTH, tally.FIRST_ONLY, tally.SECOND_ONLY)
    )
    scores = compute_f1_score(ScoreSums(both, both + first_only, both, both + second_only))
    return DetectionScore(
        precision=scores.precision,
        recall=scores.recall,
        f1=scores.f1,
        both=both,
        first_only=first_only,
        second_only=second_only,
        left_out=_count_left_out(outcomes, topic),
    )
