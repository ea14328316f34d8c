"""French pronouns."""

from corpus.pronoun_forms.pronoun import Pronoun, build_pronoun_table

PRONOUNS = build_pronoun_table(
    ("je j'", Pronoun("personal", 1, "singular", "nominative")),
    ("me m' moi", Pronoun("personal", 1, "singular", "accusative")),
    ("nous", Pronoun("personal", 1, "plural")),
    ("tu", Pronoun("personal", 2, "singular", "nominative")),
    ("te t' toi", Pronoun("personal", 2, "singular", "accusative")),
    ("vous", Pronoun("personal", 2)),
    ("il il_ou_elle iel", Pronoun("personal", 3, "singular", "nominative")),
    ("ils iels ils_ou_elles", Pronoun("personal", 3, "plural", "nominative")),
    ("elle lui", Pronoun("personal", 3, "singular")),
    ("elles eux", Pronoun("personal", 3, "plural")),
    ("le la l'", Pronoun("personal", 3, "singular", "accusative")),
    ("les", Pronoun("personal", 3, "plural", "accusative")),
    ("on l'on", Pronoun("personal", 3, None, "nominative")),
    ("y en", Pronoun("personal", 3, None, "accusative")),
    ("mon ma mes mien mienne miens miennes", Pronoun("possessive", 1, "singular", "possessive")),
    ("notre nos nôtre nôtres", Pronoun("possessive", 1, "plural", "possessive")),
    ("ton ta tes tien tienne tiens tiennes", Pronoun("possessive", 2, "singular", "possessive")),
    ("votre vos vôtre vôtres", Pronoun("possessive", 2, None, "possessive")),
    ("son sa ses sien sienne siens siennes", Pronoun("possessive", 3, "singular", "possessive")),
    ("leur leurs", Pronoun("possessive", 3, "plural", "possessive")),
    ("moi-même", Pronoun("reflexive", 1, "singular", "accusative")),
    ("nous-mêmes nous-même", Pronoun("reflexive", 1, "plural", "accusative")),
    ("toi-même vous-même", Pronoun("reflexive", 2, "singular", "accusative")),
    ("vous-mêmes", Pronoun("reflexive", 2, "plural", "accusative")),
    ("se s'", Pronoun("reflexive", 3, None, "accusative")),
    ("soi soi-même lui-même elle-même", Pronoun("reflexive", 3, "singular", "accusative")),
    ("eux-mêmes elles-mêmes", Pronoun("reflexive", 3, "plural", "accusative")),
    ("ce c' ç'", Pronoun("demonstrative", 3, "singular", "nominative")),
    (
        "ça ca cela ceci celui celle celui-ci celui-là celle-ci celle-là",
        Pronoun("demonstrative", 3, "singular"),
    ),
    ("ceux celles ceux-ci ceux-là celles-ci celles-là", Pronoun("demonstrative", 3, "plural")),
    ("qui", Pronoun("relative")),
    ("que qu' dont où quoi", Pronoun("relative", case="accusative")),
    ("lequel laquelle auquel duquel", Pronoun("relative", 3, "singular")),
    ("lesquels lesquelles auxquels auxquelles desquels desquelles", Pronoun("relative", 3, "plural")),
    ("là-dessus là-dedans là-dessous", Pronoun("adverb", case="accusative")),
    (
        "chacun chacune quelqu'un quelque_chose tout_le_monde quiconque autrui rien personne tout aucun "
        "aucune un une autre",
        Pronoun("indefinite", 3, "singular"),
    ),
    (
        "certains certaines plusieurs tous toutes autres uns unes quelques-uns quelques-unes",
        Pronoun("indefinite", 3, "plural"),
    ),
)
