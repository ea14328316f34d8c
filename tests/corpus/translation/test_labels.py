from msgspec.structs import replace

from corpus.translation.prediction.english import analyze_pronouns
from corpus.translation.prediction.task import Bitext
from corpus.translation.sampling import find_candidates
from tests.support import mt_fixtures
from tests.support.renaming import rename_document

SOURCE = [line.split() for line in mt_fixtures.SOURCE]
BITEXT = Bitext(source=SOURCE, target=SOURCE, links=[[] for _ in SOURCE])


def test_categories_and_usages_do_not_depend_on_the_names_in_the_scheme():
    renamed = rename_document(mt_fixtures.build_english_document())
    text, left_out = find_candidates(renamed, mt_fixtures.parse_translation(mt_fixtures.REFERENCE))
    assert [item.category for item in text.items] == [
        "it-inter-subject",
        "it-pleonastic",
        "you-generic",
        "they-intra",
    ]
    assert not left_out
    assert [
        (usage.is_annotated, usage.is_anaphoric, usage.chain)
        for usage in analyze_pronouns(BITEXT, [renamed]).values()
    ] == [
        (True, True, (((0, 3),),)),
        (True, False, ()),
        (True, True, (((4, 0),),)),
    ]


def test_suggestions_do_not_count_as_annotated_usages():
    document = mt_fixtures.build_english_document()
    for index, name in ((1, "antecedent"), (2, "type")):
        document.markables[index] = replace(document.markables[index], origins={name: "automatic"})
    assert [usage.is_annotated for usage in analyze_pronouns(BITEXT, [document]).values()] == [
        False,
        False,
        True,
    ]
