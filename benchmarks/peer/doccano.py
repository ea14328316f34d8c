"""A doccano server on loopback, from a virtual environment of its own."""

import json
import os
import secrets
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any

# Run by doccano's Python. Its API would take one request for each span.
_ADD_PROJECT = """
import json, sys
from django.contrib.auth.models import User
from examples.models import Example
from label_types.models import RelationType, SpanType
from labels.models import Relation, Span
from projects.models import SequenceLabelingProject

given, user = json.load(sys.stdin), User.objects.get()
project = SequenceLabelingProject.objects.create(
    name="Talk", description="A talk", project_type="SequenceLabeling", created_by=user,
    allow_overlapping=True, use_relation=True,
)
project.add_admin()
example = Example.objects.create(project=project, text=given["text"])
labels = {name: SpanType.objects.create(project=project, text=name) for name in given["labels"]}
link = RelationType.objects.create(project=project, text="antecedent")
mine = {"example": example, "user": user}
Span.objects.bulk_create(
    Span(start_offset=a, end_offset=b, label=labels[name], **mine) for a, b, name in given["spans"]
)
spans = list(example.spans.order_by("pk"))
Relation.objects.bulk_create(
    Relation(from_id=spans[one], to_id=spans[other], type=link, **mine) for one, other in given["links"]
)
print(project.pk)
"""


class Doccano:
    def __init__(self, environment: Path, home: Path) -> None:
        self.programs = environment.absolute() / "bin"
        self.backend = next(environment.absolute().glob("lib/*/site-packages/backend"))
        self.version = next(self.backend.parent.glob("doccano-*.dist-info")).stem.partition("-")[2]
        self.password = secrets.token_urlsafe()
        self.url = ""
        self.process: subprocess.Popen[bytes] | None = None
        home.mkdir()
        self.variables = os.environ | {
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "DATABASE_URL": f"sqlite:///{home / 'db.sqlite3'}",
            "MEDIA_ROOT": str(home / "media"),
            "DEBUG": "False",
            "STANDALONE": "True",
        }

    def start(self) -> None:
        """Its own `webserver` command would listen on every interface."""
        self._manage("migrate")
        self._manage("create_roles")
        account = ("--username=admin", "--email=admin@example.com", f"--password={self.password}")
        self._manage("create_admin", "--noinput", *account)
        with socket.create_server(("127.0.0.1", 0)) as listening:
            self.url = f"http://127.0.0.1:{listening.getsockname()[1]}"
            options = ["--bind", f"fd://{listening.fileno()}", "--workers", "3", "--log-level", "warning"]
            self.process = subprocess.Popen(
                [self.programs / "gunicorn", *options, "--preload", "--timeout", "300", "config.wsgi"],
                cwd=self.backend,
                env=self.variables,
                pass_fds=[listening.fileno()],
            )

    def add(self, content: dict[str, Any]) -> str:
        """The address of the editor for a new project with this one document."""
        project = self._manage(
            "shell", "-c", f"exec({_ADD_PROJECT!r}, {{}})", standard_input=json.dumps(content)
        )
        return f"{self.url}/projects/{project.split()[-1]}/sequence-labeling?page=1"

    def stop(self) -> None:
        if self.process:
            with self.process:
                self.process.terminate()

    def _manage(self, *arguments: str, standard_input: str = "") -> str:
        command = [str(self.programs / "python"), "manage.py", *arguments]
        result = subprocess.run(
            command,
            cwd=self.backend,
            env=self.variables,
            input=standard_input,
            capture_output=True,
            text=True,
        )
        if result.returncode:
            sys.exit(f"doccano's {arguments[0]} failed: {result.stderr[-2000:]}")
        return result.stdout
