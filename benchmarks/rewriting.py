"""Times corrections and scheme changes on a talk and a book: python -m benchmarks.rewriting"""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.management import call_command
from msgspec.structs import replace

from corpus.alignment import Group
from corpus.corrections import Boundary, Rewording
from corpus.document import Document, Tokens
from corpus.markable import Markable
from corpus.scheme_changes.editing import build_attribute_draft
from corpus.schemes import built_in_scheme

SENTENCE_TOKENS = 20


def generate_document(size: int, language: str) -> Document:
    """Every twelfth token is a labelled pronoun, and every sixth begins a noun phrase."""
    tokens = Tokens(
        words=[f"w{position % 997}" for position in range(size)],
        sentence_starts=[*range(0, size, SENTENCE_TOKENS)],
    )
    pronoun = {"mention": "pronoun", "type": "event"}
    spans = [(position, 2, {"mention": "np"}) for position in range(0, size - 2, 6)]
    spans += [(position, 1, pronoun) for position in range(3, size, 12)]
    markables = [
        Markable(id=f"markable_{position}", span=((position, position + length),), values=values)
        for position, length, values in spans
    ]
    scheme = replace(built_in_scheme("parcor-spoken", language), name="ours")
    return Document(name="text", language=language, tokens=tokens, scheme=scheme, markables=markables)


@contextmanager
def print_time(description: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"  {description}: {time.perf_counter() - wall:.3f} s ({time.process_time() - cpu:.3f} s of CPU)")


def time_rewrites(size: int) -> None:
    from django.test import Client

    from annotator.accounts.models import User
    from annotator.alignments.services import store
    from annotator.alignments.services.aligning import store_sentence_groups
    from annotator.annotations.services.store import add_document, get_or_create_annotation
    from annotator.corrections.services import correct_text
    from annotator.projects.models import Project
    from annotator.schemes.changing import apply, preview
    from annotator.schemes.proposals import AttributeChange, AttributeProposal

    project = Project.objects.create(name=str(size))
    document, translation = (
        add_document(project, generate_document(size, language)) for language in ("en", "de")
    )
    groups = [Group((position,), (position,)) for position in range(size // SENTENCE_TOKENS)]
    store_sentence_groups(document, translation, groups)
    links = (
        [(position, position) for position in range(start, start + SENTENCE_TOKENS)]
        for start in range(0, size, SENTENCE_TOKENS)
    )
    store.store_automatic_links(
        store.get_or_create_pair(document, translation), zip(groups, links, strict=True)
    )
    client = Client(headers={"host": "localhost"})
    for name in ("first", "second"):
        user = User.objects.create_superuser(f"{name}{size}")
        stored = get_or_create_annotation(document, user).scheme
        client.force_login(user)
    client.get("/projects/")

    print(f"{size:,} tokens, three annotations and a word alignment")
    for description, query in (("open the page", ""), ("find words", "?q=w5+w6")):
        with print_time(description):
            assert client.get(f"/documents/{document.pk}/correct/{query}").status_code == 200
    for description, correction in (
        ("correct a token", Rewording(2, 3, ("a",))),
        ("split a token near the start", Rewording(2, 3, ("a", "b"))),
        ("add a boundary near the start", Boundary(None, 5)),
    ):
        with print_time(description):
            correct_text(document=document, correction=correction, seen=document.tokens_digest, author=None)
    draft = build_attribute_draft(stored.scheme.rules.level, 1)
    values = [replace(value, name=value.name.replace("event", "abstract")) for value in draft.values]
    change = AttributeProposal(stored, AttributeChange(stored.digest, 1, replace(draft, values=values)))
    with print_time("preview renaming every pronoun's value"):
        preview(change)
    with print_time("apply it"):
        apply(change)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"PARCOR_HOME": home, "DJANGO_SETTINGS_MODULE": "annotator.settings"}
        django.setup()
        call_command("migrate", verbosity=0)
        for size in (3_000, 100_000):
            time_rewrites(size)
