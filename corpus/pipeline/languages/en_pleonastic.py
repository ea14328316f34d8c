"""English pleonastic "it". The rules favour precision: a wrong suggestion costs more than none."""

import re
from typing import TYPE_CHECKING

from corpus.pipeline.language import parse_word_list
from corpus.pipeline.syntax import SUBJECTS, get_word_at

if TYPE_CHECKING:
    from spacy.tokens import Token

FILLERS = "'s|is|was|has|had|been|be|will|'ll|would|may|might|does|did|n't|not|really|just|also|now|still"
# What follows "it" in set phrases.
PHRASES = (
    "(rain|snow|drizzl)(s|ed|ing)?",
    "(turns?|turned) out(?! to)",
    "(seems?|seemed|appears?|appeared|looks|looked) (that|as if|as though|to me|to us)",
    r"(matters?|depends) (on )?(if|whether|how|wh\w+|that)",
    r"(strikes|struck|occurs to|occurred to|dawned on) \w+ (that|how)",
    "(about |high )?time",
    r"\w+ o'clock",
    "worth (noting|mentioning|remembering|asking)",
    "(best|better|great|nice|unclear|clear|known|amazing) (if|whether|how|why|what|who)",
    "until",
    "like (if|when)",
    r"(no use|no good|no wonder|up to \w+ to)",
    "(pays|helps|hurts) to",
    "(goes without saying|remains to be seen|stands to reason)",
    r"an? (good|great|bad|terrible) (thing|idea) (that|to|for \w+ (\w+ )?to)",
    "as (if|though)",
    "too (early|late|soon) to",
    r"ma(kes?|de) (\w+ )?(sense|difference) (to|for|if|whether)",
    r"(\w+ ){1,3}ago",
    "(spring|summer|autumn|winter|morning|evening|night|midnight|noon)",
    r"(through|because|thanks to|only when|only after) (\w+ ){1,6}that",
)
SET_PHRASE = re.compile(rf"(({FILLERS}) )*({'|'.join(PHRASES)})\b")
TAKE_FORMS = parse_word_list("take takes took taken taking")
SMALL_CLAUSE_VERBS = parse_word_list(
    "make makes made making find finds found finding consider considers considered think thought"
)
REPORTING_VERBS = parse_word_list(
    "seem seems seemed appear appears appeared happens happened follows said known thought believed "
    "estimated expected reported understood hoped assumed argued claimed alleged agreed noted shown "
    "suggested feared"
)
EVALUATIVE_NOUNS = parse_word_list(
    "shame pity pleasure honor honour privilege mistake wonder surprise coincidence secret job duty"
)
# With these, an infinitive says something about the subject itself: "it is able to fly".
SUBJECT_ORIENTED_PREDICATES = parse_word_list(
    "able unable ready about going due bound willing supposed sure set free eager"
)


def is_pleonastic(token: "Token") -> bool:
    """Return whether "it" anticipates an extraposed clause, or is the subject of an impersonal verb."""
    following = " ".join(next_token.lower_ for next_token in token.doc[token.i + 1 : token.i + 9])
    if get_word_at(token, -1) == "when" and following.startswith(("comes to", "came to")):
        return True
    if token.dep_ not in SUBJECTS:
        return False
    if SET_PHRASE.match(following):
        return True
    verb = token.head
    predicate = next((dependent for dependent in verb.rights if dependent.dep_ in ("acomp", "attr")), None)
    right_dependents = [*verb.rights, *(predicate.rights if predicate is not None else ())]
    right_dependents = [
        dependent for dependent in right_dependents if get_word_at(dependent.left_edge, -1) != ","
    ]
    has_that = any(dependent.dep_ == "ccomp" for dependent in right_dependents)
    infinitive = next(
        (dependent for dependent in right_dependents if any(left.tag_ == "TO" for left in dependent.lefts)),
        None,
    )
    if verb.lower_ in TAKE_FORMS:
        return infinitive is not None
    if verb.lower_ in REPORTING_VERBS and predicate is None:
        return has_that
    if verb.pos_ == "ADJ" and verb.head.lower_ in SMALL_CLAUSE_VERBS:
        predicate = verb
    if predicate is None or get_word_at(predicate, -1) == "too":
        return False
    # "It was so heavy that I dropped it"
    has_that = has_that and get_word_at(predicate, -1) not in ("so", "as")
    if predicate.dep_ == "attr" and predicate.lower_ not in EVALUATIVE_NOUNS:
        return _is_cleft(predicate, right_dependents)
    if predicate.lower_ in SUBJECT_ORIENTED_PREDICATES:
        return False
    return has_that or (
        infinitive is not None and "likely" not in predicate.lower_ and _has_complement(infinitive)
    )


def _has_complement(infinitive: "Token") -> bool:
    """Return True for "it is hard to read it all", but not for "it is hard to read", where "it" refers."""
    last = infinitive.right_edge
    return last.i > infinitive.i and last.pos_ != "ADP"


def _is_cleft(focus: "Token", right_dependents: list["Token"]) -> bool:
    """Return True for "it was the dog that barked", but not for "it is a dog that barks"."""
    first = focus.left_edge
    is_definite = (
        focus.pos_ == "PROPN"
        or first.lower_ in ("the", "this", "that", "these", "those", "only", "you", "we", "they", "he", "she")
        or any(dependent.dep_ == "poss" for dependent in focus.lefts)
    )
    # "It is the best thing that I own" describes something.
    is_descriptive = focus.lower_ in ("one", "thing", "kind", "sort", "way") or any(
        dependent.tag_ in ("JJS", "RBS") or dependent.lower_ in ("first", "last", "same")
        for dependent in focus.lefts
    )
    clauses = (dependent for dependent in right_dependents if dependent.dep_ in ("relcl", "ccomp"))
    return (
        is_definite
        and not is_descriptive
        and any(dependent.left_edge.lower_ in ("that", "who") for dependent in clauses)
    )
