"""Property tests of the readers.

A valid file is accepted and read correctly. A corrupted file raises InputError, or gives a document that
every writer can write.
"""

import re
from contextlib import suppress
from io import BytesIO
from itertools import accumulate, pairwise
from xml.sax.saxutils import escape

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from corpus.alignment import Group, ManualLinks
from corpus.chains import chains
from corpus.edit import check_span
from corpus.errors import InputError
from corpus.formats import conllu, mmax2, moses
from corpus.formats.conll2012 import write_conll2012
from corpus.formats.files import ZipArchive, write_zip
from corpus.formats.jsonl import write_line
from corpus.formats.mmax2.alignments import AlignmentFile, AlignmentRecord
from corpus.formats.mmax2.side_files import read_side_file
from corpus.formats.mmax2.spans import WordIds, get_default_word_ids
from corpus.schemes.keys import build_editor_scheme
from corpus.span import build_span, get_positions
from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_story, build_tokens
from tests.support.mmax_files import (
    LEVEL_FILE,
    WORDS_FILE,
    build_markables_xml,
    build_mmax_files,
    build_words_xml,
)
from tests.support.raw_texts import (
    encode_csv,
    encode_lines,
    encode_xlsx,
    encode_zip,
    get_pieces,
    read_raw_file,
)

pytestmark = pytest.mark.slow

EDGE_CASES = [
    "",
    " ",
    "0",
    "-1",
    "9" * 30,
    "²",
    "..",
    ",",
    ";",
    ":",
    "a b",
    "É",
    "\n",
    "\t",
    "\0",
    "%00",
    "(",
    ")",
]
EDGE_CASES += [
    "[1/2]",
    "[2/2]",
    "=",
    "|",
    "-",
    "<",
    "#",
    "1-2",
    "1.1",
    "id",
    "xmlns",
    "{a}b",
    "empty",
    "none",
]
JSON_EDGE_CASES = [
    *EDGE_CASES,
    "\x01",
    None,
    True,
    0,
    1,
    -1,
    99,
    10**30,
    0.5,
    [],
    {},
    [[]],
    [-1],
    [99],
    [[[3, 1]]],
    ["\x01"],
]

SUGGESTION = replace(
    build_pronoun(4, 8, type="anaphoric", position="subject"),
    origins={"type": "automatic", "position": "automatic"},
    comment="why?",
    head=8,
    alternatives=(((8, 10),),),
)
STORY = build_document(
    build_story().tokens,
    [
        build_noun_phrase(1, (0, 1), (3, 4)),
        build_noun_phrase(2, (2, 3)),
        build_pronoun(3, 5, type="anaphoric", antecedent="markable_1;markable_2"),
        SUGGESTION,
        build_pronoun(5, 12, type="anaphoric", antecedent="markable_2"),
    ],
)
EXPORT = dict(mmax2.write_documents([STORY]))


@st.composite
def corrupt_text(draw, text, piece=r"\w+|\W"):
    """Replace up to three matches of `piece` in `text` by an edge case or by another match."""
    parts = re.split(f"({piece})", text)
    pieces = st.sampled_from(EDGE_CASES) | st.sampled_from(parts[1::2])
    for _ in range(draw(st.integers(1, 3))):
        parts[draw(st.sampled_from(range(1, len(parts), 2)))] = draw(pieces)
    return "".join(parts).encode()


def iter_json_slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from iter_json_slots(value[key])


@st.composite
def corrupt_json(draw, content):
    value = msgspec.json.decode(content)
    for _ in range(draw(st.integers(1, 2))):
        slots = list(iter_json_slots(value))
        container, key = slots[draw(st.integers(0, len(slots) - 1))]
        if isinstance(key, str) and not draw(st.integers(0, 4)):
            container[draw(st.sampled_from(EDGE_CASES))] = container.pop(key)
        else:
            container[key] = msgspec.to_builtins(draw(st.sampled_from(JSON_EDGE_CASES)))
    return msgspec.json.encode(value)


def build_archive(files):
    buffer = BytesIO()
    write_zip(buffer, dict(files).items())
    return ZipArchive(buffer, "files.zip")


