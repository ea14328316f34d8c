import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpus.errors import InputError
from corpus.markable import Markable
from corpus.scheme_changes.checks import check_level, find_key_changes
from corpus.scheme_changes.editing import (
    AttributeDraft,
    ValueDraft,
    build_attribute_draft,
    with_attribute,
    without_attribute,
)
from corpus.scheme_changes.effects import Transition, find_transitions
from corpus.scheme_changes.mapping import Target, Usage
from corpus.scheme_changes.survey import Survey
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme
from tests.support.builders import build_document, build_pronoun, build_tokens

SCHEME = built_in_scheme("parcor-spoken", "en")
LEVEL = SCHEME.rules.level
ATTRIBUTE_INDEXES = {attribute.id: index for index, attribute in enumerate(LEVEL.attributes)}


def change_attribute(attribute_id, **fields):
    return with_attribute(
        LEVEL,
        ATTRIBUTE_INDEXES[attribute_id],
        replace(build_attribute_draft(LEVEL, ATTRIBUTE_INDEXES[attribute_id]), **fields),
    )


def change_value(attribute_id, value, **fields):
    """Without fields, the value is removed."""
    drafts = build_attribute_draft(LEVEL, ATTRIBUTE_INDEXES[attribute_id]).values
    kept = [
        replace(draft, **fields) if draft.name == value else draft
        for draft in drafts
        if fields or draft.name != value
    ]
    return change_attribute(attribute_id, values=kept)


def compute_effects(change, *markables, choices=None):
    document = build_document(build_tokens("it it it we you"), markables)
    new = replace(SCHEME, levels=(change.new,))
    survey = Survey(SCHEME, new, [change], {"coref": choices or {}})
    results = [survey.get_result(markable, document.tokens) for markable in document.markables]
    effects = survey.compute_effects([survey.count_results("here", document, results)])
    return effects, [(row.usage.name, row.usage.value, row.cause, row.count) for row in effects.rows]


@pytest.mark.parametrize("name", BUILT_IN_SCHEMES)
@pytest.mark.parametrize("language", ["en", "de"])
def test_saving_an_attribute_as_it_is_changes_nothing(name, language):
    level = built_in_scheme(name, language).rules.level
    for index in range(len(level.attributes)):
        assert with_attribute(level, index, build_attribute_draft(level, index)) == Transition(level, level)


def test_a_renamed_value_follows_with_its_origin():
    change = change_value("type", "event", name="Abstract")
    suggested = replace(build_pronoun(1, 0, type="EVENT"), origins={"type": "automatic"})
    assert compute_effects(change, suggested, build_pronoun(2, 1, type="pleonastic"))[1] == [
        ("type", "event", "renamed", 1)
    ]
    after = change.build_mapping({}).apply(suggested, "it")
    assert (after.values["type"], after.origins) == ("Abstract", {"type": "automatic"})


def test_two_values_can_swap_names():
    none, singular, plural = build_attribute_draft(LEVEL, ATTRIBUTE_INDEXES["agreement"]).values
    swapped = [none, replace(singular, name="plural"), replace(plural, name="singular")]
    mapping = change_attribute("agreement", values=swapped).build_mapping({})
    assert mapping.apply(build_pronoun(1, 0, agreement="plural"), "it").values["agreement"] == "singular"


def test_a_removed_value_is_kept_unless_it_is_mapped():
    change, markable = change_value("type", "event"), build_pronoun(1, 0, type="event")
    usage = Usage("type", "type", "event")
    assert compute_effects(change, markable)[1] == [("type", "event", "removed", 1)]
    assert change.build_mapping({}).apply(markable, "it") == markable
    assert change.build_mapping({usage: Target("type", "pleonastic")}).apply(markable, "it") == build_pronoun(
        1, 0, type="pleonastic"
    )
    with pytest.raises(InputError, match="cannot become type none"):
        change.build_mapping({usage: Target("type", "none")})


def test_a_value_never_overwrites_another():
    change = without_attribute(LEVEL, ATTRIBUTE_INDEXES["position"])
    choices = {Usage("position", "position", "subject"): Target("agreement", "singular")}
    free = build_pronoun(1, 0, type="anaphoric", position="subject", agreement="none")
    taken = build_pronoun(2, 1, type="anaphoric", position="subject", agreement="plural")
    assert change.build_mapping(choices).apply(free, "it") == build_pronoun(
        1, 0, type="anaphoric", agreement="singular"
    )
    assert change.build_mapping(choices).apply(taken, "it") == taken
    [row] = compute_effects(change, free, taken, choices=choices)[0].rows
    assert (row.count, row.blocked) == (2, 1)


def test_of_two_attributes_with_one_name_only_the_renamed_one_follows():
    mapping = change_attribute("audience_we", name="clusivity").build_mapping({})
    we = build_pronoun(1, 3, type="speaker reference", audience="none")
    you = build_pronoun(2, 4, type="addressee reference", audience="none")
    assert mapping.apply(we, "we") == build_pronoun(1, 3, type="speaker reference", clusivity="none")
    assert mapping.apply(you, "you") == you


def test_a_renamed_link_keeps_its_targets():
    mapping = change_attribute("antecedent", name="anaphor_of").build_mapping({})
    linked = build_pronoun(1, 0, type="anaphoric", antecedent="markable_7;markable_8")
    assert mapping.apply(linked, "it") == build_pronoun(
        1, 0, type="anaphoric", anaphor_of="markable_7;markable_8"
    )


