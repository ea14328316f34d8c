"""Read-only integrity checks of the stored data. They can run on a live site."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import msgspec
from django.db import IntegrityError, connection

from annotator.alignments.models import Pair
from annotator.annotations.models import Kind
from annotator.exchange.alignments import load_alignment_record
from annotator.operations.annotation_checks import find_annotation_problems
from annotator.operations.race_checks import describe_race_damage
from annotator.site.snapshot import read_snapshot
from annotator.texts.models import Document, DocumentTokens, Text
from corpus.document import Tokens
from corpus.errors import InputError
from corpus.formats.mmax2.source import Mmax2Source
from corpus.markable import Key
from corpus.progress import Progress, ignore_progress


def find_problems(progress: Progress = ignore_progress) -> list[str]:
    """Return a message for each problem, with its location. Texts in the trash are checked too."""
    with read_snapshot():
        problems = list(_find_database_problems())
        texts = list(Text._base_manager.select_related("project").order_by("pk"))
        for index, text in enumerate(texts):
            progress(index / len(texts), f"Checking {text}")
            problems += (f"{text.project}, {problem}" for problem in _find_text_problems(text))
    return problems


def _find_database_problems() -> Iterator[str]:
    """Only SQLite needs this; PostgreSQL verifies its own files and constraints."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA integrity_check")
        yield from (f"the database file: {line}" for (line,) in cursor.fetchall() if line != "ok")
    try:
        connection.check_constraints()
    except IntegrityError as error:
        yield f"the database: {error}"


def _find_text_problems(text: Text) -> Iterator[str]:
    valid_tokens: dict[int, Tokens] = {}
    for document in text.documents.all():
        try:
            tokens = valid_tokens[document.pk] = _load_verified_tokens(document)
            missing_targets = _load_missing_targets(document)
        except (InputError, msgspec.DecodeError) as error:
            yield f"{document}: {error}"
            continue
        annotations = list(document.annotations.select_related("scheme", "annotator"))
        if all(annotation.kind != Kind.START for annotation in annotations):
            yield f"{document}: it has no starting point"
        for annotation in annotations:
            problems = list(find_annotation_problems(annotation, tokens, missing_targets))
            # An undecodable annotation is reported by its own check.
            with suppress(msgspec.DecodeError, IndexError):
                problems += describe_race_damage(annotation)
            yield from (f"{document}, {annotation}: {problem}" for problem in problems)
    for pair in Pair.objects.filter(source__text=text).select_related("source__text", "target"):
        if (
            pair.source_id in valid_tokens
            and pair.target_id in valid_tokens
            and (pair.revision or pair.groups.exists())
        ):
            try:
                _check_alignment(pair, valid_tokens[pair.source_id], valid_tokens[pair.target_id])
            except (InputError, msgspec.DecodeError) as error:
                yield f"the alignment of {pair}: {error}"


def _load_verified_tokens(document: Document) -> Tokens:
    """Bypasses the token cache, which would hide corruption."""
    content = DocumentTokens.objects.filter(document=document).values_list("content", flat=True).first()
    if content is None:
        raise InputError("its words are missing")
    if hashlib.sha256(content.encode()).hexdigest() != document.tokens_digest:
        raise InputError("its words do not match their checksum")
    tokens = msgspec.json.decode(content, type=Tokens)
    if (len(tokens.words), len(tokens.sentences)) != (document.token_count, document.sentence_count):
        raise InputError("its counts of tokens and sentences do not match its words")
    for starts in (tokens.sentence_starts, tokens.paragraph_starts):
        if any(start >= next_start for start, next_start in pairwise([-1, *starts, len(tokens.words)])):
            raise InputError("its sentences or paragraphs are out of order, or lie outside its words")
    return tokens


def _load_missing_targets(document: Document) -> set[Key]:
    contents = document.sources.values_list("content", flat=True)
    try:
        return {
            key
            for content in contents
            for key in msgspec.msgpack.decode(content, type=Mmax2Source).missing_targets
        }
    except msgspec.DecodeError as error:
        raise InputError(f"what was kept of its MMAX2 files cannot be read: {error}") from error


def _check_alignment(pair: Pair, source: Tokens, target: Tokens) -> None:
    load_alignment_record(pair).validate(source, target)
    expected_starts = (0, 0)
    for position, *bounds in pair.groups.values_list(
        "position", "source_start", "target_start", "source_end", "target_end"
    ):
        if tuple(bounds[:2]) != expected_starts or position != sum(expected_starts):
            raise InputError(f"the group at position {position} does not begin where the one before ends")
        expected_starts = (bounds[2], bounds[3])