def check_reading(read_documents):
    try:
        documents = read_documents()
    except InputError:
        return
    for document in documents:
        token_count = len(document.tokens.words)
        assert all(
            0 <= index < token_count
            for index in (*document.tokens.no_space_after, *document.tokens.sentence_starts)
        )
        for markable in document.markables:
            check_span(markable.span, token_count)
        build_editor_scheme(document.scheme)
        write_line(document, {}, {})
        write_conll2012(document)
        conllu.Writer().write(document)
        [reimported] = mmax2.Reader(build_archive(mmax2.write_documents([document])), "reimported")
        assert reimported.tokens.words == document.tokens.words
        assert {mention.span for mention in reimported.mentions} == {
            mention.span for mention in document.mentions
        }


def check_mmax2(files):
    check_reading(
        lambda: [(reader := mmax2.Reader(build_archive(files), "files")).read(reader.paths[0], "en").document]
    )


@given(
    st.lists(
        st.sampled_from([*get_default_word_ids(9), "..", ",", "..", ",", *EDGE_CASES[:6]]), max_size=7
    ).map("".join)
)
def test_span_strings(text):
    ids = WordIds(get_default_word_ids(8))
    with suppress(InputError):
        span = ids.parse(text)
        assert ids.parse(ids.format(span)) == span
        assert {int(number) - 1 for number in re.findall(r"(?<![. ])(?: *)word_(\d)", text)} <= set(
            get_positions(span)
        )


@given(st.sampled_from(sorted(build_mmax_files())), st.data())
def test_mmax2_files(path, data):
    check_mmax2(build_mmax_files(**{path: data.draw(corrupt_text(build_mmax_files()[path]))}))


@given(st.sampled_from(["Schemes/coref.xml", LEVEL_FILE, "common_paths.xml"]), st.data())
def test_values_in_scheme_and_markable_files(path, data):
    check_mmax2(
        build_mmax_files(**{path: data.draw(corrupt_text(build_mmax_files()[path], r'(?<==")[^"]*'))})
    )


@given(st.sampled_from([path for path in EXPORT if path.endswith(".json")]), st.data())
def test_side_files(path, data):
    check_mmax2(EXPORT | {path: data.draw(corrupt_json(EXPORT[path]))})


RECORD = AlignmentRecord(
    languages=("en", "de"),
    digests=("a", "b"),
    groups=[Group((0,), (0,)), Group((1,), (1,))],
    automatic=[[(0, 0)], None],
    corrected=[ManualLinks((1, 2), (1, 2), [(1, 1)])],
)


@given(corrupt_json(msgspec.json.encode(AlignmentFile(alignments=[RECORD]))))
def test_alignment_side_files(content):
    with suppress(InputError):
        for record in read_side_file(content, AlignmentFile, "file").alignments:
            record.validate(STORY.tokens, STORY.tokens)
            assert [number for group in record.groups for number in group.source] == [0, 1]
            assert all(
                0 <= index < 15 for links in record.automatic for link in links or () for index in link
            )


@given(corrupt_text("0-0 1-2\n\n2-1 0-1\n"))
def test_moses_links(content):
    with suppress(InputError):
        links = moses.read_links(content, "file", [(3, 3)] * 3)
        assert len(links) == 3
        assert all(0 <= index < 3 for line in links for link in line for index in link)


@given(corrupt_text(conllu.Writer().write(STORY).decode(), r"[^\W_]+|[^\w\t]"))
def test_conllu(content):
    reader = conllu.Reader(build_archive({"EN/story.conllu": content}), "files")
    check_reading(lambda: list(reader))


def test_side_file_values_are_validated_like_markable_file_values():
    path = "EN/Parcor/story_document.json"
    side_file = msgspec.json.decode(EXPORT[path]) | {"glued": [99, 1, -1]}
    record = side_file["records"]["coref"]["markable_4"]
    record["values"]["absent"] = ["", "automatic"]
    [document] = mmax2.Reader(build_archive(EXPORT | {path: msgspec.json.encode(side_file)}), "files")
    assert (document.tokens.no_space_after, document.by_key[SUGGESTION.key].origins) == (
        [1],
        SUGGESTION.origins,
    )
    record["values"]["position"][0] = "\x01"
    with pytest.raises(InputError, match="U\\+0001"):
        list(mmax2.Reader(build_archive(EXPORT | {path: msgspec.json.encode(side_file)}), "files"))


def test_a_set_number_may_have_thousands_of_digits():
    files = build_mmax_files(
        **{LEVEL_FILE: build_mmax_files()[LEVEL_FILE].replace("set_1", "set_" + "9" * 5000)}
    )
    files["Schemes/coref.xml"] = files["Schemes/coref.xml"].replace(
        "</annotationscheme>", '<attribute name="antecedent" type="markable_pointer"/></annotationscheme>'
    )
    [document] = mmax2.Reader(build_archive({f"EN/{path}": text for path, text in files.items()}), "files")
    assert [len(members) for members in document.sets.values()] == [2]


