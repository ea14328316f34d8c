"""The side file that holds a document's alignments. Both documents of a pair carry it."""

import hashlib
from typing import Literal

import msgspec
from msgspec import Struct

from corpus.alignment import Group, Link, ManualLinks, Range, complete_groups
from corpus.document import Tokens
from corpus.errors import InputError


class AlignmentRecord(Struct, frozen=True, kw_only=True):
    """One alignment, with automatic links stored separately from imported and corrected ones."""

    # Source and target. The record holds only for tokens that have these digests.
    languages: tuple[str, str]
    digests: tuple[str, str]
    groups: list[Group]
    # The aligner's links for each group, or None where they are still to be made.
    automatic: list[list[Link] | None]
    imported: list[ManualLinks] = []
    corrected: list[ManualLinks] = []

    def reversed(self) -> "AlignmentRecord":
        def reverse_links(links: list[Link]) -> list[Link]:
            return sorted((target, source) for source, target in links)

        return AlignmentRecord(
            languages=self.languages[::-1],
            digests=self.digests[::-1],
            groups=[group.swap_sides() for group in self.groups],
            automatic=[links and reverse_links(links) for links in self.automatic],
            imported=[
                ManualLinks(block.target, block.source, reverse_links(block.links)) for block in self.imported
            ],
            corrected=[
                ManualLinks(block.target, block.source, reverse_links(block.links))
                for block in self.corrected
            ],
        )

    def validate(self, source: Tokens, target: Tokens) -> None:
        """Raise InputError unless this is a complete alignment of `source` and `target`."""
        all_groups = complete_groups(self.groups, len(source.sentences), len(target.sentences))
        if all_groups != self.groups or len(self.automatic) != len(all_groups):
            raise InputError("its groups do not hold each sentence once")
        # Links are checked against the documents, since a moved sentence boundary can take one out of its
        # group.
        document_ranges = (0, len(source.words)), (0, len(target.words))
        for group, links in zip(self.groups, self.automatic, strict=True):
            if not 0 <= group.confidence <= 1:
                raise InputError(f"the confidence of the group {group} is not between 0 and 1")
            _check_links(links or [], *document_ranges)
        for block in (*self.imported, *self.corrected):
            for (start, end), (_, token_count) in zip(
                (block.source, block.target), document_ranges, strict=True
            ):
                if not 0 <= start <= end <= token_count:
                    raise InputError(f"the words {start} to {end} are not in the document")
            _check_links(block.links, *document_ranges)


class AlignmentFile(Struct, kw_only=True):
    format: Literal[1] = 1
    alignments: list[AlignmentRecord]


def get_alignment_file_path(name: str) -> str:
    return f"Parcor/{name}_alignments.json"


def compute_sentences_digest(tokens: Tokens) -> str:
    return hashlib.sha256(msgspec.json.encode([tokens.words, tokens.sentences])).hexdigest()


def _check_links(links: list[Link], sources: Range, targets: Range) -> None:
    for source, target in links:
        if not (sources[0] <= source < sources[1] and targets[0] <= target < targets[1]):
            raise InputError(f"the word link {source}-{target} lies outside the documents")
