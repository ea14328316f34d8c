"""The analyses as JSON, for the API and for `stats --json`."""

from itertools import combinations

from msgspec import Struct
from msgspec.structs import asdict

from annotator.analysis.selectors.basis import describe_scope
from annotator.analysis.selectors.consistency import ConsistencyReport
from annotator.analysis.selectors.cross_lingual import LanguageComparison
from annotator.analysis.selectors.scope import AnalysisScope, DocumentExclusion
from annotator.analysis.selectors.statistics import Statistics
from annotator.annotations.choices import Status
from corpus.analysis.index import UNLABELLED
from corpus.analysis.statistics import PairedTest, PronounCounts


class Distances(Struct):
    """In sentences. A distance below 0 is to a later sentence."""

    linked: int
    within_sentence: int
    across_sentences: int
    mean: float | None
    median: float | None
    counts: dict[int, int]


class CountMetrics(Struct):
    documents: int
    # The denominator of the rates.
    tokens: int
    pronouns: int
    # Of partial work. They are in no other count.
    unvisited_tokens: int
    unvisited_pronouns: int
    # Pre-marked in an imported corpus, and not confirmed. They are in no other count.
    suggested_pronouns: int
    # Without a function, or with a suggested one that nobody confirmed. They are in no type.
    unlabelled: int
    types: dict[str, int]
    types_per_1000: dict[str, float | None]
    form_classes: dict[str, int]
    form_classes_per_1000: dict[str, float | None]
    distance: Distances


class DocumentMetrics(CountMetrics):
    text: str
    language: str
    genre: str
    annotation: int
    based_on: str
    status: str
    # False for partial work, and for a starting point that is not an imported corpus.
    finished: bool


class PairedTestMetrics(Struct):
    languages: tuple[str, str]
    texts: int
    # By reason, how many texts.
    texts_left_out: dict[str, int]
    counts: list[PairedTest]
    per_1000: list[PairedTest]


class StatisticsMetrics(Struct):
    based_on: str
    left_out: list[DocumentExclusion]
    # A language that nobody has annotated is absent.
    languages: dict[str, CountMetrics]
    # By genre, then language.
    genres: dict[str, dict[str, CountMetrics]]
    documents: list[DocumentMetrics]
    paired_tests: list[PairedTestMetrics]


class Rendering(Struct):
    form: str
    function: str
    translation: str
    count: int


class CrossLingualMetrics(Struct):
    source: str
    target: str
    based_on: str
    left_out: list[DocumentExclusion]
    texts: int
    # Left out, as their words are not aligned yet.
    unaligned_texts: list[str]
    matches: dict[str, int]
    deletions: dict[str, int]
    insertions: dict[str, int]
    # By language, then function: pronouns without a word link, which nobody has checked.
    no_link: dict[str, dict[str, int]]
    # Both by language.
    pronouns: dict[str, int]
    undecided: dict[str, int]
    # By the function in the source, then in the target.
    aligned_functions: dict[str, dict[str, int]]
    # Translations are also read from documents that nobody has annotated.
    translations_based_on: str
    translations: list[Rendering]


class PhraseMetrics(Struct):
    language: str
    phrase: str
    attribute: str
    values: dict[str, int]


class ConsistencyMetrics(Struct):
    based_on: str
    left_out: list[DocumentExclusion]
    # By language, how many were checked.
    pronouns: dict[str, int]
    slips: dict[str, dict[str, int]]
    phrases: list[PhraseMetrics]


def _build_count_metrics(counts: PronounCounts) -> CountMetrics:
    types = {name: count for name, count in counts.functions.most_common() if name != UNLABELLED}
    forms = dict(counts.form_classes.most_common())
    linked_count, same_sentence_count = counts.distances.total(), counts.distances[0]
    return CountMetrics(
        documents=counts.document_count,
        tokens=counts.token_count,
        pronouns=counts.pronoun_count,
        unvisited_tokens=counts.unvisited_token_count,
        unvisited_pronouns=counts.unvisited_pronoun_count,
        suggested_pronouns=counts.suggested_pronoun_count,
        unlabelled=counts.functions[UNLABELLED],
        types=types,
        types_per_1000={name: counts.compute_rate(count) for name, count in types.items()},
        form_classes=forms,
        form_classes_per_1000={name: counts.compute_rate(count) for name, count in forms.items()},
        distance=Distances(
            linked=linked_count,
            within_sentence=same_sentence_count,
            across_sentences=linked_count - same_sentence_count,
            mean=counts.mean_distance,
            median=counts.median_distance,
            counts=dict(sorted(counts.distances.items())),
        ),
    )


