"""English pronouns."""

from corpus.pronoun_forms.pronoun import Pronoun, build_pronoun_table

HERE_SUFFIXES = (
    "about abouts after around at by in inafter inbefore into of on to tofore under unto upon with within"
)
THERE_SUFFIXES = (
    "about after against around at beyond by for fore from in inafter of on over through throughout to "
    "tofore under unto upon with withal within"
)
WHERE_SUFFIXES = (
    "about abouts after as at by fore from in into of on over through to under "
    "upon ver with withal within without"
)
ADVERBS = " ".join(
    stem + ending
    for stem, endings in (("here", HERE_SUFFIXES), ("there", THERE_SUFFIXES), ("where", WHERE_SUFFIXES))
    for ending in endings.split()
)

PRONOUNS = build_pronoun_table(
    ("i", Pronoun("personal", 1, "singular", "nominative")),
    ("me", Pronoun("personal", 1, "singular", "accusative")),
    ("we", Pronoun("personal", 1, "plural", "nominative")),
    ("us 's", Pronoun("personal", 1, "plural", "accusative")),
    ("you ya y' thou thee", Pronoun("personal", 2)),
    ("y'all", Pronoun("personal", 2, "plural")),
    (
        "he she s/he (s)he he_or_she she_or_he he_/_she she_/_he he/she",
        Pronoun("personal", 3, "singular", "nominative"),
    ),
    ("him her him_or_her her_or_him him_/_her him/her", Pronoun("personal", 3, "singular", "accusative")),
    ("it 't", Pronoun("personal", 3, "singular")),
    ("they", Pronoun("personal", 3, "plural", "nominative")),
    ("them 'em", Pronoun("personal", 3, "plural", "accusative")),
    ("one", Pronoun("personal", 3, "singular", is_ambiguous=True)),
    ("my mine", Pronoun("possessive", 1, "singular", "possessive")),
    ("our ours", Pronoun("possessive", 1, "plural", "possessive")),
    ("your yours thy thine", Pronoun("possessive", 2, None, "possessive")),
    (
        "his hers its his_or_her his_or_hers her_or_his his_/_her his_/_hers his/her one's one_'s",
        Pronoun("possessive", 3, "singular", "possessive"),
    ),
    ("their theirs", Pronoun("possessive", 3, "plural", "possessive")),
    ("myself", Pronoun("reflexive", 1, "singular", "accusative")),
    ("ourselves ourself", Pronoun("reflexive", 1, "plural", "accusative")),
    ("yourself", Pronoun("reflexive", 2, "singular", "accusative")),
    ("yourselves", Pronoun("reflexive", 2, "plural", "accusative")),
    (
        "himself herself itself oneself themself himself_or_herself",
        Pronoun("reflexive", 3, "singular", "accusative"),
    ),
    ("themselves each_other one_another", Pronoun("reflexive", 3, "plural", "accusative")),
    ("this that", Pronoun("demonstrative", 3, "singular")),
    ("these those", Pronoun("demonstrative", 3, "plural")),
    ("which who", Pronoun("relative")),
    ("whom where", Pronoun("relative", case="accusative")),
    ("whose", Pronoun("relative", case="possessive")),
    (ADVERBS, Pronoun("adverb", case="accusative")),
    (
        "anyone anybody anything someone somebody something everyone everybody everything nobody nothing "
        "no_one no-one none another each either neither",
        Pronoun("indefinite", 3, "singular"),
    ),
    ("both others ones many few several", Pronoun("indefinite", 3, "plural")),
    ("all some any most", Pronoun("indefinite")),
)
