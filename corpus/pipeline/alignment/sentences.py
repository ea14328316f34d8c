"""Sentence alignment that needs no pretrained model."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from corpus.alignment import Group, complete_groups
from corpus.document import Tokens
from corpus.pipeline.alignment.anchors import filter_consistent_points, find_initial_anchors
from corpus.pipeline.alignment.band import Point, SearchBand, Shape, compute_posteriors
from corpus.pipeline.alignment.fixed_groups import FixedGroupConstraints
from corpus.pipeline.alignment.lexicon import Lexicon
from corpus.pipeline.alignment.scoring import add_word_scores, compute_base_scores, rescore_by_word_order
from corpus.pipeline.alignment.side import AlignmentSide, Floats
from corpus.pipeline.alignment.spelling import compute_stem_similarity
from corpus.progress import Progress, ignore_progress

FIRST_PASS_SHAPES = [(1, 1), (1, 2), (2, 1), (1, 3), (3, 1)]
SHAPES = [
    (source_count, target_count)
    for source_count in range(1, 6)
    for target_count in range(1, 6)
    if source_count + target_count <= 7
]
# Each pass is trained on the groups of the previous one.
SHAPES_BY_PASS = [FIRST_PASS_SHAPES, SHAPES, SHAPES]
# The number of cells that may be searched for any text. The limit grows with the text's length.
BASE_CELL_LIMIT = 500_000
MIN_TRAINING_CONFIDENCE = 0.5
MIN_CANDIDATE_PROBABILITY = 0.002
# Translators split and join sentences in bursts. In such a passage, the log-odds of a group rise by
# this much for each further sentence on its longer side.
FREE_TRANSLATION_GAIN = 1.0


def align_sentences(
    source: Tokens | Sequence[str],
    target: Tokens | Sequence[str],
    *,
    fixed: Sequence[Group] = (),
    progress: Progress = ignore_progress,
) -> list[Group]:
    """Return groups that contain every sentence once, in order. They include `fixed`, which is ordered."""
    source_side, target_side = AlignmentSide(source), AlignmentSide(target)
    end = (source_side.sentence_count, target_side.sentence_count)
    if not (len(source_side.stems) and len(target_side.stems)):
        return complete_groups(fixed, *end)
    constraints = FixedGroupConstraints(fixed, end)
    similarity = compute_stem_similarity(source_side, target_side)
    groups: list[Group] = []
    for pass_index, shapes in enumerate(SHAPES_BY_PASS):
        progress(pass_index / len(SHAPES_BY_PASS), "Aligning sentences")
        confident_groups = [
            group for group in groups if group.is_matched and group.confidence >= MIN_TRAINING_CONFIDENCE
        ]
        if pass_index == 0:
            anchors = constraints.filter_anchors(find_initial_anchors(source_side, target_side, similarity))
            band = SearchBand(anchors, end, margin=10, reach=max(100, BASE_CELL_LIMIT // max(end)))
        else:
            band = _build_refined_band(groups, confident_groups, constraints, end)
        forward_lexicon = Lexicon(source_side, target_side, similarity, confident_groups)
        backward_lexicon = Lexicon(
            target_side, source_side, similarity.T.tocsr(), [group.swap_sides() for group in confident_groups]
        )
        base_scores = compute_base_scores(band, shapes, source_side, target_side, confident_groups)
        constraints.enforce(base_scores, band, shapes)
        scores = add_word_scores(base_scores, band, shapes, forward_lexicon, backward_lexicon)
        if pass_index == len(SHAPES_BY_PASS) - 1:
            scores = rescore_by_word_order(
                base_scores, scores, band, shapes, forward_lexicon, backward_lexicon
            )
        groups = _select_groups(band, shapes, compute_posteriors(band, shapes, scores), fixed, end)
    groups = _limit_confidences(groups, set(fixed), band, shapes, scores)
    if min(end) == 1 and not fixed and not any(group.is_matched for group in groups):
        # A document without sentence boundaries can only be paired with the whole of the other.
        return [
            Group(tuple(range(source_side.sentence_count)), tuple(range(target_side.sentence_count)), 0.0)
        ]
    return groups


def _limit_confidences(
    groups: Sequence[Group],
    fixed_groups: set[Group],
    band: SearchBand,
    shapes: Sequence[Shape],
    scores: Floats,
) -> list[Group]:
    """Lower each group's confidence to its probability in a freely translated passage. Changes `scores`.

    Otherwise a split beside a join passes as confident 1:1 groups, only because those are more common.
    """
    scores += FREE_TRANSLATION_GAIN * (np.max(shapes, axis=1, keepdims=True) - 1)
    probabilities = compute_posteriors(band, shapes, scores)

    def limit_confidence(group: Group) -> Group:
        if group in fixed_groups or not group.is_matched:
            return group
        row, column = group.source[-1] + 1, group.target[-1] + 1
        shape_index = shapes.index((len(group.source), len(group.target)))
        probability = probabilities[shape_index, band.offsets[row] + column - band.low[row]]
        return Group(group.source, group.target, min(group.confidence, float(probability)))

    return list(map(limit_confidence, groups))


def _build_refined_band(
    groups: Sequence[Group], confident_groups: Sequence[Group], constraints: FixedGroupConstraints, end: Point
) -> SearchBand:
    """Return a band that is narrow where the last pass was confident, and wide elsewhere if size permits."""
    anchors = filter_consistent_points([(group.source[0], group.target[0]) for group in confident_groups], 3)
    band = SearchBand(constraints.filter_anchors(anchors), end, margin=3, reach=250)
    if band.size > BASE_CELL_LIMIT + 15 * sum(end):
        anchors = [(group.source[0], group.target[0]) for group in groups if group.is_matched]
        band = SearchBand(constraints.filter_anchors(anchors), end, margin=5, reach=10)
    return band


def _select_groups(
    band: SearchBand, shapes: Sequence[Shape], probabilities: Floats, fixed: Sequence[Group], end: Point
) -> list[Group]:
    """Select groups greedily by probability, if they cross no selected group and outscore a gap."""
    candidates = _list_candidates(band, shapes, probabilities)
    source_gap_probabilities, target_gap_probabilities = [1.0] * end[0], [1.0] * end[1]
    for group in candidates:
        for index in group.source:
            source_gap_probabilities[index] -= group.confidence
        for index in group.target:
            target_gap_probabilities[index] -= group.confidence

    selected_groups = [group for group in fixed if group.is_matched]
    for group in sorted(candidates, key=lambda group: -group.confidence):
        gap_probability = min(
            *(source_gap_probabilities[sentence_index] for sentence_index in group.source),
            *(target_gap_probabilities[sentence_index] for sentence_index in group.target),
        )
        index = bisect_left(selected_groups, group.source[0], key=lambda selected: selected.source[0])
        if (
            group.confidence > gap_probability
            and (index == 0 or _is_before(selected_groups[index - 1], group))
            and (index == len(selected_groups) or _is_before(group, selected_groups[index]))
        ):
            selected_groups.insert(index, group)

    # A fixed group without a translation replaces the gaps of its sentences.
    fixed_by_source = {index: group for group in fixed for index in group.source}
    fixed_by_target = {index: group for group in fixed for index in group.target}
    groups: list[Group] = []
    for group in complete_groups(selected_groups, *end):
        if not group.is_matched:
            index = (group.source or group.target)[0]
            fixed_group = (fixed_by_source if group.source else fixed_by_target).get(index)
            gap_probability = (source_gap_probabilities if group.source else target_gap_probabilities)[index]
            group = fixed_group or Group(group.source, group.target, max(gap_probability, 0.0))
        if not groups or group is not groups[-1]:
            groups.append(group)
    return groups


def _list_candidates(band: SearchBand, shapes: Sequence[Shape], probabilities: Floats) -> list[Group]:
    """Return each group whose probability is not negligible, with that probability as its confidence."""
    shape_indices, cells = np.nonzero(probabilities > MIN_CANDIDATE_PROBABILITY)
    candidates = []
    for shape_index, source_end, target_end, probability in zip(
        shape_indices.tolist(),
        band.rows[cells].tolist(),
        band.columns[cells].tolist(),
        probabilities[shape_indices, cells].tolist(),
        strict=True,
    ):
        source_count, target_count = shapes[shape_index]
        source = tuple(range(source_end - source_count, source_end))
        target = tuple(range(target_end - target_count, target_end))
        candidates.append(Group(source, target, probability))
    return candidates


def _is_before(first: Group, second: Group) -> bool:
    return first.source[-1] < second.source[0] and first.target[-1] < second.target[0]
