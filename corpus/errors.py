"""Errors that a user can correct."""


class InputError(Exception):
    """Bad input. The message names the file, line and cause, as far as they are known."""

    def __init__(self, cause: str, *, file: str | None = None, line: int | None = None) -> None:
        location = [part for part in (file, f"line {line}" if line else None) if part]
        super().__init__(f"{', '.join(location)}: {cause}" if location else cause)
        self.cause = cause
        self.file = file
        self.line = line


class StaleVersionError(Exception):
    """A request was based on a version of the data that has since changed. Nothing was written.

    A subclass whose message is shown like any other bad input derives from `InputError` too.
    """
