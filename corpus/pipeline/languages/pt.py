"""Portuguese."""

from typing import TYPE_CHECKING

from corpus.pipeline.language import LanguageRules, Spelling, parse_word_list
from corpus.pipeline.syntax import NOUNS, VERBS, fill_number_and_case, find_child, get_pos_at, get_word_at
from corpus.pronoun_forms.pronoun import Pronoun
from corpus.pronoun_forms.pt import PRONOUNS

if TYPE_CHECKING:
    from spacy.tokens import Span, Token

CLITIC = "me|te|se|vos|lhes?|[lnm]?[oa]s?|lh[oa]s?"

SPELLING = Spelling(
    titles=parse_word_list(
        "Sr Sra Srs Sras Srta Dr Dra Drs Prof Profa Eng Exmo Exma Av Sto Sta St Gen Pe Mr Mrs cf vs ex p.ex "
        "aprox"
    ),
    abbreviations=parse_word_list("etc Lda Ltda Cia Inc Jr ed ibid al séc jan fev abr jun jul ago nov"),
    before_numbers=parse_word_list("p pp pág págs art cap fig vol n núm tel"),
    openers=parse_word_list(
        "o a os as um uma eu tu ele ela nós eles elas você vocês este esta esse essa isto isso meu minha "
        "seu sua mas e ou se quando então em no na nos nas de do da para por com depois como porque que "
        "quem não há é foi"
    ),
    clitics=(
        rf"(.+[rm]|.+[áêéíô]|di|fa|tra)(-(?:{CLITIC}))(-(?:ei|ás|á|emos|eis|ão|ia|ias|íamos|íeis|iam))",
        rf"(.+)(-(?:{CLITIC}))",
    ),
)


FUSED_ARTICLES = parse_word_list("do da dos das no na nos nas ao à aos às pelo pela pelos pelas num numa")
ARTICLES = FUSED_ARTICLES | parse_word_list("o a os as")
# These draw a clitic to before its verb.
ATTRACTORS = parse_word_list(
    "não nunca que quem já também só ainda quando onde porque eu ele ela nós eles elas você"
)


def in_context(span: "Span", pronoun: Pronoun) -> Pronoun | None:
    token = span[0]
    if len(span) > 1:
        is_noun = token.lower_ == "a" and (
            get_word_at(token, -1) == "toda" or find_child(span[1], "amod", "nmod") is not None
        )
        return None if is_noun else pronoun
    if token.text.startswith("-"):
        # After a nasal, "-nos" may be "-os": "viram-nos".
        is_ambiguous = token.lower_ == "-nos" and get_word_at(token, -1).endswith(("m", "ão", "õe"))
        return pronoun.replace(person=None, number="plural") if is_ambiguous else pronoun
    if _is_homograph(token, pronoun):
        return None
    return fill_number_and_case(token, pronoun, is_subject_form=pronoun.kind == "personal")


def _is_homograph(token: "Token", pronoun: Pronoun) -> bool:
    previous_word = get_word_at(token, -1)
    match token.lower_:
        case "o" | "a" | "os" | "as" | "nos":
            is_clitic = token.pos_ == "PRON" or (previous_word in ATTRACTORS and token.lower_ != "a")
            return not (is_clitic and get_pos_at(token, 1) in VERBS)
        case "no" | "na" | "nas" | "lo" | "la" | "los" | "las" | "mo" | "ma":
            return previous_word != "-"
        case "se":
            # No clause begins with a clitic, so there it means "if".
            return token.pos_ != "PRON" or previous_word in ("", ",", ":", '"', "ou", "mas", "como")
        case "consigo":
            return token.pos_ in VERBS or previous_word in ("não", "eu")
        case "que":
            is_comparative = previous_word == "do" and {"mais", "menos"} & {
                get_word_at(token, -2),
                get_word_at(token, -3),
            }
            is_interrogative = previous_word in ("", "por") or (
                get_word_at(token, 1),
                get_word_at(token, 2),
            ) == (
                "é",
                "que",
            )
            return token.pos_ != "PRON" or is_interrogative or bool(is_comparative)
        case "qual" | "quais":
            return previous_word not in ARTICLES
        case "quem" | "onde" | "aonde":
            return previous_word in ("", '"', ":") or get_pos_at(token, -1) == "VERB"
    if pronoun.kind == "demonstrative" and not token.lower_.endswith("o"):
        return (token.pos_ != "PRON" and get_pos_at(token, 1) in (*NOUNS, "ADJ", "NUM", "DET")) or get_pos_at(
            token, 1
        ) == "NOUN"
    return pronoun.kind == "indefinite" and token.pos_ != "PRON"


LANGUAGE = LanguageRules(
    model="pt_core_news_md",
    spelling=SPELLING,
    pronouns=PRONOUNS,
    in_context=in_context,
    fused_articles=FUSED_ARTICLES,
    marks_fused_articles=True,
    before_pronouns=FUSED_ARTICLES | parse_word_list("o a os as de em por com para"),
    idioms=parse_word_list(
        "de_facto de_fato na_verdade na_realidade por_exemplo em_vez às_vezes por_vezes de_forma de_modo "
        "à_volta em_dia por_causa em_relação de_acordo por_favor de_repente em_geral no_entanto ao_longo "
        "a_sério com_certeza em_frente à_frente ao_invés em_termos em_cima por_cento"
    ),
)
