import os
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from annotator.jobs.services.queue import run_job

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("is_production", [True, False])
def test_check_deploy_is_clean_with_the_documented_settings(tmp_path, is_production):
    page = (ROOT / "docs/deployment.md").read_text()
    documented = dict(re.findall(r"^(PARCOR_URL|PARCOR_SECRET_KEY|DATABASE_URL)=(.+)$", page, re.MULTILINE))
    assert len(documented) == 3
    # The check opens no connection, so the documented server is swapped for a socket that does not exist.
    documented["DATABASE_URL"] = f"postgres://parcor@{str(tmp_path).replace('/', '%2F')}/parcor"
    environment = os.environ | {"PARCOR_HOME": str(tmp_path)} | (documented if is_production else {})
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode == 0) == is_production, result.stderr


def test_health_needs_no_sign_in_and_tells_of_stalled_jobs(db, client):
    run_job.enqueue(1)
    assert client.get("/health/").json() == {
        "status": "ok",
        "database": "ok",
        "jobs": "ok",
        "backup": "none",
        "backup_age_seconds": None,
    }
    DBTaskResult.objects.update(enqueued_at=timezone.now() - timedelta(minutes=6))
    assert client.get("/health/").json()["jobs"] == "stalled"


def test_health_fails_without_the_database(db, client):
    def refuse(*_):
        raise OperationalError("secret details")

    with connection.execute_wrapper(refuse):
        response = client.get("/health/")
    assert (response.status_code, response.json()) == (503, {"status": "down", "database": "down"})


def test_hsts_covers_this_host_alone(tmp_path):
    code = (
        "from django.test import Client;"
        "print(Client().get('/sign-in/', secure=True, SERVER_NAME='localhost')['Strict-Transport-Security'])"
    )
    variables = {"PARCOR_HOME": str(tmp_path), "PARCOR_URL": "https://localhost", "DATABASE_URL": ""}
    command = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-c", code]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert result.stdout == "max-age=31536000\n"
