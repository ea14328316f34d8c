"""Analysis pages on a project of a million tokens: python -m benchmarks.analysis

It makes its own data folder. With DATABASE_URL, which must name an empty database, it measures that.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import django
from msgspec.structs import replace

from benchmarks.data import parse_data_directory
from benchmarks.pipeline.parcorfull import load_documents
from benchmarks.reporting import print_metric
from corpus.alignment import Group, Link, get_token_range
from corpus.document import Document
from corpus.pipeline.alignment.sentences import align_sentences
from corpus.pipeline.premark import premark

if TYPE_CHECKING:
    from annotator.projects.models import Project

TOKENS = 1_000_000
SEARCH_MS, PAGE_MS = 300, 1000
PAGES = {
    "search: every pronoun": ("concordance/", SEARCH_MS),
    "search: a common word": ("concordance/?words=the|die", SEARCH_MS),
    "search: a word ending": ("concordance/?words=*ing", SEARCH_MS),
    "search: a phrase": ("concordance/?words=it+is", SEARCH_MS),
    "search: noun phrases by label": ("concordance/?label=mention%3Dnp", SEARCH_MS),
    "search: by antecedent": ("concordance/?antecedent=people", SEARCH_MS),
    "search: it as sie, from afar": (
        "concordance/?words=it&function=anaphoric&translation=sie&min_distance=1",
        SEARCH_MS,
    ),
    "search: deletions and insertions": ("concordance/?outcome=unmatched", SEARCH_MS),
    "statistics": ("", PAGE_MS),
    "across languages": ("across/", PAGE_MS),
    "consistency": ("consistency/", PAGE_MS),
}


def build_diagonal_links(source: Document, target: Document, group: Group) -> list[Link]:
    """As many links as an aligner would make. Whether they are right does not affect the speed."""
    source_range, target_range = (
        range(*get_token_range(source.tokens, group.source)),
        range(*get_token_range(target.tokens, group.target)),
    )
    return (
        [
            (position, target_range[(position - source_range.start) * len(target_range) // len(source_range)])
            for position in source_range
        ]
        if target_range
        else []
    )


def build_project(data: Path) -> "Project":
    """Copies of ParCorFull 2017's talks, with their gold labels and everything that pre-marking adds."""
    from annotator.alignments.services.aligning import store_sentence_groups
    from annotator.alignments.services.store import get_or_create_pair, store_automatic_links
    from annotator.annotations.services.store import add_document
    from annotator.projects.models import Project

    english, german = (
        [premark(document) for document in load_documents(data, code, "parcorfull-2017")]
        for code in ("en", "de")
    )
    texts = [
        (source, target, align_sentences(source.tokens, target.tokens))
        for source, target in zip(english, german, strict=True)
    ]
    project, tokens, copy = Project.objects.create(name="Large"), 0, 0
    while tokens < TOKENS:
        source, target, groups = texts[copy % len(texts)]
        stored = []
        for document in (source, target):
            # With a word of its own, no copy is served from another's cache.
            unique_tokens = replace(document.tokens, words=[f"copy{copy}", *document.tokens.words[1:]])
            stored.append(
                add_document(
                    project, replace(document, name=f"talk {copy}", tokens=unique_tokens, source=b"")
                )
            )
            tokens += len(unique_tokens.words)
        store_sentence_groups(stored[0], stored[1], groups)
        store_automatic_links(
            get_or_create_pair(*stored),
            [(group, build_diagonal_links(source, target, group)) for group in groups],
        )
        copy += 1
    return project


def time_action(
    action: Callable[[], object], prepare: Callable[[], object], runs: int = 5
) -> tuple[float, float]:
    """The medians of wall and CPU time, in ms."""
    times = []
    for _ in range(runs):
        prepare()
        wall, cpu = time.perf_counter(), time.process_time()
        action()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return 1000 * median(wall for wall, _ in times), 1000 * median(cpu for _, cpu in times)


def measure_pages(project: "Project") -> None:
    from django.db.models import F
    from django.test import Client

    from annotator.accounts.models import User
    from annotator.analysis.selectors import cache
    from annotator.analysis.selectors.scope import AnalysisScope
    from annotator.annotations.models import Annotation

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get_or_create(username="admin", is_superuser=True)[0])
    wall, cpu = time_action(AnalysisScope(project).warm_cache, cache.clear_memory_cache, runs=1)
    print_metric("indexing everything once, s", wall / 1000, note=f"CPU {cpu / 1000:.1f}")
    edited = Annotation.objects.filter(pk=AnalysisScope(project).works[0].annotation_id)
    for name, (path, limit_ms) in PAGES.items():

        def load_page(path: str = path) -> None:
            if client.get(f"/projects/{project.pk}/analysis/{path}").status_code != 200:
                raise SystemExit(f"{path} failed")

        restarted = time_action(load_page, cache.clear_memory_cache, runs=3)
        wall, cpu = time_action(load_page, lambda: edited.update(version=F("version") + 1))
        note = f"CPU {cpu:.0f}; first after a restart {restarted[0]:.0f}, CPU {restarted[1]:.0f}"
        print_metric(f"{name}, after an edit, ms", wall, maximum=limit_ms, note=note)


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        os.environ.update(PARCOR_HOME=home, DJANGO_SETTINGS_MODULE="annotator.settings")
        django.setup()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        measure_pages(build_project(parse_data_directory(__doc__)))