# Valid input. Without these tests, a reader that rejects every file would pass those above.

WORDS = st.text("abZßéя中&<>\"'#=|(),;-", min_size=1, max_size=6)
SENTENCES = st.lists(st.lists(WORDS, min_size=2, max_size=5), min_size=1, max_size=4)


@st.composite
def generate_chains(draw, sentences):
    """Return chains of two or more disjoint token ranges, none of which crosses a sentence boundary."""
    sentence_bounds = list(accumulate(map(len, sentences), initial=0))
    bounds = sorted({*sentence_bounds, *draw(st.sets(st.integers(0, sentence_bounds[-1])))})
    ranges_by_chain = {}
    for token_range in pairwise(bounds):
        ranges_by_chain.setdefault(draw(st.integers(0, 2)), []).append(token_range)
    return sorted(ranges for ranges in ranges_by_chain.values() if len(ranges) > 1)


def get_chain_ranges(document):
    return sorted(
        [token_range for mention in chain for token_range in mention.span] for chain in chains(document)
    )


@given(st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=2).map(sorted), min_size=1, max_size=4))
def test_valid_span_strings_are_read_correctly(fragments):
    text = ",".join("..".join(f"word_{index + 1}" for index in fragment) for fragment in fragments)
    expected = {index for fragment in fragments for index in range(fragment[0], fragment[-1] + 1)}
    assert list(get_positions(WordIds(get_default_word_ids(8)).parse(text))) == sorted(expected)


@given(SENTENCES, st.data())
def test_valid_mmax2_files_are_read_correctly(sentences, data):
    words = [word for sentence in sentences for word in sentence]
    expected_chains = data.draw(generate_chains(sentences))
    markables = [
        f'id="markable_{start}" span="word_{start + 1}..word_{end}" mention="np" coref_class="set_{number}"'
        for number, chain in enumerate(expected_chains)
        for start, end in chain
    ]
    files = build_mmax_files(
        **{WORDS_FILE: build_words_xml(*map(escape, words)), LEVEL_FILE: build_markables_xml(*markables)}
    )
    reader = mmax2.Reader(build_archive(files), "files")
    document = reader.read(reader.paths[0], "en").document
    assert (document.tokens.words, get_chain_ranges(document)) == (words, expected_chains)


@given(SENTENCES, st.data())
def test_valid_conllu_files_are_read_correctly(sentences, data):
    words = [word for sentence in sentences for word in sentence]
    expected_chains = data.draw(generate_chains(sentences))
    misc_columns = ["_"] * len(words)
    for number, chain in enumerate(expected_chains):
        for start, end in chain:
            misc_columns[end - 1] = f"Entity=e{number})"
            misc_columns[start] = f"Entity=(e{number}-person-1" + (")" if end == start + 1 else "")
    lines, remaining_misc_columns = [], iter(misc_columns)
    for sentence in sentences:
        for number, word in enumerate(sentence, 1):
            lines.append("\t".join([str(number), word, *"_______", next(remaining_misc_columns)]))
        lines.append("")
    reader = conllu.Reader(build_archive({"a.conllu": encode_lines(lines)}), "files")
    [section] = reader.read_sections("a.conllu")
    document = reader.read(section, "en").document
    assert [document.tokens.words[start:end] for start, end in document.tokens.sentences] == sentences
    assert get_chain_ranges(document) == expected_chains


@given(SENTENCES, WORDS, st.booleans(), st.data())
def test_valid_side_files_are_read_correctly(sentences, comment, is_unsure, data):
    tokens = build_tokens(*map(" ".join, sentences))
    indexes = data.draw(st.sets(st.integers(0, len(tokens.words) - 1), min_size=1))
    markable = replace(
        build_pronoun(1, 0, type="pleonastic"),
        span=build_span((index, index + 1) for index in indexes),
        origins={"type": data.draw(st.sampled_from(["automatic", "accepted"]))},
        head=data.draw(st.sampled_from(sorted(indexes))),
        comment=comment,
        unsure=is_unsure,
    )
    [document] = mmax2.Reader(
        build_archive(mmax2.write_documents([build_document(tokens, [markable])])), "files"
    )
    assert (document.tokens, document.mentions) == (tokens, [markable])


