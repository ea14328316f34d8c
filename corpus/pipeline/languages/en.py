"""English."""

from typing import TYPE_CHECKING

from corpus.pipeline.language import LanguageRules, Spelling, parse_word_list
from corpus.pipeline.languages.en_pleonastic import is_pleonastic
from corpus.pipeline.syntax import (
    NOUNS,
    SUBJECTS,
    VERBS,
    find_child,
    get_pos_at,
    get_word_at,
    infer_relative_number,
)
from corpus.pronoun_forms.en import PRONOUNS
from corpus.pronoun_forms.pronoun import Number, Pronoun

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

SPELLING = Spelling(
    titles=parse_word_list(
        "Mx Messrs Drs Hon Gen Cpl Pte Maj Adm Cmdr Det Insp Supt Gov Sen Rep "
        "Pres Fr Mt Ft vs v cf viz e.g i.e approx ca incl"
    ),
    abbreviations=parse_word_list(
        "etc inc ltd Co Corp Bros Jr Sr St Ave Blvd Rd Dept Univ Assn Esq al ibid ed eds lb lbs oz ft sq hr "
        "hrs Jan Feb Apr Aug Sep Sept Oct Nov Dec Calif Fla Mass Conn Colo Ariz Mich Minn Tenn Okla Va Ga "
        "Md Ky"
    ),
    before_numbers=parse_word_list("no nos art p pp fig figs vol ch sec para tel mar jun jul"),
    openers=parse_word_list(
        "the a an i he she it we you they this that these those there here his her its our their my your "
        "but and or so yet in on at for if when while as after before however what why how who where now "
        "then some many most one all no yes not with by from to since although because also even both each "
        "last meanwhile according is are do does did let"
    ),
    clitics=(
        r"(.+)(n't)",
        r"(.+)('(?:s|re|ve|ll|d|m|em))",
        r"(can)(not)",
        r"(gim|lem)(me)",
        r"('t)(is|was)",
        r"(y')(know|see)",
        r"(d')(you)",
    ),
)


ARGUMENT_RELATIONS = (*SUBJECTS, "dobj", "pobj", "attr", "dative", "oprd", "conj", "ROOT", "appos")
COMPLEMENT_CLAUSE_NOUNS = parse_word_list(
    "fact idea belief notion claim hope evidence sense feeling view news sign doubt proof chance "
    "possibility risk fear"
)


def in_context(span: "Span", pronoun: Pronoun) -> Pronoun | None:
    token = span[0]
    word = token.lower_
    if len(span) > 1:
        return None if word == "one" and find_child(token, "det", "amod") is not None else pronoun
    if _is_quantifier_with_head(token):
        return pronoun.replace(use="determiner")
    if _is_homograph(token, pronoun):
        return None
    if word == "her" and (token.dep_ == "poss" or token.tag_ == "PRP$"):
        return Pronoun("possessive", 3, "singular", "possessive")
    if word == "one":
        is_generic = token.dep_ in SUBJECTS and token.n_lefts + token.n_rights == 0 and token.tag_ == "PRP"
        pronoun = pronoun.replace(use="generic") if is_generic else Pronoun("indefinite", 3, "singular")
    if word == "that" and _is_relativizer(token):
        pronoun = Pronoun("relativizer")
    if pronoun.kind in ("relative", "relativizer"):
        pronoun = pronoun.replace(number=_infer_number_from_verb(token) or infer_relative_number(token))
    if word == "it" and is_pleonastic(token):
        pronoun = pronoun.replace(use="pleonastic")
    # Also a noun, and a Roman numeral.
    if word == "mine" or (word == "i" and get_pos_at(token, -1) == "PROPN"):
        pronoun = pronoun.replace(is_ambiguous=True)
    return pronoun.replace(case=pronoun.case or ("nominative" if _is_subject(token) else "accusative"))


def _is_quantifier_with_head(token: "Token") -> bool:
    if token.dep_ not in ("det", "predet") or token.head.i < token.i:
        return False
    # The parser may also call the conjunction of "both Ida and Tom" a determiner.
    return token.lower_ == "each" or (token.lower_ == "both" and find_child(token.head, "conj") is None)


