"""The word aligner's model, fetched from Hugging Face on first use."""

from corpus.pipeline.alignment.encoder import WordEncoder
from corpus.pipeline.hub import HubModelLoader

MODEL = HubModelLoader(
    title="word alignment model",
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    size="480 MB",
    setting="PARCOR_WORD_MODEL",
    cache_subdirectory="words",
    build=WordEncoder,
)
load_encoder = MODEL.load
