"""German homographs of pronouns, above all the articles."""

from itertools import takewhile
from typing import TYPE_CHECKING

from corpus.pipeline.language import parse_word_list
from corpus.pipeline.syntax import NOUNS, VERBS, get_neighbour, get_pos_at, get_word_at, is_clause_initial
from corpus.pronoun_forms.pronoun import Pronoun

if TYPE_CHECKING:
    from spacy.tokens import Token

ARTICLES = parse_word_list("der die das den dem des")
NOMINATIVES = parse_word_list("ich du er wir man")
PERSONAL = NOMINATIVES | parse_word_list("sie es uns mich mir dich dir ihn ihm ihnen sich euch")
# Words that people join "es" to without an apostrophe.
S_HOSTS = parse_word_list("geht gibt gab ging wenn ist wär hab wird klappt stimmt reicht tut")
# The 's after these is "das".
PREPOSITIONS = parse_word_list("auf für in um an durch über unter vor")
BEFORE_RELATIVE_WAS = parse_word_list("alles etwas nichts das dem anderes")
INTERROGATIVE_VERBS = parse_word_list(
    "wissen weiß wusste sehen verstehen fragen fragte sagen zeigen erklären herausfinden"
)
CLAUSE_ENDS = parse_word_list(", . ; : ? ! - – --")
TAGS_NEVER_AFTER_ARTICLE = parse_word_list("VVFIN VAFIN VMFIN VVIZU ART KOUS")
PRENOMINAL_TAGS = parse_word_list("ADJA CARD PIAT PIS TRUNC")


def is_homograph(token: "Token", pronoun: Pronoun) -> bool:
    word, previous_word = token.lower_, get_word_at(token, -1)
    match word:
        case "s":
            return previous_word not in S_HOSTS
        case "'s":
            return previous_word in PREPOSITIONS or (
                get_pos_at(token, -1) in NOUNS and previous_word not in S_HOSTS | PERSONAL
            )
        case "man":
            return token.text == "MAN" or (token.text == "Man" and not is_clause_initial(token))
        case "sein":
            return token.tag_ != "PPOSAT"
        case "meine" | "meinen":
            return token.pos_ in VERBS
        case "dass":
            # The conjunction, unless it is a misspelt "das" after the word that it stands for.
            return previous_word != "," or get_word_at(token, -2) not in ("etwas", "nichts", "alles")
        case "was" | "wer" | "wo":
            return previous_word not in BEFORE_RELATIVE_WAS and (
                previous_word not in (",", "-", "–") or _is_interrogative(token)
            )
        case "einen" | "anderen" if previous_word == "zum":
            return True
        case "dessen" | "deren" | "denen" | "derer":
            return False
        case "damit":
            return token.tag_ == "KOUS"
        case "einen" | "eine" | "einem" | "einer" | "eines" | "drei" | "etwas":
            stands_alone = token.tag_ == "PIS" or token.dep_ in ("sb", "oa", "pd")
            return not stands_alone or (token.dep_ == "nk" and _is_determiner(token))
    if word.startswith("welch"):
        return token.tag_ != "PRELS" and (previous_word != "," or _is_determiner(token))
    if word in ARTICLES:
        return not is_relative(token) and _is_determiner(token)
    return pronoun.kind in ("demonstrative", "indefinite") and _is_determiner(token)


def _is_interrogative(token: "Token") -> bool:
    clause = next((ancestor for ancestor in token.ancestors if ancestor.tag_.endswith("FIN")), token)
    before_comma = get_word_at(token, -2)
    return before_comma not in BEFORE_RELATIVE_WAS and (
        clause.dep_ == "oc" or before_comma in INTERROGATIVE_VERBS
    )


def _is_determiner(token: "Token") -> bool:
    """Return whether a noun follows that `token` could be the determiner of."""
    following = get_neighbour(token, 1)
    if following is None or following.text in (",", ".", "?", "!", ";", ":"):
        return False
    if following.text[0].isdigit() and token.tag_ == "ART":
        return True
    if token.tag_ in ("PDS", "PRELS", "PIS"):
        return following.is_title and following.pos_ == "NOUN" and token.head.i == following.i
    if following.is_lower and not _leads_to_noun(following):
        return False
    return token.dep_ not in ("sb", "oa", "da", "pd") or following.pos_ in (*NOUNS, "ADJ")


def _leads_to_noun(first: "Token") -> bool:
    """Return whether the lower-case words from `first` on can be the premodifiers of a noun."""
    if first.tag_ in TAGS_NEVER_AFTER_ARTICLE or first.lower_ in PERSONAL or first.lower_.startswith("jede"):
        return False
    second = get_neighbour(first, 1)
    before_capital = second is not None and second.is_title
    if first.lower_.endswith(("e", "en")) and (first.pos_ in ("PROPN", "ADJ") or before_capital):
        return True
    before_verb = takewhile(
        lambda candidate: not candidate.tag_.endswith("FIN"), first.doc[first.i : first.i + 11]
    )
    return any(
        candidate.tag_ in PRENOMINAL_TAGS or not (candidate.is_alpha or candidate.is_punct)
        for candidate in before_verb
    )


def is_relative(token: "Token") -> bool:
    if token.tag_ in ("PRELS", "PRELAT"):
        return True
    offset = -2 if get_pos_at(token, -1) == "ADP" else -1
    after_comma = get_word_at(token, offset) == ","
    if token.lower_ not in ARTICLES or not (after_comma or get_pos_at(token, offset) in NOUNS):
        return False
    if get_word_at(token, 1) in NOMINATIVES:
        return True
    return after_comma and (
        token.head.dep_ == "rc" or (_ends_in_verbs(token) and _follows_clause(token.nbor(offset)))
    )


def _ends_in_verbs(token: "Token") -> bool:
    """Return whether the clause after `token` is verb-final, as ", die Bäume fällen", which is mistagged."""
    clause = list(takewhile(lambda candidate: candidate.text not in CLAUSE_ENDS, token.doc[token.i + 1 :]))
    first_verb_index = next((index for index, candidate in enumerate(clause) if candidate.pos_ in VERBS), 0)
    after_verbs = next(
        (candidate for candidate in clause[first_verb_index:] if candidate.pos_ not in VERBS), None
    )
    return (
        first_verb_index > 0
        and (after_verbs is None or after_verbs.pos_ == "CCONJ")
        and not any(
            candidate.tag_ in ("KOUS", "PTKZU", "VVIZU") for candidate in clause[: first_verb_index + 2]
        )
    )


def _follows_clause(comma: "Token") -> bool:
    """Return whether a clause precedes `comma`. In "weil er Äpfel, die Birne und Obst mag", none does."""
    preceding_tokens = comma.doc[: comma.i]
    for candidate in reversed(preceding_tokens):
        if candidate.pos_ in VERBS or candidate.tag_ in ("KOUS", "PRELS"):
            return candidate.pos_ in VERBS
    return any(candidate.pos_ in (*NOUNS, "PRON") for candidate in preceding_tokens)
