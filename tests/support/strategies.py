"""Hypothesis strategies for annotations."""

from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.builders import build_document, build_noun_phrase, build_pronoun, build_tokens

SENTENCE_COUNT = 6
TOKENS = build_tokens(*(f"the old fox{index} saw it{index % 2} ." for index in range(SENTENCE_COUNT)))


@st.composite
def generate_annotations(draw, scheme="parcor-spoken"):
    """One person's work on TOKENS. Ids differ between draws, as they do between people."""
    offset = draw(st.sampled_from([0, 100]))
    chain = st.sampled_from(["empty", "set_1", "set_2"]) if scheme == "parcorfull" else st.just("empty")
    phrases, pronouns = [], []
    for index in range(SENTENCE_COUNT):
        start = 6 * index
        if draw(st.integers(0, 4)):
            span = (start + draw(st.sampled_from([0, 0, 1])), start + 3)
            phrases.append(build_noun_phrase(offset + 2 * index, span, coref_class=draw(chain)))
        if draw(st.integers(0, 4)):
            values = {"type": draw(st.sampled_from(["anaphoric", "anaphoric", "pleonastic", "none"]))}
            if values["type"] == "anaphoric":
                values |= {
                    "agreement": draw(st.sampled_from(["none", "singular", "plural"])),
                    "coref_class": draw(chain),
                }
                if phrases and scheme != "parcorfull":
                    ids = draw(st.sets(st.sampled_from([phrase.id for phrase in phrases]), max_size=2))
                    values["antecedent"] = ";".join(sorted(ids))
            origins = {"type": "accepted"} if draw(st.booleans()) else {}
            pronouns.append(
                replace(build_pronoun(offset + 2 * index + 1, start + 4, **values), origins=origins)
            )
    return build_document(TOKENS, phrases + pronouns, scheme=scheme)


@st.composite
def generate_teams(draw, names="abc"):
    scheme = draw(st.sampled_from(["parcor-spoken", "parcorfull"]))
    return {name: draw(generate_annotations(scheme)) for name in names[: draw(st.integers(2, len(names)))]}