def _is_subject(token: "Token") -> bool:
    # The parser calls "it" the subject of "work" in "make it work", where "him" would show an object.
    verb = token.head
    is_finite = verb.tag_ in ("VBZ", "VBP", "VBD") or any(
        dependent.dep_.startswith("aux") and dependent.tag_ != "TO" for dependent in verb.lefts
    )
    return token.dep_ in SUBJECTS and (is_finite or get_pos_at(token, -1) != "VERB")


def _is_homograph(token: "Token", pronoun: Pronoun) -> bool:
    word, previous_word = token.lower_, get_word_at(token, -1)
    if token.text in ("US", "IT", "WHO", "ME", "ITS") and not token.doc.text.isupper():
        return True
    match word:
        case "'s":
            return previous_word != "let"
        case "i":
            is_numeral = get_pos_at(token, -1) == "PROPN" and token.dep_ not in SUBJECTS
            return is_numeral or (previous_word in ("(", "") and get_word_at(token, 1) in (")", "."))
        case "mine":
            return (
                token.pos_ == "VERB"
                or find_child(token, "det", "amod", "compound", "poss") is not None
                or token.dep_ == "compound"
            )
        case "that":
            if _is_relativizer(token) or get_word_at(token, 1) in ("'s", "is", "was", "just", ".", "?", "!"):
                return False
            if (
                get_word_at(token, 1) in ("to", "because")
                and get_pos_at(token, -1) == "VERB"
                and get_pos_at(token, 2) != "VERB"
            ):
                return False
            return token.dep_ in ("mark", "det", "advmod")
        case "this" | "these" | "those":
            return token.dep_ in ("det", "advmod") and token.head.i > token.i
        case "which":
            return token.dep_ == "det" or previous_word == ""
        case "who" | "whom" | "whose" | "where":
            return _is_interrogative(token)
        case "whereabouts":
            return token.pos_ == "NOUN"
        case "one" | "ones":
            return token.dep_ in ("nummod", "compound", "quantmod")
        case "both" | "neither" | "either" if get_pos_at(token, 1) in VERBS:
            return False
    return pronoun.kind == "indefinite" and token.dep_ not in ARGUMENT_RELATIONS


def _is_relativizer(token: "Token") -> bool:
    if token.tag_ == "WDT" or (token.dep_ == "mark" and token.head.dep_ == "relcl"):
        return True
    # After a noun, a clause whose verb lacks its object is a relative clause.
    noun_offset = -2 if get_word_at(token, -1) == "," else -1
    if (
        token.dep_ != "mark"
        or get_pos_at(token, noun_offset) != "NOUN"
        or get_word_at(token, noun_offset) in COMPLEMENT_CLAUSE_NOUNS
    ):
        return False
    verb = token.head
    while (complement := find_child(verb, "xcomp")) is not None:
        verb = complement
    return verb.pos_ == "VERB" and find_child(verb, "dobj", "ccomp", "acomp", "auxpass", "attr") is None


def _infer_number_from_verb(token: "Token") -> Number | None:
    """Return the number that the verb of the subject `token` is inflected for."""
    if token.dep_ not in SUBJECTS:
        return None
    verb = next(
        (dependent for dependent in token.head.lefts if dependent.dep_ in ("aux", "auxpass")), token.head
    )
    if verb.tag_ == "VBZ" or verb.lower_ == "was":
        return "singular"
    return "plural" if verb.tag_ == "VBP" or verb.lower_ == "were" else None


def _is_interrogative(token: "Token") -> bool:
    if get_word_at(token, -1) == "," or get_pos_at(token, -1) in NOUNS:
        return False
    clause = next((ancestor for ancestor in token.ancestors if ancestor.pos_ in VERBS), token)
    while clause.dep_ in ("conj", "xcomp"):
        clause = clause.head
    return clause.dep_ != "relcl" and get_word_at(token, -1) not in ("those", "of")


LANGUAGE = LanguageRules(
    model="en_core_web_sm",
    spelling=SPELLING,
    pronouns=PRONOUNS,
    in_context=in_context,
    idioms=parse_word_list("of_course in_fact for_example for_instance in_order in_spite"),
)
