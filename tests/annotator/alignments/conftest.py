import pytest

from annotator.alignments.services.aligning import align_text
from annotator.alignments.services.store import get_or_create_pair
from annotator.texts.services import create_document
from tests.support.alignment_fixtures import ENGLISH, GERMAN, write_word_model
from tests.support.builders import build_tokens


@pytest.fixture(scope="session")
def model_directory(tmp_path_factory):
    return write_word_model(tmp_path_factory.mktemp("word-model"))


@pytest.fixture(autouse=True)
def _use_small_model(model_directory, monkeypatch):
    monkeypatch.setenv("PARCOR_WORD_MODEL", str(model_directory))


@pytest.fixture
def english(project):
    return create_document(project=project, name="trip", language="en", tokens=build_tokens(*ENGLISH))


@pytest.fixture
def german(project, english):
    return create_document(project=project, name="trip", language="de", tokens=build_tokens(*GERMAN))


@pytest.fixture
def pair(english, german):
    align_text(english.text)
    return get_or_create_pair(english, german)
