import doctest
import re
import shlex
from pathlib import Path

from django.core.management import call_command

from annotator.demo.services import add_demo

PAGE = Path(__file__).parents[3] / "docs" / "library.md"


def test_the_examples_run_as_printed(db, tmp_path, monkeypatch):
    add_demo()
    monkeypatch.chdir(tmp_path)
    [command] = re.findall(r"^parcor (.+)$", PAGE.read_text("utf-8"), re.MULTILINE)
    call_command(*shlex.split(command))
    failure_count, example_count = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert failure_count == 0
    assert example_count > 20
