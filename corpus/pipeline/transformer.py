"""The forward pass of BERT and RoBERTa models, in NumPy."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
ROBERTA_MODEL_TYPES = ("roberta", "xlm-roberta", "camembert")
VOCABULARY_ROWS = 8192

Vectors = NDArray[np.float32]


class Transformer:
    def __init__(self, directory: Path, *, layers: int | None = None) -> None:
        """Load the model's files. With `layers`, only that many leading layers are loaded and run."""
        config = json.loads((directory / "config.json").read_bytes())
        if config["model_type"] not in ("bert", *ROBERTA_MODEL_TYPES) or config["hidden_act"] != "gelu":
            raise ValueError(f"it is not a BERT model with GELU: model_type is {config['model_type']!r}")
        self._head_count: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        # RoBERTa's position ids start after its padding token's id.
        self._first_position: int = (
            config["pad_token_id"] + 1 if config["model_type"] in ROBERTA_MODEL_TYPES else 0
        )
        self.tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True
        self.start_token_id, self.end_token_id = self.tokenizer.encode("").ids

        weights_file: Any = safe_open(directory / "model.safetensors", framework="numpy")
        stored_names = weights_file.keys()
        stored_name_by_name = {
            name.removeprefix("bert.").removeprefix("roberta."): name for name in stored_names
        }
        # The embedding matrix is most of the file. It stays on disk, and only the rows in use are read.
        self._embeddings = weights_file.get_slice(
            stored_name_by_name.pop("embeddings.word_embeddings.weight")
        )
        self._layers = [f"encoder.layer.{index}." for index in range(config["num_hidden_layers"])][:layers]
        self._weights: dict[str, Vectors] = {
            name: weights_file.get_tensor(stored_name).astype(np.float32, copy=False)
            for name, stored_name in stored_name_by_name.items()
            if name.startswith(("embeddings.", "lm_head.", *self._layers))
        }
        # This pass also makes a model with missing weights fail at load time.
        self.hidden_size: int = self.forward([[self.start_token_id, self.end_token_id]]).shape[1]

    def forward(self, texts: Sequence[Sequence[int]], output_rows: list[int] | None = None) -> Vectors:
        """Return the last layer's hidden state of each piece, or only of the row indices `output_rows`.

        `texts` are lists of piece ids. They are concatenated, so nothing is padded.
        """
        lengths = [len(text) for text in texts]
        embeddings = {piece: self._embeddings[piece : piece + 1][0] for piece in set().union(*texts)}
        states = np.array([embeddings[piece] for text in texts for piece in text], dtype=np.float32)
        positions = np.concatenate([np.arange(length) for length in lengths]) + self._first_position
        states += self._weights["embeddings.position_embeddings.weight"][positions]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalize(states, "embeddings.LayerNorm")
        for layer in self._layers:
            attended = self._attend(states, lengths, layer)
            if output_rows is not None and layer == self._layers[-1]:
                states, attended = states[output_rows], attended[output_rows]
            states += self._apply_dense(attended, f"{layer}attention.output.dense")
            states = self._normalize(states, f"{layer}attention.output.LayerNorm")
            intermediate = _gelu(self._apply_dense(states, f"{layer}intermediate.dense"))
            states += self._apply_dense(intermediate, f"{layer}output.dense")
            states = self._normalize(states, f"{layer}output.LayerNorm")
        return states

    def score_pieces(self, states: Vectors, pieces: Sequence[int]) -> Vectors:
        """Return the log probability of each of `pieces` for each of the last layer's `states`."""
        states = self._normalize(_gelu(self._apply_dense(states, "lm_head.dense")), "lm_head.layer_norm")
        bias = self._weights["lm_head.bias"]
        log_normalizer = np.full(len(states), -np.inf, dtype=np.float32)
        for start in range(0, len(bias), VOCABULARY_ROWS):
            end = min(start + VOCABULARY_ROWS, len(bias))
            scores = states @ self._embeddings[start:end].astype(np.float32, copy=False).T + bias[start:end]
            max_scores = scores.max(axis=1)
            log_normalizer = np.logaddexp(
                log_normalizer, max_scores + np.log(np.exp(scores - max_scores[:, None]).sum(axis=1))
            )
        embeddings = np.array([self._embeddings[piece : piece + 1][0] for piece in pieces], dtype=np.float32)
        return np.asarray(states @ embeddings.T + bias[list(pieces)] - log_normalizer[:, None])

    def _attend(self, states: Vectors, lengths: list[int], layer: str) -> Vectors:
        projections = [
            self._apply_dense(states, f"{layer}attention.self.{name}") for name in ("query", "key", "value")
        ]
        projections[0] *= (states.shape[1] // self._head_count) ** -0.5
        attended = np.empty_like(states)
        start = 0
        for length, equal_lengths in groupby(lengths):
            text_count = len(list(equal_lengths))
            end = start + text_count * length
            query, key, value, result = (
                matrix[start:end].reshape(text_count, length, self._head_count, -1).swapaxes(1, 2)
                for matrix in (*projections, attended)
            )
            # Keys come first, because NumPy reduces faster across rows than along them.
            attention = key @ query.swapaxes(2, 3)
            attention -= attention.max(axis=2, keepdims=True)
            np.exp(attention, out=attention)
            attention /= attention.sum(axis=2, keepdims=True)
            result[:] = attention.swapaxes(2, 3) @ value
            start = end
        return attended

    def _apply_dense(self, states: Vectors, name: str) -> Vectors:
        result = states @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _normalize(self, states: Vectors, name: str) -> Vectors:
        states -= states.mean(axis=1, keepdims=True)
        states /= np.sqrt(np.vecdot(states, states) / states.shape[1] + self._epsilon)[:, None]
        states *= self._weights[f"{name}.weight"]
        states += self._weights[f"{name}.bias"]
        return states


def _gelu(values: Vectors) -> Vectors:
    """Apply GELU in place. The tanh approximation is within 0.001 of the exact one, and much faster."""
    # Blocks of 64 rows fit in the CPU cache.
    for start in range(0, len(values), 64):
        rows = values[start : start + 64]
        gate = rows * rows
        gate *= 0.0356774081
        gate += 0.7978845608
        gate *= rows
        np.tanh(gate, out=gate)
        gate += 1
        gate *= 0.5
        rows *= gate
    return values
