"""German."""

from typing import TYPE_CHECKING

from corpus.pipeline.language import LanguageRules, Spelling, parse_word_list
from corpus.pipeline.languages.de_homographs import NOMINATIVES, S_HOSTS, is_homograph, is_relative
from corpus.pipeline.languages.de_pleonastic import is_pleonastic
from corpus.pipeline.syntax import (
    NOUNS,
    VERBS,
    find_child,
    get_morph_feature,
    get_pos_at,
    get_word_at,
    infer_relative_number,
    is_clause_initial,
)
from corpus.pronoun_forms.de import PRONOUNS, inflect_stems
from corpus.pronoun_forms.pronoun import Case, Number, Pronoun

if TYPE_CHECKING:
    from spacy.tokens import Span, Token


SPELLING = Spelling(
    titles=parse_word_list(
        "Hr Hrn Fr Frl Dipl Ing Mag med phil rer nat jur bzw ca vgl sog ggf evtl inkl exkl zzgl bspw insb "
        "bzgl gem geb gest lt vs rd z.B d.h u.U v.a z.T i.d.R Nr Abb Bd Kap Tel Hrsg ehem stellv hl "
        "Dipl.-Ing"
    ),
    abbreviations=parse_word_list(
        "usw etc usf Mio Mill Mrd Tsd Std Min Sek Jh Jhd Jhdt Chr Str Co Inc Ltd Jr Sr ff al ebd Aufl Anm "
        "Red Abt allg Feb Febr Apr Aug Sep Sept Okt Nov Dez engl dt frz lat kath ev mind zB Pkt Fa"
    ),
    before_numbers=parse_word_list("art abs tab ziff max min jan mo di mi do sa"),
    openers=parse_word_list(
        "der die das den dem des ein eine einen einem einer ich du er sie es wir ihr man dies diese dieser "
        "dieses sein seine ihre mein meine unser unsere und aber doch oder denn auch so da dann dort hier "
        "nun jetzt in im an am auf aus bei beim mit nach von vor zu zum zur für um über wenn als weil dass "
        "ob wie was wer wo warum damit dabei daher deshalb danach dazu nicht nur noch schon alle viele seit "
        "bis laut außerdem allerdings"
    ),
    before_ordinals=parse_word_list(
        "der die das den dem des am im vom zum zur beim ins ans ein eine einen einem einer eines als jeder "
        "jede jedes "
        f"jeden jedem sein ihr mein unser {inflect_stems('sein ihr mein unser dies früh spät')}"
    ),
    after_ordinals=parse_word_list(
        "januar jänner februar märz april mai juni juli august september oktober november dezember jan feb "
        "aug sept okt nov dez jahrhundert jahrhunderts jh jahrtausend platz minute spieltag liga bundesliga "
        "klasse auflage geburtstag stock mal runde weltkrieg"
    ),
    clitics=(r"(.+)('s)", f"({'|'.join(sorted(S_HOSTS))})(s)"),
)


CASES: dict[str, Case] = {"Nom": "nominative", "Acc": "accusative", "Dat": "dative"}
CASE_BY_RELATION: dict[str, Case] = {
    "sb": "nominative",
    "ep": "nominative",
    "pd": "nominative",
    "oa": "accusative",
    "da": "dative",
}
SUBJECT_BY_OBJECT_FORM = {"mich": "ich", "dich": "du", "uns": "wir", "euch": "ihr"}
NEVER_DATIVE = parse_word_list("sie es 's s das die dies diese dieses was welche welches")
SINGULAR_IN_N = parse_word_list("kann begann gewann schien erschien")


def in_context(span: "Span", pronoun: Pronoun) -> Pronoun | None:
    token = span[0]
    word = token.lower_
    if len(span) > 1:
        if word == "sich":
            return pronoun.replace(number=_infer_referent_number(token), case=_infer_case(token, pronoun))
        # "all das Geld"
        return None if word == "all" and get_pos_at(token, 2) in NOUNS and span[1].tag_ == "ART" else pronoun
    if is_homograph(token, pronoun):
        # After an article, as in "die beiden Jungen", the word is an adjective.
        is_quantifier = word.startswith(("beid", "jed")) and get_pos_at(token, -1) != "DET"
        return pronoun.replace(use="determiner") if is_quantifier else None
    if word == "ihr":
        pronoun = _disambiguate_ihr(token)
    elif word in ("es", "'s", "s") and is_pleonastic(token):
        pronoun = pronoun.replace(use="pleonastic")
    elif word in ("meine", "meinen") and get_pos_at(token, 1) not in (*NOUNS, "ADJ"):
        pronoun = pronoun.replace(is_ambiguous=True)
    elif word in SUBJECT_BY_OBJECT_FORM and _is_reflexive(token):
        pronoun = pronoun.replace(kind="reflexive")
    elif pronoun.kind == "demonstrative" and is_relative(token):
        pronoun = pronoun.replace(kind="relative")
    case = pronoun.case or _infer_case(token, pronoun)
    if _is_polite(token):
        return Pronoun(pronoun.kind, 2, None, case)
    return pronoun.replace(case=case, number=pronoun.number or _infer_number(token, pronoun, case))


