"""Random corrections, against a model in which words have identities and nothing has a position."""

import random
from itertools import count

import pytest
from msgspec.structs import replace

from annotator.alignments.services import store
from annotator.alignments.services.aligning import load_alignment, store_sentence_groups
from annotator.annotations.services.lifecycle import save_edit
from annotator.annotations.services.store import add_document, get_or_create_annotation, load_document
from annotator.corrections.services import correct_text
from annotator.texts.selectors import load_tokens
from corpus.alignment import Group, ManualLinks, complete_groups
from corpus.corrections import Boundary, Rewording
from corpus.formats.mmax2 import read_document, write_documents
from corpus.span import build_span, get_positions
from tests.support import mmax_files
from tests.support.builders import build_document, build_noun_phrase, build_tokens
from tests.support.rewrites import build_edit, check_history, load_states, reload_annotation

pytestmark = pytest.mark.slow


class WordIdentityModel:
    """Every word is unique, so a word is its own identity. Whatever names words is a set of them."""

    def __init__(self, rng):
        self.rng, self.numbers = rng, count()
        self.words = [self.generate_word() for _ in range(24)]
        self.starts = {self.words[position] for position in (0, 6, 12, 18)}
        self.covered, self.heads, self.linked = {}, {}, {}

    def generate_word(self):
        return f"w{next(self.numbers)}"

    def generate_markable(self, number):
        chosen = self.rng.sample(range(len(self.words)), self.rng.randint(1, 4))
        self.covered[f"markable_{number}"] = {self.words[position] for position in chosen}
        self.heads[f"markable_{number}"] = self.words[chosen[0]]
        span = build_span((position, position + 1) for position in chosen)
        return replace(build_noun_phrase(number, *span), head=chosen[0], alternatives=(span,))

    def generate_correction(self):
        rng, words = self.rng, self.words
        inner = [position for position, word in enumerate(words) if word not in self.starts]
        starts = [position for position, word in enumerate(words) if position and word in self.starts]
        kind, position = (
            rng.choice(["correct", "split", "join", "join", "add", "remove", "move"]),
            rng.choice(inner),
        )
        if kind == "add" or (kind in ("remove", "move") and not starts):
            self.starts.add(words[position])
            return Boundary(None, position)
        if kind in ("remove", "move"):
            old = min(starts, key=lambda start: abs(start - position))
            self.starts ^= {words[old], words[position]} if kind == "move" else {words[old]}
            return Boundary(old, position if kind == "move" else None)
        start, end = (position - 1, position + 1) if kind == "join" else (position - 1, position)
        old, new = (
            words[start:end],
            [self.generate_word() for _ in range(rng.randint(2, 3) if kind == "split" else 1)],
        )
        words[start:end] = new
        for word_set in (*self.covered.values(), *self.linked.values()):
            if word_set & set(old):
                word_set.difference_update(old)
                word_set.update(new)
        self.heads = {
            markable_id: new[0] if head in old else head for markable_id, head in self.heads.items()
        }
        self.starts = {new[0] if word in old else word for word in self.starts}
        return Rewording(start, end, tuple(new))


@pytest.mark.parametrize("seed", range(16))
def test_everything_stays_on_its_words(seed, project, first, tmp_path):
    rng = random.Random(seed)
    model = WordIdentityModel(rng)
    tokens = build_tokens(*(" ".join(model.words[position : position + 6]) for position in (0, 6, 12, 18)))
    # Through MMAX2, so that it has sentence markables and a source.
    written = write_documents([build_document(tokens, map(model.generate_markable, range(1, 9)))])
    content = read_document(mmax_files.write_files(tmp_path / "in", written) / "EN/story.mmax")
    translation = build_document(build_tokens("a b", "c d", "e f", "g h"), language="de")
    added = {
        version.language: add_document(project, version) for version in rng.sample([content, translation], 2)
    }
    document, translation_document = added["en"], added["de"]
    groups = [Group((0,), (0,)), Group((1,), ()), Group((), (1,)), Group((2, 3), (2, 3))]
    store_sentence_groups(document, translation_document, groups)
    pair = store.get_or_create_pair(document, translation_document)
    orient = (lambda *sides: sides) if pair.source == document else (lambda *sides: sides[::-1])
    store.store_automatic_links(pair, [(pair.groups.last().group, [orient(20, 7)]), (groups[0], [])])
    manual_links = [
        ManualLinks(*orient((position, position + 1), (position, position + 1)), [orient(position, position)])
        for position in range(6)
    ]
    store.store_imported_links(pair, manual_links)
    model.linked = {position: {model.words[position]} for position in range(6)}
    last_word = model.covered["automatic link"] = {model.words[20]}
    user_annotation, queue = get_or_create_annotation(document, first), []

    for number in range(10, 24):
        edit = build_edit(user_annotation, model.generate_markable(number))
        queue.append(edit)
        while queue and rng.random() < 0.3:
            save_edit(annotation=user_annotation, edit=queue.pop(0), author=first, seen_basis=None)
        correct_text(
            document=document,
            correction=model.generate_correction(),
            seen=document.tokens_digest,
            author=None,
            widen=True,
        )
    for edit in queue:
        save_edit(annotation=user_annotation, edit=edit, author=first, seen_basis=None)

    current_tokens = load_tokens(document)
    assert current_tokens.words == model.words
    assert {current_tokens.words[start] for start, _ in current_tokens.sentences} == model.starts
    assert (document.token_count, document.sentence_count) == (len(model.words), len(model.starts))
    del model.covered["automatic link"]
    markables = load_states(user_annotation)
    assert {
        markable_id: {current_tokens.words[position] for position in get_positions(markable.span)}
        for markable_id, markable in markables.items()
    } == model.covered
    assert {
        markable_id: current_tokens.words[markable.head] for markable_id, markable in markables.items()
    } == model.heads
    assert all(markable.alternatives == (markable.span,) for markable in markables.values())
    for annotation in document.annotations.all():
        check_history(annotation)
        sentences = sorted(
            (markable.span, markable.values["orderid"])
            for markable in load_states(annotation, "sentence").values()
        )
        assert sentences == [((bounds,), str(order)) for order, bounds in enumerate(current_tokens.sentences)]

    alignment = load_alignment(document, translation_document)
    assert complete_groups(alignment.groups, document.sentence_count, 4) == alignment.groups
    linked = {
        position: {
            current_tokens.words[source_position]
            for source_position, target_position in alignment.links
            if target_position == position
        }
        for position in range(8)
    }
    assert {position: linked[position] for position in range(6)} == model.linked
    assert linked[7] == last_word

    exported = write_documents([load_document(reload_annotation(user_annotation), with_source=True)])
    mmax = mmax_files.write_files(tmp_path / "out", exported) / "EN/story.mmax"
    mmax_files.check_mmax2_can_open(mmax, strict=True)
    assert read_document(mmax).tokens == current_tokens
    ids = {word: attributes["id"] for attributes, word in mmax_files.read_raw_content(mmax)["words"]}
    assert all(ids[f"w{number}"] == f"word_{number + 1}" for number in range(24) if f"w{number}" in ids)
