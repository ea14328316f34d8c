"""Downloading pretrained models into the user's cache, and loading each once per process."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from platformdirs import user_cache_path

from corpus.errors import InputError
from corpus.progress import Progress, ignore_progress
from corpus.temporary import create_temporary_directory, remove_abandoned_directories

# The name prefix of the temporary directories that models are downloaded into.
DOWNLOAD_PREFIX = ".download"

ModelT = TypeVar("ModelT")


def get_cache_directory() -> Path:
    """Return `PARCOR_CACHE`, or else the user's cache directory. It may not exist yet."""
    override = os.environ.get("PARCOR_CACHE")
    if override:
        return Path(override).expanduser()
    return user_cache_path("parcor-annotator", appauthor=False)


@dataclass(frozen=True, kw_only=True)
class ModelLoader(ABC, Generic[ModelT]):
    """Locates, downloads and memoizes one model. A subclass supplies the repository and the file format."""

    # The model's name in messages.
    title: str
    # The environment variable that names a local model to use instead of the download.
    setting: str
    _models_by_location: dict[str, ModelT] = field(default_factory=dict)

    def load(self, progress: Progress = ignore_progress) -> ModelT:
        """Return the model, downloading it on first use. Raise InputError, with a remedy, on failure."""
        if location := os.environ.get(self.setting):
            return self._read_once(location, remedy=f"correct or unset {self.setting}")
        directory = get_cache_directory() / self.get_cache_path()
        remove_abandoned_directories(directory.parent, DOWNLOAD_PREFIX)
        if not directory.is_dir():
            progress(0, self.describe_download())
            try:
                self.download(directory)
            except Exception as error:  # The download libraries' errors share no base class.
                raise InputError(
                    f"the {self.title} {self.get_model_name()} could not be downloaded: "
                    f"{self.describe_error(error)}. "
                    f"Try again, or {self.describe_manual_install()} and name it in {self.setting}"
                ) from error
        if str(directory) not in self._models_by_location:
            progress(0, f"Loading the {self.title}")
        return self._read_once(str(directory), remedy="delete that folder to download it again")

    def download(self, directory: Path) -> None:
        """Create `directory` atomically with the model's files, unless another process does so first."""
        from filelock import FileLock  # Imported here because it loads asyncio, which is slow.

        directory.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(directory.with_name(".lock")):
            if not directory.is_dir():
                with create_temporary_directory(directory.parent, DOWNLOAD_PREFIX) as temporary_directory:
                    self.download_files(temporary_directory).rename(directory)

    def _read_once(self, location: str, *, remedy: str) -> ModelT:
        if location not in self._models_by_location:
            self._models_by_location[location] = self.read_model(location, remedy)
        return self._models_by_location[location]

    @abstractmethod
    def get_model_name(self) -> str:
        """Return the model's name in its repository."""

    @abstractmethod
    def get_cache_path(self) -> Path:
        """Return the model's directory, relative to the cache directory."""

    @abstractmethod
    def download_files(self, temporary_directory: Path) -> Path:
        """Download into `temporary_directory`, and return the directory there that holds the model."""

    @abstractmethod
    def read_model(self, location: str, remedy: str) -> ModelT:
        """Return the model at `location`, or raise an InputError that includes `remedy`."""

    @abstractmethod
    def describe_download(self) -> str:
        """Return the progress message for the download."""

    @abstractmethod
    def describe_manual_install(self) -> str:
        """Return an imperative phrase that says how to obtain the model without this loader."""

    @abstractmethod
    def describe_error(self, error: BaseException) -> str:
        """Return the cause of a library's `error` on one line."""