def _is_polite(token: "Token") -> bool:
    """Return whether `token` is the polite "Sie". At the start of a clause, the capital is no evidence."""
    return token.is_title and token.text.startswith(("Sie", "Ihnen", "Ihr")) and not is_clause_initial(token)


def _infer_case(token: "Token", pronoun: Pronoun) -> Case | None:
    word = token.lower_
    if word in ("wo", "dass") or pronoun.kind == "adverb":
        return None
    if get_pos_at(token, -1) == "ADP" and token.head.i == token.i - 1:
        tagged_case = CASES.get(get_morph_feature(token, "Case"))
        if word in NEVER_DATIVE or get_word_at(token, -1) in ("für", "durch", "gegen", "ohne", "um"):
            return "accusative"
        return "accusative" if tagged_case == "accusative" and word != "der" else "dative"
    if word == "der" and token.dep_ != "da":
        return "nominative"
    if pronoun.kind == "relative" and word in NEVER_DATIVE and get_word_at(token, 1) in NOMINATIVES:
        return "accusative"
    case = CASE_BY_RELATION.get(token.dep_) or CASES.get(get_morph_feature(token, "Case"))
    if case == "nominative" and word in ("uns", "euch", "sich"):
        return "accusative"
    return "accusative" if case == "dative" and word in NEVER_DATIVE else case


def _infer_number(token: "Token", pronoun: Pronoun, case: Case | None) -> Number | None:
    if pronoun.kind == "adverb" or token.lower_ in ("wo", "dass"):
        return None
    if pronoun.kind == "reflexive" or token.lower_.startswith("ihr"):
        return _infer_referent_number(token)
    if case == "nominative" and (number := _infer_subject_number(token)):
        return number
    if pronoun.kind == "relative":
        return infer_relative_number(token)
    return "singular" if token.lower_.endswith(("es", "em")) and pronoun.kind == "demonstrative" else None


def _disambiguate_ihr(token: "Token") -> Pronoun:
    if token.tag_ == "PPOSAT" or (token.dep_ == "nk" and token.head.pos_ in NOUNS and token.head.i > token.i):
        return PRONOUNS["ihre"]
    if token.dep_ == "sb" and (
        find_child(token.head, "oa", "da") is None or get_morph_feature(token, "Case") != "Dat"
    ):
        return Pronoun("personal", 2, "plural", "nominative")
    return PRONOUNS["ihr"]


def _find_clause_subject(token: "Token") -> "Token | None":
    subjects = (find_child(ancestor, "sb") for ancestor in token.ancestors)
    return next((subject for subject in subjects if subject is not None), None)


def _infer_subject_number(token: "Token") -> Number | None:
    """Return the number of the subject `token`, from its verb's ending."""
    verb = token.head
    if token.dep_ != "sb" or verb.pos_ not in VERBS:
        return None
    is_plural = verb.lower_.endswith(("n", "sind")) and verb.lower_ not in SINGULAR_IN_N
    return "plural" if is_plural else "singular"


def _infer_referent_number(token: "Token") -> Number | None:
    """Return the number of the clause's subject, if "sich" or "ihr" can refer to it."""
    subject = _find_clause_subject(token)
    if subject is None or subject.lower_ in ("wir", "ich", "du"):
        return None
    number = _infer_subject_number(subject)
    if token.lower_ == "sich":
        return number
    can_be_possessor = (
        number == "plural" or subject.lower_ == "sie" or get_morph_feature(subject, "Gender") == "Fem"
    )
    return number if can_be_possessor and subject.i < token.i else None


def _is_reflexive(token: "Token") -> bool:
    subject = _find_clause_subject(token)
    return (
        subject.lower_ == SUBJECT_BY_OBJECT_FORM[token.lower_] if subject is not None else token.tag_ == "PRF"
    )


LANGUAGE = LanguageRules(
    model="de_core_news_sm",
    spelling=SPELLING,
    pronouns=PRONOUNS,
    in_context=in_context,
    idioms=parse_word_list("zum_beispiel im_grunde zum_teil"),
    fused_articles=parse_word_list("im am zum zur vom beim ins ans"),
)
