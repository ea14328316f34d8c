import shutil

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from corpus.errors import InputError
from corpus.pipeline.alignment.model import load_encoder
from corpus.pipeline.alignment.words import align_words
from tests.support.alignment_fixtures import write_word_model
from tests.support.alignment_metrics import compute_error_rate, load_hansards


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("PARCOR_WORD_MODEL", str(tmp_path / "model"))
    return write_word_model(tmp_path / "model")


def compute_reference_vectors(weights, pieces):
    """One text, one head at a time, with the exact GELU."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    tables = [weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")]
    x = norm(tables[0][[0, *pieces, 1]] + tables[1][: len(pieces) + 2] + tables[2][0], "embeddings")
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        parts = (
            np.hsplit(dense(x, f"{layer}.attention.self.{name}"), 4) for name in ("query", "key", "value")
        )
        heads = np.hstack([softmax(q @ k.T / 8**0.5, axis=1) @ v for q, k, v in zip(*parts, strict=True)])
        x = norm(x + dense(heads, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        x = norm(x + dense(inner * (1 + erf(inner / 2**0.5)) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return x[1:-1]


def test_batched_vectors_are_those_of_the_plain_formulas(model):
    texts = [[5, 9, 7], [40], [8, 8, 30], list(range(10, 210))]
    for text, vectors in zip(texts, load_encoder().embed(texts), strict=True):
        np.testing.assert_allclose(
            vectors, compute_reference_vectors(load_file(model / "model.safetensors"), text), atol=1e-3
        )


def test_links_join_words_and_not_pieces(model):
    pairs = [(["Annas", "\u200b", "Madrid"], ["madrid", "annas"]), ([], ["1"]), (["\u200b"], ["1"])]
    assert align_words(pairs) == [[(0, 1), (2, 0)], [], []]


@pytest.mark.parametrize("length", [201, 351, 1500])
def test_overlong_sentences_align_to_the_end(model, length):
    words = list(map(str, range(length)))
    assert align_words([(words, words[30:])]) == [[(index + 30, index) for index in range(length - 30)]]


def test_a_failed_download_leaves_nothing_and_can_be_retried(model, tmp_path, monkeypatch):
    monkeypatch.delenv("PARCOR_WORD_MODEL")
    monkeypatch.setenv("PARCOR_CACHE", str(tmp_path / "cache"))
    failures = [OSError("No space left on device")]

    def download(repository, name, *, revision, local_dir):
        local_dir.mkdir(exist_ok=True)
        shutil.copy(model / name, local_dir)
        if name == "model.safetensors" and failures:
            raise failures.pop()

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(InputError, match="could not be downloaded: No space left on device"):
        load_encoder()
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file() and path.name != ".lock"]
    assert align_words([(["1", "2"], ["2", "1"])]) == [[(0, 1), (1, 0)]]


def test_a_damaged_model_is_named(model):
    (model / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match=r"could not be loaded: .*; correct or unset PARCOR_WORD_MODEL"):
        load_encoder()


def test_hansards(real_data):
    assert compute_error_rate(load_hansards(real_data)) <= 6
