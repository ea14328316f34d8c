"""Transformer models, downloaded from Hugging Face on first use."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from corpus.errors import InputError
from corpus.pipeline.model_loader import ModelLoader, ModelT
from corpus.pipeline.transformer import MODEL_FILES


@dataclass(frozen=True, kw_only=True)
class HubModelLoader(ModelLoader[ModelT]):
    repository: str
    revision: str
    # As shown in the progress message, such as "480 MB".
    size: str
    # The subdirectory of the cache directory that holds the model's directory.
    cache_subdirectory: str
    # Constructs the model from its directory.
    build: Callable[[Path], ModelT]

    def get_model_name(self) -> str:
        return self.repository

    def get_cache_path(self) -> Path:
        return Path(self.cache_subdirectory, f"{self.repository.partition('/')[2]}-{self.revision[:8]}")

    def download_files(self, temporary_directory: Path) -> Path:
        from huggingface_hub import hf_hub_download  # Slow to import.

        for file_name in MODEL_FILES:
            hf_hub_download(self.repository, file_name, revision=self.revision, local_dir=temporary_directory)
        return temporary_directory

    def read_model(self, location: str, remedy: str) -> ModelT:
        directory = Path(location).expanduser()
        if missing_files := [name for name in MODEL_FILES if not (directory / name).is_file()]:
            raise InputError(f"the {self.title} in {directory} lacks {', '.join(missing_files)}; {remedy}")
        try:
            return self.build(directory)
        except Exception as error:  # tokenizers raises plain Exception.
            raise InputError(
                f"the {self.title} in {directory} could not be loaded: {self.describe_error(error)}; {remedy}"
            ) from error

    def describe_download(self) -> str:
        return f"Downloading the {self.title} ({self.size}, only this once)"

    def describe_manual_install(self) -> str:
        return f"put {', '.join(MODEL_FILES)} in a folder"

    def describe_error(self, error: BaseException) -> str:
        # huggingface_hub wraps the cause in general advice.
        cause = error.__cause__ or error
        return str(cause).strip().partition("\n")[0].rstrip(".") or type(cause).__name__
