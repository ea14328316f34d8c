"""Times MT evaluation on made-up corpora of growing size, through the commands and the pages.

python -m benchmarks.translation [SENTENCES ...]
"""

import os
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from corpus.document import Document, Tokens
from corpus.formats.moses import format_links
from corpus.markable import Markable
from corpus.schemes import built_in_scheme
from corpus.translation.categories import QUOTAS
from corpus.translation.parallel import Translation, get_sentences
from corpus.translation.sampling import find_candidates, sample_suite
from corpus.translation.suite import SuiteFile, write_suite

SENTENCE_WORDS = 25
SYSTEM_COUNT = 5
REPEAT_COUNT = 3
LINKS = [(position, position) for position in range(SENTENCE_WORDS)]


def generate_source(count: int) -> Document:
    """Every third sentence has an "it" that refers to its first word."""
    random_generator = random.Random(0)
    words = [f"w{random_generator.randrange(9000)}" for _ in range(count * SENTENCE_WORDS)]
    markables = []
    for start in range(0, len(words), 3 * SENTENCE_WORDS):
        words[start + 9] = "it"
        values = {"mention": "pronoun", "type": "anaphoric", "position": "subject", "antecedent": f"n{start}"}
        markables += [
            Markable(id=f"n{start}", span=((start, start + 1),), values={"mention": "np"}),
            Markable(id=f"p{start}", span=((start + 9, start + 10),), values=values),
        ]
    tokens = Tokens(words=words, sentence_starts=list(range(0, len(words), SENTENCE_WORDS)))
    scheme = built_in_scheme("parcor-spoken", "en")
    return Document(name="made up", language="en", tokens=tokens, scheme=scheme, markables=markables)


def generate_translation(source: Document, seed: int) -> Translation:
    random_generator = random.Random(seed)
    lines = [
        [random_generator.choice(("il", "elle", "ce")) if word == "it" else f"é{word}" for word in words]
        for words in get_sentences(source.tokens)
    ]
    return Translation(lines, [LINKS] * len(lines))


def report(description: str, operation: Callable[[], object], repeats: int = REPEAT_COUNT) -> None:
    def read_clocks() -> tuple[float, float]:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    times = []
    for _ in range(repeats):
        start = read_clocks()
        operation()
        times.append([end - begin for begin, end in zip(start, read_clocks(), strict=True)])
    wall_seconds, cpu_seconds = map(min, zip(*times, strict=True))
    print(f"  {description:34}{wall_seconds:7.3f} s, of which {cpu_seconds:.3f} s on the processor")


def time_commands(source: Document, directory: Path) -> SuiteFile:
    reference = generate_translation(source, 0)
    for name, lines in (
        ("source", map(" ".join, get_sentences(source.tokens))),
        ("reference", map(" ".join, reference.sentences)),
        ("output", map(" ".join, generate_translation(source, 1).sentences)),
        ("links", map(format_links, reference.links)),
    ):
        (directory / name).write_text("\n".join(lines), encoding="utf-8")
    text, _ = find_candidates(source, reference)
    quotas = dict.fromkeys(QUOTAS, 250)
    suite = sample_suite(SuiteFile(name="made up", language="fr", seed=1, quotas=quotas, texts=[text]))
    (directory / "suite").write_bytes(write_suite(suite))
    output = "--output output --output-alignment links"
    files = f"--source source --reference reference --reference-alignment links {output}"
    for name, options in (("autoprf", files), ("apt", files), ("suite score", f"suite {output}")):
        command = [
            sys.executable,
            Path(__file__).parents[1] / "manage.py",
            "mt",
            *f"{name} {options}".split(),
        ]
        report(f"mt {name}", partial(subprocess.run, command, cwd=directory, check=True, capture_output=True))
    return suite


def time_pages(source: Document, suite_content: SuiteFile, directory: Path) -> None:
    from django.core.files.uploadedfile import SimpleUploadedFile
    from django.test import Client

    from annotator.accounts.models import User
    from annotator.annotations.services.store import add_document
    from annotator.projects.models import Project
    from annotator.translation.models import JudgingTask
    from annotator.translation.selectors.queues import get_queue
    from annotator.translation.services.suite_files import import_suite

    project = Project.objects.create(name=str(len(source.tokens.words)))
    lead, client = User.objects.create_superuser(project.name), Client(headers={"host": "localhost"})
    client.force_login(lead)
    document, seeds = add_document(project, source), iter(range(1, SYSTEM_COUNT + 1))
    suite = import_suite(project, suite_content, file="suite")

    def send_request(url: str, fields: dict[str, object] | None = None) -> None:
        response = client.post(url, fields) if fields else client.get(url)
        assert response.status_code == (302 if fields else 200), url

    def upload() -> None:
        seed = next(seeds)
        text = "\n".join(map(" ".join, generate_translation(source, seed).sentences)).encode()
        files = {"text": text, "links": (directory / "links").read_bytes()}
        fields: dict[str, object] = {
            name: SimpleUploadedFile(name, content) for name, content in files.items()
        }
        send_request(
            f"/projects/{project.pk}/mt/systems/new/",
            fields | {"document": document.pk, "language": "fr", "name": seed},
        )

    report("upload with links", upload, SYSTEM_COUNT)
    report(f"first comparison of {SYSTEM_COUNT} systems", partial(send_request, suite.get_absolute_url()), 1)
    report("comparison", partial(send_request, suite.get_absolute_url()))
    queue, keys = f"/mt/suites/{suite.pk}/queue/judging/", get_queue(suite, JudgingTask.JUDGING, lead).waiting

    def judge() -> None:
        send_request(f"{queue}{keys.pop()}/", {"answer": "correct"})
        send_request(queue)

    report("save a judgement, show the next", judge)


def main() -> None:
    with TemporaryDirectory() as name:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(PARCOR_HOME=name, DJANGO_SETTINGS_MODULE="annotator.settings")
        django.setup()
        from annotator.site.command import migrate_if_needed

        migrate_if_needed()
        for count in map(int, sys.argv[1:] or ["500", "5000", "20000"]):
            print(f"{count:,} sentences of {SENTENCE_WORDS} words")
            source = generate_source(count)
            time_pages(source, time_commands(source, Path(name)), Path(name))


if __name__ == "__main__":
    main()
