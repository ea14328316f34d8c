"""A browser and a real server, for the browser tests and the editor's benchmark."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from typing import Self

from playwright.sync_api import Browser, Page, Playwright

ROOT = Path(__file__).parents[2]


def launch_chromium(playwright: Playwright, *arguments: str) -> Browser:
    """The Chromium that PARCOR_CHROMIUM names, or else one on PATH, or else Playwright's own."""
    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    return playwright.chromium.launch(
        executable_path=os.environ.get("PARCOR_CHROMIUM") or next(on_path, None), args=arguments
    )


class Server:
    """`parcor start` in a process of its own, with its own data folder and SQLite database."""

    def __init__(self, home: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.home = home
        inherited = {
            name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "PARCOR_URL")
        }
        self.environment = inherited | {
            "PARCOR_HOME": str(home),
            "DJANGO_SETTINGS_MODULE": "annotator.settings",
            # No such file, so word alignment fails at once instead of downloading its model.
            "PARCOR_WORD_MODEL": str(self.home / "no-model"),
        }
        self.process: subprocess.Popen[str] | None = None
        # The generated passwords that any start has printed, by account.
        self.passwords: dict[str, str] = {}

    def run(self, *arguments: object) -> str:
        """Run a `parcor` command on the same data, and return what it printed."""
        result = subprocess.run(
            self._command(*arguments), env=self.environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    def python(self, code: str) -> str:
        """Run Python with Django set up on the same data, and return what it printed."""
        return self.run("shell", "--no-imports", "-c", code)

    def start(self, *options: object) -> Self:
        """Start, or start again on the same port, and wait until pages are served."""
        command = self._command("start", "--port", self.port, *options)
        self.process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True)
        for line in self.process.stdout or ():
            if line.startswith("  ") and len(line.split()) == 2:
                name, password = line.split()
                self.passwords[name] = password
            if self.url in line:
                return self
        raise RuntimeError(f"parcor start ended with status {self.process.wait()}")

    def kill(self) -> None:
        """Send SIGKILL, so that the server cannot clean up."""
        if self.process:
            with self.process:
                self.process.kill()
            self.process = None

    def sign_in(self, page: Page, name: str, password: str | None = None) -> None:
        """Through the sign-in form, with a printed password unless one is given."""
        page.goto(f"{self.url}/sign-in/")
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(password or self.passwords[name])
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("button", name="Sign out").wait_for()

    @staticmethod
    def _command(*arguments: object) -> list[str]:
        return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]
