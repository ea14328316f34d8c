import random

import pytest
from msgspec.structs import replace

from corpus.document import Document, Tokens
from corpus.edit import check_span, check_state
from corpus.errors import InputError
from corpus.formats.mmax2 import read_document
from corpus.level import Attribute, Level, Value
from corpus.markable import Markable
from corpus.pipeline.languages import get_language_rules, get_supported_languages
from corpus.pipeline.parse import MAX_PARSE_TOKENS, parse_sentences
from corpus.pipeline.premark import can_premark, premark
from corpus.pipeline.segment import segment
from corpus.scheme import Scheme
from corpus.schemes import BUILT_IN_SCHEMES, built_in_scheme
from tests.support.renaming import rename_document

pytestmark = pytest.mark.model


def build_raw_document(text, language="en", scheme="parcor-spoken", **options):
    scheme = built_in_scheme(scheme, language) if isinstance(scheme, str) else scheme
    return Document(
        name="text", language=language, tokens=segment([[text]], language, **options), scheme=scheme
    )


def premark_pronouns(*arguments, **options):
    document = premark(build_raw_document(*arguments, **options))
    return {document.tokens.text(pronoun.span): pronoun for pronoun in document.pronouns}


def premark_phrases(*arguments):
    document = premark(build_raw_document(*arguments))
    return {
        document.tokens.text(markable.span): markable
        for markable in document.mentions
        if markable.head is not None
    }, document


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "She knows that this dog likes those.", "She,those"),
        ("en", "The US closed the old mine, which upset us.", "which,us"),
        ("en", "If he or she asks, s/he gets his or her key.", "he or she,s/he,his or her"),
        ("en", "Who said it's the dog's bowl? Let's see.", "it,'s"),
        ("de", "Die Frau, die den Hund sieht, kennt ihn.", "die,ihn"),
        ("de", "Das muss ein Irrtum sein, dass sein Rad fehlt.", "Das,sein"),
        ("de", "Wie geht's der Katze?", "'s"),
        ("fr", "Le chat la regarde en dormant. Donne-le-moi.", "la,-le,-moi"),
        ("fr", "Je sais que ce chien dort.", "Je"),
        ("pt", "A menina quer dá-lo ao pai dele.", "-lo,dele"),
        ("pt", "Se chover, ela fica na casa que comprou.", "ela,que"),
    ],
)
def test_homographs_are_not_marked_as_pronouns(language, text, expected):
    assert list(premark_pronouns(text, language)) == expected.split(",")


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("parcor-spoken", ["himself"]),
        ("parcor-written", ["Somebody", "thereby"]),
        ("parcorfull", ["Somebody", "himself", "that", "thereby"]),
    ],
)
def test_genres(scheme, expected):
    text = "Somebody hurt himself with a knife that was sharp, and thereby lost the game."
    assert list(premark_pronouns(text, "en", scheme)) == expected


@pytest.mark.parametrize(
    ("language", "text", "form", "expected"),
    [
        ("en", "They sold it.", "They", {"agreement": "plural", "position": "subject"}),
        ("en", "They sold it.", "it", {"agreement": "singular", "position": "non-subject"}),
        ("en", "I like people who sing.", "who", {"agreement": "plural", "position": "subject"}),
        ("en", "We thank you.", "We", {"type": "speaker reference"}),
        ("en", "We thank you.", "you", {"type": "addressee reference"}),
        ("de", "Heute hilft sie ihm.", "sie", {"agreement": "singular", "case": "nominative"}),
        ("de", "Heute helfen sie ihm.", "sie", {"agreement": "plural", "case": "nominative"}),
        ("de", "Heute hilft sie ihm.", "ihm", {"agreement": "singular", "case": "dative"}),
        ("de", "Die Bücher, die wir lesen, sind alt.", "die", {"agreement": "plural", "case": "accusative"}),
        ("de", "Ich danke Ihnen.", "Ihnen", {"type": "addressee reference"}),
        (
            "de",
            "Ich freue mich.",
            "mich",
            {"type": "speaker reference", "personal_or_reflexive": "reflexive"},
        ),
        ("de", "Hier darf man rauchen.", "man", {"type": "addressee reference", "audience": "generic you"}),
        ("fr", "Elles dorment.", "Elles", {"agreement": "plural", "position": "subject"}),
        ("pt", "Gosto deles.", "deles", {"agreement": "plural", "position": "non-subject"}),
    ],
)
def test_suggested_values(language, text, form, expected):
    pronoun = premark_pronouns(text, language)[form]
    assert pronoun.values == {"mention": "pronoun"} | expected
    assert pronoun.origins == dict.fromkeys(pronoun.values, "automatic")


