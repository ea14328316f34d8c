"""German pronouns."""

from corpus.pronoun_forms.pronoun import Pronoun, build_pronoun_table


def inflect_stems(stems: str, endings: str = "e em en er es") -> str:
    """Return every stem with every ending. Arguments and result are space-separated lists."""
    return " ".join(stem + ending for stem in stems.split() for ending in endings.split())


PREPOSITIONS = "bei durch für gegen hinter mit nach neben von vor zu zwischen"
ADVERBS = " ".join(
    [
        inflect_stems("da wo hier", PREPOSITIONS),
        inflect_stems("dar wor hier dr", "an auf aus in über um unter"),
    ]
)

PRONOUNS = build_pronoun_table(
    ("ich", Pronoun("personal", 1, "singular", "nominative")),
    ("mich", Pronoun("personal", 1, "singular", "accusative")),
    ("mir", Pronoun("personal", 1, "singular", "dative")),
    ("wir wir_alle wir_als_menschen", Pronoun("personal", 1, "plural", "nominative")),
    ("uns", Pronoun("personal", 1, "plural")),
    ("du", Pronoun("personal", 2, "singular", "nominative")),
    ("dich", Pronoun("personal", 2, "singular", "accusative")),
    ("dir", Pronoun("personal", 2, "singular", "dative")),
    ("euch", Pronoun("personal", 2, "plural")),
    ("Sie Ihnen", Pronoun("personal", 2)),
    ("er er_oder_sie sie_oder_er er_/_sie er/sie", Pronoun("personal", 3, "singular", "nominative")),
    ("ihn ihn_oder_sie", Pronoun("personal", 3, "singular", "accusative")),
    ("ihm ihr ihm_oder_ihr", Pronoun("personal", 3, "singular", "dative")),
    ("es 's s", Pronoun("personal", 3, "singular")),
    ("sie", Pronoun("personal")),
    ("ihnen", Pronoun("personal", 3, "plural", "dative")),
    ("man", Pronoun("personal", 3, "singular", "nominative", "generic")),
    (f"mein meins {inflect_stems('mein')}", Pronoun("possessive", 1, "singular", "possessive")),
    (
        f"unser {inflect_stems('unser unsr')} unserm unsern unsers",
        Pronoun("possessive", 1, "plural", "possessive"),
    ),
    (f"dein deins {inflect_stems('dein')}", Pronoun("possessive", 2, "singular", "possessive")),
    (f"euer {inflect_stems('eur')}", Pronoun("possessive", 2, "plural", "possessive")),
    (f"sein seins {inflect_stems('sein')}", Pronoun("possessive", 3, "singular", "possessive")),
    (inflect_stems("ihr"), Pronoun("possessive", 3, None, "possessive")),
    ("sich", Pronoun("reflexive")),
    ("sich_selbst", Pronoun("reflexive", is_emphatic=True)),
    ("einander", Pronoun("reflexive", 3, "plural")),
    ("er_selbst", Pronoun("reflexive", 3, "singular", "nominative", is_emphatic=True)),
    ("du_selbst", Pronoun("reflexive", 2, "singular", "nominative", is_emphatic=True)),
    ("das dies dasjenige derjenige dasselbe derselbe", Pronoun("demonstrative", 3, "singular")),
    ("dem demjenigen", Pronoun("demonstrative", 3, "singular", "dative")),
    ("den", Pronoun("demonstrative", 3, "singular", "accusative")),
    ("denen", Pronoun("demonstrative", 3, "plural", "dative")),
    ("der", Pronoun("demonstrative", 3, "singular")),
    ("dessen des desjenigen", Pronoun("demonstrative", 3, "singular", "possessive")),
    ("deren derer derjenigen", Pronoun("demonstrative", 3, None, "possessive")),
    (
        f"die {inflect_stems('dies jen')} diejenige diejenigen denjenigen dieselbe dieselben",
        Pronoun("demonstrative"),
    ),
    (f"{inflect_stems('welch')} wo dass", Pronoun("relative")),
    ("was wer", Pronoun("relative", 3, "singular")),
    (ADVERBS, Pronoun("adverb")),
    (
        f"all_das alles_andere {inflect_stems('all ander beid ein jed kein solch viel einig manch')} eins "
        "keins drei etwas irgendwer irgendwas irgendetwas irgendjemand nichts jemand jemanden jemandem "
        "niemand niemanden niemandem",
        Pronoun("indefinite"),
    ),
)
