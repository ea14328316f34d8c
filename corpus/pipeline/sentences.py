"""Full stops and sentence boundaries, by rule."""

import re

from corpus.pipeline.language import Spelling

# These end a sentence with or without a space after them.
WIDE_STOPS = frozenset("。！？｡।॥။។።")
STOP = re.compile(rf"[.!?…؟۔։{''.join(WIDE_STOPS)}]+")
QUOTES = frozenset("\"'“”„‘’‚«»‹›") | {"``", "''", "&quot;"}
CLOSING_BRACKETS = frozenset(")]}）」』】》")
OPENING_MARKS = QUOTES | frozenset("([{（「『¿¡-–—♫♪•*") | {"--", "...", "…"}
# Foreign names bring these into any language.
TITLES = frozenset(("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Sgt", "Lt", "Col", "Capt", "Rev", "Mme", "vs"))
DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]")
ORDINAL = re.compile(r"\d{1,3}|\d{1,2}\.\d{1,2}|[IVX]{1,5}|\d{1,2}\.?[-/]\d{1,2}")


def attach_stops(words: list[str], glued: list[bool], spelling: Spelling) -> tuple[list[str], list[bool]]:
    """Return `words` and `glued` with the full stop of each abbreviation and ordinal joined to it."""
    joined: list[str] = []
    joined_glued: list[bool] = []
    for index, word in enumerate(words):
        if (
            word == "."
            and index
            and glued[index - 1]
            and _is_abbreviation_or_ordinal(words, index - 1, spelling)
        ):
            joined[-1] += word
            joined_glued[-1] = glued[index]
        else:
            joined.append(word)
            joined_glued.append(glued[index])
    return joined, joined_glued


def _is_abbreviation_or_ordinal(words: list[str], index: int, spelling: Spelling) -> bool:
    word = words[index]
    previous_word = words[index - 1].lower() if index else ""
    next_word = words[index + 2] if index + 2 < len(words) else ""
    if _is_title(word, spelling) or _is_listed(word, spelling.abbreviations) or DOTTED.fullmatch(word):
        return True
    if not next_word:
        return False
    if word.lower() in spelling.before_numbers:
        return next_word[0].isdigit()
    continues_sentence = next_word[0].isalnum() and not _is_opener(next_word, spelling)
    if len(word) == 1 and word.isalpha() and word.lower() != word.upper():
        # "than I. Tom" ends in a pronoun, and "John I. Smith" has an initial.
        is_word = word.lower() in spelling.openers and index > 0 and words[index - 1].islower()
        is_spaced = words[index + 3 : index + 4] == ["."] or previous_word == "."
        return (is_spaced and len(next_word) == 1) or (continues_sentence and not is_word)
    if index == 0 and word.isdecimal() and len(word) < 3:
        return True
    if spelling.before_ordinals and ORDINAL.fullmatch(word):
        if (
            previous_word in spelling.before_ordinals
            or next_word in (",", "/", "-", "–", ")")
            or next_word.islower()
        ):
            return True
        return continues_sentence and (not word.isdecimal() or next_word.lower() in spelling.after_ordinals)
    return next_word in (",", ";") and word.isalpha()


def _is_title(word: str, spelling: Spelling) -> bool:
    return (word in TITLES and word not in spelling.abbreviations) or _is_listed(word, spelling.titles)


def _is_listed(word: str, word_list: frozenset[str]) -> bool:
    return word in word_list or word.lower() in word_list


def _is_opener(word: str, spelling: Spelling) -> bool:
    return word[0].isupper() and word.lower() in spelling.openers


def find_sentence_starts(words: list[str], glued: list[bool], spelling: Spelling) -> list[int]:
    """Return the index of the first token of each sentence of one piece."""
    starts = [0]
    closing_quotes = _find_closing_quotes(words, glued)
    # Some transcripts have no capitals at all.
    has_capitals = any(word != word.lower() for word in words)
    for index, word in enumerate(words):
        is_stop = STOP.fullmatch(word) is not None
        if not (is_stop or word.endswith(".")):
            continue
        start = index + 1
        while start < len(words) and (start in closing_quotes or words[start] in CLOSING_BRACKETS):
            start += 1
        next_word = next(
            (candidate for candidate in words[start : start + 4] if candidate not in OPENING_MARKS), ""
        )
        next_word = next_word.lstrip("'’")
        if not next_word or not (next_word[0].isalnum() or next_word[0] in "#@$€£"):
            continue
        if next_word.islower() and next_word != next_word.title() and (has_capitals or word not in ".?!"):
            continue
        if word in WIDE_STOPS:
            ends_sentence = True
        elif not is_stop:
            ends_sentence = _is_final_abbreviation(words, index, next_word, spelling)
        elif glued[start - 1] and not (word in "!?" or _is_opener(next_word, spelling)):
            ends_sentence = False
        elif word.startswith(("..", "…")):
            ends_sentence = (
                index > starts[-1]
                and next_word != "I"
                and not next_word[0].isdigit()
                and words[index - 1] not in ("(", "[")
            )
        else:
            ends_sentence = True
        if ends_sentence:
            starts.append(start)
    return starts


def _is_final_abbreviation(words: list[str], index: int, next_word: str, spelling: Spelling) -> bool:
    stem = words[index][:-1]
    if _is_title(stem, spelling) or stem.isdecimal() or len(stem) == 1:
        return False
    return _is_opener(next_word, spelling) and not (
        len(next_word) == 1 and words[index + 2 : index + 3] == ["."]
    )


def _find_closing_quotes(words: list[str], glued: list[bool]) -> set[int]:
    """Return the indices of closing quotes: by spacing, or by pairing in "« oui »" and tokenized text."""
    closing: set[int] = set()
    is_open = False
    for index, word in enumerate(words):
        if word not in QUOTES:
            continue
        is_glued_left, is_glued_right = index > 0 and glued[index - 1], glued[index]
        if is_glued_left or is_glued_right:
            is_closing = is_glued_left and not (
                is_glued_right and words[index + 1][0].isalnum() and not is_open
            )
        else:
            is_closing = word in "”’''" or (is_open and word not in "„‚``")
        if word not in "'’‘‚":
            is_open = not is_closing
        if is_closing:
            closing.add(index)
    return closing
