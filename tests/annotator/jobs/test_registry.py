from importlib import import_module

import pytest

from annotator.jobs.models import JobState
from annotator.jobs.registry import get_task_function, get_task_name, register_task
from annotator.jobs.selectors import find_jobs
from annotator.jobs.services.queue import start_job
from tests.support.builders import run_jobs


@register_task("tests.echo_arguments")
def echo_arguments(job, progress, **arguments):
    return [{"kind": "note", "text": str(arguments)}]


def test_a_name_is_registered_only_once():
    with pytest.raises(ValueError, match="already registered"):
        register_task("tests.echo_arguments")(lambda job, progress: [])


def test_a_job_of_an_unknown_task_fails_with_the_name(project):
    job = start_job("tests.removed", project=project, user=None, title="Test")
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.message) == (JobState.FAILED, "this release has no task named 'tests.removed'")


def test_jobs_are_found_by_task_and_arguments(project):
    older_job, newer_job, _ = (
        start_job(task, project=project, user=None, title="Test", arguments={"size": size, "ids": [1, 2]})
        for task, size in ((echo_arguments, 1), ("tests.echo_arguments", 2), ("tests.other", 1))
    )
    assert list(find_jobs(project, echo_arguments, ids=[1, 2])) == [newer_job, older_job]
    assert list(find_jobs(project, "tests.echo_arguments", size=1)) == [older_job]


def test_an_unregistered_function_is_rejected(project):
    with pytest.raises(ValueError, match="is not a task"):
        start_job(lambda job, progress: [], project=project, user=None, title="Test")


def test_every_migrated_name_is_registered():
    migration = import_module("annotator.jobs.migrations.0004_replace_import_paths")
    task_names = list(migration.TASK_NAMES_BY_IMPORT_PATH.values())
    assert [get_task_name(get_task_function(task_name)) for task_name in task_names] == task_names
