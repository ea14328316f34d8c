"""Temporary directories that a later run removes if their process was killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

_LOCK_NAME = ".lock"


@contextmanager
def create_temporary_directory(parent: Path, prefix: str) -> Iterator[Path]:
    """Yield an empty directory below `parent`, after removing the abandoned ones with this `prefix`."""
    from filelock import FileLock  # Slow to import, and most commands never need it.

    parent.mkdir(parents=True, exist_ok=True)
    remove_abandoned_directories(parent, prefix)
    # The operating system releases the lock when the process dies.
    with TemporaryDirectory(dir=parent, prefix=prefix) as name, FileLock(Path(name, _LOCK_NAME)):
        content_directory = Path(name, "content")
        content_directory.mkdir()
        yield content_directory


def remove_abandoned_directories(parent: Path, prefix: str) -> None:
    for directory in parent.glob(f"{prefix}*/"):
        from filelock import FileLock  # Slow to import, and usually no directory is left.

        # A directory in use raises filelock's Timeout, which is an OSError; so does one of another user.
        with suppress(OSError):
            with FileLock(directory / _LOCK_NAME, blocking=False):
                shutil.rmtree(directory, ignore_errors=True)
            # Windows cannot delete the lock file while it is held.
            directory.rmdir()
