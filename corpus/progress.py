"""Progress callbacks for long-running operations."""

from collections.abc import Callable

# Called with the completed fraction, from 0 to 1, and a message about the current step.
Progress = Callable[[float, str], None]


def ignore_progress(fraction: float, message: str) -> None:
    """Discard a progress report."""


def scale_progress(progress: Progress, start: float, end: float) -> Progress:
    """Return the callback for a step that covers the fractions from `start` to `end` of `progress`."""
    return lambda fraction, message: progress(start + fraction * (end - start), message)
