import numpy as np
import pytest
from scipy.special import erf, log_softmax, softmax

from corpus.errors import InputError
from corpus.pipeline import transformer
from corpus.translation.prediction.masked import FORMS, MaskedModel, read_gaps
from corpus.translation.prediction.passages import Passage, build_passages
from corpus.translation.prediction.task import Bitext, PredictionTask, PronounGap
from tests.support.alignment_fixtures import write_word_model
from tests.support.french_fixtures import write_masked_model


def compute_reference_log_probabilities(weights, ids):
    """Log probabilities of every piece at every position, straight from the definition."""
    parameters = {
        name.removeprefix("roberta.").removeprefix("encoder.layer.0."): array
        for name, array in weights.items()
    }

    def dense(x, name):
        return x @ parameters[f"{name}.weight"].T + parameters[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * parameters[f"{name}.weight"] + parameters[f"{name}.bias"]

    def gelu(x):
        return x * (1 + erf(x / 2**0.5)) / 2

    words = parameters["embeddings.word_embeddings.weight"]
    x = words[ids] + parameters["embeddings.position_embeddings.weight"][2 : 2 + len(ids)]
    x = norm(x + parameters["embeddings.token_type_embeddings.weight"], "embeddings.LayerNorm")
    query, key, value = (dense(x, f"attention.self.{part}") for part in ("query", "key", "value"))
    mixed = softmax(query @ key.T / x.shape[1] ** 0.5, axis=1) @ value
    x = norm(x + dense(mixed, "attention.output.dense"), "attention.output.LayerNorm")
    x = norm(x + dense(gelu(dense(x, "intermediate.dense")), "output.dense"), "output.LayerNorm")
    x = norm(gelu(dense(x, "lm_head.dense")), "lm_head.layer_norm")
    return log_softmax(x @ words.T + parameters["lm_head.bias"], axis=1)


def test_probabilities_are_those_of_the_definition(tmp_path, monkeypatch):
    monkeypatch.setattr(transformer, "VOCABULARY_ROWS", 7)
    pieces, weights = write_masked_model(tmp_path)
    passages = [Passage("il dort", (0,), (0,)), Passage("il qu'il dort ici", (0, 6), (6,))]
    read = MaskedModel(tmp_path).read(passages).forms[:, FORMS.index("elle")]
    texts = [("<s> <mask> ▁dort </s>", 1), ("<s> <mask> ▁qu ' <mask> ▁dort ▁ici </s>", 4)]
    spellings = [pieces.index(piece) for piece in ("▁elle", "▁Elle", "elle")]
    rows = [
        compute_reference_log_probabilities(weights, [pieces.index(piece) for piece in text.split()])[index]
        for text, index in texts
    ]
    assert read == pytest.approx([np.log(np.exp(row[spellings]).sum()) for row in rows], abs=0.01)


def test_a_passage_longer_than_the_model_takes_is_read_around_each_gap(tmp_path):
    write_masked_model(tmp_path)
    text = "il" + " dort" * 700 + " il"
    gaps = (0, len(text) - 2)
    assert MaskedModel(tmp_path).read([Passage(text, gaps, gaps)]).forms.shape == (2, len(FORMS))


def test_a_model_of_another_kind_is_refused(tmp_path, monkeypatch):
    write_word_model(tmp_path)
    monkeypatch.setenv("PARCOR_PRONOUN_MODEL", str(tmp_path))
    with pytest.raises(InputError, match=r"not a masked language model.*PARCOR_PRONOUN_MODEL"):
        read_gaps([])


def build_passage_texts(lines, gaps, starts=(), **options):
    target = [line.split() for line in lines]
    text = Bitext(source=target, target=target, links=[[] for _ in lines], document_starts=[*starts])
    task = PredictionTask(text, [PronounGap(line, 0, index) for line, index in gaps])
    return [passage.text for passage in build_passages(task, task.gaps, **options)]


def test_history_is_two_sentences_within_the_document_with_every_gap_hidden():
    lines = ["Un .", "Deux .", "Elles dorment .", "Dort -elle , l&apos; amie ?", "Elle dort ."]
    assert build_passage_texts(lines, [(2, 0), (3, 1), (4, 0)], [0, 4]) == [
        "Un. Deux. il dorment.",
        "Deux. il dorment. Dort-il, l'amie ?",
        "il dort.",
    ]


def test_the_elision_before_a_masked_pronoun_does_not_reveal_it():
    masculine, feminine = (
        build_passage_texts([line], [(0, 1)], mask_elision=True) for line in ("s' il dort", "si elle dort")
    )
    assert masculine == feminine