LINKS = st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=4).map(sorted)


@given(LINKS, LINKS, LINKS)
def test_valid_alignment_side_files_are_read_correctly(automatic, imported, corrected):
    expected = replace(
        RECORD,
        automatic=[automatic, None],
        imported=[ManualLinks((0, 8), (0, 8), imported)],
        corrected=[ManualLinks((0, 8), (0, 8), corrected)],
    )
    files = mmax2.write_documents([STORY], alignments=lambda document: [expected])
    reader = mmax2.Reader(build_archive(files), "files")
    [record] = reader.read_alignments(reader.paths[0])
    record.validate(STORY.tokens, STORY.tokens)
    assert record == expected


@given(st.lists(LINKS, min_size=1, max_size=4).filter(any), st.sampled_from(["\n", "\r\n"]))
def test_valid_moses_files_are_read_correctly(expected, line_end):
    lines = (" ".join(f"{source}-{target}" for source, target in links) + line_end for links in expected)
    assert moses.read_links("".join(lines).encode(), "file", [(8, 8)] * len(expected)) == expected


# Starting with a plain word keeps a line from being markup, a comment, a header or a formula.
LINES = st.lists(st.text("abZßéя中&<\"',;", min_size=1, max_size=6), min_size=1, max_size=5).map(
    lambda words: f"So {' '.join(words)}."
)


def write_cues(lines, header, timing):
    """`timing` is a template for the start of a cue, with the fields `start` and `end` in seconds."""
    cues = (f"{timing.format(start=index, end=index + 1)}{line}\n\n" for index, line in enumerate(lines))
    return (header + "".join(cues)).encode()


def write_segments(lines):
    return encode_lines(f'<seg id="{number}">{escape(line)}</seg>' for number, line in enumerate(lines, 1))


def write_tmx(pairs):
    units = (
        f'<tu><tuv xml:lang="en"><seg>{escape(source)}</seg></tuv>'
        f'<tuv xml:lang="de"><seg>{escape(target)}</seg></tuv></tu>'
        for source, target in pairs
    )
    return f"<tmx><body>{''.join(units)}</body></tmx>".encode()


MONOLINGUAL_WRITERS = {
    "a.txt": encode_lines,
    "a.sgm": write_segments,
    "a.srt": lambda lines: write_cues(lines, "", "{end}\n00:00:0{start},000 --> 00:00:0{end},000\n"),
    "a.vtt": lambda lines: write_cues(
        map(escape, lines), "WEBVTT\n\n", "00:0{start}.000 --> 00:0{end}.000\n"
    ),
    "a.sbv": lambda lines: write_cues(lines, "", "0:00:0{start}.000,0:00:0{end}.000\n"),
    "a.ass": lambda lines: write_cues(
        lines, "[Events]\n", "Dialogue: 0,0:00:0{start}.00,0:00:0{end}.00,Default,,0,0,0,,"
    ),
}
PARALLEL_WRITERS = {
    "a.csv": lambda pairs: encode_csv([("en", "de"), *pairs]),
    "a.tsv": lambda pairs: encode_lines(map("\t".join, [("en", "de"), *pairs])),
    "a.xlsx": lambda pairs: encode_xlsx(pairs=[("en", "de"), *pairs]),
    "a.tmx": write_tmx,
    "a.zip": lambda pairs: encode_zip(
        {
            "a.en": encode_lines(source for source, _ in pairs),
            "a.de": encode_lines(target for _, target in pairs),
        }
    ),
}


@pytest.mark.parametrize("file", MONOLINGUAL_WRITERS)
@given(lines=st.lists(LINES, min_size=1, max_size=5))
def test_valid_monolingual_files_are_read_correctly(file, lines):
    reading = read_raw_file(
        file, MONOLINGUAL_WRITERS[file](lines), "en", segmented=True, trust_languages=True
    )
    assert get_pieces(reading) == {"en": lines}


@pytest.mark.parametrize("file", PARALLEL_WRITERS)
@given(pairs=st.lists(st.tuples(LINES, LINES), min_size=1, max_size=5))
def test_valid_parallel_files_are_read_correctly(file, pairs):
    pieces = get_pieces(
        read_raw_file(file, PARALLEL_WRITERS[file](pairs), segmented=True, trust_languages=True)
    )
    assert list(zip(pieces["en"], pieces["de"], strict=True)) == pairs
