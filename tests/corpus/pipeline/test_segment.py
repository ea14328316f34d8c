import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.pipeline.segment import segment, segment_pieces

pytestmark = pytest.mark.model


def split_sentences(text, language, **options):
    tokens = segment([[text]], language, **options)
    return [tokens.text((sentence,)) for sentence in tokens.sentences]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "I'd've said it’s can't", "I 'd 've said it ’s ca n't"),
        ("en", "s/he or (s)he, he/she", "s/he or (s)he , he / she"),
        ("en", "Let's get 'em--all", "Let 's get 'em -- all"),
        ("en", "EU-supporters paid $3.50 for a Ph.D. too", "EU-supporters paid $ 3.50 for a Ph.D. too"),
        (
            "en",
            "(see www.example.org/a), or a.b@example.org",
            "( see www.example.org/a ) , or a.b@example.org",
        ),
        ("de", "Geht's? Gibts das", "Geht 's ? Gibt s das"),
        ("de", "Ein- und Ausgang für Lehrer*innen", "Ein- und Ausgang für Lehrer*innen"),
        ("de", "fu\u0308r Ka\u00adter", "fu\u0308r Ka\u00adter"),
        ("fr", "donne-le-moi", "donne -le -moi"),
        ("fr", "Qu’est-ce qu'a-t-il, va-t'en", "Qu’ est -ce qu' a -t-il , va -t' en"),
        ("fr", "un rendez-vous aujourd'hui avec lui-même", "un rendez-vous aujourd'hui avec lui-même"),
        ("fr", "l'«ami»", "l' « ami »"),
        ("pt", "dá-lo, deu-se-lhe, dar-lhe-ei", "dá -lo , deu -se -lhe , dar -lhe -ei"),
        ("pt", "o guarda-chuva n.º 3 do dia-a-dia", "o guarda-chuva n.º 3 do dia-a-dia"),
        ("it", "L'acqua è qui", "L' acqua è qui"),
        ("ja", "本です", "本 で す"),
        ("sw", "Yeye, na sisi", "Yeye , na sisi"),
    ],
)
def test_tokens(language, text, expected):
    assert segment([[text]], language).words == expected.split()


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Holm met J. K. Lee in the U.S. Army.|They left the U.S.|It was late."),
        ("en", '"Why?" he asked.|She said "No."|"Fine."|So do I.|Tom sat in No. 5 all day.'),
        ("en", "We waited... and waited.|(Nobody came.)|iPhones rang."),
        ("en", "no capitals here.|are there any?|none, e.g. this"),
        ("de", "Sie kam am 3. Oktober.|Er wurde 3.|Das war 1990.|Dann kam der 1. FC Köln."),
        ("de", "Im 18. Jh. lebte Friedrich II. dort, z. B. im Mai bzw. Juni usw.|Der Rest fehlt."),
        ("de", "„Geht es?“|Er nickte.|»Ja.«|Vom 1. bis 3. Mai kostet es ca. 5 Mio. Euro."),
        ("fr", "M. Roux dit : « Oui. »|J.-P. Blanc part !|« Déjà ? »"),
        ("pt", "O Sr. Silva chegou.|A Dra. Reis não."),
        ("es", "¿Vino el Sr. Ruiz?|¡Sí!"),
        ("hi", "वह आया।|मैं गया।"),
        ("ka", "ის მოვიდა.|მე წავედი."),
    ],
)
def test_sentences(language, marked):
    assert split_sentences(marked.replace("|", " "), language) == marked.split("|")


def test_wide_stops_need_no_space():
    assert split_sentences("他来了。“你好！”她说。", "zh") == ["他来了。", "“你好！”", "她说。"]


def test_pieces_paragraphs_and_spacing():
    tokens, starts = segment_pieces([["A title", "One. Two."], ["Three"]], "en")
    assert tokens.words == ["A", "title", "One", ".", "Two", ".", "Three"]
    assert (tokens.sentence_starts, tokens.paragraph_starts, tokens.no_space_after) == (
        [0, 2, 4, 6],
        [0, 6],
        [2, 4],
    )
    assert starts == [0, 2, 6]


def test_the_users_sentences_and_tokens_are_kept():
    assert split_sentences("One. Two.", "en", segmented=True) == ["One. Two."]
    assert segment([["it's  Dr . X."]], "en", tokenized=True).words == ["it's", "Dr", ".", "X."]
    assert split_sentences('He said " Go . " " Why ? " OK', "en", tokenized=True) == [
        'He said " Go . "',
        '" Why ? "',
        "OK",
    ]


FRAGMENTS = [*"ab Z.,!?'’\"«»-(3…。本\u0301\u00a0\n", "l'", "-le", "n't", "Dr", "www.", "'s"]


@pytest.mark.parametrize("language", ["en", "de", "fr", "pt", "it", "sw"])
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join).filter(str.split))
def test_tokenization_is_reversible(language, text):
    tokens = segment([[text]], language)
    assert tokens.text(((0, len(tokens.words)),)) == " ".join(text.split())
    assert all(word.split() == [word] for word in tokens.words)
    assert tokens.sentence_starts == [start for start, _ in tokens.sentences]


def test_a_huge_run_of_clitics_does_not_overflow_the_stack():
    assert segment([["l'" * 50_000 + "a"]], "fr").sentence_starts == [0]