def test_a_new_first_value_does_not_relabel_markables_that_hold_nothing():
    none, *others = build_attribute_draft(LEVEL, ATTRIBUTE_INDEXES["agreement"]).values
    change, unlabelled = (
        change_attribute("agreement", values=[*others, none]),
        build_pronoun(1, 0, type="anaphoric"),
    )
    assert compute_effects(change, unlabelled, build_pronoun(2, 1, type="event"))[1] == [
        ("agreement", "none", "default", 1)
    ]
    assert change.build_mapping({}).apply(unlabelled, "it").values["agreement"] == "none"


def test_a_changed_dependency_shows_both_sides():
    event = (ATTRIBUTE_INDEXES["type"], 3)
    markables = [build_pronoun(1, 0, type="anaphoric", position="subject"), build_pronoun(2, 1, type="event")]
    reported, rows = compute_effects(change_attribute("position", parents=[event]), *markables)
    assert rows == [("position", "none", "asked", 1), ("position", "subject", "inapplicable", 1)]
    assert (reported.before, reported.after) == ((2, 1), (2, 0))


def test_moving_to_the_written_scheme_lists_what_it_lacks():
    [change] = find_transitions(SCHEME, built_in_scheme("parcor-written", "en"))
    we = build_pronoun(1, 3, type="speaker reference", audience="exclusive we")
    assert compute_effects(change, we, build_pronoun(2, 0, type="event"))[1] == [
        ("audience", "exclusive we", "removed", 1)
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: change_attribute("mention", parents=[(ATTRIBUTE_INDEXES["type"], 1)]), "run in a circle"),
        (
            lambda: change_attribute("type", parents=[(ATTRIBUTE_INDEXES["type"], 1)]),
            "cannot depend on itself",
        ),
        (lambda: change_value("type", "event", key="a"), "both 'event' and 'anaphoric'"),
        (lambda: change_value("position", "subject", key="i"), "both 'subject' and 'singular'"),
        (lambda: change_value("type", "event", key="x"), "cannot be a key"),
        (lambda: change_value("type", "none", key="b"), "takes no key"),
        (lambda: change_value("type", "event", name="Anaphoric"), "twice"),
        (lambda: change_value("type", "event", name=""), "needs a name"),
        (lambda: change_value("type", "event", help="a\x0bb"), "U\\+000B"),
        (lambda: change_attribute("position", name="my position"), "cannot hold an attribute"),
        (lambda: change_attribute("position", name="Span"), "cannot hold an attribute"),
        (lambda: change_attribute("position", name="a:b"), "cannot hold an attribute"),
        (lambda: change_attribute("position", name="TYPE"), "2 attributes would be called type"),
        (lambda: change_attribute("position", name="audience"), "3 attributes would be called audience"),
        (lambda: change_attribute("position", values=[]), "at least one value"),
        (
            lambda: without_attribute(LEVEL, ATTRIBUTE_INDEXES["mention"]),
            "type depends only on what you remove",
        ),
    ],
)
def test_an_invalid_change_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        change()


def test_branches_that_never_meet_may_share_a_key():
    check_level(change_value("audience_we", "exclusive we", key="j").new, before=LEVEL)


def test_a_new_attribute_comes_last_on_its_branch():
    values = [ValueDraft(name="none"), ValueDraft(name="animate")]
    level = with_attribute(
        LEVEL, None, AttributeDraft(name="animacy", values=values, parents=[(ATTRIBUTE_INDEXES["type"], 1)])
    ).new
    assert level.attributes[ATTRIBUTE_INDEXES["type"]].values[1].next[-1] == "animacy"
    assert level.attributes[-1].unlabelled == "none"


def test_the_lead_is_told_which_keys_change():
    assert find_key_changes(LEVEL, change_value("type", "event", key="b").new) == [("event", "e", "b")]


def test_swapping_two_names_is_more_than_wording():
    none, singular, plural = build_attribute_draft(LEVEL, ATTRIBUTE_INDEXES["agreement"]).values
    change = change_attribute(
        "agreement", values=[none, replace(plural, name="singular"), replace(singular, name="plural")]
    )
    assert not change.is_wording_only


VALUE_CHOICES = {
    "mention": ["pronoun", "np"],
    "type": ["anaphoric", "Event", "addressee reference"],
    "antecedent": ["", "empty", "markable_1", "markable_2"],
    "audience": ["generic you"],
    "stray": ["a", "b"],
}
MARKABLES = st.builds(
    Markable,
    id=st.just("markable_1"),
    span=st.sampled_from([((0, 1),), ((4, 5),)]),
    values=st.fixed_dictionaries(
        {}, optional={name: st.sampled_from(choices) for name, choices in VALUE_CHOICES.items()}
    ),
    origins=st.sampled_from([{}, {"type": "automatic"}]),
    certain=st.booleans(),
)


@given(MARKABLES)
def test_markables_share_a_result_only_if_each_alone_would_have_it(markable):
    change, tokens = change_value("type", "event", name="abstract"), build_tokens("it it it we you")
    choices = {"coref": {Usage("", "stray", "a"): Target("type", "pleonastic")}}
    arguments = SCHEME, replace(SCHEME, levels=(change.new,)), [change], choices
    variants = [
        replace(markable, values=markable.values | {name: value})
        for name, choices in VALUE_CHOICES.items()
        for value in choices
    ]
    variants += [
        replace(markable, span=((3, 4),)),
        replace(markable, origins={}),
        replace(markable, certain=False),
    ]
    shared = Survey(*arguments)
    for variant in (markable, *variants):
        assert vars(shared.get_result(variant, tokens)) == vars(
            Survey(*arguments).get_result(variant, tokens)
        )
