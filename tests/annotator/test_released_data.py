"""What commit e6d78cc stored opens whole. tests/released/generate.py made the files."""

import json
import lzma
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import msgspec
import pytest
from django.apps import apps
from django.core.management import call_command
from msgspec.structs import replace

from annotator.accounts.models import User
from annotator.annotations.models import Annotation, SchemeChange, StoredCorrection
from annotator.annotations.services.store import load_document
from annotator.jobs.models import Job
from annotator.operations.integrity_checks import find_problems
from annotator.projects.models import Project
from annotator.translation.models import Suite
from corpus.chains import chains
from corpus.document import Tokens
from corpus.markable import Markable
from tests.support.builders import run_jobs

pytestmark = pytest.mark.slow

RELEASED_DIRECTORY = Path(__file__).parents[1] / "released"
RELEASED_ANNOTATIONS = json.loads(lzma.decompress((RELEASED_DIRECTORY / "annotations.json.xz").read_bytes()))

EXPECTED_STATUSES = {
    "undecided (EN), gold": "adjudication not finished",
    "practice (EN), gold": "gold",
    "practice (EN), first": "finished",
    "practice (EN), second": "finished",
    "practice (EN), lead": "practice, not finished",
    "undone (EN), lead": "not begun",
    "undone (EN), former": "by a former member, not finished",
    "undone (EN), starting point": "starting point",
    "imported (EN), starting point": "imported corpus",
    "imported (EN), first": "imported",
    "imported (EN), second": "in progress",
    "The repair café (EN), starting point": "starting point",
    "The repair café (EN), model-a": "finished",
}


def describe_content(annotation):
    document = load_document(annotation)
    content = {
        "label": f"{annotation.document}, {annotation}",
        "tokens": document.tokens,
        "markables": document.markables,
        "progress": [annotation.complete_count, annotation.pronoun_count],
    }
    return msgspec.json.decode(msgspec.json.encode(content))


def upgrade_database(home):
    """Migrate the released SQLite file in a process of its own, and return a backup of the result."""
    home.mkdir()
    (home / "parcor.sqlite3").write_bytes(
        lzma.decompress((RELEASED_DIRECTORY / "database.sqlite3.xz").read_bytes())
    )
    environment = os.environ | {"PARCOR_HOME": str(home), "DATABASE_URL": ""}
    for arguments in (["check_data"], ["backup", home / "upgraded.zip"]):
        result = subprocess.run(
            [sys.executable, "-m", "manage", *arguments], env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr
    return home / "upgraded.zip"


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("stored_as", ["database", "backup"])
def test_a_released_site_opens_whole(stored_as, tmp_path, client_of):
    released_backup = RELEASED_DIRECTORY / "backup.zip"
    call_command(
        "restore",
        upgrade_database(tmp_path / "home") if stored_as == "database" else released_backup,
        "--replace",
    )

    with zipfile.ZipFile(released_backup) as archive:
        tables = json.loads(archive.read("parcor-backup.json"))["tables"]
    models = {model._meta.label_lower: model for model in apps.get_models(include_auto_created=True)}
    models |= {
        "corrections.storedcorrection": StoredCorrection,
        "schemes.schemechange": SchemeChange,
        "schemes.schemechange_annotations": SchemeChange.annotations.through,
    }
    row_counts = {
        table["model"]: table["rows"]
        for table in tables
        if not table["model"].startswith(("auth.", "contenttypes."))
    }
    assert {name: models[name]._base_manager.count() for name in row_counts} == row_counts
    annotations = Annotation.objects.all()
    assert {
        str(annotation.pk): describe_content(annotation) for annotation in annotations
    } == RELEASED_ANNOTATIONS
    assert find_problems() == []

    statuses = {
        f"{annotation.document}, {annotation}": annotation.get_status().describe()
        for annotation in annotations
    }
    assert {label: statuses[label] for label in EXPECTED_STATUSES} == EXPECTED_STATUSES

    client = client_of(User.objects.get(username="lead"))
    for project in Project.objects.all():
        for page in ("", "agreement/", "analysis/", "mt/", "schemes/", "guidelines/", "export/"):
            assert client.get(f"/projects/{project.pk}/{page}").status_code == 200, page
    for suite in Suite.objects.all():
        assert client.get(suite.get_absolute_url(), follow=True).status_code == 200
    agreement = client.get(
        f"/api/projects/{Project.objects.get(name='Stories').pk}/agreement/?text=undecided"
    ).json()
    assert (agreement["attributes"]["type"]["kappa"], agreement["against_gold"]) == (pytest.approx(0.4), {})

    # The export that was waiting holds gold with an open decision, which is now exported only on request.
    run_jobs()
    assert not Job.objects.get(project__name="Stories").active


def describe_mentions(document):
    """An export also states each link as a set, so sets are compared as chains."""
    mentions = [
        replace(
            mention, values={name: value for name, value in mention.values.items() if name != "coref_class"}
        )
        for mention in document.mentions
    ]
    return document.tokens, mentions, [[member.id for member in chain] for chain in chains(document)]


def test_a_released_mmax2_export_imports_whole(db):
    call_command(
        "import_mmax", RELEASED_DIRECTORY / "mmax2.zip", "--project", "Demo", "--annotator", "model-a"
    )
    released = {content["label"]: content for content in RELEASED_ANNOTATIONS.values()}
    annotations = Annotation.objects.begun()
    assert len(annotations) == 2
    for annotation in annotations:
        content, imported = released[f"{annotation.document}, model-a"], load_document(annotation)
        expected = replace(
            imported,
            tokens=msgspec.convert(content["tokens"], Tokens),
            markables=msgspec.convert(content["markables"], list[Markable]),
        )
        assert describe_mentions(imported) == describe_mentions(expected)
        assert [annotation.complete_count, annotation.pronoun_count] == content["progress"]
