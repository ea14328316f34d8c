"""The data directory of this installation."""

import os
import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs import user_data_path


def get_home_directory() -> Path:
    directory = Path(os.environ.get("PARCOR_HOME") or user_data_path("parcor")).expanduser().absolute()
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return directory


def get_or_create_secret_key(home: Path) -> str:
    """Return the installation's key, which is created on first use and readable only by its owner."""
    path = home / "secret-key"
    if not path.exists():
        with NamedTemporaryFile("w", dir=home, delete=False) as temporary_file:
            temporary_file.write(secrets.token_urlsafe(50))
        Path(temporary_file.name).replace(path)
    return path.read_text().strip()
