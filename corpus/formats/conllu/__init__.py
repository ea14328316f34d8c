"""CoNLL-U with coreference as CorefUD writes it. docs/exports.md says what it holds."""

from corpus.formats.conllu.reader import SUFFIXES, Reader, open_corpus
from corpus.formats.conllu.writer import Writer

__all__ = ["SUFFIXES", "Reader", "Writer", "open_corpus"]