@pytest.mark.parametrize(
    ("language", "form", "pleonastic", "referring"),
    [
        ("en", "It", "It is raining.", "It is barking."),
        ("en", "It", "It is hard to find a flat.", "It is hard to find."),
        ("en", "It", "It seems that nobody came.", "It seems broken."),
        ("en", "It", "It is up to you to decide.", "It is up to you."),
        ("de", "es", "Hier gibt es Kuchen.", "Sie gibt es dem Kind."),
        ("de", "Es", "Es ist wichtig, viel zu schlafen.", "Es ist rot."),
        ("fr", "Il", "Il y a un chat.", "Il a un chat."),
        ("fr", "Il", "Il se passe une chose étrange.", "Il se passe de café."),
        ("fr", "c'", "Ce que je veux, c'est la paix.", "Regarde le ciel, c'est la lune."),
        ("fr", "C'", "C'est cette vieille maison qui brûle.", "C'est une vieille maison qui brûle."),
        ("fr", "C'", "C'est grâce à toi que je vis.", "C'est grâce à toi."),
        ("fr", "-il", "Faut-il partir ?", "Veut-il partir ?"),
    ],
)
def test_pleonastic(language, form, pleonastic, referring):
    assert premark_pronouns(pleonastic, language)[form].values["type"] == "pleonastic"
    assert "type" not in premark_pronouns(referring, language)[form].values


def test_only_unambiguous_pronouns_are_certain():
    markables_by_text = premark_pronouns('I told our son: "Bring me the key."')
    assert {form: pronoun.certain for form, pronoun in markables_by_text.items()} == {
        "I": True,
        "our": False,
        "me": False,
    }
    markables_by_text = premark_pronouns("Ich weiß, dass man mich sieht.", "de")
    assert {form: pronoun.certain for form, pronoun in markables_by_text.items()} == {
        "Ich": True,
        "man": True,
        "mich": False,
    }


def test_written_text_has_generics_and_plain_pronouns_in_quotes():
    markables_by_text = premark_pronouns("Wir hören, dass man „ich mag dich“ sagt.", "de", "parcor-written")
    types = {form: pronoun.values["type"] for form, pronoun in markables_by_text.items()}
    assert types == {"Wir": "speaker reference", "man": "generic", "ich": "pronoun", "dich": "pronoun"}


def test_a_pronoun_inside_the_users_token_is_marked_with_it():
    assert list(premark_pronouns("Vou dá-lo amanhã .", "pt", tokenized=True)) == ["dá-lo"]
    assert list(premark_pronouns("Now it's the dog's turn .", tokenized=True)) == ["it's"]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "en",
            "The owner of the coffee shop met Ida Holm, a vet.",
            "The owner of the coffee shop|the coffee shop|Ida Holm|a vet",
        ),
        ("en", "The big dog and the cat slept.", "The big dog|The big dog and the cat|the cat"),
        ("en", "Of course I saw something new.", "something new"),
        (
            "de",
            "Der Hund des Nachbarn jagt die Katze, die schläft.",
            "Der Hund des Nachbarn|des Nachbarn|die Katze",
        ),
        ("fr", "Le chien noir mange des pommes.", "Le chien noir|des pommes"),
        ("pt", "O cão do vizinho dorme.", "O cão do vizinho|do vizinho"),
    ],
)
def test_noun_phrases(language, text, expected):
    assert list(premark_phrases(text, language)[0]) == expected.split("|")


def test_head_and_alternatives():
    markables_by_text, document = premark_phrases("I met the old man who sells eggs.")
    phrase = markables_by_text["the old man"]
    assert document.tokens.words[phrase.head] == "man"
    assert [document.tokens.text(span) for span in phrase.alternatives] == [
        "man",
        "old man",
        "the old man who sells eggs",
    ]


def test_only_what_is_missing_is_added():
    existing_markables = [
        Markable(id="markable_7", span=((7, 8),), values={"mention": "pronoun", "antecedent": "markable_9"}),
        Markable(id="markable_2", span=((0, 4),), values={"mention": "np"}),
    ]
    before = replace(
        build_raw_document("The man who sings said that then he saw a fox."), markables=existing_markables
    )
    after = premark(before)
    assert after.markables[:2] == existing_markables
    added = {markable.id: after.tokens.text(markable.span) for markable in after.markables[2:]}
    assert added == {"markable_10": "who", "markable_11": "a fox"}
    assert premark(after) == after


def build_scheme(*attributes):
    return Scheme(name="theirs", levels=(Level(name="primmark", attributes=attributes),), level="primmark")


def test_another_schemes_names_spellings_and_defaults():
    scheme = build_scheme(
        Attribute(id="a", name="Form", values=(Value(name="Pronoun", next=("b", "c")), Value(name="NP"))),
        Attribute(
            id="b", name="Type", values=(Value(name="anaphoric"), Value(name="None")), unlabelled="none"
        ),
        Attribute(id="c", name="Position", values=(Value(name="none"), Value(name="it (subject)"))),
    )
    markables_by_text = premark_pronouns("It bit me.", "en", scheme)
    assert markables_by_text["It"].values == {"form": "Pronoun", "type": "None", "position": "it (subject)"}
    assert markables_by_text["It"].level == "primmark"
    assert not markables_by_text["me"].certain


