"""The names that ParCor Annotator adds to a CoNLL-U file, and the `other` field of a mention."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import quote, unquote

from corpus.formats.provenance import Provenance

ENTITY_FIELDS = "eid-etype-head-other"
ENTITY_TYPE = "etype"

# Comment lines.
LANGUAGE = "parcor.language"
SCHEME = "parcor.scheme"
ANNOTATOR = "parcor.annotator"
KIND = "parcor.kind"
STATUS = "parcor.status"
WHOLE = "parcor.whole"
INDEPENDENT = "parcor.independent"
OPEN_DECISIONS = "parcor.open_decisions"
COMMENT_PREFIX = "parcor."
# In MISC: a sentence began here, but was joined to the one before.
SENTENCE_START = "SentenceStart"
PARAGRAPH_START = "NewPar"

# In `other`. The origins list attribute names, joined by "+".
ID = "parcor.id"
AUTOMATIC = "parcor.automatic"
ACCEPTED = "parcor.accepted"
# Attributes without a label, where their absence would read as the scheme's first value.
UNLABELLED = "parcor.unlabelled"
CERTAIN = "parcor.certain"
UNSURE = "parcor.unsure"
COMMENT = "parcor.comment"

_RESERVED = re.compile(r"[%,:|=()\[\]\s-]")


@lru_cache(maxsize=4096)
def escape_value(text: str) -> str:
    return _RESERVED.sub(lambda match: "%2D" if match[0] == "-" else quote(match[0], safe=""), text)


def write_other_field(values: Mapping[str, str]) -> str:
    return ",".join(f"{escape_value(name)}:{escape_value(value)}" for name, value in sorted(values.items()))


def write_provenance(provenance: Provenance) -> dict[str, str]:
    """Return the values of the comment lines, by name."""
    comments = {
        KIND: provenance.kind,
        ANNOTATOR: provenance.annotator,
        STATUS: provenance.status,
        WHOLE: "yes" if provenance.is_whole else "no",
        INDEPENDENT: "yes" if provenance.is_independent else "no",
        OPEN_DECISIONS: provenance.open_decisions,
    }
    return {name: str(value) for name, value in comments.items() if value}


def read_provenance(comments: Mapping[str, str]) -> Provenance | None:
    if STATUS not in comments:
        return None
    return Provenance(
        kind=comments.get(KIND, "").lower(),
        annotator=comments.get(ANNOTATOR),
        status=comments[STATUS].lower(),
        is_whole=comments.get(WHOLE, "").lower() != "no",
        is_independent=comments.get(INDEPENDENT, "").lower() != "no",
    )


def read_other_field(text: str) -> dict[str, str]:
    """Parse the `other` field. A name without a value is a flag, and gets the value "yes"."""
    pairs = (item.partition(":") for item in text.split(",") if item)
    return {unquote(name).lower(): unquote(value) if colon else "yes" for name, colon, value in pairs}
