import subprocess
import sys

from corpus.temporary import create_temporary_directory, remove_abandoned_directories

HOLD_DIRECTORY = """
import sys
from pathlib import Path
from corpus.temporary import create_temporary_directory
with create_temporary_directory(Path(sys.argv[1]), ".draft-") as directory:
    (directory / "partial").touch()
    print(flush=True)
    sys.stdin.read()
"""


def test_a_directory_is_removed_once_its_process_is_killed_and_not_before(tmp_path):
    (tmp_path / ".unrelated").mkdir()
    command = [sys.executable, "-c", HOLD_DIRECTORY, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        remove_abandoned_directories(tmp_path, ".draft-")
        process.kill()
    assert len(list(tmp_path.rglob("partial"))) == 1
    with create_temporary_directory(tmp_path, ".draft-"):
        assert not list(tmp_path.rglob("partial"))
    assert list(tmp_path.iterdir()) == [tmp_path / ".unrelated"]
