"""English-French examples, and language models small enough for tests."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from corpus.translation.parallel import Translation
from corpus.translation.prediction.masked import FORMS, GapPredictions

# Source, translation and links. "maison" is feminine, so "Il" is wrong.
HOUSE = [
    ("The house stands on a hill .", "La maison se trouve sur une colline .", "0-0 1-1 2-3 3-4 4-5 5-6 6-7"),
    ("It has a red roof .", "Il a un toit rouge .", "0-0 1-1 2-2 3-4 4-3 5-5"),
]


def parse_parallel_rows(rows):
    links = [[tuple(map(int, link.split("-"))) for link in row[2].split()] for row in rows]
    return [row[0].split() for row in rows], Translation([row[1].split() for row in rows], links)


def build_fake_reader(**probabilities):
    """Return a fake language model reader that gives these probabilities for every gap."""

    def read(passages, progress):
        count = sum(len(passage.requested_gaps) for passage in passages)
        row = np.log([probabilities.get(form, 1e-6) for form in FORMS])
        return GapPredictions(np.tile(row, (count, 1)).astype(np.float32), np.zeros((count, 4), np.float32))

    return read


def build_prediction_file(*, answers=True):
    """Gaps whose class follows from the English pronoun and the French verb."""
    kinds = [
        ("ils", "They sleep here .", "REPLACE_0 dorment ici ."),
        ("ce", "It is a game .", "REPLACE_0 est un jeu ."),
        ("OTHER", "We eat it .", "Nous REPLACE_2 mangeons ."),
    ]
    rows = []
    for name, source, target in kinds * 12:
        links = "0-0 1-2 2-1 3-3" if name == "OTHER" else "0-0 1-1 2-2 3-3"
        rows.append([name if answers else "", "mot" if answers else "", source, target, links])
    rows.insert(2, ["", "", "Good morning", "Bonjour", "0-0 1-0"])
    return "".join("\t".join(row) + "\n" for row in rows)


def write_masked_model(directory, *, favoured=None, size=8):
    """A RoBERTa with random weights, which fills every gap with `favoured` if that is given."""
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *(f"▁{form}" for form in FORMS), "▁Elle", "elle"]
    pieces += ["▁qu", "'", "il", "▁dort", "▁i", "▁ici"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.add_special_tokens(pieces[:5])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), trim_offsets=False)
    shapes = {
        "roberta.embeddings.word_embeddings.weight": (len(pieces), size),
        "roberta.embeddings.position_embeddings.weight": (514, size),
        "roberta.embeddings.token_type_embeddings.weight": (1, size),
        "lm_head.bias": (len(pieces),),
    }
    layer = "roberta.encoder.layer.0."
    dense = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for name in [*(layer + part for part in [*dense, "intermediate.dense", "output.dense"]), "lm_head.dense"]:
        shapes |= {f"{name}.weight": (size, size), f"{name}.bias": (size,)}
    for name in ["roberta.embeddings.", f"{layer}attention.output.", f"{layer}output."]:
        shapes |= {f"{name}LayerNorm.weight": (size,), f"{name}LayerNorm.bias": (size,)}
    shapes |= {"lm_head.layer_norm.weight": (size,), "lm_head.layer_norm.bias": (size,)}
    random_generator = np.random.default_rng(0)
    weights = {
        name: random_generator.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()
    }
    if favoured:
        weights["lm_head.bias"][pieces.index(f"▁{favoured}")] = 30
    config = {"model_type": "xlm-roberta", "hidden_act": "gelu", "pad_token_id": 1, "layer_norm_eps": 1e-5}
    directory.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(directory / "tokenizer.json"))
    save_file(weights, directory / "model.safetensors")
    (directory / "config.json").write_text(
        json.dumps(config | {"num_attention_heads": 1, "num_hidden_layers": 1})
    )
    return pieces, weights
