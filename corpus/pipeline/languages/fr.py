"""French."""

from typing import TYPE_CHECKING

from corpus.pipeline.language import LanguageRules, Spelling, parse_word_list
from corpus.pipeline.languages.fr_pleonastic import is_pleonastic
from corpus.pipeline.parse import normalize_form
from corpus.pipeline.syntax import (
    NOUNS,
    SUBJECTS,
    VERBS,
    fill_number_and_case,
    get_neighbour,
    get_pos_at,
    get_word_at,
)
from corpus.pronoun_forms.fr import PRONOUNS
from corpus.pronoun_forms.pronoun import Pronoun

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

ELIDED = parse_word_list("c ç d j l m n s t qu jusqu lorsqu puisqu quoiqu")

SPELLING = Spelling(
    titles=parse_word_list("M MM Mmes Mlle Mgr Me Pr Ste cf c.-à-d env av apr bd ex"),
    abbreviations=parse_word_list("etc Inc Cie Jr éd ibid al hab janv févr avr juil oct nov déc J.-C"),
    before_numbers=parse_word_list("p pp art chap fig vol no tél sept min max"),
    openers=parse_word_list(
        "le la les l' un une des du de je j' tu il elle on nous vous ils elles ce c' cet cette ces cela ça "
        "mon ma mes son sa ses notre leur mais et ou donc or car si quand alors puis en dans à au aux pour "
        "par sur avec après depuis comme pourquoi comment que qu' qui tout tous voici voilà"
    ),
    elided=ELIDED,
    clitics=(
        f"((?:{'|'.join(sorted(ELIDED))})')(.+)",
        r"(.+?)(-t-(?:il|elle|on))",
        r"(?!-t-)(.+)(-(?:je|tu|ils?|elles?|on|nous|vous|ce|moi|toi|lui|leur|les?|la|y|en))",
        r"(.+)(-[mtl]')(en|y)",
    ),
    whole=parse_word_list(
        "rendez-vous chez-moi chez-toi chez-nous chez-vous garde-à-vous m'as-tu-vu c'est-à-dire sur-moi"
    ),
)


ARTICLES = parse_word_list("le la les l' du des au aux")
NOUN_MARKERS = parse_word_list("le un du au ce mon son notre votre leur deux")
CLITICS = parse_word_list("lui leur y en le la les l'")
# No article follows these directly.
BEFORE_CLITIC = parse_word_list("je j' tu il ils on ne n' me m' te t' se s'")
BEFORE_CONJUNCTION = parse_word_list("-ce est-ce parce fait fois tant")
AUXILIARIES = parse_word_list(
    "ai a avons avez ont avais avait avions aviez avaient aurais aurait était sont étaient"
)


def in_context(span: "Span", pronoun: Pronoun) -> Pronoun | None:
    token = span[0]
    word = normalize_form(token.text)
    if len(span) > 1:
        return pronoun
    is_joined = token.text.startswith("-")
    if not is_joined and _is_homograph(token, pronoun):
        return None
    if word == "leur" and (is_joined or _precedes_verb(token)):
        pronoun = Pronoun("personal", 3, "plural", "dative")
    if is_pleonastic(token):
        pronoun = pronoun.replace(use="pleonastic")
    return fill_number_and_case(token, pronoun, is_subject_form=word in ("qui", "elle", "elles"))


def _is_homograph(token: "Token", pronoun: Pronoun) -> bool:
    word, before, next_word = token.lower_, get_word_at(token, -1), get_word_at(token, 1)
    match word:
        case "le" | "la" | "les" | "l'":
            return next_word == "on" or not _precedes_verb(token)
        case "en":
            is_gerund = next_word.endswith("ant") or (
                get_word_at(token, 2).endswith("ant") and next_word in CLITICS
            )
            return before not in BEFORE_CLITIC and (is_gerund or not _precedes_verb(token))
        case "moi" if before in NOUN_MARKERS or (before == '"' and get_word_at(token, -2) in NOUN_MARKERS):
            return True
        case "s'":
            return next_word in ("il", "ils")
        case "ce":
            return token.pos_ != "PRON" and next_word not in ("qui", "que", "qu'", "dont", "sont", "n'", "ne")
        case "que" | "qu'":
            return not _is_relative_que(token)
        case "qui" | "quoi" | "où":
            return before in ("", '"', ":", "importe") or (word == "quoi" and get_pos_at(token, -1) != "ADP")
        case "son" | "ton":
            return before in ("le", "un", "du", "au", "ce", "son") or (
                token.pos_ == "NOUN" and token.n_lefts > 0
            )
        case "tiens" | "tienne" | "tiennes":
            return before not in ARTICLES
        case "personne":
            return token.n_lefts > 0 or before == "en"
        case "un" | "une" | "autre" | "autres":
            return (
                token.pos_ not in ("PRON", "NOUN") and get_pos_at(token, 1) in (*NOUNS, "ADJ", "ADV", "NUM")
            ) or token.dep_ in ("det", "amod")
        case "quelqu'un" | "quiconque" | "chacun" | "chacune" | "autrui" | "rien":
            return False
    return pronoun.kind == "indefinite" and token.pos_ != "PRON"


def _precedes_verb(token: "Token") -> bool:
    next_word = get_word_at(token, 1)
    follows_subject = get_word_at(token, -1) in BEFORE_CLITIC and get_word_at(token, -2) != "-"
    if follows_subject or next_word in AUXILIARIES or next_word in ("lui", "y"):
        return True
    # The tagger often takes a clitic between subject and verb for an article.
    before = get_neighbour(token, -1)
    if before is not None and before.dep_ in SUBJECTS and before.head.i == token.i + 1:
        return get_pos_at(token, 1) in VERBS or before.lower_ in ("elle", "elles", "qui", "ça", "cela")
    if token.pos_ == "PRON":
        return get_pos_at(token, 1) not in NOUNS and not next_word.startswith(
            ("mien", "tienn", "sien", "nôtre", "vôtre")
        )
    return get_pos_at(token, 1) in VERBS and next_word.endswith(("er", "ir", "ez", "ons"))


def _is_relative_que(token: "Token") -> bool:
    before = get_word_at(token, -1)
    if before in BEFORE_CONJUNCTION or get_word_at(token, 1) in ("est", "est-ce") or not before:
        return False
    if before in ("ce", "celui", "celle", "ceux", "celles", "chose"):
        return get_word_at(token, -2) not in ("est", "-")
    if before == "," and get_pos_at(token, -2) in NOUNS and get_word_at(token, 1) in PRONOUNS:
        return True
    return token.pos_ == "PRON" or (
        token.head.dep_ == "acl:relcl" and get_pos_at(token, -1) in (*NOUNS, "ADJ")
    )


LANGUAGE = LanguageRules(
    model="fr_core_news_md",
    spelling=SPELLING,
    pronouns=PRONOUNS,
    in_context=in_context,
    fused_articles=parse_word_list("du des au aux"),
    marks_fused_articles=True,
    before_pronouns=parse_word_list("ce celui celle ceux celles"),
    idioms=parse_word_list(
        "en_fait par_exemple en_effet en_réalité en_train de_façon de_manière à_peu au_moins en_sorte à_cause"
    ),
)
