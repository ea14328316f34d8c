"""Parallel text whose alignment is known, and a word model that is small enough to generate in a test."""

import json
import random

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

ENGLISH = [
    "Anna left Lisbon in 1998 .",
    "She took the night train to Madrid , and she slept badly .",
    "Her brother Tomas was waiting on platform 12 with two heavy suitcases .",
    "Why ?",
    "Nobody in Barcelona ever found out .",
]
GERMAN = [
    "Anna verließ Lissabon 1998 .",
    "Sie nahm den Nachtzug nach Madrid .",
    "Sie schlief schlecht .",
    "Ihr Bruder Tomas wartete mit zwei schweren Koffern an Gleis 12 .",
    "Warum ?",
    "Niemand in Barcelona hat es je erfahren .",
]
GROUPS = [((0,), (0,)), ((1,), (1, 2)), ((2,), (3,)), ((3,), (4,)), ((4,), (5,))]


def get_group_sides(groups):
    return [(group.source, group.target) for group in groups]


def generate_sentence_pairs(count, *, seed=0, shared=0.1):
    """Sentences in two invented languages with different alphabets, which share some rare words."""
    random_generator = random.Random(seed)

    def generate_word(letters):
        return "".join(random_generator.choices(letters, k=random_generator.randint(2, 9)))

    words = [(generate_word("abdeiklmnorstu"), generate_word("абвгдеиклмнорс")) for _ in range(3000)]
    words = [
        (source_word, source_word if index > 200 and random_generator.random() < shared else target_word)
        for index, (source_word, target_word) in enumerate(words)
    ]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    sentences = [
        random_generator.choices(words, weights, k=random_generator.randint(3, 30)) for _ in range(count)
    ]
    return [[" ".join(word[side] for word in sentence) + " ." for sentence in sentences] for side in (0, 1)]


def write_word_model(directory, *, size=32):
    """A BERT with random weights. Its layers are weak, so it links words that are spelled the same."""
    words = {word.lower() for line in ENGLISH + GERMAN for word in line.split()} | set(map(str, range(2000)))
    vocabulary = {
        word: index for index, word in enumerate(["[CLS]", "[SEP]", "[UNK]", "##s", *sorted(words)])
    }
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(strip_accents=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    random_generator = np.random.default_rng(0)
    weights = {
        "embeddings.word_embeddings.weight": random_generator.normal(0, 1, (len(vocabulary), size)),
        "embeddings.position_embeddings.weight": random_generator.normal(0, 0.05, (512, size)),
        "embeddings.token_type_embeddings.weight": random_generator.normal(0, 0.05, (2, size)),
    }
    norms = ["embeddings"]
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        for name, deviation in {
            "attention.self.query": 0.3,
            "attention.self.key": 0.3,
            "attention.self.value": 0.1,
            "attention.output.dense": 0.03,
            "intermediate.dense": 0.2,
            "output.dense": 0.03,
        }.items():
            weights[f"{layer}.{name}.weight"] = random_generator.normal(0, deviation, (size, size))
            weights[f"{layer}.{name}.bias"] = random_generator.normal(0, 0.02, size)
    for name in norms:
        weights[f"{name}.LayerNorm.weight"] = random_generator.normal(1, 0.05, size)
        weights[f"{name}.LayerNorm.bias"] = random_generator.normal(0, 0.02, size)
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "num_attention_heads": 4,
        "num_hidden_layers": 2,
        "layer_norm_eps": 1e-12,
    }
    directory.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(directory / "tokenizer.json"))
    save_file(
        {name: values.astype(np.float32) for name, values in weights.items()}, directory / "model.safetensors"
    )
    (directory / "config.json").write_text(json.dumps(config))
    return directory
