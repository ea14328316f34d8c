"""Features of the words around a pronoun, from which its function is predicted."""

from collections.abc import Iterator, Sequence

from corpus.assist.cues import find_listed_pronoun
from corpus.document import Document
from corpus.markable import Markable

LEFT_CONTEXT_SIZE, RIGHT_CONTEXT_SIZE = 2, 6


def format_form_feature(form: str) -> str:
    return f"form {form}"


def extract_context_features(document: Document, pronouns: Sequence[Markable]) -> Iterator[list[str]]:
    """Yield the feature names of each of `pronouns`."""
    words = document.tokens.words
    padded = (
        [*[""] * LEFT_CONTEXT_SIZE, *map(str.lower, words), *[""] * RIGHT_CONTEXT_SIZE] if pronouns else []
    )
    for pronoun in pronouns:
        start, end, form = (
            pronoun.start,
            pronoun.end + LEFT_CONTEXT_SIZE,
            document.tokens.get_form(pronoun.span),
        )
        second_previous, previous_word = padded[start : start + LEFT_CONTEXT_SIZE]
        next_word, *later_words = padded[end : end + RIGHT_CONTEXT_SIZE]
        listed = find_listed_pronoun(form, document.language)
        yield [
            "always",
            f"written {words[start]}",
            format_form_feature(form),
            f"kind {listed.kind} {listed.person}" if listed else "unlisted",
            f"{previous_word} <{form}",
            f"{second_previous} {previous_word} <{form}",
            f"{form}> {next_word}",
            f"{form}> {next_word} {later_words[0]}",
            f"{form}>> {later_words[0]}",
            *{f"{form}... {word}": None for word in later_words if len(word) < 5},
        ]
