import random

import pytest
from msgspec.structs import replace

from corpus.assist import candidates
from corpus.assist.model import SuggestionModel, compute_suggestions
from corpus.assist.training import MIN_TRAINING_LINKS, extract_examples, train_model
from corpus.span import build_span
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens
from tests.support.ranking_fixtures import build_ranking_document

pytestmark = pytest.mark.slow


def test_rules_prefer_a_phrase_that_agrees_to_a_nearer_one():
    tokens = build_tokens("The dogs chased a ball .", "They barked , and it burst .")
    markables = [
        build_noun_phrase(1, (0, 2)),
        build_noun_phrase(2, (3, 5)),
        build_pronoun(3, 6),
        build_pronoun(4, 10),
    ]
    suggestions = compute_suggestions(build_document(tokens, markables), SuggestionModel())
    assert suggestions["markable_3"].antecedents == ["markable_1", "markable_2"]
    assert suggestions["markable_4"].antecedents == ["markable_2", "markable_1"]
    assert (suggestions["markable_3"].function, suggestions["markable_4"].function) == ("anaphoric", None)


def test_nothing_is_ranked_for_the_speaker_or_before_the_first_phrase():
    tokens = build_tokens("It rains on roofs and I sleep .")
    suggested = replace(build_pronoun(1, 0, type="pleonastic"), origins={"type": "automatic"})
    suggestions = compute_suggestions(
        build_document(tokens, [suggested, build_noun_phrase(2, (3, 4)), build_pronoun(3, 5)]),
        SuggestionModel(),
    )
    assert [(suggestion.function, suggestion.antecedents) for suggestion in suggestions.values()] == [
        ("pleonastic", []),
        (None, []),
    ]


def test_a_document_without_phrases_or_in_an_unknown_language_is_no_error():
    assert (
        compute_suggestions(
            build_document(build_tokens("They left ."), [build_pronoun(1, 0)]), SuggestionModel()
        )["markable_1"].antecedents
        == []
    )
    assert set(
        compute_suggestions(build_story(language="fi"), SuggestionModel())["markable_3"].antecedents
    ) == {
        "markable_1",
        "markable_2",
    }


def test_a_model_learns_a_pattern_that_the_rules_lack():
    fresh = build_ranking_document(3, finished=False)
    by_rule, learned = (
        compute_suggestions(fresh, SuggestionModel()),
        compute_suggestions(fresh, train_model([extract_examples(build_ranking_document(120))])),
    )
    assert (by_rule["markable_3"].antecedents[0], by_rule["markable_4"].function) == ("markable_1", None)
    assert (learned["markable_3"].antecedents[0], learned["markable_4"].function) == ("markable_2", "event")


def test_too_few_examples_give_an_empty_model():
    assert (
        train_model([extract_examples(build_ranking_document(MIN_TRAINING_LINKS - 1))]) == SuggestionModel()
    )


def test_unconfirmed_suggestions_are_not_training_examples():
    annotated = build_ranking_document(3)
    suggested = [
        replace(markable, origins=dict.fromkeys(markable.values, "automatic"))
        for markable in annotated.markables
    ]
    assert extract_examples(replace(annotated, markables=suggested)) == ([], [])


def get_best_antecedent(sentences, markables, **options):
    *_, last = compute_suggestions(
        build_document(build_tokens(*sentences), markables, **options), SuggestionModel()
    ).values()
    return last.antecedents[0]


def test_a_whole_coordination_is_plural_and_not_outdated_by_its_first_conjunct():
    markables = [
        build_noun_phrase(1, (0, 9)),
        build_noun_phrase(2, (0, 2)),
        build_noun_phrase(3, (3, 5)),
        build_noun_phrase(4, (7, 9)),
    ]
    markables = [replace(phrase, head=head) for phrase, head in zip(markables, (1, 1, 4, 8), strict=True)]
    sentences = ("The dog , the cat , and the hen slept .", "They snored .")
    assert get_best_antecedent(sentences, [*markables, build_pronoun(5, 11)]) == "markable_1"


def test_they_may_stand_for_one_person():
    markables = [build_noun_phrase(1, (2, 4)), build_noun_phrase(2, (4, 6)), build_pronoun(3, 7)]
    assert get_best_antecedent(["We give a patient a pill .", "They recover ."], markables) == "markable_1"


def test_a_phrase_is_no_antecedent_of_a_pronoun_inside_it():
    markables = [build_noun_phrase(1, (2, 3)), build_noun_phrase(2, (6, 9)), build_pronoun(3, 8)]
    assert get_best_antecedent(["We saw dogs .", "We took photos of them ."], markables) == "markable_1"


def test_a_pronoun_is_known_with_its_hyphen_or_a_curly_apostrophe():
    tokens = build_tokens("La voisine a vu le chien .", "J’ hésite : a -t-elle peur ?")
    markables = [
        build_noun_phrase(1, (0, 2)),
        build_noun_phrase(2, (4, 6)),
        build_pronoun(3, 7),
        build_pronoun(4, 11),
    ]
    suggestions = compute_suggestions(build_document(tokens, markables, language="fr"), SuggestionModel())
    assert suggestions["markable_3"].antecedents == []
    assert (suggestions["markable_4"].function, suggestions["markable_4"].antecedents[0]) == (
        "anaphoric",
        "markable_1",
    )


def test_a_link_is_learned_with_the_features_that_suggesting_sees():
    """They do not depend on which other pronouns the annotator happened to link."""
    markables = [build_noun_phrase(1, (0, 2)), build_noun_phrase(2, (3, 5))]
    tokens = build_tokens("The dog ate a bone .", "It slept .", "It snored .")
    link = {"type": "anaphoric", "antecedent": "markable_1"}
    both, last = (
        extract_examples(build_document(tokens, [*markables, first, build_pronoun(4, 9, **link)])).links
        for first in (build_pronoun(3, 6, **link), build_pronoun(3, 6))
    )
    assert (len(both), len(last)) == (2, 1)
    assert (both[1].features == last[0].features).all()


@pytest.mark.parametrize("language", ["en", "fr", "fi"])
def test_any_markables_get_earlier_phrases_alone_also_in_batches(language, monkeypatch):
    monkeypatch.setattr(candidates, "PRONOUN_BATCH_SIZE", 3)
    rng, model = random.Random(language), train_model([extract_examples(build_ranking_document(120))])
    for _ in range(40):
        words = rng.choices(["it", "They", "-il", "dog", "and", '"', ",", "of", "Ida"], k=rng.randint(3, 60))
        markables = []
        for number in range(rng.randint(0, 50)):
            span = build_span(
                (index, index + 1) for index in rng.sample(range(len(words)), rng.randint(1, 3))
            )
            markables.append(build_noun_phrase(number, *span, mention=rng.choice(["np", "pronoun"])))
        starts = {markable.id: markable.start for markable in markables}
        document = build_document(build_tokens(" ".join(words)), markables, language=language)
        suggestions = compute_suggestions(document, model)
        assert suggestions.keys() == {markable.id for markable in document.pronouns}
        for pronoun_id, suggestion in suggestions.items():
            assert len(set(suggestion.antecedents)) == len(suggestion.antecedents)
            assert all(
                starts[antecedent_id] < starts[pronoun_id] and antecedent_id not in suggestions
                for antecedent_id in suggestion.antecedents
            )
