import threading
import time

import pytest
from django.db import connection

from annotator.accounts.services import create_api_token
from annotator.alignments.services.store import get_or_create_pair
from annotator.annotations.services.store import add_document
from annotator.bin.services import delete_permanently, move_to_trash, restore_entry
from annotator.jobs.models import Job, JobState
from annotator.jobs.registry import register_task
from annotator.jobs.services.queue import run_job, start_job
from annotator.projects.models import Project
from tests.support.api_client import ApiClient
from tests.support.builders import build_story, run_jobs

JOB_STARTED = threading.Event()


@register_task("tests.do_nothing")
def do_nothing(job, progress, **arguments):
    return []


@register_task("tests.import_during_deletion")
def import_during_deletion(job, progress, *, permanently):
    add_document(job.project, build_story())
    entry = move_to_trash(Project.objects.get(), job.started_by)
    if permanently:
        delete_permanently(entry)
    add_document(job.project, build_story(name="second"))
    return []


@register_task("tests.read_text_after_deletion")
def read_text_after_deletion(job, progress):
    move_to_trash(job.project.texts.get(), job.started_by)
    return [{"kind": "done", "text": job.project.texts.get().name}]


@register_task("tests.report_progress_until_cancelled")
def report_progress_until_cancelled(job, progress):
    JOB_STARTED.set()
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        progress(0.5, "Working")
        time.sleep(0.01)
    job.files.create(name="not cancelled", content=b"")
    return []


def queue_job(task, project, user, **arguments):
    return start_job(task, project=project, user=user, title="Test", arguments=arguments)


def test_deleting_a_project_cancels_its_import_and_says_so(project, lead, first, client_of, caplog):
    job = queue_job(import_during_deletion, project, lead, permanently=False)
    run_jobs()
    expected_message = "The job was cancelled because the project Talks was deleted."
    assert expected_message in client_of(lead).get(job.get_absolute_url()).text
    assert client_of(lead).get(f"/jobs/{job.pk}/progress/").json()["active"] is False
    status = ApiClient(create_api_token(lead, "tests"))("get", f"jobs/{job.pk}/")
    assert (status["active"], status["failed"], status["cancelled"]) == (False, True, True)
    assert client_of(first).get(job.get_absolute_url()).status_code == 404
    assert client_of(lead).post(f"/jobs/{job.pk}/retry/").status_code == 404
    assert not caplog.records


def test_a_job_that_is_deleted_with_its_project_ends_without_an_error(project, lead, caplog):
    queue_job(import_during_deletion, project, lead, permanently=True)
    run_jobs()
    assert (Job.objects.count(), Project._base_manager.count(), caplog.records) == (0, 0, [])


def test_a_restore_restarts_automatic_jobs_and_lets_a_lead_retry_the_others(project, lead, client_of):
    jobs = [queue_job(do_nothing, project, user) for user in (None, lead)]
    entry = move_to_trash(project, lead)
    run_job.call(jobs[0].pk)
    assert set(Job.objects.values_list("state", flat=True)) == {JobState.CANCELLED}
    restore_entry(entry)
    run_jobs()
    assert [Job.objects.get(pk=job.pk).state for job in jobs] == [JobState.DONE, JobState.CANCELLED]
    client_of(lead).post(f"/jobs/{jobs[1].pk}/retry/")
    run_jobs()
    assert Job.objects.get(pk=jobs[1].pk).state == JobState.DONE


def test_deleting_a_text_cancels_only_the_jobs_on_it(project, document, lead):
    pair = get_or_create_pair(document, add_document(project, build_story(language="de")))
    other_document = add_document(project, build_story(name="other"))
    job_arguments = [
        {"document_id": document.pk},
        {"pair_id": pair.pk},
        {"document_id": other_document.pk},
        {},
    ]
    jobs = [queue_job(do_nothing, project, lead, **arguments) for arguments in job_arguments]
    move_to_trash(document.text, lead)
    run_jobs()
    states = [Job.objects.get(pk=job.pk).state for job in jobs]
    assert states == [JobState.CANCELLED, JobState.CANCELLED, JobState.DONE, JobState.DONE]


def test_a_job_over_the_project_that_fails_on_a_deleted_text_is_cancelled(project, document, lead):
    queue_job(read_text_after_deletion, project, lead)
    run_jobs()
    assert Job.objects.get().message.startswith("The job was cancelled because the text story was deleted.")


@pytest.mark.django_db(transaction=True)
def test_a_running_job_stops_at_its_next_progress_report(project, lead):
    job = queue_job(report_progress_until_cancelled, project, lead)
    worker = threading.Thread(target=lambda: (run_job.call(job.pk), connection.close()))
    worker.start()
    assert JOB_STARTED.wait(30)
    move_to_trash(project, lead)
    worker.join()
    assert (Job.objects.get().state, job.files.count()) == (JobState.CANCELLED, 0)