def _build_test_metrics(statistics: Statistics, languages: tuple[str, str]) -> PairedTestMetrics:
    count_tests = statistics.run_paired_tests(*languages)
    rate_tests = statistics.run_paired_tests(*languages, per_thousand=True)
    excluded_counts = dict(count_tests.excluded_counts)
    return PairedTestMetrics(
        languages, count_tests.text_count, excluded_counts, count_tests.tests, rate_tests.tests
    )


def build_statistics_metrics(statistics: Statistics) -> StatisticsMetrics:
    genres: dict[str, dict[str, CountMetrics]] = {}
    for (genre, language), counts in statistics.genres.items():
        genres.setdefault(genre, {})[language] = _build_count_metrics(counts)
    documents = [
        DocumentMetrics(
            **asdict(_build_count_metrics(statistics.get_document_counts(work))),
            text=work.text,
            language=work.language,
            genre=work.genre,
            annotation=work.annotation_id,
            based_on=work.basis,
            status=work.status.value,
            finished=not work.is_partial and work.status != Status.STARTING_POINT,
        )
        for work in statistics.scope.works
    ]
    return StatisticsMetrics(
        based_on=describe_scope(statistics.scope),
        left_out=statistics.scope.exclusions,
        languages={
            language: _build_count_metrics(counts) for language, counts in statistics.languages.items()
        },
        genres=genres,
        documents=documents,
        paired_tests=[
            _build_test_metrics(statistics, pair) for pair in combinations(statistics.languages, 2)
        ],
    )


def build_cross_lingual_metrics(comparison: LanguageComparison) -> CrossLingualMetrics:
    forward, backward = comparison.forward, comparison.backward
    transfers = {comparison.source: forward, comparison.target: backward} if comparison.compared else {}
    target_names = {name: comparison.get_target_function(name) for name in comparison.functions}
    matrix: dict[str, dict[str, int]] = {}
    for (source_function, target_function), count in forward.partners.most_common():
        matrix.setdefault(source_function, {})[target_function] = count
    return CrossLingualMetrics(
        source=comparison.source,
        target=comparison.target,
        based_on=comparison.basis,
        left_out=comparison.find_exclusions(),
        texts=len(comparison.compared),
        unaligned_texts=[parallel.source.text for parallel in comparison.unaligned],
        matches={name: forward.count("matched", name) for name in comparison.functions},
        deletions={name: forward.count("unmatched", name) for name in comparison.functions},
        insertions={name: backward.count("unmatched", target_names[name]) for name in comparison.functions},
        no_link={
            comparison.source: {name: forward.count("unlinked", name) for name in comparison.functions},
            comparison.target: {
                name: backward.count("unlinked", target_names[name]) for name in comparison.functions
            },
        },
        pronouns={language: transfer.count() for language, transfer in transfers.items()},
        undecided={language: transfer.count("undecided") for language, transfer in transfers.items()},
        aligned_functions=matrix,
        translations_based_on=comparison.translation_basis,
        translations=[Rendering(*case, count) for case, count in comparison.renderings.most_common()],
    )


def build_consistency_metrics(scope: AnalysisScope) -> ConsistencyMetrics:
    consistency = ConsistencyReport(scope)
    return ConsistencyMetrics(
        describe_scope(scope),
        scope.exclusions,
        consistency.pronoun_counts,
        {language: dict(counts) for language, counts in consistency.possible_errors.items()},
        [
            PhraseMetrics(language, variation.phrase, variation.attribute, dict(variation.values))
            for language, variation in consistency.variations
        ],
    )
