"""Portuguese pronouns."""

from corpus.pronoun_forms.pronoun import Pronoun, build_pronoun_table


def contract_forms(forms: str, prepositions: str = "d n") -> str:
    """Return the contractions of the space-separated `forms` with the prepositions "de" and "em"."""
    return " ".join(preposition + form for preposition in prepositions.split() for form in forms.split())


SINGULAR_DEMONSTRATIVES = "este esta esse essa aquele aquela isto isso aquilo"
PLURAL_DEMONSTRATIVES = "estes estas esses essas aqueles aquelas"

PRONOUNS = build_pronoun_table(
    ("eu", Pronoun("personal", 1, "singular", "nominative")),
    ("me mim comigo", Pronoun("personal", 1, "singular", "accusative")),
    ("nós a_gente", Pronoun("personal", 1, "plural")),
    ("nos conosco connosco", Pronoun("personal", 1, "plural", "accusative")),
    ("tu você", Pronoun("personal", 2, "singular")),
    ("te ti contigo", Pronoun("personal", 2, "singular", "accusative")),
    ("vós vocês", Pronoun("personal", 2, "plural")),
    ("vos convosco", Pronoun("personal", 2, "plural", "accusative")),
    ("ele ela ele_ou_ela", Pronoun("personal", 3, "singular")),
    ("eles elas", Pronoun("personal", 3, "plural")),
    (
        f"o a lo la no na lhe lho lha mo ma {contract_forms('ele ela')}",
        Pronoun("personal", 3, "singular", "accusative"),
    ),
    (
        f"os as los las nas lhes lhos lhas {contract_forms('eles elas')}",
        Pronoun("personal", 3, "plural", "accusative"),
    ),
    ("meu minha meus minhas", Pronoun("possessive", 1, "singular", "possessive")),
    ("nosso nossa nossos nossas", Pronoun("possessive", 1, "plural", "possessive")),
    ("teu tua teus tuas", Pronoun("possessive", 2, "singular", "possessive")),
    ("vosso vossa vossos vossas", Pronoun("possessive", 2, "plural", "possessive")),
    ("seu sua seus suas", Pronoun("possessive", 3, None, "possessive")),
    ("se si consigo", Pronoun("reflexive", 3, None, "accusative")),
    (SINGULAR_DEMONSTRATIVES, Pronoun("demonstrative", 3, "singular")),
    (PLURAL_DEMONSTRATIVES, Pronoun("demonstrative", 3, "plural")),
    (
        f"{contract_forms(SINGULAR_DEMONSTRATIVES)} àquele àquela àquilo",
        Pronoun("demonstrative", 3, "singular", "accusative"),
    ),
    (
        f"{contract_forms(PLURAL_DEMONSTRATIVES)} àqueles àquelas",
        Pronoun("demonstrative", 3, "plural", "accusative"),
    ),
    ("que quem", Pronoun("relative")),
    ("qual", Pronoun("relative", 3, "singular")),
    ("quais", Pronoun("relative", 3, "plural")),
    ("onde aonde", Pronoun("relative", case="accusative")),
    ("cujo cuja cujos cujas", Pronoun("relative", case="possessive")),
    (
        "alguém ninguém algo tudo nada outro outra nenhum nenhuma cada_um cada_uma",
        Pronoun("indefinite", 3, "singular"),
    ),
    (
        "alguns algumas outros outras ambos ambas todos todas muitos muitas",
        Pronoun("indefinite", 3, "plural"),
    ),
)
