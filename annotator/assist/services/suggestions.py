"""Suggestions for one annotation."""

import msgspec

from annotator.accounts.models import User
from annotator.annotations.models import Annotation
from annotator.annotations.services.store import load_document
from annotator.assist.selectors import find_held_out_model
from annotator.assist.services.projection import find_projection_source
from corpus.analysis.projection import add_projected_suggestions
from corpus.assist.model import Suggestion, SuggestionModel, compute_suggestions


def build_suggestions(annotation: Annotation, user: User) -> dict[str, Suggestion]:
    """Return the suggestions that `user` may see for `annotation`, by pronoun id."""
    content = find_held_out_model(annotation.document)
    model = msgspec.msgpack.decode(content, type=SuggestionModel) if content else SuggestionModel()
    document = load_document(annotation)
    suggestions = compute_suggestions(document, model)
    if projection_source := find_projection_source(annotation.document, user):
        source, alignment = projection_source
        add_projected_suggestions(suggestions, load_document(source), document, alignment)
    return suggestions
