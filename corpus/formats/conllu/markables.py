"""CorefUD's mentions and entities as the markables of a scheme."""

from bisect import bisect_left
from itertools import count, pairwise

from msgspec.structs import replace

from corpus import limits
from corpus.chains import chains
from corpus.document import Document
from corpus.edit import INVALID_XML_CHARACTER, NEW_ID_PATTERN
from corpus.errors import InputError
from corpus.formats.conllu import fields
from corpus.formats.conllu.parser import ConlluParser, ParsedMention
from corpus.markable import Markable, Origin, format_pointer_value
from corpus.names import is_attribute_name
from corpus.span import Span, build_span
from corpus.validation import check_fragments

_PARCOR_FIELDS = (
    fields.ID,
    fields.UNLABELLED,
    fields.AUTOMATIC,
    fields.ACCEPTED,
    fields.CERTAIN,
    fields.UNSURE,
    fields.COMMENT,
)


def build_markables(parser: ConlluParser, empty_document: Document) -> list[Markable]:
    """Return the markables for the mentions in `parser`, sorted by span.

    `empty_document` supplies the tokens and the scheme. What is dropped is counted in `parser.skipped`.
    """
    spans = {mention: span for mention in parser.mentions if (span := build_span(mention.ranges))}
    parser.skipped["mention(s) of empty nodes"] += len(parser.mentions) - len(spans)
    ids = _assign_ids(list(spans))
    entities: dict[str, list[Markable]] = {}
    for mention in sorted(spans, key=spans.__getitem__):
        markable = _build_markable(mention, ids[mention], spans[mention], parser, empty_document)
        entities.setdefault(mention.entity, []).append(markable)
    _drop_stale_pointers(entities, parser, empty_document)
    _link_chains(entities, empty_document)
    _link_split_antecedents(entities, parser, empty_document)
    return sorted(
        (member for members in entities.values() for member in members), key=lambda member: member.span
    )


def _assign_ids(mentions: list[ParsedMention]) -> dict[ParsedMention, str]:
    """Return an id for each mention: the exported one if it is valid and unique, or else a new one."""
    mentions_by_id: dict[str, ParsedMention] = {}
    for mention in mentions:
        if NEW_ID_PATTERN.fullmatch(markable_id := mention.values.get(fields.ID, "")):
            mentions_by_id.setdefault(markable_id, mention)
    exported_ids = {mention: markable_id for markable_id, mention in mentions_by_id.items()}
    unused_ids = (
        markable_id for number in count(1) if (markable_id := f"markable_{number}") not in mentions_by_id
    )
    return {mention: exported_ids.get(mention) or next(unused_ids) for mention in mentions}


def _build_markable(
    mention: ParsedMention, markable_id: str, span: Span, parser: ConlluParser, empty_document: Document
) -> Markable:
    check_fragments(span)
    file_values, roles = mention.values, empty_document.scheme.rules.roles
    if any(
        len(value) > limits.FREE_TEXT_LENGTH or INVALID_XML_CHARACTER.search(value)
        for value in file_values.values()
    ):
        cause = f"a value may have at most {limits.FREE_TEXT_LENGTH:,} characters, and no control characters"
        raise InputError(cause, line=mention.line)
    values = {
        name: value for name, value in file_values.items() if name not in (*_PARCOR_FIELDS, roles.chain)
    }
    for name in [name for name in values if not is_attribute_name(name)]:
        parser.skipped["value(s) whose attribute has no usable name"] += 1
        del values[name]
    if roles.mention and roles.mention not in values and fields.ID not in file_values:
        is_pronoun = span == ((span[0][0], span[0][0] + 1),) and span[0][0] in parser.tagged_pronouns
        if kind := roles.pronoun_values[0] if is_pronoun else roles.np_value:
            values[roles.mention] = kind
    origins: dict[str, Origin] = {}
    for name in values.keys() & file_values.get(fields.ACCEPTED, "").split("+"):
        origins[name] = "accepted"
    for name in values.keys() & file_values.get(fields.AUTOMATIC, "").split("+"):
        origins[name] = "automatic"
    unlabelled_names = file_values[fields.UNLABELLED].split("+") if fields.UNLABELLED in file_values else ()
    for attribute in empty_document.scheme.rules.level.attributes if unlabelled_names else ():
        name = attribute.name.lower()
        if (
            name in unlabelled_names
            and name not in values
            and attribute.kind == "nominal"
            and attribute.values
        ):
            # Without a placeholder, an unconfirmed first value stands for "not labelled yet".
            values[name] = attribute.unlabelled or attribute.values[0].name
            if not attribute.unlabelled:
                origins[name] = "automatic"
    return Markable(
        id=markable_id,
        level=empty_document.scheme.level,
        span=span,
        values=values,
        origins=dict(sorted(origins.items())),
        comment=file_values.get(fields.COMMENT, ""),
        unsure=fields.UNSURE in file_values,
        certain=fields.CERTAIN in file_values,
        # Without a parse, 1 only fills the field.
        head=_get_token_index(span, mention.head) if mention.head > 1 or parser.has_tags else None,
    )