def test_a_scheme_that_cannot_tell_pronouns_is_refused():
    with pytest.raises(InputError, match="'theirs' cannot be pre-marked"):
        premark(build_raw_document("It is.", "en", build_scheme()))


def test_other_languages_come_back_unchanged():
    document = build_raw_document("Yeye ni mwalimu.", "sw")
    assert premark(document) is document
    assert [can_premark(code) for code in ("sw", "de", "de_pleonastic")] == [False, True, False]


def test_a_long_sentence_is_parsed_in_parts():
    tokens = Tokens(words=["it", "of", "the", "dog", ","] * 150)
    parts = [(start, len(doc)) for start, doc in parse_sentences(tokens, "en")]
    assert [index for start, length in parts for index in range(start, start + length)] == list(range(750))
    assert max(length for _, length in parts) <= MAX_PARSE_TOKENS


@pytest.mark.parametrize("language", get_supported_languages())
def test_any_tokens_give_markables_that_the_editor_could_have_made(language):
    rng = random.Random(language)
    rules = get_language_rules(language)
    vocabulary = [*" ".join(rules.pronouns).split(), *sorted(rules.spelling.openers)]
    vocabulary += ["Haus", "dog", "Ida", "3", "", "\u00ad", "a b", *'.,"()-'] * 15
    for name in BUILT_IN_SCHEMES:
        words = rng.choices(vocabulary, k=900)
        tokens = Tokens(words=words, sentence_starts=sorted(rng.sample(range(900), 150)))
        scheme = built_in_scheme(name, language)
        fractions = []
        document = Document(name="noise", language=language, tokens=tokens, scheme=scheme)
        marked = premark(
            document, lambda fraction, message, fractions=fractions: fractions.append(fraction)
        ).markables
        assert (
            len({markable.id for markable in marked})
            == len({markable.span for markable in marked})
            == len(marked)
            > 100
        )
        assert fractions == sorted(fractions)
        for markable in marked:
            check_state(markable, [], rules=scheme.rules, form=tokens.get_form(markable.span))
            for span in (markable.span, *markable.alternatives):
                check_span(span, len(words))
            assert markable.head is None or markable.start <= markable.head < markable.end
            assert markable.values.get("type") != "event"


def test_an_imported_document_gains_no_real_label_by_default(real_data):
    before = read_document(real_data / "mmax2/parcorfull/news/EN/03.mmax")
    after = premark(before)
    assert after.markables[: len(before.markables)] == before.markables
    added = [pronoun for pronoun in after.pronouns if pronoun.key not in before.by_key]
    types = {after.labels(pronoun, suggestions=True)["type"] for pronoun in added}
    assert None in types
    assert types <= {None, "speaker reference", "addressee reference", "pleonastic"}


@pytest.mark.parametrize("scheme", BUILT_IN_SCHEMES)
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "It is clear that I like you. One knows that they saw the dog and fed it."),
        ("de", "Es regnet, und ich freue mich. Man weiß, dass er dem Hund hilft."),
    ],
)
def test_renamed_attributes_and_values_are_premarked_alike(scheme, language, text):
    document = build_raw_document(text, language, scheme)
    expected = rename_document(premark(document))
    assert len(expected.pronouns) >= 4
    assert premark(rename_document(document)).markables == expected.markables


@pytest.mark.parametrize(
    ("language", "text", "determiners", "noun_phrases"),
    [
        ("en", "Both boys ran, and each boy won.", ["Both", "each"], ["Both boys", "each boy"]),
        (
            "de",
            "Beide Jungen liefen, und jeder Junge gewann.",
            ["Beide", "jeder"],
            ["Beide Jungen", "jeder Junge"],
        ),
    ],
)
def test_both_and_each_with_a_head_are_unlinked_pronouns_in_written_text(
    language, text, determiners, noun_phrases
):
    marked = premark_pronouns(text, language, "parcor-written")
    assert {form: pronoun.values for form, pronoun in marked.items()} == {
        form: {"mention": "pronoun", "type": "pronoun"} for form in determiners
    }
    assert list(premark_phrases(text, language, "parcor-written")[0]) == noun_phrases
    assert (
        premark_pronouns(text, language, "parcor-spoken")
        == premark_pronouns(text, language, "parcorfull")
        == {}
    )


def test_bare_both_is_left_to_be_linked_and_the_conjunction_is_no_pronoun():
    marked = premark_pronouns("Both Ida and Tom sang. The jury praised both.", "en", "parcor-written")
    assert {form: pronoun.values.get("type") for form, pronoun in marked.items()} == {"both": None}
