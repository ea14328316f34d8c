"""Splitting text into tokens."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate, pairwise

from corpus.pipeline.language import Spelling

# Splits a run of text that contains no space. The tokens concatenate to that run.
Splitter = Callable[[str], tuple[str, ...]]

# Longer runs are not words, and get only the rules that take linear time.
MAX_WORD_LENGTH = 200
# Rules are matched on a copy with ASCII in place of these. Both strings have the same length.
_TO_ASCII = str.maketrans("’´ʼ′＇‐‑", "'''''--")
# Thai, Lao, Burmese, Khmer, kana and Chinese characters: scripts with no spaces between words.
UNSPACED_SCRIPTS = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)


@cache
def _compile_token_pattern() -> re.Pattern[str]:
    # \w leaves out combining marks, and the invisible characters that stand inside words.
    marks = "".join(chr(code) for code in range(0x300, 0x10000) if unicodedata.category(chr(code))[0] == "M")
    marks += "\u00ad\u200b-\u200f\u2060\ufeff\U0001f3fb-\U0001f3ff"
    letter = rf"[^\W\d_{UNSPACED_SCRIPTS}]"
    word = rf"(?:[^\W_{UNSPACED_SCRIPTS}][{marks}]*)++"
    joiner = r"[-'&·]|_+|(?<=\d)[.,:/](?=\d)|\.(?=[a-zºª])|\.-|[*:](?=in)"
    alternatives = (
        r"(?:https?://|www\.)[^<>\"“”«»]*[\w/]",
        r"\w[\w.+-]{0,63}+@\w[\w-]*+(?:\.[\w-]++)+",
        r"(?i:s/he|\(s\)he)\b",
        rf"(?:Ph|{letter})\.(?:-?{letter}\.){{1,8}}(?!\w)",
        r"'(?i:s|re|ve|ll|d|m|em|tis|twas|\d\ds)(?![\w']|-\w)",
        # The last hyphen is that of "Ein- und Ausgang".
        rf"[#@]?{word}(?:(?:{joiner}){word})*+(?:-(?=,|$))?",
        r"\.{2,}|-{2,}|[!?]+|``|''|_+",
        rf".[{marks}]*",
    )
    return re.compile("|".join(alternatives), re.DOTALL)


def build_rule_splitter(spelling: Spelling) -> Splitter:
    """Return a splitter for punctuation and the language's clitics. Hyphenated compounds stay whole."""
    pattern = _compile_token_pattern()
    clitics = [re.compile(clitic, re.IGNORECASE) for clitic in spelling.clitics]

    def split_clitics(word: str) -> list[str]:
        if 1 < len(word) <= MAX_WORD_LENGTH and word.lower() not in spelling.whole:
            for clitic in clitics:
                if match := clitic.fullmatch(word):
                    return [token for part in match.groups() if part for token in split_clitics(part)]
        return [word]

    @lru_cache(maxsize=50_000)
    def split(run: str) -> tuple[str, ...]:
        tokens: list[str] = []
        ascii_run = run.translate(_TO_ASCII)
        for word in pattern.findall(ascii_run):
            if word == "'" and tokens and tokens[-1].lower() in spelling.elided:
                tokens[-1] += word
            else:
                tokens += split_clitics(word)
        if ascii_run == run:
            return tuple(tokens)
        return tuple(run[start:end] for start, end in pairwise(accumulate(map(len, tokens), initial=0)))

    return split


def build_spacy_splitter(language: str) -> Splitter | None:
    """Return a splitter with spaCy's rules for `language`, or None if they are unavailable."""
    import spacy

    try:
        tokenizer = spacy.blank(language).tokenizer
    except (ImportError, AttributeError):
        return None
    # Chinese and a few others have a tokenizer of another kind, without rules.
    if not hasattr(tokenizer, "rules"):
        return None
    generic_splitter = build_rule_splitter(Spelling())

    @lru_cache(maxsize=50_000)
    def split(run: str) -> tuple[str, ...]:
        if len(run) > MAX_WORD_LENGTH or re.search(f"[{UNSPACED_SCRIPTS}]", run):
            return generic_splitter(run)
        return tuple(token.text for token in tokenizer(run))

    return split
