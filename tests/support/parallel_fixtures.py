"""A short English text and its German translation, with word links and every kind of outcome."""

from msgspec.structs import replace

from corpus.alignment import Alignment, Group
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens

GROUPS = [Group((index,), (index,)) for index in range(4)]
LINKS = [
    (0, 0),
    (1, 1),
    (2, 2),
    (4, 4),
    (5, 5),
    (6, 6),
    (7, 7),
    (8, 8),
    (11, 10),
    (12, 11),
    (14, 13),
    (15, 15),
]
ALIGNMENT = Alignment(groups=GROUPS, links=LINKS, has_all_links=True)


def build_english_document(name="voyage"):
    tokens = build_tokens("The ship sank .", "We found it and explored it .", "It rained .", "That hurt .")
    to_ship = {"type": "anaphoric", "antecedent": "markable_1", "agreement": "singular"}
    markables = [
        build_noun_phrase(1, (0, 2)),
        build_pronoun(2, 4, type="speaker reference", audience="exclusive we"),
        build_pronoun(3, 6, **to_ship, position="non-subject"),
        build_pronoun(4, 9, **to_ship),
        build_pronoun(5, 11, type="pleonastic"),
        build_pronoun(6, 14, type="event"),
    ]
    return build_document(tokens, markables, name=name)


def build_german_document(name="voyage"):
    tokens = build_tokens(
        "Die Fregatte sank .", "Wir fanden sie und forschten .", "Es regnete .", "Es gab Leid , das blieb ."
    )
    markables = [
        build_noun_phrase(1, (0, 2)),
        build_pronoun(2, 4, type="speaker reference"),
        build_pronoun(3, 6, type="anaphoric", antecedent="markable_1"),
        build_pronoun(4, 10, type="pleonastic"),
        build_pronoun(5, 13, type="pleonastic"),
        build_noun_phrase(6, (15, 16)),
        build_pronoun(7, 17, type="anaphoric", antecedent="markable_6"),
    ]
    return build_document(tokens, markables, name=name, language="de")


def change_values(document, number, *, origins=None, **values):
    """The document with other values on one markable."""
    markable = document.by_key["coref", f"markable_{number}"]
    changed_markable = replace(markable, values=markable.values | values, origins=origins or {})
    return replace(
        document, markables=[changed_markable if other is markable else other for other in document.markables]
    )


def remove_labels(document):
    return replace(
        document,
        markables=[
            replace(markable, values={"mention": markable.values["mention"]})
            for markable in document.markables
        ],
    )


def add_parallel_text(project, name="voyage", *, translation=None, with_links=True):
    """Both documents, stored and aligned."""
    from annotator.alignments.services import store
    from annotator.alignments.services.aligning import store_sentence_groups
    from annotator.annotations.services.store import add_document

    source, target = (
        add_document(project, build_english_document(name)),
        add_document(project, translation or build_german_document(name)),
    )
    store_sentence_groups(source, target, GROUPS)
    if with_links:
        store_links(store.get_or_create_pair(source, target))
    return source, target


def store_links(pair):
    from annotator.alignments.services.store import store_automatic_links

    sentences = build_english_document().tokens.sentences
    by_group = [[link for link in LINKS if start <= link[0] < end] for start, end in sentences]
    store_automatic_links(pair, zip(GROUPS, by_group, strict=True))
