"""Parsing the lines of one CoNLL-U document into words and mentions. The caller adds the file to errors."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from urllib.parse import unquote

from corpus import limits
from corpus.edit import INVALID_XML_CHARACTER
from corpus.errors import InputError
from corpus.formats.conllu import fields
from corpus.validation import check_markable_count

COLUMN_COUNT = 10

_RANGE_OR_EMPTY_NODE_ID = re.compile(r"[0-9]{1,9}([.-])([0-9]{1,9})")
_BRACKET = re.compile(r"\([^()]+\)?|[^()]+\)")
_PART = re.compile(r"([^\[\]]+)\[([0-9]{1,6})/([0-9]{1,6})\]")


@dataclass(eq=False)
class ParsedMention:
    entity: str
    line: int
    values: dict[str, str]
    # Counted from 1 among its nodes; 0 if the file gives none.
    head: int
    remaining_part_count: int
    ranges: list[tuple[int, int]] = field(default_factory=list)


class ConlluParser:
    """Call `feed` with each line, then `finish`."""

    def __init__(self, entity_fields: str) -> None:
        self.comments: dict[str, str] = {}
        self.words: list[str] = []
        self.sentence_starts: list[int] = []
        self.paragraph_starts: list[int] = []
        self.no_space_after: list[int] = []
        self.tagged_pronouns: set[int] = set()
        self.has_tags = False
        self.mentions: list[ParsedMention] = []
        # For each entity with a split antecedent, the entities that make it up.
        self.split_antecedents: dict[str, dict[str, int]] = defaultdict(dict)
        self.skipped: Counter[str] = Counter()
        self._entity_fields = entity_fields.lower().split("-")
        self._word_number = 0
        # By the name in the brackets, innermost last, each with the word where its part began.
        self._open_mentions: dict[str, list[tuple[ParsedMention, int]]] = defaultdict(list)
        self._awaiting_next_part: dict[str, list[ParsedMention]] = defaultdict(list)

    def feed(self, line: str, line_number: int) -> None:
        try:
            if line.startswith("#"):
                self._parse_comment(line)
            elif line:
                self._parse_node(line.split("\t"), line_number)
        except InputError as error:
            raise InputError(error.cause, line=line_number) from None

    def finish(self) -> None:
        unfinished = [mention for stack in self._open_mentions.values() for mention, _ in stack]
        unfinished += [mention for mentions in self._awaiting_next_part.values() for mention in mentions]
        if unfinished:
            first = min(unfinished, key=lambda mention: mention.line)
            raise InputError(f"a mention of {first.entity} begins here and never ends", line=first.line)
        known_entities = {mention.entity for mention in self.mentions}
        for entity, parts in self.split_antecedents.items():
            for part, line in parts.items():
                if missing := {entity, part} - known_entities:
                    raise InputError(f"SplitAnte names {min(missing)}, which has no mention", line=line)

    def _parse_comment(self, line: str) -> None:
        name, value = split_comment(line)
        if name in ("newpar", "newpar id"):
            self.paragraph_starts.append(len(self.words))
        elif name.startswith(fields.COMMENT_PREFIX):
            self.comments[name] = value

    def _parse_node(self, columns: list[str], line: int) -> None:
        if len(columns) != COLUMN_COUNT:
            raise InputError(
                f"a word's line needs {COLUMN_COUNT} columns with tabs between them, not {len(columns)}; "
                "a comment begins with #"
            )
        node_id, word, _, tag, _, features = map(str.strip, columns[:6])
        misc = {} if columns[-1] == "_" else _parse_misc(columns[-1])
        start = len(self.words)
        if node_id == "1" or node_id == str(self._word_number + 1):
            self._add_word(int(node_id), word, tag.upper(), features.lower(), misc)
        elif not (match := _RANGE_OR_EMPTY_NODE_ID.fullmatch(node_id)):
            expected = f"{self._word_number + 1} or 1" if self._word_number else "1"
            raise InputError(f"the first column should number this word {expected}, not {node_id[:20]!r}")
        elif match[1] == "-":
            if "entity" in misc:
                raise InputError("Entity belongs on the words of a multiword token, not on its own line")
            if misc.get("spaceafter", "").lower() == "no":
                self.no_space_after.append(start + int(match[2]) - int(node_id.partition("-")[0]))
        if misc:
            self._parse_coreference(misc, start, line)

    def _parse_coreference(self, misc: dict[str, str], start: int, line: int) -> None:
        if "entity" in misc:
            self._parse_brackets(misc["entity"], start, line)
        for link in filter(None, misc.get("splitante", misc.get("split", "")).split(",")):
            part, sign, entity = link.partition("<")
            if sign and part != entity:
                self.split_antecedents[entity][part] = line
            elif "splitante" in misc:
                raise InputError(f"SplitAnte needs pairs of entities such as e1<e3, not {link[:40]!r}")
        if "bridge" in misc:
            self.skipped["bridging link(s)"] += misc["bridge"].count("<")

    def _add_word(self, number: int, word: str, tag: str, features: str, misc: dict[str, str]) -> None:
        index, self._word_number = len(self.words), number
        if not word or INVALID_XML_CHARACTER.search(word):
            raise InputError("a word cannot be empty or hold control characters")
        if index == limits.DOCUMENT_TOKENS:
            raise InputError(f"a document may have at most {index:,} words; divide the file with # newdoc")
        self.words.append(word)
        if number == 1 or fields.SENTENCE_START.lower() in misc:
            self.sentence_starts.append(index)
        if fields.PARAGRAPH_START.lower() in misc:
            self.paragraph_starts.append(index)
        if misc.get("spaceafter", "").lower() == "no":
            self.no_space_after.append(index)
        self.has_tags |= tag != "_"
        if tag == "PRON" or (tag == "DET" and ("poss=yes" in features or "prontype=dem" in features)):
            self.tagged_pronouns.add(index)

    def _parse_brackets(self, text: str, start: int, line: int) -> None:
        """Open and close the mentions in `text`. For an empty node, `start` is also the end."""
        marks = _BRACKET.findall(text)
        if "".join(marks) != text:
            raise InputError(f"Entity needs brackets such as (e1-person-1 and e1), not {text[:40]!r}")
        for mark in marks:
            name = self._open_mention(mark.strip("()"), start, line) if mark[0] == "(" else mark[:-1]
            if mark[-1] == ")":
                self._close_mention(name)

    def _open_mention(self, text: str, start: int, line: int) -> str:
        field_values = dict(
            zip(self._entity_fields, text.split("-", len(self._entity_fields) - 1), strict=False)
        )
        name = field_values.pop("eid", None) or field_values.pop("grp", None)
        if not name:
            raise InputError(f"the mention ({text[:40]} has no eid; see the line # global.Entity")
        entity, part_number, part_count = _parse_part(name)
        if part_number == 1:
            head, other_values = (
                field_values.pop("head", ""),
                fields.read_other_field(field_values.pop("other", "")),
            )
            if "entity" in field_values:
                field_values[fields.ENTITY_TYPE] = field_values.pop("entity")
            values = {key: unquote(value) for key, value in field_values.items() if value} | other_values
            mention = ParsedMention(
                entity, line, values, int(head) if re.fullmatch("[0-9]{1,9}", head) else 0, part_count
            )
            self.mentions.append(mention)
            check_markable_count(len(self.mentions))
        else:
            candidates = [
                candidate
                for candidate in self._awaiting_next_part[entity]
                if candidate.remaining_part_count == part_count - part_number + 1
            ]
            if not candidates:
                raise InputError(f"the part {name} does not follow an earlier part of its mention")
            mention = candidates[-1]
            self._awaiting_next_part[entity].remove(mention)
        self._open_mentions[name].append((mention, start))
        if (
            len(self._open_mentions[name]) + len(self._awaiting_next_part[entity])
            > limits.MENTIONS_ON_A_TOKEN
        ):
            raise InputError(f"more than {limits.MENTIONS_ON_A_TOKEN:,} mentions of {entity} are open here")
        return name

    def _close_mention(self, name: str) -> None:
        if not self._open_mentions[name]:
            raise InputError(f"a mention of {name[:40]} ends here and never began")
        mention, start = self._open_mentions[name].pop()
        mention.ranges.append((start, len(self.words)))
        mention.remaining_part_count -= 1
        if mention.remaining_part_count:
            self._awaiting_next_part[mention.entity].append(mention)


def split_comment(line: str) -> tuple[str, str]:
    """Return the lower-case name and the value of a comment line."""
    name, _, value = line[1:].partition("=")
    return " ".join(name.lower().split()), value.strip()


def _parse_misc(column: str) -> dict[str, str]:
    pairs = (item.partition("=") for item in column.split("|"))
    return {name.strip().lower(): value.strip() for name, _, value in pairs}


def _parse_part(name: str) -> tuple[str, int, int]:
    """Return the entity, the part number and the part count of a name such as e1[1/2]."""
    if "[" not in name and "]" not in name:
        return name, 1, 1
    if (match := _PART.fullmatch(name)) and 1 <= int(match[2]) <= int(match[3]):
        return match[1], int(match[2]), int(match[3])
    raise InputError(f"{name[:40]!r} should name a part of a mention, such as e1[1/2]")
