"""Writing CoNLL-U."""

import re
from collections.abc import Iterator
from itertools import count, pairwise

from corpus.chains import chains
from corpus.document import Document
from corpus.formats.brackets import Bracket, build_bracket_marks, is_crossing, merge_spanned_sentences
from corpus.formats.conllu import fields
from corpus.formats.notes import NoteCallback, format_document_label, ignore_note
from corpus.formats.provenance import Provenance
from corpus.markable import Key, Markable
from corpus.span import Span, get_positions
from corpus.standing import remove_suggested_links, standing


class Writer:
    """Numbers entities across all its documents, so that concatenating the files merges no chains."""

    def __init__(self, note: NoteCallback = ignore_note) -> None:
        self._entity_numbers = count(1)
        self._note = note

    def write(self, document: Document, provenance: Provenance | None = None) -> bytes:
        document = remove_suggested_links(document)
        entities = {f"e{next(self._entity_numbers)}": members for members in _group_entities(document)}
        written = [
            (entity, mention, parts)
            for entity, members in entities.items()
            for mention, parts in _split_crossing_mentions(members)
        ]
        marks = build_bracket_marks(
            bracket for entry in written for bracket in _build_brackets(document, *entry)
        )
        misc = {index: [f"Entity={''.join(token_marks)}"] for index, token_marks in marks.items()}
        for index, links in self._build_split_links(document, entities).items():
            misc[index].append(f"SplitAnte={','.join(links)}")

        sentences = merge_spanned_sentences(document.tokens, (parts for _, _, parts in written))
        if merged_count := len(document.tokens.sentences) - len(sentences):
            self._note(
                f"{format_document_label(document)}: {merged_count} sentence(s) are "
                f"joined to the one before, "
                "as a mention spans both"
            )
        if omitted_count := sum(map(len, entities.values())) - len(written):
            self._note(
                f"{format_document_label(document)}: {omitted_count} mention(s) are "
                f"left out, as CorefUD cannot tell apart "
                "interleaved mentions of one chain"
            )
        return "\n".join([*_write_lines(document, sentences, misc, provenance), ""]).encode()

    def _build_split_links(
        self, document: Document, entities: dict[str, list[Markable]]
    ) -> dict[int, list[str]]:
        """Return the SplitAnte links by the index of each split entity's first token."""
        entity_by_key = {member.key: entity for entity, members in entities.items() for member in members}
        links: dict[int, list[str]] = {}
        for entity, members in entities.items():
            keys = [key for member in members for key in _get_split_targets(document, member)]
            parts = dict.fromkeys(entity_by_key[key] for key in keys if entity_by_key[key] != entity)
            if len(parts) > 1:
                links.setdefault(members[0].start, []).extend(f"{part}<{entity}" for part in parts)
            elif keys:
                self._note(
                    f"{format_document_label(document)}: the split reference at word "
                    f"{members[0].start + 1} has no "
                    "SplitAnte, as its antecedents are not in two other chains"
                )
        return links


def _get_split_targets(document: Document, mention: Markable) -> list[Key]:
    keys = document.scheme.rules.get_antecedent_keys(mention)
    return [key for key in keys if key in document.by_key] if len(keys) > 1 else []


def _group_entities(document: Document) -> list[list[Markable]]:
    """Return the chains, and each other mention as a singleton, in text order."""
    document_chains = chains(document)
    singletons = {mention.key: mention for mention in document.mentions}
    for mention in document.mentions:
        singletons |= {key: document.by_key[key] for key in _get_split_targets(document, mention)}
    for chain in document_chains:
        for member in chain:
            singletons.pop(member.key, None)
    return sorted(
        [*document_chains, *([mention] for mention in singletons.values())],
        key=lambda members: members[0].span,
    )


def _split_crossing_mentions(members: list[Markable]) -> Iterator[tuple[Markable, Span]]:
    """Yield each mention that can be written, with its parts.

    A closing bracket names only the entity, so the parts of one entity must nest. A mention that
    crosses another is therefore split into adjacent parts.
    """
    open_spans: list[Span] = []
    for mention in members:
        open_spans = [open_span for open_span in open_spans if open_span[-1][1] > mention.start]
        parts = mention.span
        for open_part in (part for open_span in open_spans for part in open_span):
            parts = tuple(piece for part in parts for piece in _split_part(part, open_part))
        if len(parts) == 1 or all(len(open_span) == 1 for open_span in open_spans):
            open_spans.append(parts)
            yield mention, parts


