"""Prints one line for each measurement."""

import resource
import sys


def get_peak_bytes() -> int:
    """Return the peak resident memory of this process."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def print_metric(
    name: str, value: float, *, minimum: float | None = None, maximum: float | None = None, note: str = ""
) -> None:
    target = ""
    if minimum is not None:
        target = f"at least {minimum:g}: {'met' if value >= minimum else 'MISSED'}"
    elif maximum is not None:
        target = f"at most {maximum:g}: {'met' if value <= maximum else 'MISSED'}"
    digits = 3 if value <= 1 else 1
    print(f"  {name:<52}{value:>9.{digits}f}  {target:<24}{note}".rstrip(), flush=True)
