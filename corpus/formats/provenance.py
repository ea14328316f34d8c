"""The annotator and the status of an exported annotation."""

import hashlib

import msgspec
from msgspec import Struct

from corpus.document import Document


class Provenance(Struct, frozen=True, kw_only=True):
    # "start", "person" or "gold".
    kind: str = ""
    annotator: str | None = None
    # A value of annotator.annotations.choices.Status.
    status: str = ""
    # False for partial work, in which a missing link or mention is no judgement.
    is_whole: bool = True
    is_independent: bool = True
    open_decisions: int = 0
    incomplete_pronouns: int = 0
    # The result of `compute_annotation_digest` at the time of the export, if the format holds it.
    digest: str = ""


def compute_annotation_digest(document: Document) -> str:
    """Return a digest that changes with any markable of the annotated level."""
    # Tuples, as a struct omits a default value only if it is the identical object.
    states = list(map(msgspec.structs.astuple, document.mentions))
    return hashlib.sha256(msgspec.msgpack.encode(states, order="deterministic")).hexdigest()


def get_status_cells(provenance: Provenance) -> dict[str, str]:
    """Return the status as table cells, by column name."""
    return {
        "status": provenance.status,
        "whole": "yes" if provenance.is_whole else "no",
        "independent": "yes" if provenance.is_independent else "no",
    }