def _split_part(part: tuple[int, int], open_part: tuple[int, int]) -> list[tuple[int, int]]:
    split_indexes = (
        [index for index in open_part if part[0] < index < part[1]] if is_crossing(part, open_part) else []
    )
    return list(pairwise([part[0], *split_indexes, part[1]]))


def _build_brackets(document: Document, entity: str, mention: Markable, parts: Span) -> Iterator[Bracket]:
    attributes = _build_attributes(document, mention) if mention.level == document.scheme.level else {}
    entity_type = fields.escape_value(attributes.pop(fields.ENTITY_TYPE, ""))
    words = get_positions(mention.span) if mention.head is not None else []
    head = words.index(mention.head) + 1 if mention.head in words else 1
    details = f"{entity_type}-{head}-{fields.write_other_field(attributes)}".removesuffix("-")
    for number, (start, end) in enumerate(parts, 1):
        name = f"{entity}[{number}/{len(parts)}]" if len(parts) > 1 else entity
        yield Bracket(start, end, f"{name}-{details}", name)


def _build_attributes(document: Document, mention: Markable) -> dict[str, str]:
    values, origins, _ = standing(document, mention)
    pointer = document.scheme.rules.roles.pointer
    parcor_fields = {
        fields.ID: mention.id,
        fields.AUTOMATIC: "+".join(name for name in sorted(origins) if origins[name] == "automatic"),
        fields.ACCEPTED: "+".join(name for name in sorted(origins) if origins[name] == "accepted"),
        fields.UNLABELLED: "+".join(_get_unlabelled_names(document, mention, values)),
        fields.CERTAIN: "yes" if mention.certain else "",
        fields.UNSURE: "yes" if mention.unsure else "",
        fields.COMMENT: mention.comment,
        pointer or "": mention.get_relation(pointer),
    }
    return values | {name: value for name, value in parcor_fields.items() if value}


def _get_unlabelled_names(document: Document, mention: Markable, labels: dict[str, str]) -> list[str]:
    """Return the attributes whose stored value is not in `labels`, and whose first value is a label."""
    if not (omitted := mention.values.keys() - labels.keys() - {document.scheme.rules.roles.chain}):
        return []
    return [
        name
        for name, attribute in document.scheme.rules.get_applicable_attributes(
            mention, document.tokens.get_form(mention.span)
        ).items()
        if name in omitted
        and attribute.kind == "nominal"
        and attribute.values
        and attribute.values[0].name.lower() != attribute.unlabelled
    ]


def _write_lines(
    document: Document,
    sentences: list[tuple[int, int]],
    misc: dict[int, list[str]],
    provenance: Provenance | None,
) -> Iterator[str]:
    tokens = document.tokens
    # Tabs and line ends would break the columns.
    words = [" ".join(word.split()) or "_" for word in tokens.words]
    starts, paragraphs = {start for start, _ in sentences}, set(tokens.paragraph_starts)
    for flag, indexes in (
        (f"{fields.PARAGRAPH_START}=Yes", paragraphs - starts),
        (f"{fields.SENTENCE_START}=Yes", set(tokens.sentence_starts) - starts),
        ("SpaceAfter=No", set(tokens.no_space_after)),
    ):
        for index in indexes:
            misc.setdefault(index, []).append(flag)

    stem = re.sub(r"[\s/]", "_", f"{document.name}-{document.language}")
    yield f"# newdoc id = {document.name}"
    yield f"# global.Entity = {fields.ENTITY_FIELDS}"
    yield f"# {fields.LANGUAGE} = {document.language}"
    yield f"# {fields.SCHEME} = {document.scheme.name}"
    for name, value in fields.write_provenance(provenance).items() if provenance else ():
        yield f"# {name} = {value}"
    for number, (start, end) in enumerate(sentences, 1):
        if start in paragraphs:
            yield "# newpar"
        yield f"# sent_id = {stem}-{number}"
        text = "".join([words[index] + tokens.get_space_after(index) for index in range(start, end)])
        yield f"# text = {text.strip()}"
        for index in range(start, end):
            misc_column = "|".join(sorted(misc[index])) if index in misc else "_"
            yield f"{index - start + 1}\t{words[index]}\t_\t_\t_\t_\t0\t_\t_\t{misc_column}"
        yield ""
