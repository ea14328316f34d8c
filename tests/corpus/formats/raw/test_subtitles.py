import pytest

from tests.support.raw_texts import ENGLISH, PAIRS, encode_lines, get_error_message, get_pieces, read_raw_file

SRT = """1
00:00:01,000 --> 00:00:02,000
<i>The bridge was built</i>
{\\an8}in

2
00:00:02,100 --> 00:00:03,000
1912

3
00:00:03,100 --> 00:00:04,000
and it still stands.

4
00:00:09,000 --> 00:00:10,000
- Is it safe?
- Yes, if x < 3.
"""
VTT = """WEBVTT - a talk
Kind: captions

STYLE
::cue { color: red }

NOTE checked
by ear

opening
00:01.000 --> 00:02.000 align:start
<v Host>Fish &amp; chips <00:01.500><c.loud>are</c>

00:02.000 --> 00:03.000
ready.

00:03.000 --> 00:04.000
<v Guest>I like them.</v>
"""


@pytest.mark.parametrize("text", [SRT, SRT.replace("\n", "\r\n"), SRT.replace("\n\n", "\n"), "\n" + SRT])
def test_srt_sentences_run_over_cues(text):
    (raw_text,) = read_raw_file("a.srt", text.encode(), "en").texts
    assert raw_text.versions[0].paragraphs == [
        ["The bridge was built in 1912 and it still stands."],
        ["Is it safe?", "Yes, if x < 3."],
    ]


def test_webvtt_keeps_only_what_is_said():
    assert get_pieces(read_raw_file("a.txt", VTT.encode(), "en")) == {
        "en": ["Fish & chips are ready.", "I like them."]
    }


def test_segmented_subtitles_have_a_sentence_a_cue():
    pieces = get_pieces(read_raw_file("a.vtt", VTT.encode(), "en", segmented=True))
    assert pieces == {"en": ["Fish & chips are", "ready.", "I like them."]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SRT.replace("02,100 -->", "02,100 ->"), "a.srt, line 7: these times cannot be read"),
        (SRT.replace("-->", "->"), "a.srt, line 2: these times cannot be read"),
        ("WEBVTT\n", "there are no subtitles"),
    ],
)
def test_broken_subtitles_are_explained(text, message):
    assert message in get_error_message(read_raw_file("a.srt", text.encode(), "en"))


def build_srt(cues, duration=2):
    return "".join(
        f"{index + 1}\n00:00:{index * duration:02},000 --> 00:00:{(index + 1) * duration:02},000\n{text}\n\n"
        for index, text in enumerate(cues)
    )


def read_pieces(text, **options):
    return get_pieces(read_raw_file("a.txt", text.encode(), "en", **options))["en"]


YOUTUBE_VTT = """WEBVTT
Kind: captions
Language: en

00:00:00.080 --> 00:00:02.310 align:start position:0%
\x20
we<00:00:00.320><c> closed</c><00:00:00.640><c> it</c>

00:00:02.310 --> 00:00:02.320 align:start position:0%
we closed it
\x20

00:00:02.320 --> 00:00:04.150 align:start position:0%
we closed it
in<00:00:02.800><c> May</c>

00:00:04.150 --> 00:00:04.160 align:start position:0%
in May
\x20

00:00:04.160 --> 00:00:05.000 align:start position:0%
in May
2020

00:00:09.000 --> 00:00:10.000 align:start position:0%
\x20
it<00:00:09.300><c> reopened</c>
"""


def test_youtube_captions_are_read_once_and_split_at_pauses():
    assert read_pieces(YOUTUBE_VTT) == ["we closed it in May 2020", "it reopened"]
    assert read_pieces(YOUTUBE_VTT, segmented=True) == ["we closed it", "in May", "2020", "it reopened"]


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["it is", "it is\nold and", "it is\nold and\nweak", "old and\nweak\nnow"], "it is old and weak now"),
        (["it", "it is", "it is old", "it is old\nand", "it is old\nand weak"], "it is old and weak"),
        (["go\non", "on\non", "on\nthen"], "go on on then"),
        (["Is it?", "No.", "No.", "No. It is not.", "Why?"], "Is it? No. No. No. It is not. Why?"),
        (["No.", "No."], "No. No."),
    ],
)
def test_only_rolling_captions_lose_repetitions(cues, expected):
    assert read_pieces(build_srt(cues)) == [expected]


