"""The editor's chain operations give states that the server accepts and reads as the same partition."""

import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from corpus.chains import chains, compute_set_changes
from corpus.edit import check_state
from corpus.formats.mmax2 import read_document
from corpus.markable import Markable
from corpus.schemes.keys import build_editor_scheme
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens
from tests.support.renaming import rename_document

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parents[2] / "frontend/tests/runOperations.ts"


def get_partition(document):
    return sorted(sorted(member.id for member in chain) for chain in chains(document))


def assert_operations_match(document, *, seed_count, operation_count):
    fixture = {
        "tokens": document.tokens,
        "scheme": build_editor_scheme(document.scheme),
        "markables": document.markables,
    }
    run = {"fixture": fixture, "operationCount": operation_count, "partition": get_partition(document)}
    process = subprocess.run(
        [Path(sys.executable).with_name("node"), SCRIPT],
        input=msgspec.json.encode([run | {"seed": seed} for seed in range(seed_count)]),
        capture_output=True,
        check=False,
    )
    assert process.returncode == 0, process.stderr.decode()[:4000]
    operations = set()
    for outcomes in msgspec.json.decode(process.stdout):
        states = dict(document.by_key)
        for outcome in outcomes:
            for step in outcome["steps"]:
                key = step["level"], step["id"]
                earlier = [state for state in (states.pop(key, None), document.by_key.get(key)) if state]
                if step["after"]:
                    state = states[key] = msgspec.convert(step["after"], Markable)
                    rules = document.scheme.build_rules(state.level)
                    check_state(state, earlier, rules=rules, form=document.tokens.get_form(state.span))
            edited = replace(document, markables=list(states.values()))
            assert get_partition(edited) == outcome["expected"], outcome
            assert get_partition(fill_sets(edited)) == outcome["expected"], outcome
            operations.add(outcome["operation"])
    assert operations >= {"link", "unlink", "merge", "split", "takeOut", "delete", "undo"}


def fill_sets(document):
    """Return `document` with sets beside its pointers, as an MMAX2 export stores it."""
    set_names, attribute = compute_set_changes(document), document.scheme.rules.roles.chain
    markables = [
        replace(markable, values=markable.values | {attribute: set_names[markable.id]})
        if markable.level == document.scheme.level and markable.id in set_names
        else markable
        for markable in document.markables
    ]
    return replace(document, markables=markables)


def build_linked_document(scheme):
    """Two chains, one of them begun by a cataphor; a split reference; and two event pronouns."""
    tokens = build_tokens(
        "When he came , Al met Bo .",
        "She said he lost his key and they laughed .",
        "Cy saw that , and this hurt him .",
    )
    markables = [
        build_pronoun(1, 1, type="cataphoric", antecedent="markable_2"),
        build_noun_phrase(2, (4, 5)),
        build_noun_phrase(3, (6, 7)),
        build_pronoun(4, 8, type="anaphoric", antecedent="markable_3"),
        build_pronoun(5, 10, type="anaphoric", antecedent="markable_2"),
        build_pronoun(6, 12, type="anaphoric", antecedent="markable_2"),
        build_noun_phrase(7, (12, 14)),
        build_pronoun(8, 15, type="anaphoric", antecedent="markable_2;markable_3"),
        build_noun_phrase(9, (18, 19)),
        build_pronoun(10, 20, type="event", coref_class="set_1"),
        build_pronoun(11, 23, type="event", coref_class="set_1"),
        build_pronoun(12, 25),
    ]
    return build_document(tokens, markables, scheme=scheme)


@pytest.mark.parametrize(
    ("scheme", "transform"),
    [("parcor-spoken", replace), ("parcor-spoken", fill_sets), ("parcor-written", rename_document)],
    ids=["pointers", "pointers and imported sets", "renamed"],
)
def test_operations_in_the_built_in_schemes(scheme, transform):
    assert_operations_match(transform(build_linked_document(scheme)), seed_count=40, operation_count=25)


@pytest.mark.parametrize("path", ["pcc/maz-00001.mmax", "parcorfull/news/EN/03.mmax"])
def test_operations_on_imported_corpora(real_data, path):
    assert_operations_match(read_document(real_data / "mmax2" / path), seed_count=5, operation_count=60)
