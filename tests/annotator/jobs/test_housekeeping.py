from datetime import timedelta

import pytest
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks_db.models import DBTaskResult

from annotator.jobs.models import Job, JobState
from annotator.jobs.registry import register_task
from annotator.jobs.services.housekeeping import prune_jobs, requeue_lost_jobs
from annotator.jobs.services.queue import start_job
from tests.support.builders import run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


@register_task("tests.create_result_file")
def create_result_file(job, progress):
    job.files.create(name="result.txt", content=b"done", is_result=True)
    return []


def get_past_time(**duration):
    return timezone.now() - timedelta(**duration)


def drain_queue():
    call_command("db_worker", batch=True, startup_delay=False, reload=False, verbosity=0)


@pytest.fixture
def job(project, lead):
    return start_job(create_result_file, project=project, user=lead, title="Test", uploads=[("upload", b"x")])


@pytest.mark.parametrize("status", ["RUNNING", "FAILED", None])
def test_a_job_whose_task_was_lost_is_requeued(job, status):
    """The worker died after claiming the task, the task failed at once, or a backup was restored."""
    if status:
        DBTaskResult.objects.update(status=status, started_at=get_past_time(minutes=2))
    else:
        DBTaskResult.objects.all().delete()
    requeue_lost_jobs()
    requeue_lost_jobs()
    assert DBTaskResult.objects.ready().count() == 1
    drain_queue()
    assert Job.objects.get().state == JobState.DONE


@pytest.mark.parametrize("status", ["READY", "RUNNING"])
def test_a_job_with_a_live_queue_entry_is_not_requeued(job, status):
    DBTaskResult.objects.update(status=status, started_at=timezone.now())
    requeue_lost_jobs()
    assert DBTaskResult.objects.count() == 1


def test_a_job_whose_worker_died_midway_is_reported_and_can_be_retried(job, lead, client_of):
    DBTaskResult.objects.update(status="RUNNING", started_at=get_past_time(minutes=2))
    Job.objects.update(state=JobState.RUNNING, heartbeat_at=get_past_time(minutes=2))
    client = client_of(lead)
    assert "was interrupted" in client.get(job.get_absolute_url()).text
    client.post(f"/jobs/{job.pk}/retry/")
    drain_queue()
    assert client.get(f"/jobs/{job.pk}/result/").getvalue() == b"done"


def test_tasks_then_downloads_then_jobs_are_pruned(job, lead, client_of):
    drain_queue()

    def count_rows_after(days):
        DBTaskResult.objects.update(finished_at=get_past_time(days=days))
        Job.objects.update(heartbeat_at=get_past_time(days=days))
        prune_jobs()
        return DBTaskResult.objects.count(), job.files.count(), Job.objects.count()

    assert [count_rows_after(days) for days in (0, 2, 8)] == [(1, 1, 1), (0, 1, 1), (0, 0, 1)]
    assert "The download was removed" in client_of(lead).get(job.get_absolute_url()).text
    assert count_rows_after(91) == (0, 0, 0)


def test_a_retried_job_is_not_pruned_while_it_waits(job):
    Job.objects.update(heartbeat_at=get_past_time(days=100))
    prune_jobs()
    run_jobs()
    assert Job.objects.get().state == JobState.DONE


def test_the_worker_runs_these_periodic_tasks():
    assert {prune_jobs, requeue_lost_jobs} <= set(map(import_string, settings.HOUSEKEEPING))
