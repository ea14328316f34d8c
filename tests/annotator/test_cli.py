import os
import subprocess
import sys
import tomllib

import pytest

from tests.support.mmax_files import build_mmax_files, write_files
from tests.support.server import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def parcor(tmp_path):
    """Runs a command on a data directory that does not exist yet."""

    def run(*arguments, **variables):
        settings = {"PARCOR_HOME": str(tmp_path / "home"), "DATABASE_URL": ""} | variables
        command = [sys.executable, "-m", "manage", *arguments]
        return subprocess.run(command, env=os.environ | settings, capture_output=True, encoding="utf-8")

    return run


def test_redirected_output_is_utf_8_in_any_locale(tmp_path, parcor):
    directory = write_files(
        tmp_path / "EN", {path.replace("fox", "Bär"): text for path, text in build_mmax_files().items()}
    )
    (directory / "Bär.mmax").write_text("<p><words>Bär_words.xml</words></p>", "utf-8")
    result = parcor("import_mmax", directory, "--project", "Tales", PYTHONIOENCODING="cp1252")
    assert result.returncode == 0
    assert "Bär" in result.stdout


@pytest.mark.parametrize("command", ["--version", "version", "start --version"])
def test_the_version_is_this_products(command, parcor):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert parcor(*command.split()).stdout.strip() == project["version"]


@pytest.mark.parametrize(
    ("command", "expected_output"),
    [
        (
            "createsuperuser --noinput --username ida --email ida@example.org",
            "Superuser created successfully.",
        ),
        ("changepassword ida", "CommandError: user 'ida' does not exist"),
        ("axes_reset", "No attempts found."),
    ],
)
def test_account_commands_work_before_the_first_start(command, expected_output, parcor):
    result = parcor(*command.split())
    assert (result.stdout + result.stderr).strip() == expected_output