def test_sbv_keeps_a_number_on_its_own_line():
    text = "0:00:00.599,0:00:04.160\n>> It was built in\n1912\n\n0:00:04.160,0:00:06.770\nand it stands.\n"
    assert read_pieces(text) == ["It was built in 1912 and it stands."]


ASS = r"""[Script Info]
; Saved by an editor
ScriptType: v4.00+

[V4+ Styles]
Format: Name, Fontname, Fontsize
Style: Default,Arial,20

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:03.00,0:00:04.00,Default,Ben,0,0,0,,Yes, it\his.{check this}
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Not spoken
Dialogue: 0,0:00:01.00,0:00:03.00,Default,Anna,0,0,0,,{\i1}Is it{\i0}\Nsafe?
Dialogue: 1,0:00:01.00,0:00:03.00,Default,Anna,0,0,0,,{\blur2}Is it\Nsafe?
Dialogue: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,{\p1}m 0 0 l 100 0{\p0}
"""


@pytest.mark.parametrize("text", [ASS, ASS.replace("Dialogue: 0", "Dialogue: Marked=0")])
def test_substation_dialogue_is_read_in_time_order(text):
    assert read_pieces(text) == ["Is it safe?", "Yes, it is."]


def test_a_bad_substation_time_is_named():
    assert "'soon'" in get_error_message(
        read_raw_file("a.ass", ASS.replace("0:00:04.00", "soon").encode(), "en")
    )


@pytest.mark.parametrize(
    "cues",
    [
        [">> is it safe", ">> it is"],
        ["&gt;&gt;&gt; is it safe >> it is"],
        ["is it safe\n>>", "it is"],
        ["<v Anna>is it safe</v> <v.loud Ben>it", "<v Ben>is"],
        ["Anna Roy: is it", "Anna Roy: safe", "Ben: it is"],
    ],
)
def test_a_change_of_speaker_starts_a_turn(cues):
    assert read_pieces(build_srt(cues)) == ["is it safe", "it is"]


def test_dashes_on_one_line_start_turns():
    assert read_pieces(build_srt(["- Is it safe? - It is - I think."])) == ["Is it safe?", "It is - I think."]


def test_formatting_codes_are_removed():
    text = build_srt([r"{i}It{/i} <s>is</s>\hold&lrm; {y:b}in <ruby>京<rp>(</rp><rt>きょう</ruby>."])
    assert read_pieces(text.replace("00:00:0", "1000:00:0")) == ["It is old in 京."]


def test_bilingual_subtitles_are_refused():
    text = build_srt(map("\n".join, PAIRS))
    assert "in two languages, English and German" in get_error_message(
        read_raw_file("a.srt", text.encode(), "en")
    )
    assert read_pieces(build_srt(["\n".join(ENGLISH[:2]), "\n".join(ENGLISH[2:])])) == [" ".join(ENGLISH)]


def test_a_style_for_each_language_is_refused():
    events = [
        f"Dialogue: 0,0:00:0{index}.{side}0,0:00:09.00,Style{side},,0,0,0,,{sentence}"
        for index, pair in enumerate(PAIRS)
        for side, sentence in enumerate(pair)
    ]
    assert "in two languages" in get_error_message(
        read_raw_file("a.ass", encode_lines(["[Script Info]", *events]), "en")
    )


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.sbv", "0:00:00.599,0:00:04.160\nIt was built.\n\n0:00:04.160,0:00:06.770\nIt stands.\n"),
        ("a.srt", SRT),
        ("a.vtt", VTT),
        ("a.ass", ASS),
    ],
    ids=["sbv", "srt", "vtt", "ass"],
)
def test_subtitles_without_a_language_ask_for_one(file, text):
    assert "name its language" in get_error_message(read_raw_file(file, text.encode()))
