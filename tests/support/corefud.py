"""CorefUD files for tests, and udapi's reading of them."""

from unittest import mock

import udapi

from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story

# Written for these tests: two documents with a multiword token, an empty node, a gap and a split antecedent.
TREEBANK = """\
# newdoc id = garten
# global.Entity = eid-etype-head-other
# newpar
# sent_id = 1
1 Jörg _ PROPN _ _ 2 nsubj _ Entity=(e1-person-1)
2 traf _ VERB _ _ 0 root _ _
3 Mia _ PROPN _ _ 2 obj _ Entity=(e2-person-1-infstat:new)
4-5 im _ _ _ _ _ _ _ _
4 in _ ADP _ _ 6 case _ _
5 dem _ DET _ PronType=Art 6 det _ Entity=(e3-place-2
6 Garten _ NOUN _ _ 2 obl _ Entity=e3)|SpaceAfter=No
7 . _ PUNCT _ _ 2 punct _ _

# sent_id = 2
1 Sie _ PRON _ _ 2 nsubj _ Entity=(e4-person-1)|SplitAnte=e1<e4,e2<e4
2 lobten _ VERB _ _ 0 root _ _
2.1 _ _ PRON _ _ _ _ 2:nsubj Entity=(e4-person-1)
3 seine _ DET _ Poss=Yes 4 det _ Bridge=e3<e5|Entity=(e5[1/2]-plant-2(e1-person-1)
4 Rosen _ NOUN _ _ 2 obj _ Entity=e5[1/2])
5 sehr _ ADV _ _ 2 advmod _ _
6 dort _ ADV _ _ 4 advmod _ Entity=(e5[2/2]-plant-2)

# newdoc id = regen
# sent_id = 3
1 Es _ PRON _ _ 2 expl _ _
2 regnet _ VERB _ _ 0 root _ _

"""
TREEBANK = "".join(
    line if line.startswith("#") else line.replace(" ", "\t") for line in TREEBANK.splitlines(keepends=True)
)


def build_linked_story(**options):
    """Return a story in which "they" refers to John and Mary, "he" to John and "she" to Mary."""
    anaphoric = {"type": "anaphoric", "split": "simple antecedent"}
    markables = [
        build_noun_phrase(1, (0, 1)),
        build_noun_phrase(2, (2, 3)),
        build_pronoun(3, 5, type="anaphoric", split="split reference", antecedent="markable_1;markable_2"),
        build_pronoun(4, 8, antecedent="markable_1", position="non-subject", **anaphoric),
        build_pronoun(5, 12, antecedent="markable_2", **anaphoric),
    ]
    return build_document(build_story().tokens, markables, **options)


def read_with_udapi(content):
    """Return the entities as sorted word positions, their split antecedents, and the udapi document."""
    document = udapi.Document()
    # udapi collects garbage after each file, which takes far longer than reading these.
    with mock.patch("gc.collect"):
        document.from_conllu_string(content.decode())
    index_by_node = {id(node): index for index, node in enumerate(document.nodes)}

    def get_mentions(entity):
        return sorted(
            tuple(sorted(index_by_node[id(word)] for word in mention.words)) for mention in entity.mentions
        )

    entities = document.coref_entities
    split = [
        (get_mentions(entity), sorted(map(get_mentions, entity.split_ante)))
        for entity in entities
        if entity.split_ante
    ]
    return sorted(map(get_mentions, entities)), split, document
