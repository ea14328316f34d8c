"""spaCy models, downloaded from conda-forge on first use.

spaCy and py-rattler are slow to import, so the functions that need them import them.
"""

import asyncio
import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from corpus.errors import InputError
from corpus.pipeline.languages import get_language_rules
from corpus.pipeline.model_loader import ModelLoader
from corpus.progress import Progress, ignore_progress

if TYPE_CHECKING:
    from spacy.language import Language

CHANNEL = "conda-forge"
MODEL_SERIES = "3.8"
DOWNLOAD_TIMEOUT_SECONDS = 900
# Nothing reads their output, and they take half of the time.
UNUSED_COMPONENTS = ("ner", "lemmatizer", "senter")


@dataclass(frozen=True, kw_only=True)
class SpacyModelLoader(ModelLoader["Language"]):
    # Such as "en_core_web_sm". Empty for a language that has no default model.
    model_name: str

    def get_model_name(self) -> str:
        return self.model_name

    def get_cache_path(self) -> Path:
        return Path("spacy", f"{self.model_name}-{MODEL_SERIES}")

    def download_files(self, temporary_directory: Path) -> Path:
        from rattler.package_streaming import extract

        download = _download_package(self.model_name, temporary_directory)
        archive_path = asyncio.run(asyncio.wait_for(download, DOWNLOAD_TIMEOUT_SECONDS))
        package_directory = temporary_directory / "package"
        extract(archive_path, package_directory)
        config_path = next(package_directory.glob(f"site-packages/{self.model_name}/*/config.cfg"), None)
        if config_path is None:
            raise InputError("the package holds no spaCy model")
        return config_path.parent

    def read_model(self, location: str, remedy: str) -> "Language":
        import spacy

        try:
            model = spacy.load(location, exclude=UNUSED_COMPONENTS)
        except (OSError, ValueError, ImportError) as error:
            raise InputError(
                f"the spaCy model {location} could not be loaded; {remedy}. {self.describe_error(error)}"
            ) from error
        if "parser" not in model.pipe_names:
            raise InputError(f"the spaCy model {location} has no parser; {remedy}")
        return model

    def describe_download(self) -> str:
        return f"Downloading the {self.title} {self.model_name}"

    def describe_manual_install(self) -> str:
        return "install a spaCy model yourself"

    def describe_error(self, error: BaseException) -> str:
        if isinstance(error, TimeoutError):
            return f"it took more than {DOWNLOAD_TIMEOUT_SECONDS // 60} minutes"
        return " ".join(str(error).split()).rstrip(".") or type(error).__name__


def load_spacy_model(language: str, progress: Progress = ignore_progress) -> "Language":
    """Return the spaCy pipeline that parses `language`, loaded once per process."""
    loader = get_spacy_loader(language)
    if not (loader.model_name or os.environ.get(loader.setting)):
        raise InputError(f"there is no parser for the language {language!r}; name one in {loader.setting}")
    return loader.load(progress)


@cache
def get_spacy_loader(language: str) -> SpacyModelLoader:
    rules = get_language_rules(language)
    return SpacyModelLoader(
        title="language model",
        setting=f"PARCOR_SPACY_MODEL_{language.upper()}",
        model_name=rules.model if rules else "",
    )


async def _download_package(model_name: str, directory: Path) -> Path:
    """Download the newest conda package of the model into `directory`, verify it, and return its path."""
    from rattler import Gateway
    from rattler.networking import Client
    from rattler.package_streaming import download_to_path

    match_spec = f"spacy-model-{model_name} {MODEL_SERIES}.*"
    gateway = Gateway(cache_dir=directory / "index")
    results = await gateway.query([CHANNEL], ["noarch"], [match_spec], recursive=False)
    records = [record for result in results for record in result if record.file_name.endswith(".conda")]
    if not records:
        raise InputError(f"{CHANNEL} has no package {match_spec}")
    record = max(records, key=lambda record: (record.version, record.build_number))
    archive_path = directory / Path(record.file_name).name
    await download_to_path(Client.default_client(), record.url, archive_path)
    with archive_path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").digest() != record.sha256:
            raise InputError("the file's SHA-256 is not the published one")
    return archive_path
