"""Splitting paragraphs of raw text into tokens and sentences. No model is needed."""

from collections import Counter
from functools import cache

from corpus.document import Tokens
from corpus.pipeline.language import Spelling
from corpus.pipeline.languages import get_language_rules
from corpus.pipeline.sentences import attach_stops, find_sentence_starts
from corpus.pipeline.tokenizer import Splitter, build_rule_splitter, build_spacy_splitter
from corpus.validation import check_token_count, cut_long_sentences


def segment(
    paragraphs: list[list[str]], language: str, *, segmented: bool = False, tokenized: bool = False
) -> Tokens:
    """Return the tokens and sentences of `paragraphs`, each a list of pieces that no sentence crosses.

    With `segmented`, each piece is one sentence. With `tokenized`, whitespace alone separates tokens.
    """
    return segment_pieces(paragraphs, language, segmented=segmented, tokenized=tokenized)[0]


def segment_pieces(
    paragraphs: list[list[str]], language: str, *, segmented: bool = False, tokenized: bool = False
) -> tuple[Tokens, list[int]]:
    """As `segment`, but also return the index of each piece's first token."""
    spelling = _get_spelling(language)
    words: list[str] = []
    glued: list[int] = []
    document_sentence_starts: list[int] = []
    paragraph_starts: list[int] = []
    piece_starts: list[int] = []
    for paragraph in paragraphs:
        paragraph_start = len(words)
        for piece in paragraph:
            start = len(words)
            piece_starts.append(start)
            if tokenized:
                tokens = piece.split()
                is_glued = [False] * len(tokens)
            else:
                tokens, is_glued = attach_stops(*_tokenize_piece(piece, get_splitter(language)), spelling)
            if tokens:
                starts = [0]
                if not segmented:
                    starts = cut_long_sentences(find_sentence_starts(tokens, is_glued, spelling), len(tokens))
                document_sentence_starts += [start + index for index in starts]
                glued += [
                    start + index for index, has_no_space_after in enumerate(is_glued) if has_no_space_after
                ]
                words += tokens
        if len(words) > paragraph_start:
            paragraph_starts.append(paragraph_start)
    result = Tokens(
        words=words,
        sentence_starts=document_sentence_starts,
        paragraph_starts=paragraph_starts,
        no_space_after=glued,
    )
    return result, piece_starts


def check_segmentable(pieces: list[str], language: str) -> None:
    """Refuse `pieces` if they have too many tokens, in a fraction of the time that `segment` takes.

    Each distinct run between spaces is split once. A full stop counts only if the run shows it to be a token.
    """
    run_counts: Counter[str] = Counter()
    for piece in pieces:
        run_counts.update(piece.split())
    split, spelling, token_count = get_splitter(language), _get_spelling(language), 0
    for run, run_count in run_counts.items():
        tokens = split(run)
        certain_count = len(tokens) - tokens.count(".")
        if tokens[-1] == "." and len(tokens) > 1 and tokens[-2].isalpha():
            # Before a number, every kind of abbreviation keeps its full stop.
            certain_count += "." in attach_stops([tokens[-2], ".", "1"], [True, False, False], spelling)[0]
        token_count += certain_count * run_count
        check_token_count(token_count)


def _tokenize_piece(piece: str, split: Splitter) -> tuple[list[str], list[bool]]:
    """Return the tokens of `piece` and, for each, whether no space follows it."""
    words: list[str] = []
    glued: list[bool] = []
    for run in piece.split():
        tokens = split(run)
        words += tokens
        glued += [True] * (len(tokens) - 1) + [False]
    return words, glued


def _get_spelling(language: str) -> Spelling:
    rules = get_language_rules(language)
    return rules.spelling if rules else Spelling()


@cache
def get_splitter(language: str) -> Splitter:
    fallback_splitter = None if get_language_rules(language) else build_spacy_splitter(language)
    return fallback_splitter or build_rule_splitter(_get_spelling(language))
