import pytest
from django.core.management import call_command

from annotator.alignments.models import OwnWordLinks, Pair, SentenceGroup
from annotator.alignments.services import aligning, corrections, store
from annotator.alignments.services.aligning import (
    align_fully,
    align_text,
    ensure_word_alignment,
    load_alignment,
    realign_sentences,
    store_sentence_groups,
)
from annotator.jobs.models import Job
from annotator.jobs.registry import register_task
from annotator.jobs.services.queue import retry_job, start_job
from annotator.texts.services import create_document
from corpus.alignment import Group
from corpus.errors import InputError
from corpus.pipeline.alignment import sentences, words
from tests.support.alignment_fixtures import ENGLISH, GROUPS, get_group_sides
from tests.support.builders import build_tokens, run_jobs

# Positions in the English and the German.
ANNA, MADRID, TOMAS = (0, 0), (12, 10), (21, 18)


def get_group_ids(pair):
    return list(pair.groups.values_list("pk", flat=True))


def test_every_two_documents_are_aligned_once(project, pair):
    before = get_group_ids(pair)
    create_document(project=project, name="trip", language="fr", tokens=build_tokens(*ENGLISH))
    align_text(pair.source.text)
    assert Pair.objects.filter(revision=1).count() == 3
    assert get_group_ids(pair) == before


def test_short_documents_are_aligned_when_first_needed_in_either_direction(english, german):
    assert get_group_sides(load_alignment(german, english).groups) == [
        (target, source) for source, target in GROUPS
    ]
    assert get_group_sides(load_alignment(english, german).groups) == GROUPS
    assert not Job.objects.exists()


def test_long_documents_are_left_to_one_job(english, german, monkeypatch):
    monkeypatch.setattr(aligning, "MAX_INLINE_TOKENS", 10)
    assert load_alignment(english, german) is None
    assert load_alignment(german, english) is None
    assert Job.objects.count() == 1
    run_jobs()
    assert get_group_sides(load_alignment(english, german).groups) == GROUPS


def test_a_given_pairing_is_fixed_and_survives(english, german):
    store_sentence_groups(german, english, [Group((0, 1), (0,)), Group((2, 3, 4), (1, 2, 3, 4))])
    realign_sentences(store.get_or_create_pair(english, german))
    groups = load_alignment(english, german).groups
    assert get_group_sides(groups) == [((0,), (0, 1)), ((1, 2, 3, 4), (2, 3, 4)), ((), (5,))]
    assert all(group.fixed for group in groups)


def test_a_crossing_pairing_is_refused(pair):
    with pytest.raises(InputError, match="out of order"):
        store_sentence_groups(pair.source, pair.target, [Group((0,), (1,)), Group((1,), (0,))])


def test_words_are_aligned_by_one_job(english, german):
    assert ensure_word_alignment(english, german).state == "running"
    assert ensure_word_alignment(german, english).state == "running"
    assert Job.objects.count() == 1
    run_jobs()
    assert ensure_word_alignment(english, german).state == "ready"
    alignment = load_alignment(english, german)
    assert alignment.has_all_links
    assert {ANNA, MADRID, TOMAS} <= set(alignment.links)
    assert load_alignment(german, english).targets_by_position[18] == [21]


def test_a_failed_job_says_why_and_waits_to_be_retried(pair, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("PARCOR_WORD_MODEL", str(tmp_path))
        ensure_word_alignment(pair.source, pair.target)
        run_jobs()
    status = ensure_word_alignment(pair.source, pair.target)
    assert status.state == "failed"
    assert "lacks config.json" in status.message
    assert load_alignment(pair.source, pair.target).links == []
    retry_job(status.job)
    run_jobs()
    assert ensure_word_alignment(pair.source, pair.target).state == "ready"
    assert Job.objects.count() == 1


def test_a_correction_drops_only_its_own_links(pair):
    align_fully(pair.source, pair.target)
    corrections.regroup_sentences(pair, get_group_ids(pair)[:1])
    assert load_alignment(pair.source, pair.target).has_all_links
    corrections.regroup_sentences(pair, get_group_ids(pair)[1:2], (1, 1))
    realign_sentences(pair)
    links = load_alignment(pair.source, pair.target).links
    assert (ANNA in links, MADRID in links, TOMAS in links) == (True, False, True)
    assert ensure_word_alignment(pair.source, pair.target).state == "running"
    run_jobs()
    assert MADRID in load_alignment(pair.source, pair.target).links


@pytest.mark.parametrize(("module", "name"), [(sentences, "align_sentences"), (words, "align_groups")])
def test_a_correction_made_while_an_aligner_runs_is_kept(pair, monkeypatch, module, name):
    aligner = getattr(module, name)

    def correct_then_align(*args, **options):
        monkeypatch.setattr(module, name, aligner)
        corrections.regroup_sentences(
            store.get_or_create_pair(pair.source, pair.target), get_group_ids(pair)[1:2], (0, 1)
        )
        return aligner(*args, **options)

    monkeypatch.setattr(module, name, correct_then_align)
    realign_sentences(pair)
    alignment = align_fully(pair.source, pair.target)
    assert get_group_sides(alignment.groups)[1:3] == [((), (1,)), ((1,), (2,))]
    assert alignment.has_all_links
    assert MADRID not in alignment.links


def test_manual_links_survive_regrouping(pair):
    bounds = {"source_start": 0, "source_end": 1, "target_start": 0, "target_end": 0}
    OwnWordLinks.objects.create(pair=pair, **bounds, links="[[0,2]]", imported=False)
    corrections.regroup_sentences(pair, get_group_ids(pair)[:2])
    alignment = align_fully(pair.source, pair.target)
    assert alignment.targets_by_position[0] == [2]
    assert MADRID in alignment.links


def test_a_job_reports_a_deleted_document(pair):
    job = ensure_word_alignment(pair.source, pair.target).job
    pair.target.delete()
    run_jobs()
    job.refresh_from_db()
    assert "deleted" in job.report[0]["text"]


@register_task("tests.count_pending_groups")
def count_pending_groups(job, progress):
    pending_count = SentenceGroup.objects.filter(links="").count()
    return [{"kind": "note", "text": f"{pending_count} groups wait"}]


@pytest.mark.django_db(transaction=True)
def test_a_word_job_yields_to_other_jobs_between_batches(project, pair, monkeypatch):
    monkeypatch.setattr(aligning, "GROUP_BATCH_SIZE", 2)
    long_job = ensure_word_alignment(pair.source, pair.target).job
    short_job = start_job(count_pending_groups, project=project, user=None, title="Short")
    call_command("db_worker", batch=True, startup_delay=False, reload=False, verbosity=0)
    assert Job.objects.get(pk=short_job.pk).report[0]["text"] == "3 groups wait"
    assert Job.objects.get(pk=long_job.pk).state == "done"
    assert {ANNA, MADRID, TOMAS} <= set(load_alignment(pair.source, pair.target).links)
