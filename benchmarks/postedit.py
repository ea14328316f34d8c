"""The post-editors on real MT output, and on its reference both untouched and with genders swapped.

python -m benchmarks.postedit [--data FOLDER] [--cache FOLDER] [--train]
"""

import argparse
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.data import add_data_option
from benchmarks.readings import build_cached_reader
from corpus.document import Document
from corpus.formats import moses
from corpus.formats.mmax2 import read_document
from corpus.translation.apt import compute_apt
from corpus.translation.autoprf import compute_autoprf
from corpus.translation.files import read_sentences, read_translation
from corpus.translation.parallel import Sentences, Translation
from corpus.translation.postedit.boundaries import read_boundaries
from corpus.translation.postedit.default import OTHER_GENDER, get_subject_gaps, propose_default_changes
from corpus.translation.postedit.draft import PronounChange, build_bitext, find_slots
from corpus.translation.postedit.guillou import propose_guillou_changes
from corpus.translation.postedit.luong import propose_luong_changes
from corpus.translation.postedit.rewriting import apply_changes
from corpus.translation.prediction import discomt
from corpus.translation.prediction.default import PronounPredictor, train_predictor
from corpus.translation.prediction.evidence import collect_evidence
from corpus.translation.prediction.masked import GapReader
from corpus.translation.prediction.task import PredictionTask

RESAMPLE_COUNT = 2000


class Benchmark:
    def __init__(
        self,
        source: Sentences,
        reference: Translation,
        starts: list[int],
        read: GapReader,
        predictor: PronounPredictor | None,
    ) -> None:
        self.source, self.reference, self.starts = source, reference, starts
        self.documents = [bisect_right(starts, line) - 1 for line in range(len(source))]
        self.read, self.predictor = read, predictor
        self.annotated: list[Document] = []

    def run_methods(self, translation: Translation) -> Iterator[tuple[str, list[PronounChange]]]:
        text = build_bitext(self.source, translation, self.starts)
        slots = find_slots(text)
        evidence = collect_evidence(PredictionTask(text, get_subject_gaps(slots)), self.annotated)
        yield "guillou", list(propose_guillou_changes(slots, evidence))
        yield "luong", list(propose_luong_changes(slots, evidence, {}))
        yield "default", list(propose_default_changes(slots, evidence, read=self.read))
        if self.predictor:
            yield (
                "default, trained",
                list(propose_default_changes(slots, evidence, self.predictor, self.read)),
            )

    def report_output(self, output: Translation) -> None:
        print("MT output")
        for name, changes in [("unedited", []), *self.run_methods(output)]:
            print(f"  {name}: {len(changes)} changes, {self._format_scores(output, changes)}")

    def report_reference(self, title: str) -> None:
        slots = [slot for slot in find_slots(build_bitext(self.source, self.reference)) if slot.pronoun]
        gendered = [slot for slot in slots if slot.pronoun in OTHER_GENDER]
        print(title)
        for name, changes in [("unedited", []), *self.run_methods(self.reference)]:
            touched = {(change.sentence, change.target) for change in changes if not change.is_inserted}
            rates = [
                _format_rate((slot.sentence, slot.target) in touched for slot in group)
                for group in (slots, gendered)
            ]
            scores = self._format_scores(self.reference, changes)
            print(f"  {name}: changes {rates[0]} pronouns, {rates[1]} with gender; {scores}")
        print(f"{title}, with the gender of each il, elle, ils and elles swapped")
        swapped = _apply_changes(
            self.reference, [slot.build_change(OTHER_GENDER[slot.pronoun], "") for slot in gendered]
        )
        for name, changes in [("unedited", []), *self.run_methods(swapped)]:
            new = {(change.sentence, change.target): change.pronoun for change in changes}
            restored = _format_rate(
                new.get((slot.sentence, slot.target)) == slot.pronoun for slot in gendered
            )
            print(f"  {name}: restores {restored}; {self._format_scores(swapped, changes)}")

    def _format_scores(self, translation: Translation, changes: list[PronounChange]) -> str:
        """With the change in APT, and its 95% interval from resampling the documents."""
        edited = _apply_changes(translation, changes)
        before, after = (
            compute_apt(self.source, self.reference, version, language="fr")
            for version in (translation, edited)
        )
        gains, counts = np.zeros((2, len(self.starts)))
        for old, new in zip(before.findings, after.findings, strict=True):
            gains[self.documents[old.line]] += after.weights[new.case] - before.weights[old.case]
            counts[self.documents[old.line]] += 1
        samples = np.random.default_rng(0).choice(
            np.flatnonzero(counts), (RESAMPLE_COUNT, np.count_nonzero(counts))
        )
        low, high = np.percentile(gains[samples].sum(axis=1) / counts[samples].sum(axis=1), [2.5, 97.5])
        return (
            f"APT {after.score:.4f} ({gains.sum() / counts.sum():+.4f}, {low:+.4f} to {high:+.4f}), "
            f"F {compute_autoprf(self.source, self.reference, edited).f:.4f}"
        )


