"""The predictor of Luong, Miculicich Werlen and Popescu-Belis (2015), section 4."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

from corpus.progress import Progress, ignore_progress, scale_progress
from corpus.translation.parallel import TokenPosition
from corpus.translation.prediction.tags import Tags, WordTag, tag_french_sentences, tag_sentences
from corpus.translation.prediction.task import PredictionTask, PronounGap, TrainingExamples

Classifier = Literal["naive-bayes", "decision-tree"]

NEIGHBOUR_COUNT = 3
MAX_SENTENCE_DISTANCE = 3
NOT_ABSOLUTE = "not-absolute"
# The paper tries 5 to 15.
MIN_LEAF_SIZE = 10
_EMPTY_TAG = WordTag("")


def build_feature_rows(task: PredictionTask, progress: Progress = ignore_progress) -> list[list[str]]:
    """For each gap: 42 features of the French, 14 of the English, and 42 of the French linked to that."""
    text = task.text
    lines = sorted({line for gap in task.gaps for line in _get_context_lines(task, gap)})
    english = tag_sentences(
        {line: text.source[line] for line in lines}, "en", scale_progress(progress, 0, 0.5)
    )
    french = tag_french_sentences(task, lines, scale_progress(progress, 0.5, 1))

    def get_linked_tag(position: TokenPosition) -> WordTag:
        linked = [french[position[0]][index] for index in text.get_linked_indexes(*position)]
        return next(filter(_is_nominal, linked), linked[0] if linked else _EMPTY_TAG)

    rows = []
    for gap in task.gaps:
        context_lines = _get_context_lines(task, gap)
        in_french = [
            _find_neighbours(french, context_lines, (gap.sentence, gap.target), step) for step in (-1, 1)
        ]
        in_english = [
            _find_neighbours(english, context_lines, (gap.sentence, gap.source), step) for step in (-1, 1)
        ]
        source = [english[gap.sentence][gap.source]]
        source += [
            tag for side in in_english for tag in _pad_tags([english[line][index] for line, index in side])
        ]
        rows.append(
            [
                *(
                    feature
                    for side in in_french
                    for feature in _extract_tag_features([french[line][index] for line, index in side])
                ),
                *(feature for tag in source for feature in (tag.word, tag.pos)),
                *(
                    feature
                    for side in in_english
                    for feature in _extract_tag_features([get_linked_tag(position) for position in side])
                ),
            ]
        )
    return rows


def _get_context_lines(task: PredictionTask, gap: PronounGap) -> range:
    document = task.text.get_document_range(gap.sentence)
    return range(
        max(document.start, gap.sentence - MAX_SENTENCE_DISTANCE),
        min(document.stop, gap.sentence + MAX_SENTENCE_DISTANCE + 1),
    )


def _is_nominal(tag: WordTag) -> bool:
    return tag.is_noun or tag.pos == "PRON"


def _find_neighbours(
    tags: Tags, context_lines: range, position: TokenPosition, step: int
) -> list[TokenPosition]:
    """The nearest nouns and pronouns on one side, nearest first."""
    sentence, token_index = position

    def iterate_positions() -> Iterator[TokenPosition]:
        for line in range(sentence, context_lines.stop if step > 0 else context_lines.start - 1, step):
            order = range(len(tags[line]))[::step]
            if line == sentence:
                order = range(token_index + step, order.stop, step)
            yield from ((line, index) for index in order if _is_nominal(tags[line][index]))

    return list(islice(iterate_positions(), NEIGHBOUR_COUNT))


def _pad_tags(tags: list[WordTag]) -> list[WordTag]:
    return tags + [_EMPTY_TAG] * (NEIGHBOUR_COUNT - len(tags))


def _extract_tag_features(tags: list[WordTag]) -> list[str]:
    """Five features of each word, then the mode of gender, number and person, and whether all have it."""
    features = [feature for tag in _pad_tags(tags) for feature in tag]
    for values in ([tag.gender for tag in tags], [tag.number for tag in tags], [tag.person for tag in tags]):
        mode = next((value for value, _ in Counter(values).most_common() if value), "")
        features += [mode, mode if len(set(values)) <= 1 else NOT_ABSOLUTE]
    return features


def classify_gaps(
    rows: Sequence[list[str]], training: Sequence[list[str]], answers: Sequence[str], classifier: Classifier
) -> list[str]:
    from sklearn.naive_bayes import CategoricalNB
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder
    from sklearn.tree import DecisionTreeClassifier

    if classifier == "naive-bayes":
        # A value unseen in training becomes 0, and gets only the smoothed probability.
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        model = make_pipeline(encoder, FunctionTransformer(lambda codes: codes + 1), CategoricalNB())
    else:
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=MIN_LEAF_SIZE, random_state=0)
        model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), tree)
    return [str(name) for name in model.fit(training, answers).predict(rows)]


def predict_pronouns(
    task: PredictionTask,
    examples: TrainingExamples,
    classifier: Classifier,
    progress: Progress = ignore_progress,
) -> list[str]:
    if not task.gaps:
        return []
    training = build_feature_rows(examples.task, scale_progress(progress, 0, 0.5))
    return classify_gaps(
        build_feature_rows(task, scale_progress(progress, 0.5, 1)), training, examples.answers, classifier
    )
