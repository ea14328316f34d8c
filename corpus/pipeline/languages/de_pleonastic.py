"""German pleonastic "es". The rules favour precision: a wrong suggestion costs more than none."""

from typing import TYPE_CHECKING

from corpus.pipeline.language import parse_word_list
from corpus.pipeline.syntax import find_child, get_word_at

if TYPE_CHECKING:
    from spacy.tokens import Token

IMPERSONAL_VERBS = parse_word_list(
    "gibt gab gäbe gebe geben gegeben regnet regnete schneit schneite donnert hagelt bedarf mangelt"
)
GEHEN_FORMS = parse_word_list("geht ging ginge gehe gehen gegangen")
# Verbs that are impersonal with this word beside them.
IMPERSONAL_VERBS_BY_COLLOCATE = {
    "um": GEHEN_FORMS | parse_word_list("handelt handelte handle handele handeln"),
    "darum": GEHEN_FORMS,
    "gut": GEHEN_FORMS,
    "heraus": parse_word_list("stellt stellte"),
    "darauf": parse_word_list("kommt kam ankommt"),
    "zu": parse_word_list("kommt kam gekommen"),
    "zeit": parse_word_list("ist wird war wurde"),
    "leid": parse_word_list("tut tat"),
    "denn": parse_word_list("sei"),
}
CLAUSE_OPENERS = parse_word_list("dass daß ob wenn als wie warum was bis")


def is_pleonastic(token: "Token") -> bool:
    verb = token.head
    verbs = [
        verb,
        *(
            dependent
            for dependent in verb.children
            if dependent.dep_ == "oc" and find_child(dependent, "sb") is None
        ),
    ]
    forms = {verb_token.lower_ for verb_token in verbs}
    if token.dep_ in ("sb", "ep", "ph") or get_word_at(token, -1) in IMPERSONAL_VERBS:
        forms |= {get_word_at(token, -1), get_word_at(token, 1)}
        # "Sie gab es ihm" has a dative object.
        if forms & IMPERSONAL_VERBS and all(find_child(verb_token, "da") is None for verb_token in verbs):
            return True
        dependent_words = {dependent.lower_ for verb_token in verbs for dependent in verb_token.children}
        if any(
            word in dependent_words and forms & verb_forms
            for word, verb_forms in IMPERSONAL_VERBS_BY_COLLOCATE.items()
        ):
            return True
    # "Es ist schwer, das zu sagen"
    if find_child(token, "re") is not None or (token.dep_ in ("ep", "ph") and _is_followed_by_clause(token)):
        return True
    # "Es kamen drei Gäste"
    subject = find_child(verb, "sb")
    return token.dep_ in ("ep", "ph") and subject is not None and verb.i == token.i + 1


def _is_followed_by_clause(token: "Token") -> bool:
    comma = next((following for following in token.doc[token.i : token.i + 9] if following.text == ","), None)
    if comma is None:
        return False
    for following in token.doc[comma.i + 1 :]:
        if following.tag_ in ("PTKZU", "VVIZU") or (
            following.i == comma.i + 1 and following.lower_ in CLAUSE_OPENERS
        ):
            return True
        if following.is_punct or following.tag_.endswith("FIN"):
            break
    return False
