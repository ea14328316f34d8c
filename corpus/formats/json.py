"""Parsing untrusted JSON."""

import re
from itertools import accumulate
from typing import TypeVar

import msgspec

from corpus import limits
from corpus.formats.encoding import build_decode_error

Value = TypeVar("Value")

_DEPTH_DELTAS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NEITHER_BRACKET_NOR_QUOTE = bytes(set(range(256)) - set(b'[{]}"'))
_STRING = re.compile(rb'"[^"]*"')


def parse_json(content: bytes, type: type[Value]) -> Value:
    """Decode `content` as `type`. Every failure raises `msgspec.DecodeError`."""
    without_escapes = content.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in content else content
    # Neither XML nor PostgreSQL can hold it.
    if b"\\u0000" in without_escapes:
        raise msgspec.DecodeError("the JSON holds the control character U+0000")
    # Two quotes in a row leave every bracket inside or outside a string, as it was.
    structure = without_escapes.translate(_DEPTH_DELTAS, _NEITHER_BRACKET_NOR_QUOTE).replace(b'""', b"")
    depth_deltas = memoryview(_STRING.sub(b"", structure).replace(b'"', b"")).cast("b")
    if limits.JSON_DEPTH + 1 in accumulate(depth_deltas):
        raise msgspec.DecodeError(f"JSON may be nested at most {limits.JSON_DEPTH} deep")
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        raise msgspec.DecodeError(str(build_decode_error(error, None, "utf-8"))) from error
    return msgspec.json.decode(text, type=type)
