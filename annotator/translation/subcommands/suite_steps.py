"""The steps of `mt suite`."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from annotator.site.command import ParcorCommand
from annotator.site.tables import Table, build_count_cell, build_decimal_cell, build_text_cell
from corpus import limits
from corpus.errors import InputError
from corpus.formats import moses
from corpus.formats.tables import write_csv
from corpus.languages import parse_language_code
from corpus.translation.categories import QUOTAS, SOURCE_LANGUAGE
from corpus.translation.files import read_sentences
from corpus.translation.matching import ItemEvaluation, evaluate_suite
from corpus.translation.outputs import FileLines, LinkUnit, decode_lines, read_output
from corpus.translation.parallel import (
    Sentences,
    SystemOutput,
    Translation,
    detokenize_sentence,
    get_sentences,
)
from corpus.translation.sampling import find_candidates, sample_suite
from corpus.translation.suite import SuiteFile, read_suite, write_suite
from corpus.translation.suite_scores import (
    MatchSummary,
    SystemPairTest,
    SystemSummary,
    build_mismatch_rows,
    compare_systems,
    summarize_system,
)


def print_sampled_suite(
    command: ParcorCommand,
    *,
    documents: list[Path],
    reference: list[Path],
    reference_alignment: list[Path],
    language: str,
    quota: list[str],
    seed: int,
    name: str,
    counting: LinkUnit,
    **options: Any,
) -> None:
    from corpus.formats.mmax2 import read_document  # Slow to import, and only this step needs it.

    language, quotas = parse_language_code(language), _parse_quotas(quota)
    if not 0 <= seed <= limits.SEED:
        raise InputError(f"the seed must be from 0 to {limits.SEED:,}")
    if len(reference) != len(documents):
        raise InputError("give one reference for each document, in the same order")
    texts, exclusion_counts = [], Counter[str]()
    for path, files in zip(documents, _pair_with_alignments(reference, reference_alignment), strict=True):
        if path.suffix.lower() != ".mmax":
            raise InputError("name each document by its .mmax file", file=str(path))
        document = read_document(path, SOURCE_LANGUAGE)
        translation = _read_translation(command, get_sentences(document.tokens), language, files, counting)
        with command.show_progress_bar() as progress:
            text, reasons = find_candidates(document, translation, progress)
        texts.append(text)
        exclusion_counts += reasons
    for reason, pronoun_count in exclusion_counts.most_common():
        command.stderr.write(f"Left out: {pronoun_count:,} with {reason}", str)
    suite = sample_suite(SuiteFile(name=name, language=language, seed=seed, quotas=quotas, texts=texts))
    item_count = sum(len(text.items) for text in suite.texts)
    if not 0 < item_count <= limits.SUITE_PRONOUNS:
        raise InputError(
            f"{item_count:,} pronouns were drawn, and a suite needs from 1 to {limits.SUITE_PRONOUNS:,}"
        )
    command.stderr.write(f"Drawn: {item_count:,} of {sum(len(text.items) for text in texts):,} pronouns", str)
    command.stdout.write(write_suite(suite).decode())


def print_source(
    command: ParcorCommand, *, suite: Path, tokenized: bool, text: str | None, **options: Any
) -> None:
    suite_texts = read_suite(moses.read_file(suite), str(suite)).texts
    if text and text not in (names := [suite_text.name for suite_text in suite_texts]):
        raise InputError(f"it has no text {text!r}, only {', '.join(names)}", file=str(suite))
    for suite_text in suite_texts:
        if text not in (None, suite_text.name):
            continue
        for line, sentence in enumerate(suite_text.source):
            glued = suite_text.glued[line] if suite_text.glued else []
            command.stdout.write(
                moses.format_words(sentence) if tokenized else detokenize_sentence(sentence, glued)
            )


def print_scores(
    command: ParcorCommand,
    *,
    suite: Path,
    output: list[Path],
    output_alignment: list[Path],
    source: Path | None,
    counting: LinkUnit,
    mismatches: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    test_suite = read_suite(moses.read_file(suite), str(suite))
    language = test_suite.language
    sentences = read_sentences(source, SOURCE_LANGUAGE) if source else test_suite.source
    has_unique_names = len({path.name for path in output}) == len(output)
    evaluations_by_system: dict[str, list[ItemEvaluation]] = {}
    for path, alignment_path in _pair_with_alignments(output, output_alignment):
        translation = _read_translation(command, sentences, language, (path, alignment_path), counting)
        system = path.name if has_unique_names else str(path)
        evaluations_by_system[system] = evaluate_suite(test_suite, SystemOutput(sentences, translation))
    # All systems share one source, so any of them shows which items it lacks.
    evaluations = next(iter(evaluations_by_system.values()))
    item_count = len(evaluations)
    missing_count = sum(evaluation.matches is None for evaluation in evaluations)
    if missing_count:
        command.stderr.write(
            f"{source}: {missing_count:,} of the suite's pronouns are not in it, and are left out"
        )
    if mismatches:
        mismatches.write_bytes(write_csv(build_mismatch_rows(evaluations_by_system, language)))
    summaries = {
        system: summarize_system(results, language) for system, results in evaluations_by_system.items()
    }
    tests = compare_systems(evaluations_by_system)
    if as_json:
        report = {
            "systems": summaries,
            "tests": tests,
            "suite_pronouns": item_count,
            "left_out": missing_count,
        }
        command.stdout.write(json.dumps(msgspec.to_builtins(report), indent=2))
        return
    table = _build_count_table("Matches with the reference", summaries, lambda summary: summary.match_count)
    command.stdout.write(f"{table}\n\n")
    if any(item.accepted for text in test_suite.texts for item in text.items):
        table = _build_count_table(
            "With accepted translations", summaries, lambda summary: summary.correct_count
        )
        command.stdout.write(f"{table}\n\n")
    exclusion = f"; {missing_count:,} are not in --source" if missing_count else ""
    command.stdout.write(
        f"Based on {item_count - missing_count:,} of the suite's {item_count:,} pronouns{exclusion}."
    )
    if tests:
        command.stdout.write(f"\n{_build_test_table(tests)}")


def _build_count_table(
    title: str, summaries: dict[str, SystemSummary], get_count: Callable[[MatchSummary], int]
) -> Table:
    columns: list[dict[str, MatchSummary]] = [
        {**summary.categories, "All": summary} for summary in summaries.values()
    ]
    rows = [
        [
            build_text_cell(category),
            build_count_cell(summary.pronoun_count),
            *(build_count_cell(get_count(column[category])) for column in columns),
        ]
        for category, summary in columns[0].items()
    ]
    return Table(title, ["Category", "Pronouns", *summaries], rows)


def _build_test_table(tests: list[SystemPairTest]) -> Table:
    rows = [
        [
            *map(build_text_cell, test.systems),
            *map(build_count_cell, test.discordant_counts),
            build_decimal_cell(test.p_value),
            build_decimal_cell(test.adjusted_p_value),
        ]
        for test in tests
    ]
    headers = ["System A", "System B", "Only A", "Only B", "p", "p, adjusted"]
    return Table("McNemar's exact test on the matches", headers, rows)


def _parse_quotas(settings: list[str]) -> dict[str, int]:
    quotas = dict(QUOTAS)
    for setting in settings:
        name, _, number = setting.partition("=")
        if name not in (*QUOTAS, "all") or not number.isdecimal() or len(number) > 6:
            raise InputError(f"{setting!r} is not a quota such as it-event=20; there are {', '.join(QUOTAS)}")
        quotas |= dict.fromkeys(QUOTAS if name == "all" else [name], int(number))
    return quotas


def _pair_with_alignments(texts: list[Path], alignments: list[Path]) -> list[tuple[Path, Path | None]]:
    if alignments and len(alignments) != len(texts):
        raise InputError("give one alignment for each translation, in the same order, or none at all")
    return [(text, alignments[index] if alignments else None) for index, text in enumerate(texts)]


def _read_translation(
    command: ParcorCommand,
    source: Sentences,
    language: str,
    files: tuple[Path, Path | None],
    counting: LinkUnit,
) -> Translation:
    def read_lines(path: Path) -> FileLines:
        return decode_lines(str(path), moses.read_file(path), language)

    text_path, alignment_path = files
    if alignment_path:
        text, links = read_lines(text_path), read_lines(alignment_path)
        return read_output(source, language, text, links, counting=counting, warn=command.stderr.write)
    with command.show_progress_bar() as progress:
        return read_output(source, language, read_lines(text_path), progress=progress)
