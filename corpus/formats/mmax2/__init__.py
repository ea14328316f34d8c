"""MMAX2 projects, read and written without loss. docs/mmax2.md says what that covers."""

from corpus.formats.mmax2.discovery import is_mmax2_file
from corpus.formats.mmax2.reader import Reader, open_corpus, read_document
from corpus.formats.mmax2.writer import write_documents

__all__ = ["Reader", "is_mmax2_file", "open_corpus", "read_document", "write_documents"]
