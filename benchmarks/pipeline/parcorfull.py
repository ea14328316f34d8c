"""ParCorFull's documents and their raw text."""

import html
import re
from pathlib import Path

from corpus.document import Document
from corpus.errors import InputError
from corpus.formats.mmax2 import read_document


def load_documents(data: Path, language: str, edition: str = "parcorfull") -> list[Document]:
    loaded_documents = []
    for path in sorted((data / "mmax2" / edition).glob(f"*/{language.upper()}/*.mmax")):
        try:
            loaded_documents.append(read_document(path))
        except InputError as error:
            print(f"  left out: {error}")
    return loaded_documents


def load_news_sentences(data: Path, language: str) -> list[list[str]]:
    """Each article's sentences. The files are SGML, which an XML parser refuses."""
    directory = data / "mmax2" / "parcorfull" / "news" / language.upper() / "Source"
    return [
        [
            html.unescape(text).strip()
            for text in re.findall("<seg [^>]*>(.*?)</seg>", path.read_text("utf-8"))
        ]
        for path in sorted(directory.glob("*.xml"))
    ]


def load_talks(data: Path, language: str) -> list[list[str]]:
    """Each talk's sentences."""
    directory = data / "mmax2" / "parcorfull" / "TED" / language.upper() / "Source"
    texts = (path.read_text("utf-8") for path in sorted(directory.glob("*.txt*")))
    return [[line for line in text.splitlines() if line.strip()] for text in texts]
