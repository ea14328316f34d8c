"""Files past each limit, and difficult ones just within. Each function returns the files of one case."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from corpus import limits

Files = Mapping[str, str | bytes]


class LimitCase(NamedTuple):
    files: Callable[[], Files]
    # Part of the error message; empty if the files must be accepted.
    refusal: str = ""
    # The command and its options, where that is not import_mmax or import_conllu.
    command: tuple[str, ...] = ()


def build_mmax_files(
    words: int = 3, spans: Iterable[str] = (), scheme: str = "", *, before: str = "", word: str = "it"
) -> Files:
    """Each markable points to the one before it."""
    tokens = "".join(f'<word id="w{index}">{word}</word>' for index in range(words))
    markables = "".join(
        f'<markable id="markable_{index + 1}" span="{span}" antecedent="markable_{index}"/>'
        for index, span in enumerate(spans)
    )
    level = '<level name="coref" schemefile="s.xml">m.xml</level>'
    pointer = '<attribute name="antecedent" type="markable_pointer"/>'
    return {
        "a.mmax": "<mmax_project><words>words.xml</words></mmax_project>",
        "common_paths.xml": f"<common_paths>{level}</common_paths>",
        "words.xml": f"{before}<words>{tokens}</words>",
        "m.xml": f"<markables>{markables}</markables>",
        "s.xml": f"<annotationscheme>{pointer}{scheme}</annotationscheme>",
    }


def build_dependent_attributes(count: int, *, values: int = 1, cyclic: bool = False) -> str:
    """Attributes of which each depends on the one before."""
    return "".join(
        f'<attribute name="a{index}"><value name="v" next="a{(index + 1) % count if cyclic else index + 1}"/>'
        + "".join(f'<value name="v{number}"/>' for number in range(values - 1))
        + "</attribute>"
        for index in range(count)
    )


def build_conllu_files(words: int, first: str = "_") -> Files:
    lines = (
        f"{index}\tit\t_\t_\t_\t_\t_\t_\t_\t{first if index == 1 else '_'}\n" for index in range(1, words + 1)
    )
    return {"a.conllu": "".join(lines)}


def build_discontinuous_span(count: int) -> str:
    return ",".join(f"w{2 * index}" for index in range(count))


_NESTED_ENTITIES = '<!DOCTYPE words [<!ENTITY e0 "ha">{}]>'.format(
    "".join(f'<!ENTITY e{index + 1} "{f"&e{index};" * 10}">' for index in range(10))
)
_WIDEST_SPAN = f"w0..w{limits.MENTION_TOKENS - 1}"

CASES = {
    "unpacked size": LimitCase(
        lambda: dict.fromkeys(map(str, range(limits.UNPACKED_BYTES // 2**26 + 1)), " " * 2**26), "unpack to"
    ),
    "file size": LimitCase(lambda: {"a.conllu": " " * (limits.FILE_BYTES + 1)}, "100 MB"),
    "number of files": LimitCase(
        lambda: dict.fromkeys(map(str, range(limits.ARCHIVE_FILES + 1)), ""), "50,000 files"
    ),
    "lines": LimitCase(lambda: {"a.conllu": "\n" * limits.FILE_BYTES}, "5,000,000 lines"),
    "XML depth": LimitCase(lambda: build_mmax_files(word="<a>" * 100_000), "256 deep"),
    "XML nodes": LimitCase(lambda: build_mmax_files(1, word="<a/>" * 25_000_000), "tags and attributes"),
    "entity expansion": LimitCase(lambda: build_mmax_files(before=_NESTED_ENTITIES, word="&e10;"), "entity"),
    "JSON depth": LimitCase(
        lambda: {**build_mmax_files(), "Parcor/scheme.json": '{"a":' + "[" * 10**7}, "100 deep"
    ),
    "tokens": LimitCase(lambda: build_mmax_files(limits.DOCUMENT_TOKENS + 1), "1,000,000 tokens"),
    "token length": LimitCase(lambda: build_mmax_files(word="a" * 10**6), "5,000 characters"),
    "sentence length": LimitCase(
        lambda: build_conllu_files(limits.SENTENCE_TOKENS + 1), "sentence 1 has 5,001"
    ),
    "markables": LimitCase(
        lambda: build_mmax_files(3, ["w0"] * (limits.DOCUMENT_MARKABLES + 1)), "1,000,000 markables"
    ),
    "span fragments": LimitCase(
        lambda: build_mmax_files(300, [build_discontinuous_span(limits.SPAN_FRAGMENTS + 1)]), "100 fragments"
    ),
    "markable length": LimitCase(lambda: build_mmax_files(10_001, ["w0..w10000"]), "covers 10,001"),
    "overlap": LimitCase(
        lambda: build_mmax_files(10_000, [_WIDEST_SPAN] * (limits.MENTIONS_ON_A_TOKEN + 1)), "share a token"
    ),
    "overlap in CoNLL-U": LimitCase(
        lambda: build_conllu_files(1, "Entity=" + "(e1)" * 10_000), "share a token"
    ),
    "scheme values": LimitCase(
        lambda: build_mmax_files(scheme=build_dependent_attributes(1, values=limits.SCHEME_VALUES + 1)),
        "10,000 values",
    ),
    "scheme depth": LimitCase(
        lambda: build_mmax_files(scheme=build_dependent_attributes(limits.SCHEME_ATTRIBUTES)),
        "300 attributes",
    ),
    "carriage returns alone": LimitCase(lambda: {"a.conllu": "\r" * 10**6}, "no words"),
    "100,000 tokens with no sentence end": LimitCase(lambda: build_mmax_files(100_000, ["w0"])),
    "a chain of 20,000 links": LimitCase(
        lambda: build_mmax_files(20_000, (f"w{index}" for index in range(20_000)))
    ),
    "most overlap": LimitCase(lambda: build_mmax_files(10_000, [_WIDEST_SPAN] * limits.MENTIONS_ON_A_TOKEN)),
    "most crossing": LimitCase(
        lambda: build_mmax_files(1100, (f"w{index}..w{index + 99}" for index in range(1000)))
    ),
    "most fragments": LimitCase(
        lambda: build_mmax_files(
            200, [build_discontinuous_span(limits.SPAN_FRAGMENTS)] * limits.MENTIONS_ON_A_TOKEN
        )
    ),
    "most values": LimitCase(
        lambda: build_mmax_files(3, ["w0"], build_dependent_attributes(1, values=limits.SCHEME_VALUES))
    ),
    "deepest scheme": LimitCase(
        lambda: build_mmax_files(
            3, ["w0"], build_dependent_attributes(limits.SCHEME_ATTRIBUTES - 1, values=30)
        )
    ),
    "cyclic next": LimitCase(
        lambda: build_mmax_files(3, ["w0"], build_dependent_attributes(100, cyclic=True))
    ),
}
