"""Names that users choose, and that end up in files and file names."""

import itertools
import re
import unicodedata
from collections.abc import Iterable

from anyascii import anyascii
from lxml import etree

from corpus import limits
from corpus.errors import InputError

_UNSAFE_IN_FILE_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*$]|^[. ]|[. ]$')
# MMAX2 builds a URI from a path to load its DTD, and takes the first ".mmax" for the file's suffix.
_UNSAFE_IN_MMAX2_PATH = re.compile(r"[^A-Za-z0-9 ._()+,@'-]|\.(?=mmax)", re.IGNORECASE)
_WINDOWS_DEVICE_NAME = re.compile(r"^(con|prn|aux|nul|com[0-9]|lpt[0-9])(?=\.|$)", re.IGNORECASE)


def validate_name(name: str, description: str) -> str:
    """Return `name` trimmed and in NFC, or raise InputError. `description` is for example "a scheme"."""
    name = unicodedata.normalize("NFC", name.strip())
    if not name:
        raise InputError(f"{description} needs a name")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InputError(f"the name of {description} cannot hold control characters: {name!r}")
    if len(name.encode()) > limits.NAME_LENGTH:
        raise InputError(f"the name of {description} may have at most {limits.NAME_LENGTH} bytes")
    return name


def sanitize_file_name(name: str) -> str:
    """Return `name` as a single path component that is safe on every system."""
    return _UNSAFE_IN_FILE_NAME.sub("_", name) or "_"


def build_ascii_file_name(name: str) -> str:
    """Return a transliteration of `name` that MMAX2 accepts as a file or directory name on every system."""
    ascii_name = _UNSAFE_IN_MMAX2_PATH.sub("_", anyascii(name))[: limits.NAME_LENGTH]
    return sanitize_file_name(_WINDOWS_DEVICE_NAME.sub(r"\1_", ascii_name))


def is_attribute_name(name: str) -> bool:
    """Return whether `name` is an XML name that MMAX2 does not reserve in a markable file."""
    try:
        return etree.QName(name).localname == name and name.lower() not in (
            "id",
            "span",
            "mmax_level",
            "xmlns",
        )
    except ValueError:
        return False


class UniqueNames:
    """Allocates names that are unique even on case-insensitive file systems."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}

    def allocate(self, requested_name: str) -> str:
        numbered_names = (f"{requested_name}-{number}" for number in itertools.count(2))
        name = next(
            name
            for name in itertools.chain([requested_name], numbered_names)
            if name.casefold() not in self._taken
        )
        self._taken.add(name.casefold())
        return name
