"""One of our documents as doccano holds it. Runs inside `parcor shell`."""

import json
from itertools import accumulate

from annotator.annotations.models import Annotation, Kind
from annotator.annotations.services.store import load_document

# Two more labels, to change between.
LABELS = ("pleonastic", "event")


def print_newest_english() -> None:
    """One sentence a line, which lets doccano draw only what is on the screen."""
    document = load_document(Annotation.objects.filter(kind=Kind.START, document__language="en").latest("pk"))
    tokens, rules = document.tokens, document.scheme.rules
    last_words = {end - 1 for _, end in tokens.sentences}
    pieces = [
        word + ("\n" if index in last_words else tokens.get_space_after(index))
        for index, word in enumerate(tokens.words)
    ]
    offsets = [0, *accumulate(map(len, pieces))]
    indexes = {mention.key: index for index, mention in enumerate(document.mentions)}
    spans = [
        (
            offsets[mention.start],
            offsets[mention.end - 1] + len(tokens.words[mention.end - 1]),
            "pronoun" if document.is_pronoun(mention) else "np",
        )
        for mention in document.mentions
    ]
    links = [
        (indexes[mention.key], indexes[target])
        for mention in document.mentions
        for target in mention.get_targets(rules.roles.pointer)
    ]
    labels = ["pronoun", "np", *LABELS]
    print(json.dumps({"text": "".join(pieces), "spans": spans, "links": links, "labels": labels}))
