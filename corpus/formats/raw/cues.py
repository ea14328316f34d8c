"""The cues of SRT, WebVTT, SBV and SubStation (ASS, SSA) files."""

import re
import warnings
from typing import NamedTuple

import pysubs2

from corpus.errors import InputError
from corpus.formats.encoding import split_lines
from corpus.formats.raw.characters import normalize_text, unescape_entities

_TIME = r"(?:(\d{1,6}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?"
# SBV has a comma in place of the arrow, and nothing else on the line.
_TIMING = re.compile(rf"{_TIME}(?: ?--> ?|,(?=\d+:\d\d:\d\d\.\d+$)){_TIME}")
_MALFORMED_TIMING = re.compile(
    r"\d+:\d\S{0,20} ?(?:-+ ?>|[–—]>|→)|.{0,20}--> ?\d+:\d|\d+:\d\d:\S+, ?\d+:\d\d:"
)
_VTT_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION)(?: |$)")
_MARKUP = re.compile(
    r"<r[tp]>[^<]*(?:</r[tp]>)?|</?(?:[bciusv]|em|strong|font|lang|ruby|rb|span)(?:[ .][^<>]*)?>|<[\d:.]+>"
    r"|\{\\[^{}]*\}|\{/?[bius]\}|\{[ycfs]:[^{}]*\}",
    re.I,
)
_MARKUP_START = re.compile(r"[<{&\\]")
_LINE_BREAK = re.compile(r"<br ?/?>|\\N")
_VOICE = re.compile(r"<v(?:\.[^ <>]*)? ([^<>]*)>")
_MAX_OVERRIDE_BLOCKS = 500


class CueLine(NamedTuple):
    # Empty where the file does not name one.
    speaker: str
    text: str


class Cue(NamedTuple):
    # In seconds.
    start: float
    end: float
    lines: list[CueLine]
    style: str = ""

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


def _detect_format(text: str) -> str | None:
    head = [line for line in map(normalize_text, split_lines(text[:5000])[:20]) if line] or [""]
    if head[0].startswith("WEBVTT"):
        return "vtt"
    if head[0].lower() == "[events]" or "[script info]" in map(str.lower, head):
        return "ass"
    is_numbered = head[0] == "1" and any(map(_MALFORMED_TIMING.match, head[1:2]))
    return "srt" if is_numbered or any(map(_TIMING.match, head[:5])) else None


def has_subtitle_header(text: str) -> bool:
    return _detect_format(text) is not None


def read_cues(text: str, file: str) -> list[Cue]:
    """Return the cues without markup."""
    subtitle_format, lines = _detect_format(text), list(map(normalize_text, split_lines(text)))
    if subtitle_format == "ass":
        cues = _read_substation_cues(lines, file)
    else:
        cues = _read_timed_blocks(lines, file, is_vtt=subtitle_format == "vtt")
    if not cues:
        raise InputError("there are no subtitles in this file", file=file)
    return cues


def _read_substation_cues(lines: list[str], file: str) -> list[Cue]:
    # Styles and embedded fonts hold no text, and pysubs2 rejects a file over one bad style.
    dialogue = [line for line in lines if line.startswith("Dialogue:")]
    for line in dialogue:
        if line.count(",") < 9:
            raise InputError(f"a Dialogue line needs 10 fields: {line[:60]!r}", file=file)
        # pysubs2 takes time quadratic in this count.
        if line.count("{") > _MAX_OVERRIDE_BLOCKS:
            cause = f"a Dialogue line may have at most {_MAX_OVERRIDE_BLOCKS} {{…}} blocks: {line[:60]!r}"
            raise InputError(cause, file=file)
    try:
        with warnings.catch_warnings(action="ignore"):
            events = pysubs2.SSAFile.from_string("\n".join(dialogue), format_="ass").get_text_events()
    except ValueError as error:
        raise InputError(f"a Dialogue line cannot be read: {error}", file=file) from error
    # Typesetters repeat an event on several layers, for outlines and shadows.
    unique_events = {(event.start, event.end, event.plaintext): event for event in events}
    cues = []
    for event in sorted(unique_events.values(), key=lambda event: event.start):
        texts = filter(None, map(normalize_text, event.plaintext.split("\n")))
        cue_lines = [CueLine(event.name.strip(), text) for text in texts]
        cues.append(Cue(event.start / 1000, event.end / 1000, cue_lines, event.style))
    return cues


def _read_timed_blocks(lines: list[str], file: str, *, is_vtt: bool) -> list[Cue]:
    """Read SRT, WebVTT or SBV.

    pysubs2 does not fit here: it takes WebVTT comments, cue identifiers and malformed times for text,
    and drops a cue's last line if that is a number.
    """
    cues: list[Cue] = []
    is_comment = has_counters = False
    for index, line in enumerate(lines):
        starts_block = index == 0 or not lines[index - 1]
        if timing := _TIMING.match(line):
            cues.append(Cue(_parse_time(*timing.groups()[:4]), _parse_time(*timing.groups()[4:]), []))
            is_comment = False
        elif is_vtt and starts_block and _VTT_BLOCK.match(line):
            is_comment = True
        elif is_comment or not line:
            continue
        elif ":" in line and _MALFORMED_TIMING.match(line):
            cause = "these times cannot be read; write them as 00:01:02,500 --> 00:01:04,000"
            raise InputError(cause, file=file, line=index + 1)
        elif not cues:
            has_counters = line.isdecimal()
        else:
            next_line, line_after_next = [*lines[index + 1 : index + 3], "", ""][:2]
            if _TIMING.match(next_line):
                is_identifier = line.isdecimal() or (is_vtt and starts_block)
            else:  # A double-spaced file has an empty line below the counter.
                is_counter = has_counters and starts_block and line.isdecimal() and not next_line
                is_identifier = is_counter and _TIMING.match(line_after_next) is not None
            if not is_identifier:
                cues[-1].lines.extend(_split_cue_line(line))
    return cues


def _split_cue_line(line: str) -> list[CueLine]:
    if not _MARKUP_START.search(line):
        return [CueLine("", line)]
    parts = ["", *_VOICE.split(line)]
    return [
        CueLine(speaker.strip(), text)
        for speaker, speech in zip(parts[::2], parts[1::2], strict=True)
        for text in map(_remove_markup, _LINE_BREAK.split(speech))
        if text
    ]


def _remove_markup(text: str) -> str:
    return normalize_text(unescape_entities(_MARKUP.sub("", text).replace("\\h", " ")))


def _parse_time(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")
