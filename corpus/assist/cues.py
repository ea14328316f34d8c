"""Lexical cues to the gender and number of a word's referent."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from corpus.document import Document
from corpus.markable import Markable
from corpus.pipeline.language import parse_word_list
from corpus.pipeline.languages import get_language_rules
from corpus.pipeline.parse import normalize_form
from corpus.pronoun_forms.pronoun import Pronoun


class Referent(IntEnum):
    UNKNOWN = 0
    MASCULINE = 1
    FEMININE = 2
    NEUTER = 3
    PLURAL = 4
    # German "sein" and "sie".
    NOT_FEMININE = 5
    FEMININE_OR_PLURAL = 6
    # English nouns for people of either sex.
    PERSON = 7
    SINGULAR = 8


MASCULINE, FEMININE, NEUTER, PLURAL = Referent.MASCULINE, Referent.FEMININE, Referent.NEUTER, Referent.PLURAL
_READINGS = {
    Referent.UNKNOWN: {MASCULINE, FEMININE, NEUTER, PLURAL},
    Referent.NOT_FEMININE: {MASCULINE, NEUTER},
    Referent.FEMININE_OR_PLURAL: {FEMININE, PLURAL},
    # "Somebody left their coat"
    Referent.PERSON: {MASCULINE, FEMININE, PLURAL},
    Referent.SINGULAR: {MASCULINE, FEMININE, NEUTER},
}


def can_agree(first: Referent, second: Referent) -> bool:
    return not _READINGS.get(first, {first}).isdisjoint(_READINGS.get(second, {second}))


def _build_referent_table(*rows: tuple[Referent, str]) -> dict[str, Referent]:
    return {word: referent for referent, word_list in rows for word in parse_word_list(word_list)}


class LexicalCues(NamedTuple):
    pronouns: dict[str, Referent] = {}
    determiners: dict[str, Referent] = {}
    nouns: dict[str, Referent] = {}
    plural_endings: tuple[str, ...] = ()
    singular_endings: tuple[str, ...] = ()
    # Suffixes of nouns that often denote a person.
    agent_endings: tuple[str, ...] = ()
    conjunctions: frozenset[str] = frozenset()
    prepositions: frozenset[str] = frozenset()
    # Words that often follow a subject.
    auxiliaries: frozenset[str] = frozenset()
    # Words that often precede a subject.
    clause_openers: frozenset[str] = frozenset()
    copulas: frozenset[str] = frozenset()
    # Words that may stand between a copula and its complement.
    fillers: frozenset[str] = frozenset()
    # Nouns of time, amount and manner, which are seldom antecedents.
    light_nouns: frozenset[str] = frozenset()


CUES = {
    "en": LexicalCues(
        pronouns=_build_referent_table(
            (MASCULINE, "he him his himself"),
            (FEMININE, "she her hers herself"),
            (NEUTER, "it its itself this"),
            (PLURAL, "they them their theirs themselves these those"),
        ),
        determiners=_build_referent_table((PLURAL, "these those many several both two three four five")),
        nouns=_build_referent_table(
            (
                Referent.UNKNOWN,
                "fish sheep species series lot most some all half none team group family company government",
            ),
            (PLURAL, "people children men women police feet teeth mice folk cattle data media bacteria"),
            (MASCULINE, "man boy father dad son brother husband uncle grandfather king guy sir mr mr."),
            (FEMININE, "woman girl mother mom mum daughter sister wife aunt grandmother queen lady mrs ms"),
            (
                Referent.PERSON,
                "person child kid baby friend someone somebody anyone anybody everyone everybody nobody "
                "teacher student doctor president minister author colleague patient leader player dr dr. "
                "stranger chef officer manager director owner driver worker writer professor lawyer victim",
            ),
        ),
        plural_endings=("s", "people"),
        singular_endings=("ss", "us", "is", "'s", "news"),
        agent_endings=("er", "or", "ist", "ian", "man", "ant", "ee"),
        conjunctions=parse_word_list("and"),
        prepositions=parse_word_list(
            "of in on at to for with from by about into over through after before under between as like "
            "than against during without around across within"
        ),
        auxiliaries=parse_word_list(
            "is was are were has have had 's 're 've will would can could may might should must does did do "
            "said says"
        ),
        clause_openers=parse_word_list(
            'because when if but while although so since where whether how why `` " “ :'
        ),
        copulas=parse_word_list("is was are were 's 're be been being"),
        fillers=parse_word_list("not n't just really also only still actually like"),
        light_nouns=parse_word_list(
            "time times year years month months week weeks day days hour hours minute minutes seconds today "
            "yesterday tomorrow night morning monday tuesday wednesday thursday friday saturday sunday way "
            "fact sense bit little percent % miles course example point end reason nothing everything no"
        ),
    ),
    "de": LexicalCues(
        pronouns=_build_referent_table(
            (MASCULINE, "er ihn der den dieser"),
            (NEUTER, "es das dies dieses was"),
            (PLURAL, "ihnen denen"),
            (Referent.NOT_FEMININE, "ihm dem dessen sein seine seinen seinem seiner seines"),
            (Referent.FEMININE_OR_PLURAL, "sie die diese deren ihr ihre ihren ihrem ihrer ihres"),
        ),
        determiners=_build_referent_table(
            (MASCULINE, "einen"),
            (FEMININE, "eine einer zur"),
            (NEUTER, "das dieses ins"),
            (PLURAL, "viele alle einige zwei drei beide mehrere"),
            (Referent.NOT_FEMININE, "ein einem eines dem des diesem im am vom zum beim"),
            (Referent.FEMININE_OR_PLURAL, "die diese keine meine seine ihre unsere"),
        ),
        conjunctions=parse_word_list("und"),
        prepositions=parse_word_list(
            "in an auf mit von zu für bei aus nach über unter vor durch gegen ohne um als"
        ),
        auxiliaries=parse_word_list("ist war sind waren hat haben hatte wird werden wurde kann können sagte"),
        clause_openers=parse_word_list("dass weil wenn ob aber denn obwohl während :"),
        copulas=parse_word_list("ist war sind waren"),
        fillers=parse_word_list("nicht nur auch also"),
        light_nouns=parse_word_list(
            "zeit jahr jahre jahren monaten wochen tag tage tagen mal weise art prozent ende"
        ),
    ),
    "fr": LexicalCues(
        pronouns=_build_referent_table(
            (MASCULINE, "il le celui"),
            (FEMININE, "elle la celle"),
            (PLURAL, "ils elles eux les leur leurs ceux"),
        ),
        determiners=_build_referent_table(
            (MASCULINE, "le un ce cet du au"),
            (FEMININE, "la une cette ma sa"),
            (PLURAL, "les des ces mes ses nos leurs aux"),
        ),
        conjunctions=parse_word_list("et"),
        prepositions=parse_word_list("de d' à dans sur pour avec par en sans sous chez entre"),
        auxiliaries=parse_word_list("est sont était a ont avait peut va ne n'"),
        clause_openers=parse_word_list("que qu' quand si mais car :"),
        copulas=parse_word_list("est sont était étaient être"),
        fillers=parse_word_list("pas plus aussi"),
    ),
    "pt": LexicalCues(
        pronouns=_build_referent_table(
            (MASCULINE, "ele dele o lo"),
            (FEMININE, "ela dela a la"),
            (PLURAL, "eles elas deles delas os as los las lhes"),
        ),
        determiners=_build_referent_table(
            (MASCULINE, "o um este esse do no"),
            (FEMININE, "a uma esta essa da na"),
            (PLURAL, "os as uns umas dos das nos nas"),
        ),
        conjunctions=parse_word_list("e"),
        prepositions=parse_word_list("de em para com por sem sobre entre"),
        auxiliaries=parse_word_list("é são era foi tem têm está pode não"),
        clause_openers=parse_word_list("que quando se mas porque :"),
        copulas=parse_word_list("é são era foi ser"),
    ),
}


def get_cues(language: str) -> LexicalCues:
    return CUES.get(language) or LexicalCues()


def get_pronoun_referent(cues: LexicalCues, form: str) -> Referent:
    return cues.pronouns.get(normalize_form(form), Referent.UNKNOWN)


def infer_phrase_referent(
    cues: LexicalCues, first: str, head: str, *, is_name: bool, is_coordinated: bool
) -> Referent:
    """Return the referent class of a phrase, from its first word and its head word in lower case."""
    if is_coordinated:
        return PLURAL
    for referent in (
        cues.determiners.get(first),
        cues.nouns.get(head),
        cues.nouns.get(first if is_name else ""),
    ):
        if referent is not None:
            return referent
    if not cues.plural_endings:
        return Referent.UNKNOWN
    if head.endswith(cues.plural_endings) and not head.endswith(cues.singular_endings):
        return Referent.UNKNOWN if is_name else PLURAL
    return Referent.SINGULAR if is_name or head.endswith(cues.agent_endings) else NEUTER


@lru_cache(maxsize=4096)
def find_listed_pronoun(form: str, language: str) -> Pronoun | None:
    rules = get_language_rules(language)
    return rules.pronouns.get(normalize_form(form)) if rules else None


def find_head_index(phrase: Markable, words: Sequence[str], cues: LexicalCues) -> int:
    """Return the index of the parser's head if it is in the span, else of the last word before a modifier."""
    start, end = phrase.span[0]
    if phrase.head is not None and start <= phrase.head < phrase.end:
        return phrase.head
    later_indices = range(start + 1, end)
    modifier_starts = (
        index for index in later_indices if words[index] in ",(" or words[index].lower() in cues.prepositions
    )
    return next(modifier_starts, end) - 1


def list_noun_phrases(document: Document) -> list[Markable]:
    """Return the possible antecedents, including indefinites that are marked as pronouns."""

    def is_indefinite(pronoun: Markable) -> bool:
        listed = find_listed_pronoun(document.tokens.get_form(pronoun.span), document.language)
        return listed is not None and listed.kind == "indefinite"

    if not document.scheme.rules.roles.distinguishes_pronouns:
        return document.mentions
    return [
        mention for mention in document.mentions if not document.is_pronoun(mention) or is_indefinite(mention)
    ]
