"""One annotator's label for one attribute of one pronoun, and the rules for when it counts.

A cell is a short string, to save memory: "origin:value", or the reason why there is no value.
"""

from functools import lru_cache

from corpus.markable import Origin

Cells = tuple[str, ...]

UNMARKED = "unmarked"
UNVISITED = "unvisited"
INAPPLICABLE = "inapplicable"
UNLABELLED = "unlabelled"
AUTOMATIC = "automatic"
ACCEPTED = "accepted"
NO_ANTECEDENT = "no_antecedent"

# The reasons for excluding an item, in order of precedence.
EXCLUSION_REASONS = {
    UNMARKED: "not marked by all",
    UNVISITED: "not visited yet",
    INAPPLICABLE: "not applicable for all",
    UNLABELLED: "left unlabelled",
    AUTOMATIC: "confirmed by nobody",
    ACCEPTED: "merely accepted",
    NO_ANTECEDENT: "no antecedent for either",
}

# A project has few distinct rows of cells, and they recur in every document.
_memoize = lru_cache(maxsize=2**14)


def format_cell(value: str, origin: Origin) -> str:
    return f"{origin}:{value}"


@_memoize
def get_values(cells: Cells) -> tuple[str, ...]:
    """Return the values of the cells that have one."""
    return tuple(cell.partition(":")[2] for cell in cells if ":" in cell)


@_memoize
def is_applicable(cells: Cells) -> bool:
    """Return whether the attribute applies in at least one annotator's markable."""
    return any(cell not in (UNMARKED, INAPPLICABLE) for cell in cells)


@_memoize
def get_exclusion_reason(cells: Cells, *, without_accepted: bool = False) -> str | None:
    """Return the key of REASONS that excludes `cells` from kappa, or None if they count."""
    for reason in (UNMARKED, UNVISITED, INAPPLICABLE, UNLABELLED):
        if reason in cells:
            return reason
    origins = {cell.partition(":")[0] for cell in cells}
    if origins == {AUTOMATIC}:
        return AUTOMATIC
    return ACCEPTED if without_accepted and "manual" not in origins else None


@_memoize
def get_alpha_values(cells: Cells) -> tuple[str, ...]:
    """Return the values that count toward Krippendorff's alpha, or () if there are fewer than two."""
    labelled_cells = tuple(cell for cell in cells if ":" in cell)
    return (
        get_values(labelled_cells)
        if len(labelled_cells) > 1 and not get_exclusion_reason(labelled_cells)
        else ()
    )
