"""Applying changes to a translation's text while preserving every other byte."""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpus.errors import InputError
from corpus.formats.encoding import decode_text, get_line_end_pattern
from corpus.pipeline.parse import normalize_token
from corpus.translation.french_spelling import spell_preceding_word, spell_pronoun
from corpus.translation.parallel import Translation
from corpus.translation.postedit.draft import PronounChange, split_token

_ELISION = re.compile(r"\b(?:[cdjlmnst]|qu)('|’|&apos;|&#39;)([ \t]?)", re.IGNORECASE)
_CHARACTER = re.compile(r"&(?:apos|quot|amp|lt|gt|#[0-9]{2,3});|.", re.DOTALL)
_UNTOKENIZED = re.compile(r"\w, |\w[.?!]$")


class ElisionStyle(NamedTuple):
    apostrophe: str
    # What follows an elided word: a space in tokenized text.
    after_elision: str


class AppliedChange(NamedTuple):
    """A change as it reads in its line, with the word before it if that changed too."""

    change: PronounChange
    old: str
    new: str
    # The offset of `old` in the line as it was.
    start: int


class RewriteResult(NamedTuple):
    lines: list[str]
    # In the tokens of the translation that was given, with one more for each insertion.
    translation: Translation
    applied_changes: list[AppliedChange]


def detect_elision_style(lines: Sequence[str]) -> ElisionStyle:
    if elision_counts := Counter(elision for line in lines for elision in _ELISION.findall(line)):
        return ElisionStyle(*elision_counts.most_common(1)[0][0])
    return ElisionStyle("'", "" if any(map(_UNTOKENIZED.search, lines)) else " ")


def apply_changes(
    lines: Sequence[str], translation: Translation, changes: Sequence[PronounChange]
) -> RewriteResult:
    """Apply `changes` to `lines`, whose tokens are in `translation`. Inapplicable changes are skipped."""
    style = detect_elision_style(lines)
    result = RewriteResult([*lines], Translation([*translation.sentences], [*translation.links]), [])
    by_sentence = defaultdict(list)
    for change in sorted(changes, key=lambda change: (change.sentence, change.target)):
        by_sentence[change.sentence].append(change)
    for sentence, sentence_changes in by_sentence.items():
        tokens, links = translation.sentences[sentence], translation.links[sentence]
        line = _LineEditor(lines[sentence], tokens, style)
        # From the right, since a word's spelling depends on the next one.
        made = [line.apply_change(change) for change in reversed(sentence_changes) if line.can_apply(change)][
            ::-1
        ]
        result.applied_changes.extend(made)
        result.lines[sentence] = line.get_text()
        tokens = line.get_tokens()
        for change in (applied.change for applied in reversed(made) if applied.change.is_inserted):
            index = line.token_indexes[change.target]
            tokens.insert(index, line.inserted[change.target])
            shifted_links = [
                (source_index, target_index + (target_index >= index))
                for source_index, target_index in links
                if source_index != change.source
            ]
            links = sorted([*shifted_links, (change.source, index)])
        result.translation.sentences[sentence], result.translation.links[sentence] = tokens, links
    return result


