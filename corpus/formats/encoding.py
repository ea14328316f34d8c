"""Bytes to text, and text to lines."""

import codecs
import re
from itertools import islice

import chardet

from corpus import limits
from corpus.errors import InputError

# Encodings in current use, by Python codec name. DOS and mainframe code pages are omitted, because\nthey make
# the detection of short texts less accurate.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 with BOM",
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 LE",
    "utf-16-be": "UTF-16 BE",
    "utf-32": "UTF-32",
    "cp1252": "Windows-1252 or Latin-1",
    "mac-roman": "Mac Roman",
    "iso8859-15": "Latin-9",
    "cp1250": "Windows-1250 (Central European)",
    "iso8859-2": "Latin-2 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "koi8-r": "KOI8-R (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp1257": "Windows-1257 (Baltic)",
    "cp874": "Windows-874 (Thai)",
    "gb18030": "GB 18030 (Chinese)",
    "big5hkscs": "Big5 (Chinese)",
    "cp932": "Shift JIS (Japanese)",
    "euc_jis_2004": "EUC-JP (Japanese)",
    "cp949": "EUC-KR (Korean)",
}
# Latin-9 differs from Windows-1252 in too few letters to be told from it, so it has to be named.
_DETECTED = [name for name in ENCODINGS if name != "iso8859-15"]
_WESTERN = [name for name in ENCODINGS if name.startswith("utf") or name in ("cp1252", "mac-roman")]
_WESTERN_LANGUAGES = ("en", "de", "fr", "pt", "es", "it", "nl", "ca", "da", "no", "sv", "fi")
# Non-ASCII bytes and the next character. 198 bytes end on a boundary of 2-byte and 3-byte characters.
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]{1,198}[ -~]?")
_MAX_CHECKED_RUNS = 50_000


def decode_text(content: bytes, file: str, encoding: str = "", *, language: str = "") -> tuple[str, str]:
    """Return the text and Python's name for its encoding, which is detected if `encoding` is empty."""
    if max(content.count(b"\n"), content.count(b"\r")) > limits.FILE_LINES:
        raise InputError(f"a file may have at most {limits.FILE_LINES:,} lines", file=file)
    candidates = _WESTERN if language in _WESTERN_LANGUAGES else _DETECTED
    name = encoding or chardet.detect(
        content, include_encodings=candidates, max_bytes=len(content) + 1, compat_names=False
    ).get("encoding")
    if name is None:
        raise InputError("this is not a text file; save it as plain text", file=file)
    if not encoding and contains_utf8(content, name):
        name = "utf-8"
    try:
        return content.decode(name).removeprefix("\ufeff"), codecs.lookup(name).name
    except UnicodeDecodeError as error:
        raise build_decode_error(error, file, name) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"{name!r} is not an encoding; give one such as utf-8 or cp1252") from error


def contains_utf8(content: bytes, encoding: str) -> bool:
    """Return whether ftfy finds UTF-8 in `content`, which `encoding` would turn into mojibake."""
    if encoding.lower().startswith("utf") or content.isascii():
        return False
    import ftfy  # Slow to import, and UTF-8 files do not need it.

    matches = islice(_NON_ASCII_RUN.finditer(content), _MAX_CHECKED_RUNS)
    # ftfy needs the preceding character too, but a pattern that starts with it scans ten times slower.
    runs = {content[max(match.start() - 1, 0) : match.end()] for match in matches}
    utf8_count = sum(
        ftfy.fix_encoding(run.decode("sloppy-cp1252")) == run.decode("utf-8", "replace") for run in runs
    )
    # In other encodings, some words are valid UTF-8 by chance.
    is_latin1 = encoding.lower() in ("cp1252", "windows-1252", "iso-8859-1", "latin1")
    return utf8_count > (0 if is_latin1 else len(runs) // 3)


def build_decode_error(error: UnicodeDecodeError, file: str | None, encoding: str) -> InputError:
    """Return an `InputError` that names the line, the byte and the text before it."""
    prefix = error.object[: error.start].decode(encoding, "replace")
    line_break = _get_line_break(prefix)
    excerpt = prefix[-30:].rpartition(line_break)[2].lstrip()
    position = f"after {excerpt!r}" if excerpt else "at the start of the line"
    return InputError(
        f"this is not {get_encoding_label(encoding)} text: the byte "
        f"0x{error.object[error.start]:02X} {position} "
        "belongs to another encoding; retype that character, or save the whole file as UTF-8",
        file=file,
        line=prefix.count(line_break) + 1,
    )


def _get_line_break(text: str) -> str:
    line_feed_count = text.count("\n")
    lone_return_count = text.count("\r") - text.count("\r\n") - text.count("\r\r\n")
    return "\r" if lone_return_count > line_feed_count else "\n"


def get_line_end_pattern(text: str) -> str:
    """Return the regular expression, without groups, for a line end in `text`.

    A lone CR ends a line only where most lines end that way. Elsewhere it is whitespace, as for `wc -l`.
    """
    return r"\r\n|[\r\n]" if _get_line_break(text) == "\r" else r"\r{0,9}\n"


def split_lines(text: str) -> list[str]:
    """Return the lines of `text`. Unlike `str.splitlines`, form feeds and U+2028 end no line."""
    lines = re.split(get_line_end_pattern(text), text) if "\r" in text else text.split("\n")
    return [line.replace("\r", " ") for line in (lines if lines[-1] else lines[:-1])]


def get_encoding_label(name: str) -> str:
    return ENCODINGS.get(name, name)
