"""Generated documents, and the project that is set up inside a site."""

import json
import random
from io import BytesIO

from corpus.document import Document, Tokens
from corpus.formats import mmax2
from corpus.formats.files import write_zip
from corpus.markable import Markable
from corpus.schemes import built_in_scheme

SENTENCE_TOKENS = 16


def generate_document(name: str, tokens: int, **pronoun_values: str) -> Document:
    """Each sentence has a noun phrase and a pronoun: one markable in eight tokens."""
    random_generator, starts = random.Random(name), list(range(0, tokens, SENTENCE_TOKENS))
    words: list[str] = []
    markables, pronoun = [], {"mention": "pronoun"} | pronoun_values
    for number, start in enumerate(starts):
        filler_words = (f"word{random_generator.randrange(5000)}" for _ in range(SENTENCE_TOKENS - 5))
        words += ["The", "fox", "said", "it", *filler_words, "."]
        markables += [
            Markable(id=f"markable_{2 * number}", span=((start, start + 2),), values={"mention": "np"}),
            Markable(id=f"markable_{2 * number + 1}", span=((start + 3, start + 4),), values=pronoun),
        ]
    return Document(
        name=name,
        language="en",
        tokens=Tokens(words=words, sentence_starts=starts, paragraph_starts=[0]),
        scheme=built_in_scheme("parcor-spoken", "en"),
        markables=markables,
    )


def build_corpus_zip(prefix: str, documents: int, tokens: int) -> bytes:
    """An MMAX2 corpus to upload, with this many tokens in each document."""
    contents = [generate_document(f"{prefix}{number}", tokens, type="event") for number in range(documents)]
    write_zip(archive := BytesIO(), mmax2.write_documents(contents))
    return archive.getvalue()


def create_project(annotators: int, documents: int, tokens: int) -> None:
    """Runs inside the site. Prints a session for the lead, and one with an annotation for each annotator."""
    from django.test import Client

    from annotator.accounts.models import User
    from annotator.annotations.services.store import add_document, get_or_create_annotation
    from annotator.projects.models import Project, Role

    project = Project.objects.create(name="Trial")

    def add_member(name: str, role: Role) -> tuple[User, str]:
        user, client = User.objects.create_user(name), Client()
        project.memberships.create(user=user, role=role)
        client.force_login(user)
        return user, client.cookies["sessionid"].value

    stored = [
        add_document(project, generate_document(f"talk{number}", tokens)) for number in range(documents)
    ]
    team = []
    for number in range(annotators):
        user, session = add_member(f"annotator{number}", Role.ANNOTATOR)
        team.append((session, get_or_create_annotation(stored[number % documents], user).pk))
    print(json.dumps({"project": project.pk, "lead": add_member("lead", Role.LEAD)[1], "team": team}))
