"""A text correction that commits after the tokens are read, and before token indices are stored."""

import pytest

from annotator.alignments.services.aligning import (
    align_fully,
    align_text,
    ensure_word_alignment,
    load_alignment,
    store_sentence_groups,
)
from annotator.alignments.services.corrections import link_word
from annotator.alignments.services.moses import import_links
from annotator.corrections.services import correct_text
from annotator.texts.models import Document
from annotator.texts.services import StaleTextError
from corpus.alignment import Group
from corpus.corrections import Boundary, Rewording
from corpus.pipeline.alignment import sentences, words
from tests.support.builders import run_jobs
from tests.support.races import run_against_lock

# "left" becomes two tokens, which moves the English "Madrid" from 12 to 13. The German one is at 10.
SPLIT = Rewording(1, 2, ("le", "ft"))


def apply_correction(document, correction):
    """Apply `correction` as a concurrent request would, through a separate model instance."""
    reloaded = Document.objects.get(pk=document.pk)
    correct_text(document=reloaded, correction=correction, seen=reloaded.tokens_digest, author=None)


def inject_correction(monkeypatch, module, name, document, correction):
    aligner = getattr(module, name)

    def correct_then_align(*args, **options):
        monkeypatch.setattr(module, name, aligner)
        apply_correction(document, correction)
        return aligner(*args, **options)

    monkeypatch.setattr(module, name, correct_then_align)


def test_the_first_sentence_alignment_covers_a_new_sentence(english, german, monkeypatch):
    inject_correction(monkeypatch, sentences, "align_sentences", english, Boundary(None, 14))
    align_text(english.text)
    groups = load_alignment(english, german).groups
    assert [index for group in groups for index in group.source] == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("as_job", [False, True])
def test_word_links_count_by_the_corrected_tokens(pair, monkeypatch, as_job):
    inject_correction(monkeypatch, words, "align_groups", pair.source, SPLIT)
    if as_job:
        ensure_word_alignment(pair.source, pair.target)
        run_jobs()
    else:
        align_fully(pair.source, pair.target)
    alignment = load_alignment(pair.source, pair.target)
    assert alignment.has_all_links
    assert alignment.swap_sides().targets_by_position[10] == [13]


def test_a_file_of_links_counts_by_the_tokens_as_they_are_now(pair):
    apply_correction(pair.source, SPLIT)
    import_links(pair.source, pair.target, ("own.align", b"\n6-5\n\n\n\n"))
    assert load_alignment(pair.source, pair.target).links == [(13, 10)]


def test_stale_indices_are_rejected(pair):
    apply_correction(pair.source, SPLIT)
    with pytest.raises(StaleTextError):
        link_word(pair.source, pair.target, 12, [10])
    apply_correction(pair.target, Boundary(5, None))
    with pytest.raises(StaleTextError):
        store_sentence_groups(pair.source, pair.target, [Group((0,), (0,))])
    assert not pair.own_links.exists()
    assert not pair.groups.filter(fixed=True).exists()


@pytest.mark.django_db(transaction=True)
def test_an_alignment_begun_during_a_correction_waits_for_it(english, german):
    """The correction cannot know of this pair, which is made while it is not committed yet."""

    run_against_lock(lambda: apply_correction(english, Boundary(None, 14)), lambda: align_text(german.text))
    groups = load_alignment(english, german).groups
    assert [index for group in groups for index in group.source] == [0, 1, 2, 3, 4, 5]
