"""The suggestions' JSON. It is not in `annotator.annotations.wire`, because it imports NumPy."""

from msgspec import Struct

from corpus.assist.model import Suggestion


class SuggestionsResponse(Struct):
    # By the pronoun's id.
    pronouns: dict[str, Suggestion]
