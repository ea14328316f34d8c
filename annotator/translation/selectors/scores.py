"""The automatic scores of stored systems against each text's current reference translation."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import msgspec
from django.core.exceptions import ObjectDoesNotExist

from annotator.alignments.selectors.states import get_alignment_states
from annotator.alignments.services import store
from annotator.projects.models import Project
from annotator.site.document_cache import CacheKey, CacheMiss, DocumentCache
from annotator.site.snapshot import read_snapshot
from annotator.texts.models import Document
from annotator.texts.selectors import load_tokens
from annotator.translation.models import StoredScore, System
from annotator.translation.selectors.annotations import describe_text_counts
from annotator.translation.selectors.systems import get_project_systems, load_output
from corpus.progress import Progress, ignore_progress
from corpus.translation.parallel import build_reference, get_sentences
from corpus.translation.system_scores import SystemScore, score_output

SCORING_TASK_NAME = "translation.score_systems"
SCORE_CACHE = DocumentCache[str](StoredScore, "system", format_version=2)

_decoder: msgspec.json.Decoder[SystemScore | None] = msgspec.json.Decoder(SystemScore | None)


class ScoringInput(NamedTuple):
    system: System
    reference: Document | None
    # A digest of everything that the score depends on. Empty until the reference has all its word links.
    digest: str

    @property
    def cache_key(self) -> CacheKey:
        return CacheKey(self.system.pk, self.digest)


class SystemGroup(NamedTuple):
    """Identifies the uploaded translations that are scored together."""

    source_language: str
    target_language: str
    name: str


@dataclass
class ProjectScores:
    # One score for each text that the system translates.
    by_system: dict[SystemGroup, list[SystemScore]]
    # By system id: the reason why it has no score.
    unscored: dict[int, str]
    # Whether `find_unaligned_references` returns any pair.
    lacks_links: bool
    # Describes which translations are counted, and which are excluded.
    basis: str


class ProjectScorer:
    """Scores every system of `project`. It starts no word alignment, and so no model download."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._inputs = _get_scoring_inputs(project)
        self._cached = SCORE_CACHE.load([entry.cache_key for entry in self._inputs if entry.digest])
        self._missing = [
            entry for entry in self._inputs if entry.digest and entry.cache_key not in self._cached
        ]

    @property
    def cache_miss(self) -> CacheMiss:
        return CacheMiss(len(self._missing), SCORING_TASK_NAME, "Scoring the systems", self._project.pk, {})

    def compute_scores(self, progress: Progress = ignore_progress) -> ProjectScores:
        """Return the scores, computing and caching the missing ones."""
        scores = {key.owner_id: _decoder.decode(content) for key, content in self._cached.items()}
        total = len(scores) + len(self._missing)
        for (target, digest), group in groupby(self._missing, lambda entry: (entry.reference, entry.digest)):
            assert target is not None
            systems = [entry.system for entry in group]
            progress(len(scores) / total, f"Scoring the translations of {systems[0].document}")
            # A system or a document may be deleted concurrently.
            with suppress(ObjectDoesNotExist):
                computed = _score_systems(systems, target)
                scores |= computed
                SCORE_CACHE.store(
                    {
                        CacheKey(system_id, digest): msgspec.json.encode(score).decode()
                        for system_id, score in computed.items()
                    }
                )
        return _group_scores(self._inputs, scores)


def get_project_scores(project: Project, progress: Progress = ignore_progress) -> ProjectScores:
    return ProjectScorer(project).compute_scores(progress)


def find_unaligned_references(project: Project) -> list[tuple[Document, Document]]:
    """Return the distinct pairs of source and reference whose words are not aligned yet."""
    pairs = (
        (system.document, reference)
        for system, reference, digest in _get_scoring_inputs(project)
        if reference and not digest
    )
    return list(dict.fromkeys(pairs))


def _get_scoring_inputs(project: Project) -> list[ScoringInput]:
    systems = get_project_systems(project).order_by("document", "language")
    documents = Document.objects.filter(text__in=systems.values("document__text")).select_related("text")
    references = {(document.text_id, document.language): document for document in documents}
    states, inputs = get_alignment_states(project), []
    for system in systems:
        source, digest = system.document, ""
        target = references.get((source.text_id, system.language))
        if (
            target
            and (state := states.get(frozenset((source.pk, target.pk))))
            and not state.pending_group_count
        ):
            digest = SCORE_CACHE.compute_digest(source.tokens_digest, target.tokens_digest, tuple(state))
        inputs.append(ScoringInput(system, target, digest))
    return inputs


def _score_systems(systems: list[System], target: Document) -> dict[int, SystemScore | None]:
    """Return scores by system id. All `systems` translate one document into the language of `target`."""
    document = systems[0].document
    pair = store.get_or_create_pair(document, target)
    with read_snapshot():
        store.refresh_pair(pair)
        alignment = store.read_alignment(pair)
        source_tokens, target_tokens = load_tokens(document), load_tokens(target)
    if document != pair.source:
        alignment = alignment.swap_sides()
    source, reference = get_sentences(source_tokens), build_reference(source_tokens, target_tokens, alignment)
    return {
        system.pk: score_output(
            load_output(system),
            source,
            reference,
            source_language=document.language,
            target_language=system.language,
        )
        for system in systems
    }


def _group_scores(inputs: list[ScoringInput], scores: dict[int, SystemScore | None]) -> ProjectScores:
    """`scores` is by system id, and has None for a system that is out of date."""
    by_system: dict[SystemGroup, list[SystemScore]] = {}
    unscored: dict[int, str] = {}
    for system, reference, digest in inputs:
        if score := scores.get(system.pk):
            group = SystemGroup(system.document.language, system.language, system.name)
            by_system.setdefault(group, []).append(score)
        elif digest:
            unscored[system.pk] = "out of date: the text has pronouns that it was not given"
        elif reference:
            unscored[system.pk] = "waits for the reference's word links"
        else:
            unscored[system.pk] = "no reference translation"
    reasons = [f"{system}, {unscored[system.pk]}" for system, _, _ in inputs if system.pk in unscored]
    exclusions = describe_text_counts("Left out", reasons)
    basis = f"Based on {len(inputs) - len(unscored):,} of {len(inputs):,} uploaded translations. {exclusions}"
    lacks_links = any(entry.reference and not entry.digest for entry in inputs)
    return ProjectScores(by_system, unscored, lacks_links, basis.strip())
