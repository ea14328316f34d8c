"""A document whose links go against the rules of assisted mode, so that only learning can find them."""

from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens


def build_ranking_document(repeats, *, finished=True, name="habit"):
    """Each "it" (3) is the oblique phrase (2), not the subject (1), and "that" (4) is an event."""
    markables = []
    for repeat in range(repeats):
        start, first_number = 12 * repeat, 4 * repeat
        link = {"type": "anaphoric", "antecedent": f"markable_{first_number + 2}"} if finished else {}
        markables += [
            build_noun_phrase(first_number + 1, (start, start + 2)),
            build_noun_phrase(first_number + 2, (start + 4, start + 6)),
            build_pronoun(first_number + 3, start + 7, **link),
            build_pronoun(first_number + 4, start + 9, **({"type": "event"} if finished else {})),
        ]
    sentences = [f"The cup{index} fell on a mat{index} and it tore that hurt ." for index in range(repeats)]
    return build_document(build_tokens(*sentences), markables, name=name)
