import socket
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tests.support.server import ROOT, Server

pytestmark = pytest.mark.slow


def test_a_first_start_is_safe(tmp_path):
    server, second_server = Server(tmp_path / "one"), Server(tmp_path / "other")
    try:
        server.start()
        second_server.start()
        assert server.passwords.keys() == {"admin"}
        assert server.passwords != second_server.passwords
        keys = [instance.home / "secret-key" for instance in (server, second_server)]
        assert keys[0].read_text() != keys[1].read_text()
        assert {key.stat().st_mode & 0o077 for key in (*keys, server.home)} == {0}
        assert urlopen(f"{server.url}/projects/").url.endswith("/sign-in/?next=/projects/")
        with pytest.raises(HTTPError, match="404") as missing:
            urlopen(f"{server.url}/sign-up/")
        assert b"URLconf" not in missing.value.read()
        with pytest.raises(HTTPError, match="400"):
            urlopen(Request(f"{server.url}/sign-in/", headers={"Host": "elsewhere.example"}))
        if sys.platform == "linux":
            # Another loopback address answers only if the server listens on every interface.
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(("127.0.0.2", server.port), timeout=5)

        command = [sys.executable, ROOT / "manage.py", "start", "--port", str(server.port)]
        port_conflict = subprocess.run(
            command, env=server.environment, capture_output=True, text=True, timeout=60
        )
        assert (port_conflict.returncode, "try --port" in port_conflict.stderr) == (1, True)

        server.run("backup", tmp_path / "site.zip")
        command = [sys.executable, ROOT / "manage.py", "restore", tmp_path / "site.zip", "--replace"]
        refusal = subprocess.run(command, env=server.environment, capture_output=True, text=True, timeout=60)
        assert (refusal.returncode, "is running" in refusal.stderr) == (1, True)
    finally:
        server.kill()
        second_server.kill()