def _apply_changes(translation: Translation, changes: list[PronounChange]) -> Translation:
    return apply_changes(
        [" ".join(words) for words in translation.sentences], translation, changes
    ).translation


def _format_rate(outcomes: Iterable[bool]) -> str:
    results = list(outcomes)
    return f"{sum(results)} of {len(results)} ({sum(results) / len(results):.1%})"


def _load_talks(directory: Path) -> tuple[Sentences, Translation, list[int]]:
    """The prediction task's talks with their words put back. No post-editor was tuned on them."""
    table = discomt.read_table((directory / "data.csv").read_bytes(), "data.csv")
    text, gaps = discomt.parse_task(table)
    removed = [word for row in table.rows for word in row[1].split()]
    for (line, _, gap_index), word in reversed(list(zip(gaps, removed, strict=True))):
        text.target[line][gap_index : gap_index + 1] = [] if word == "NONE" else [word]
        if word == "NONE":
            text.links[line] = [
                (source_index, target_index - (target_index > gap_index))
                for source_index, target_index in text.links[line]
                if target_index != gap_index
            ]
    starts = discomt.parse_document_starts((directory / "doc-ids.csv").read_bytes(), "doc-ids.csv", table)
    return text.source, Translation(text.target, text.links), starts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--cache", type=Path, help="a folder for the language model's readings")
    parser.add_argument(
        "--train", action="store_true", help="also measure the default with a trained predictor"
    )
    options = parser.parse_args()
    news, talks = (options.data / "translation" / name for name in ("autoprf", "prediction"))
    source = read_sentences(news / "pronoun-test.tok.en")
    reference, output = (
        read_translation(source, news / f"{name}.fr", news / f"{name}.en-fr.alig", lambda _: None)
        for name in ("pronoun-test.tok", "mt-output")
    )
    starts = read_boundaries(moses.read_file(news / "doc-boundaries"), "doc-boundaries", len(source))
    with TemporaryDirectory() as scratch:
        read = build_cached_reader(options.cache or Path(scratch))
        table = discomt.read_table((talks / "data.csv").read_bytes(), "data.csv")
        predictor = train_predictor(discomt.parse_examples(table), read) if options.train else None
        benchmark = Benchmark(source, reference, starts, read, predictor)
        benchmark.report_output(output)
        benchmark.report_reference("News reference")
        benchmark = Benchmark(*_load_talks(talks), read, None)
        benchmark.report_reference("Talks reference")
        english = (options.data / "mmax2" / "parcorfull" / "TED" / "EN").glob("*.mmax")
        benchmark.annotated = [read_document(path, "en") for path in english]
        benchmark.report_reference("Talks reference with ParCorFull's antecedents")


if __name__ == "__main__":
    main()
