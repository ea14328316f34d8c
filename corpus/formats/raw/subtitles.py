"""From subtitle cues to the spoken text."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from corpus.formats.raw.checks import LanguageMismatchError
from corpus.formats.raw.cues import Cue, CueLine
from corpus.formats.raw.model import build_sample
from corpus.formats.raw.plain import ends_sentence
from corpus.languages import find_contradicting_language, get_language_name, identify_language

_TURN_DASH = re.compile(r"[-–—] ?(?=[^\d\s-])")
_INNER_TURN_DASH = re.compile(r"(?<=[.!?…]) (?=[-–—] ?[^\d\s-])")
_SPEAKER_CHANGE = re.compile(r"(?:^| )>{2,3} ?")
_SPEAKER_LABEL = re.compile(r"([^\W\d][^:.!?]{0,40}): (.+)")
# In seconds: the silence after a sentence that starts a paragraph.
PARAGRAPH_PAUSE = 2.0
# Roll-up captions have at most four rows.
_MAX_REPEATED_LINES = 4
_MIN_LABELLED_CUES = 3
_MAX_SAMPLED_CUES = 5_000


def normalize_cues(cues: list[Cue]) -> list[Cue]:
    """Return `cues` without the repetitions of rolling captions, and with name prefixes as speakers."""
    return _extract_speaker_labels(_remove_rolling_repeats(cues))


def _count_repeated_words(previous: Cue, cue: Cue) -> int:
    """Return how many words at the start of `cue` repeat the last lines of `previous`."""
    text = f"{cue.text} "
    for line_count in range(min(len(previous.lines), _MAX_REPEATED_LINES), 0, -1):
        tail = " ".join(line.text for line in previous.lines[-line_count:])
        # After a pause, an identical cue was spoken again.
        is_spoken_again = tail == cue.text and cue.start - previous.end >= PARAGRAPH_PAUSE
        if text.startswith(f"{tail} ") and not is_spoken_again:
            return tail.count(" ") + 1
    return 0


def _remove_rolling_repeats(cues: list[Cue]) -> list[Cue]:
    overlaps = [
        _count_repeated_words(previous, cue) > 0
        for previous, cue in pairwise(cues[:_MAX_SAMPLED_CUES])
        if previous.lines and cue.lines and previous.text != cue.text
    ]
    # In ordinary subtitles a repetition is rare, and was spoken.
    if sum(overlaps) * 2 <= len(overlaps):
        return cues
    repeat_counts = [_count_repeated_words(previous, cue) for previous, cue in pairwise(cues)]
    remaining = [_drop_words(cue, count) for cue, count in zip(cues, [0, *repeat_counts], strict=True)]
    return [cue for cue in remaining if cue.lines]


def _drop_words(cue: Cue, word_count: int) -> Cue:
    lines = []
    for line in cue.lines:
        words = line.text.split(" ")
        if word_count < len(words):
            lines.append(line._replace(text=" ".join(words[word_count:])))
        word_count = max(word_count - len(words), 0)
    return cue._replace(lines=lines)


def _extract_speaker_labels(cues: list[Cue]) -> list[Cue]:
    """Meeting transcripts, such as Zoom's, start nearly every cue with "Name: "."""
    labels = [_SPEAKER_LABEL.fullmatch(cue.lines[0].text) if cue.lines else None for cue in cues]
    names = [label[1] for label in labels if label]
    if len(names) < max(_MIN_LABELLED_CUES, 0.8 * len(cues)) or len(set(names)) == len(names):
        return cues
    return [
        cue._replace(lines=[CueLine(label[1], label[2]), *cue.lines[1:]]) if label else cue
        for cue, label in zip(cues, labels, strict=True)
    ]


def get_cue_text(cue: Cue) -> str:
    text = cue.text
    return _SPEAKER_CHANGE.sub(" ", text).strip() if ">>" in text else text


def _split_turns(cue: Cue) -> Iterator[tuple[CueLine, bool]]:
    """Yield each stretch of speech, and whether ">>" precedes it."""
    for line in cue.lines:
        for index, speech in enumerate(_SPEAKER_CHANGE.split(line.text)):
            parts = _INNER_TURN_DASH.split(speech) if _TURN_DASH.match(speech) else [speech]
            for part_index, text in enumerate(parts):
                yield CueLine(line.speaker, text), index > 0 and part_index == 0


def build_paragraphs(cues: list[Cue]) -> list[list[str]]:
    """Return paragraphs of speakers' turns. A sentence may run over any number of cues."""
    paragraphs: list[list[list[str]]] = []
    # Automatic captions often have no punctuation, so pauses are their only boundaries.
    has_punctuation = sum(ends_sentence(cue.text) for cue in cues) * 50 > len(cues)
    speaker, previous_text, previous_end, starts_paragraph = "", "", 0.0, True
    for cue in cues:
        is_complete = ends_sentence(previous_text) or not has_punctuation
        starts_paragraph |= is_complete and cue.start - previous_end >= PARAGRAPH_PAUSE
        for line, is_speaker_change in _split_turns(cue):
            starts_paragraph |= is_speaker_change or line.speaker not in ("", speaker)
            if not line.text:
                continue
            dash = _TURN_DASH.match(line.text)
            # A dash in mid-sentence is punctuation, not a change of speaker.
            is_turn = dash is not None and (
                starts_paragraph or ends_sentence(previous_text) or line.text[dash.end()].isupper()
            )
            if starts_paragraph:
                paragraphs.append([[]])
            elif is_turn:
                paragraphs[-1].append([])
            paragraphs[-1][-1].append(line.text[dash.end() :] if dash and is_turn else line.text)
            speaker, previous_text, previous_end = line.speaker or speaker, line.text, cue.end
            starts_paragraph = False
    return [[" ".join(turn) for turn in paragraph] for paragraph in paragraphs]


def check_single_language(cues: list[Cue], file: str) -> None:
    """Refuse bilingual subtitles, which have a language for each row on the screen or for each style."""
    screens = [
        [line.text for cue in group for line in cue.lines]
        for _, group in groupby(cues, key=lambda cue: cue.start)
    ]
    multiline_screens = [screen for screen in screens if len(screen) > 1]
    if len(multiline_screens) * 2 > len(screens):
        _check_same_language(
            [screen[0] for screen in multiline_screens], [screen[-1] for screen in multiline_screens], file
        )
    style_counts = Counter(cue.style for cue in cues).most_common(2)
    if len(style_counts) == 2 and style_counts[1][1] * 3 > len(cues):
        first, second = ([cue.text for cue in cues if cue.style == style] for style, _ in style_counts)
        _check_same_language(first, second, file)


def _check_same_language(first_lines: list[str], second_lines: list[str], file: str) -> None:
    # A row of speakers' names is in no language.
    if any(all(line.endswith(":") for line in lines) for lines in (first_lines, second_lines)):
        return
    first, second = build_sample(first_lines), build_sample(second_lines)
    second_language = find_contradicting_language(identify_language(first), second)
    if second_language and (first_language := find_contradicting_language(second_language, first)):
        names = f"{get_language_name(first_language)} and {get_language_name(second_language)}"
        cause = f"these subtitles are in two languages, {names}; save each language as a file of its own"
        raise LanguageMismatchError(cause, file=file)