def _get_token_index(span: Span, word_number: int) -> int | None:
    """Return the token index of word `word_number` of `span`, counted from 1, or None if out of range."""
    for start, end in span:
        if 0 < word_number <= end - start:
            return start + word_number - 1
        word_number -= end - start
    return None


def _drop_stale_pointers(
    entities: dict[str, list[Markable]], parser: ConlluParser, empty_document: Document
) -> None:
    """Drop the exported pointers that contradict `entities`, which another tool may have changed."""
    pointer = empty_document.scheme.rules.roles.pointer
    entity_by_key = {member.key: entity for entity, members in entities.items() for member in members}
    for entity, members in entities.items() if pointer else ():
        for member in members:
            keys = member.get_targets(pointer)
            allowed = parser.split_antecedents.get(entity, {}).keys() if len(keys) > 1 else {entity}
            if pointer and (member.key in keys or any(entity_by_key.get(key) not in allowed for key in keys)):
                del member.values[pointer]
                member.origins.pop(pointer, None)


def _link_chains(entities: dict[str, list[Markable]], empty_document: Document) -> None:
    """Link the members of each entity that its pointers do not already connect."""
    roles = empty_document.scheme.rules.roles
    linked = chains(
        replace(empty_document, markables=[member for members in entities.values() for member in members])
    )
    sizes = {member.id: len(chain) for chain in linked for member in chain}
    unconnected = (members for members in entities.values() if sizes.get(members[0].id, 1) < len(members))
    for number, members in enumerate(unconnected, 1):
        if roles.chain:
            for member in members:
                member.values[roles.chain] = f"set_{number}"
        elif roles.pointer:
            for previous, member in pairwise(members):
                member.values[roles.pointer] = previous.id
        else:
            raise InputError(f"the scheme {empty_document.scheme.name!r} cannot hold chains; choose another")


def _link_split_antecedents(
    entities: dict[str, list[Markable]], parser: ConlluParser, empty_document: Document
) -> None:
    """Point the first mention of each split entity to the nearest mention of each part."""
    pointer = empty_document.scheme.rules.roles.pointer
    for entity, parts in parser.split_antecedents.items():
        members = entities.get(entity, [])
        if any(len(member.get_targets(pointer)) > 1 for member in members):
            continue
        first = next((member for member in members if not member.get_relation(pointer)), None)
        members_by_part = [entities[part] for part in parts if part in entities]
        # A pointer to one mention would fuse the two chains.
        if pointer is None or first is None or len(members_by_part) < 2:
            parser.skipped["split antecedent(s)"] += 1
            continue
        nearest = [
            part_members[max(bisect_left(part_members, first.start, key=lambda member: member.start) - 1, 0)]
            for part_members in members_by_part
        ]
        first.values[pointer] = format_pointer_value(
            [antecedent.key for antecedent in nearest], level=first.level
        )
