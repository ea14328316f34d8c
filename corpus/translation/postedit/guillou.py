"""The anaphoric and non-anaphoric rules of Guillou (2016), section 7.5."""

from collections.abc import Iterator, Sequence

from corpus.translation.postedit.draft import PronounChange, PronounSlot
from corpus.translation.prediction.evidence import AntecedentEvidence

# The translations that are kept if no antecedent is translated. The first replaces any other.
DEFAULT_TRANSLATIONS = {"it": ("il", "elle"), "they": ("ils", "elles")}
NON_ANAPHORIC = ("ce", "il")


def propose_guillou_changes(
    slots: Sequence[PronounSlot], evidence: AntecedentEvidence
) -> Iterator[PronounChange]:
    """The rules replace subject pronouns, and never insert one."""
    for slot in slots:
        usage = evidence.usages.get((slot.sentence, slot.source))
        english = evidence.text.source[slot.sentence][slot.source].lower()
        if usage is None or not slot.pronoun or (english == "it" and not usage.is_subject):
            continue
        if not usage.is_anaphoric:
            if english == "it" and slot.pronoun not in NON_ANAPHORIC:
                yield slot.build_change("ce", "“it” is not anaphoric, and “ce” is the default")
        elif noun := evidence.find_antecedent(usage):
            if noun.pronoun != slot.pronoun:
                yield slot.build_change(noun.pronoun, f"the antecedent {noun}")
        elif usage.chain and slot.pronoun not in DEFAULT_TRANSLATIONS[english]:
            default = DEFAULT_TRANSLATIONS[english][0]
            yield slot.build_change(
                default, f"the antecedent has no French noun, and “{default}” is the default"
            )
