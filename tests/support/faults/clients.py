"""HTTP clients: annotators who save as the editor does, and a lead who starts jobs."""

import json
import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from http.client import HTTPConnection, HTTPException
from typing import Any

from urllib3 import encode_multipart_formdata

# The editor's timeout.
REQUEST_TIMEOUT_SECONDS = 30
NO_ANSWER = 0
CSRF_TOKEN = "t" * 32


def wait_until(condition: Callable[[], object], description: str, seconds: float = 300) -> float:
    """Wait until `condition()` is true, and return the seconds that it took."""
    began = time.monotonic()
    while not condition():
        if time.monotonic() - began > seconds:
            raise TimeoutError(f"waited {seconds} s for {description}")
        time.sleep(0.02)
    return time.monotonic() - began


class HttpSession:
    """A signed-in browser."""

    def __init__(self, port: int, session_key: str, timeout: float = REQUEST_TIMEOUT_SECONDS) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=timeout)
        self.headers = {
            "Cookie": f"sessionid={session_key}; csrftoken={CSRF_TOKEN}",
            "X-CSRFToken": CSRF_TOKEN,
        }

    def send(
        self, path: str, body: object = None, content_type: str = "application/json", accept: str = "*/*"
    ) -> tuple[int, Any]:
        """POST `body`, or GET if there is none. Return the status, and JSON or else bytes."""
        encoded_body = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            method = "GET" if encoded_body is None else "POST"
            self.connection.request(
                method, path, encoded_body, self.headers | {"Content-Type": content_type, "Accept": accept}
            )
            response = self.connection.getresponse()
            content = response.read()
            is_json = response.headers.get_content_type() == "application/json"
            return response.status, json.loads(content) if is_json else content
        except (OSError, HTTPException, ValueError):
            self.connection.close()
            return NO_ANSWER, None

    def get(self, path: str, body: object = None, kind: str = "application/json") -> Any:
        """Return the response body. Raises RuntimeError unless the status is 2xx."""
        status, response_body = self.send(path, body, kind)
        if not 200 <= status < 300:
            raise RuntimeError(f"{path} answered {status}: {response_body!r:.300}")
        return response_body


class LeadClient(HttpSession):
    def __init__(self, port: int, session_key: str, project: int) -> None:
        super().__init__(port, session_key, timeout=600)
        self.project = project

    def start_import(self, archive: bytes) -> int:
        form = encode_multipart_formdata({"file": ("corpus.zip", archive), "language": "en"})
        return int(self.get(f"/api/projects/{self.project}/imports/", *form)["id"])

    def start_export(self) -> int:
        return int(
            self.get(f"/api/projects/{self.project}/exports/", {"format": "mmax", "whose": "start"})["id"]
        )

    def get_job(self, job: int) -> Any:
        return self.get(f"/api/jobs/{job}/")

    def wait_until_finished(self, job: int, seconds: float = 600) -> Any:
        """Poll as often as the job's page does, and return the job once it has ended."""

        def has_ended() -> bool:
            time.sleep(0.5)
            status, progress = self.send(f"/jobs/{job}/progress/")
            return status == 200 and not progress["active"]

        wait_until(has_ended, f"job {job} to end", seconds)
        return self.get_job(job)


class AnnotatorClient(threading.Thread):
    """Makes an edit every `interval_seconds`, whether or not the server keeps up, and sends them in order.

    Each edit changes two pronouns, so that half of one would show. An interval of 0 means no pause.
    """

    def __init__(
        self, port: int, session_key: str, annotation: int, *, interval_seconds: float, seed: int
    ) -> None:
        super().__init__(daemon=True)
        self.session, self.url = HttpSession(port, session_key), f"/annotations/{annotation}/"
        self.interval_seconds, self.random_generator = interval_seconds, random.Random(f"{seed} {annotation}")
        content = self.session.get(f"{self.url}content/")
        self.basis, self.digest, self.first_revision = (
            content[name] for name in ("basis", "digest", "revision")
        )
        self.pronouns = [
            markable for markable in content["markables"] if markable["values"]["mention"] == "pronoun"
        ]
        # The revision and state that the acknowledged edits have given to markables.
        self.saved: dict[str, tuple[str, Any]] = {}
        # For each acknowledged edit: when it was made, and the seconds from then to the answer.
        self.saves: list[tuple[float, float]] = []
        # Answers other than success, by status and message.
        self.failures: Counter[tuple[int, str]] = Counter()
        self.problems: list[str] = []
        self.committed_unanswered = 0
        self.last_edit_at = float("inf")
        self.stop_event = threading.Event()

    def run(self) -> None:
        made_at = time.monotonic() + self.random_generator.uniform(0, self.interval_seconds)
        while not self.stop_event.wait(made_at - time.monotonic()) and made_at < self.last_edit_at:
            if not self._save(self._build_edit()):
                return
            now = time.monotonic()
            self.saves.append((made_at, now - made_at))
            made_at = made_at + self.interval_seconds if self.interval_seconds else now

    def _build_edit(self) -> dict[str, Any]:
        edit_id = f"edit-{len(self.saves):08}"
        changes = []
        for pronoun in self.random_generator.sample(self.pronouns, 2):
            antecedent = f"markable_{int(pronoun['id'].removeprefix('markable_')) - 1}"
            values = self.random_generator.choice(
                [{"type": "pleonastic"}, {"type": "anaphoric", "antecedent": antecedent}]
            )
            state = pronoun | {"values": pronoun["values"] | values, "comment": edit_id}
            seen, _ = self.saved.get(pronoun["id"], (self.first_revision, None))
            changes.append({"id": pronoun["id"], "seen": seen, "state": state})
        return {"id": edit_id, "changes": changes, "made_on": self.digest}

    def _save(self, edit: dict[str, Any]) -> bool:
        expected_states = self.saved | {
            change["id"]: (edit["id"], change["state"]) for change in edit["changes"]
        }
        while not self.stop_event.is_set():
            status, response_body = self._send(f"edits/?basis={self.basis}", edit)
            if status == 200:
                if response_body["version"] != len(self.saves) + 1:
                    self.problems.append(
                        f"{self.url}: {edit['id']} became version {response_body['version']}"
                    )
                self.saved = expected_states
                return True
            # The editor sets an edit aside after 500s as well.
            if status not in (NO_ANSWER, 412, 429, 503):
                self.problems.append(
                    f"{self.url}: {edit['id']} was refused with {status}: {response_body!r:.200}"
                )
                return False
            while not self.stop_event.wait(0.25) and not self.compare(unanswered=expected_states):
                pass
        return False

    def compare(self, unanswered: dict[str, tuple[str, Any]] | None = None) -> bool:
        """The server must hold just the acknowledged edits, or those and all of the unanswered one.

        Returns whether it answered.
        """
        status, changes = self._send("changes/?since=0")
        if status != 200:
            return False
        self.basis, unacknowledged_count = changes["basis"], changes["version"] - len(self.saves)
        self.committed_unanswered += unacknowledged_count == 1
        stored = {change["id"]: (change["revision"], change["state"]) for change in changes["changed"]}
        if stored != {0: self.saved, 1: unanswered}.get(unacknowledged_count):
            self.problems.append(
                f"{self.url}: version {changes['version']} is wrong after {len(self.saves)} edits"
            )
        return True

    def _send(self, path: str, body: object = None) -> tuple[int, Any]:
        status, response_body = self.session.send(self.url + path, body)
        if status != 200:
            self.failures[
                status, response_body.get("detail", "") if isinstance(response_body, dict) else ""
            ] += 1
        return status, response_body