class _LineEditor:
    def __init__(self, text: str, tokens: list[str], style: ElisionStyle) -> None:
        self._style = style
        self._normalized_words = [word for token in tokens for word in split_token(token)]
        self.token_indexes = [index for index, token in enumerate(tokens) for _ in split_token(token)]
        self._spans = list(_find_word_spans(text, self._normalized_words))
        self._text = text
        self._words = [text[start:end] for start, end in self._spans]
        following = [*(start for start, _ in self._spans[1:]), len(text)]
        self._spaces = [text[end:start] for (_, end), start in zip(self._spans, following, strict=False)]
        self.inserted: dict[int, str] = {}

    def can_apply(self, change: PronounChange) -> bool:
        """False if the affected words contain invisible characters, or an insertion would split a token."""
        affected_indexes = range(max(change.target - 1, 0), change.target + 1)
        if len(self._words) < len(self._normalized_words) or any(
            normalize_token(self._words[index]) != normalize_token(self._normalized_words[index])
            for index in affected_indexes
        ):
            return False
        is_inside = (
            change.target > 0 and self.token_indexes[change.target - 1] == self.token_indexes[change.target]
        )
        is_inverted = self._words[change.target].startswith("-")
        return not (change.is_inserted and (is_inside or is_inverted))

    def apply_change(self, change: PronounChange) -> AppliedChange:
        index, apostrophe = change.target, self._style.apostrophe
        old, before = self._words[index], self._words[index - 1] if index else ""
        if change.is_inserted:
            starts_sentence = old.istitle() and not any(word[0].isalnum() for word in self._words[:index])
            if starts_sentence:
                self._set_word(index, old.lower())
            new = self.inserted[index] = spell_pronoun(
                change.pronoun, "Xx" if starts_sentence else "x", before, old, apostrophe
            )
        else:
            after = self.inserted.get(index + 1) or "".join(self._normalized_words[index + 1 : index + 2])
            new = spell_pronoun(change.pronoun, old, before, after, apostrophe)
            self._set_word(index, new)
        first = index
        if before and (new_before := spell_preceding_word(before, new, apostrophe)) != before:
            first = index - 1
            self._set_word(first, new_before)
        last = index + 1 if not change.is_inserted and not self._is_spaced(index, old, new) else index
        start = self._spans[first][0]
        new_text = "".join(map(self._format_word, range(first, last))) + self._format_word(last, space=False)
        return AppliedChange(change, self._text[start : self._spans[last][1]], new_text, start)

    def _is_spaced(self, index: int, old: str, new: str) -> bool:
        """False where the next word was, or now is, joined on by an apostrophe."""
        return (
            self._style.after_elision != ""
            or index + 1 == len(self._words)
            or not (_is_elided(old) or _is_elided(new))
        )

    def _set_word(self, index: int, word: str) -> None:
        if _is_elided(word) and not _is_elided(self._words[index]) and not self._style.after_elision:
            self._spaces[index] = self._spaces[index].lstrip()
        elif _is_elided(self._words[index]) and not _is_elided(word):
            self._spaces[index] = self._spaces[index] or " "
        self._words[index] = self._normalized_words[index] = word

    def _format_word(self, index: int, *, space: bool = True) -> str:
        added = self.inserted.get(index, "")
        if added:
            added += self._style.after_elision if _is_elided(added) else " "
        return added + self._words[index] + (self._spaces[index] if space else "")

    def get_text(self) -> str:
        if len(self._words) < len(self._normalized_words):
            return self._text
        return self._text[: self._spans[0][0]] + "".join(map(self._format_word, range(len(self._words))))

    def get_tokens(self) -> list[str]:
        tokens = [""] * (self.token_indexes[-1] + 1)
        for owner, word in zip(self.token_indexes, self._normalized_words, strict=True):
            tokens[owner] += word
        return tokens


def _is_elided(word: str) -> bool:
    return normalize_token(word).endswith("'")


def _find_word_spans(text: str, words: list[str]) -> Iterator[tuple[int, int]]:
    """Yield each word's offsets in `get_text`, which may be decomposed or escaped where `words` are not."""
    parts = _decompose_characters(text)
    for word in words:
        character_spans = [
            next((span for span, part in parts if part == expected), None)
            for _, expected in _decompose_characters(word)
        ]
        if not (character_spans and character_spans[0] and character_spans[-1]):
            return
        yield character_spans[0][0], character_spans[-1][1]


def _decompose_characters(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    for match in _CHARACTER.finditer(text):
        yield from ((match.span(), part) for part in unicodedata.normalize("NFD", html.unescape(match[0])))


def replace_lines(content: bytes, file: str, lines: Sequence[str]) -> bytes:
    """Return `content` with its first lines replaced by `lines`, keeping its encoding and line ends."""
    text, encoding = decode_text(content, file, language="fr")
    # The plain codecs write no byte order mark, so the file keeps the one that it has.
    family = encoding.removesuffix("-sig")
    codecs = (f"{family}-le", f"{family}-be") if family in ("utf-16", "utf-32") else (family,)
    parts = re.split(f"({get_line_end_pattern(text)})", text)
    for index, line in zip(range(0, len(parts), 2), lines, strict=False):
        # A lone CR was read as a space, and stays in a line that has no change.
        if line != parts[index].replace("\r", " "):
            parts[index] = line
    for codec in codecs:
        try:
            if content.endswith(body := text.encode(codec)):
                return content[: len(content) - len(body)] + "".join(parts).encode(codec)
        except UnicodeEncodeError:
            break
    raise InputError(f"the repaired text cannot be written in {encoding}; save the file as UTF-8", file=file)
