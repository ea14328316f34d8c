"""Writes the files beside it, which hold a site as commit e6d78cc stored it. Its labels are model-labelled.

It uses that commit's code, so run it from a checkout of that commit, with an empty PARCOR_HOME:
`python -m manage shell -c "import runpy; runpy.run_path('PATH/generate.py')"`.
"""

import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
from annotator.annotations.store import add_document, load_document, own_annotation
from annotator.exchange.selection import Selection
from annotator.review.gold import set_training, start_gold
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection
from django.test import Client
from msgspec.structs import replace
from tests.builders import pronoun, story
from tests.rewrites import label
from tests.world import furnish

from annotator.accounts.models import User
from annotator.annotations.models import Annotation
from annotator.annotations.services import set_finished
from annotator.assignments.services import assign, reopen
from annotator.corrections.services import correct_text
from annotator.demo.services import add_demo
from annotator.exchange.importing import import_document
from annotator.exchange.services import start_export
from annotator.people.services import remove_member
from annotator.projects.models import Project
from annotator.schemes import changing
from annotator.schemes.guidelines import save_guidelines
from annotator.schemes.proposals import AttributeChange, AttributeProposal, DocumentMove, MoveProposal
from annotator.schemes.services import add_scheme
from corpus.corrections import Rewording
from corpus.scheme_changes.editing import draft_of


def build_site():

    call_command("migrate", verbosity=0)
    add_demo()
    furnish(User.objects.get(username="model-a").annotations.earliest("pk"))

    project = Project.objects.create(name="Stories")
    lead = User.objects.get(username="lead")
    project.memberships.create(user=lead, role="lead")
    first, second, former = (User.objects.create_user(name) for name in ("first", "second", "former"))
    for user in (first, second, former):
        project.memberships.create(user=user)
    save_guidelines(project=project, text="Mark *every* pronoun.", seen=0)

    def annotate(document, user, *functions, finished=False):
        annotation = own_annotation(document, user)
        for number, function in enumerate(functions, 3):
            label(annotation, f"markable_{number}", type=function)
        if finished:
            set_finished(annotation, finished=True)
        return annotation

    def request_as(user, method, path, *arguments):
        client = Client(HTTP_HOST="127.0.0.1")
        client.force_login(user)
        response = getattr(client, method)(path, *arguments)
        assert response.status_code == 200, response.content
        return response.json()

    document = add_document(project, story(name="undecided"))
    sources = [
        annotate(document, first, "event", "event", "pleonastic", finished=True),
        annotate(document, second, "event", "pleonastic", "pleonastic", finished=True),
    ]
    set_finished(start_gold(document, sources), finished=True)

    document = add_document(project, story(name="practice"))
    annotations = {second: annotate(document, second, "pleonastic", finished=True)}
    set_finished(start_gold(document, [annotate(document, first, "event", finished=True)]), finished=True)
    set_training(document.text, training=True)
    annotations[lead] = annotate(document, lead, "event")
    for user, annotation in annotations.items():
        assert request_as(user, "get", f"/annotations/{annotation.pk}/practice/")["answers"]
    set_training(document.text, training=False)

    document = add_document(project, story(name="undone"))
    annotation = annotate(document, lead, "event")
    change = {"id": "markable_3", "seen": annotation.edits.get().client_id}
    change["state"] = {"id": "markable_3", "span": [[5, 6]], "values": {"mention": "pronoun"}}
    path = f"/api/annotations/{annotation.pk}/edits/"
    request_as(lead, "post", path, {"id": "undo-0001", "changes": [change]}, "application/json")
    assign(project=project, documents=[document], member=former.memberships.get(), primary=True)
    annotate(document, former, "event")
    remove_member(former.memberships.get())

    labelled = replace(story(name="imported"), markables=[pronoun(3, 5, type="event")])
    document, _ = import_document(project, labelled, None)
    for user in (first, second):
        import_document(project, replace(labelled, markables=[pronoun(4, 8, type="event")]), user.username)
    annotation = own_annotation(document, second)
    set_finished(annotation, finished=True)
    reopen(annotation, lead=lead, comment="Look again")

    document = add_document(project, story(name="Café changes"))
    annotation = annotate(document, first, "event", "anaphoric")
    label(annotation, "markable_4", antecedent="markable_1")
    correction = Rewording(0, 1, ("Jo", "hn"))
    correct_text(document=document, correction=correction, seen=document.tokens_digest, author=lead)
    old, new = (
        annotation.scheme,
        add_scheme(project=project, language="en", name="ours", scheme=story().scheme),
    )
    changing.apply(MoveProposal(old, new, DocumentMove(old.digest + new.digest, new.pk, [document.pk])))
    draft = draft_of(new.scheme.rules.level, 1)
    values = [replace(value, name="abstract") if value.name == "event" else value for value in draft.values]
    changing.apply(AttributeProposal(new, AttributeChange(new.digest, 1, replace(draft, values=values))))

    start_export(project=project, user=lead, selection=Selection(format="jsonl", whose="all"))


def write_files(output_directory):

    Session.objects.all().delete()
    call_command("backup", output_directory / "backup.zip", "--overwrite")
    call_command(
        "export",
        output_directory / "mmax2.zip",
        "--project",
        "Demo",
        "--format",
        "mmax",
        "--annotator",
        "model-a",
        "--overwrite",
    )
    contents = {}
    for annotation in Annotation.objects.all():
        document = load_document(annotation)
        contents[annotation.pk] = {
            "label": f"{annotation.document}, {annotation}",
            "tokens": msgspec.to_builtins(document.tokens),
            "markables": msgspec.to_builtins(document.markables),
            "progress": [annotation.complete_count, annotation.pronoun_count],
        }
    (output_directory / "annotations.json.xz").write_bytes(lzma.compress(json.dumps(contents).encode()))
    connection.close()
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as database:
        database.executescript("PRAGMA journal_mode = DELETE; VACUUM")
        (output_directory / "database.sqlite3.xz").write_bytes(lzma.compress(database.serialize()))


build_site()
write_files(Path(__file__).parent)
