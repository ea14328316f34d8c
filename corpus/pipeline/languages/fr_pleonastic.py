"""French pleonastic "il" and "ce". The rules favour precision."""

import re
from typing import TYPE_CHECKING

from corpus.pipeline.parse import normalize_form
from corpus.pipeline.syntax import get_word_at

if TYPE_CHECKING:
    from spacy.tokens import Token

CLITICS = "((ne|n'|me|m'|te|t'|nous|vous|lui|leur|en) )*"
BE = "(est|était|sera|serait|soit|fut|sont|semble|devient)"
ADVERBS = r"((pas|plus|très|donc|aussi|assez|bien|si|toujours|alors|encore|\w+ment) )*"
THAT = "(que|qu')"
JUDGEMENT = (
    "(vrai|clair|évident|possible|impossible|important|difficile|facile|nécessaire|probable|intéressant|temps"
    "|essentiel|utile|inutile|rare|normal|dommage|interdit|préférable|urgent|indispensable|crucial|étonnant"
    "|dur|bon|mieux|une bonne chose)"
)
DEFINITE = "(le|la|les|l'|ce|cet|cette|ces|notre|votre|mon|ma)"
RELATIVE = "(qui|que|qu'|dont)"
FEW_WORDS = r"[\w'-]+( [\w'-]+){0,3}"
# What follows each pronoun in an impersonal construction.
AFTER_IL = (
    r"faut|fall\w+|faudr\w+|faille|\w+ (pas )?(fallu|falloir)",
    r"pleu[tv]\w*|neige\w*|fait (beau|chaud|froid|nuit)",
    r"y ?(en )?(a|av\w+|aur\w+|ait|eut)|\w+ y (en )?avoir",
    r"s' agi\w+|suffi\w+|va\w+ mieux",
    rf"(sembl\w+|(ap)?para[iî]\w+|arriv\w+|s' avère|se peut|se trouve|est apparu) {ADVERBS}{THAT}",
    rf"(reste|existe|manque|subsiste) {ADVERBS}(une?|des|de|d'|beaucoup|peu|plusieurs)",
    rf"se (produi|pass)\w+ {ADVERBS}(une?|quelque chose|rien)",
    rf"{BE} {ADVERBS}{JUDGEMENT} (de|d'|{THAT})",
)
AFTER_CE_EST = (
    rf"{JUDGEMENT} (de|d'|{THAT})",
    # Clefts
    rf"(ainsi|là|(pour|comme) (ça|cela)|(grâce|à cause) {FEW_WORDS}) {THAT}",
    rf"{DEFINITE} \w+ qui",
    rf"(ce|cet|cette|ces) {FEW_WORDS} {RELATIVE}",
    rf"(moi|toi|lui|elle|nous|vous|eux|celui|celles?|ceux|cela|ça) {RELATIVE}",
    # What is meant comes after: "c'est qu'il pleut", "c'est ça, le progrès".
    rf"{THAT}|comme si|à dire|:|(ça|cela) , {DEFINITE}",
)
IMPERSONAL_IL = re.compile(f"{CLITICS}({'|'.join(AFTER_IL)}) ")
IMPERSONAL_CE = re.compile(f"(ne |n' )?{BE} {ADVERBS}({'|'.join(AFTER_CE_EST)}) ")
FREE_RELATIVE = re.compile(rf"\bce {RELATIVE} [^,]+( ,)?$")


def is_pleonastic(token: "Token") -> bool:
    word = normalize_form(token.text)
    if word not in ("il", "ce", "c'"):
        return False
    following = "".join(f"{next_token.lower_} " for next_token in token.doc[token.i + 1 : token.i + 11])
    is_inverted = token.text.startswith("-") or get_word_at(token, -1) == "-"
    if word == "il" and is_inverted:
        preceding_words = [
            previous_token.lower_
            for previous_token in token.doc[: token.i]
            if previous_token.text.strip("-t")
        ]
        return any(IMPERSONAL_IL.fullmatch(" ".join(preceding_words[-length:]) + " ") for length in (1, 2))
    if word == "il":
        return IMPERSONAL_IL.match(following) is not None
    if is_inverted:
        return following.startswith(("que ", "qu' ", "qui "))
    return IMPERSONAL_CE.match(following) is not None or _is_resumptive(token, following)


def _is_resumptive(token: "Token", following: str) -> bool:
    """Return whether `token` repeats the subject, as in "le but, c'est de gagner"."""
    if not re.match(f"{BE} ", following):
        return False
    is_infinitive = get_word_at(token, -1) == "," and re.match(f"{BE} (de|d') ", following)
    preceding_text = " ".join(previous_token.lower_ for previous_token in token.doc[: token.i])
    return bool(is_infinitive or FREE_RELATIVE.search(preceding_text))
