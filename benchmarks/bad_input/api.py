"""Schemathesis on the API of a temporary server with the demo. DATABASE_URL may name an empty PostgreSQL."""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import Request, urlopen

# With an id that exists, a request gets past the 404 to the code that reads its body.
KNOWN_IDS = "[parameters]\n" + "".join(
    f'"path.{name}_id" = 1\n'
    for name in ("project", "text", "document", "annotation", "scheme", "assignment", "membership")
)
# A wrong one would stop each call that asks for it, and soon lock the account.
PASSWORD = "seven herons wading"
KNOWN_IDS += f'"path.user_id" = 2\n"body.password" = "{PASSWORD}"\n"body.old_password" = "{PASSWORD}"\n'


def create_admin_token() -> str:
    import django

    django.setup()
    from annotator.accounts.models import User
    from annotator.accounts.services import create_api_token

    admin = User.objects.get(is_superuser=True)
    admin.set_password(PASSWORD)
    admin.save()
    return create_api_token(admin, "fuzzing")


def run_fuzzer(directory: Path, port: int, token: str, config: str, options: list[str]) -> int:
    (directory / "schemathesis.toml").write_text(config)
    address, authorization = f"http://127.0.0.1:{port}", f"Authorization: Bearer {token}"
    request = Request(f"{address}/api/schema/", headers={"Authorization": f"Bearer {token}"})
    with urlopen(request, timeout=120) as description:
        (directory / "api.yaml").write_bytes(description.read())
    command = [str(Path(sys.executable).with_name("schemathesis")), "run"]
    command += ["api.yaml", "--url", address, "--header", authorization]
    command += ["--checks", "not_a_server_error", "--seed", "1", "--no-shrink", "--continue-on-failure"]
    command += ["--request-timeout", "60"]
    return subprocess.run([*command, *options], cwd=directory, check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", default="20", help="for each operation (%(default)s)")
    examples = ["--max-examples", parser.parse_args().examples]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(PARCOR_HOME=home, DJANGO_SETTINGS_MODULE="annotator.settings")
        start = [sys.executable, "manage.py", "start", "--demo", "--no-worker", "--port", str(port)]
        with subprocess.Popen(start, stdout=subprocess.PIPE, text=True) as server:
            try:
                if not any("is at" in line for line in server.stdout or ()):
                    sys.exit("the server did not start")
                fuzzer_arguments = (Path(home), port, create_admin_token())
                fuzzing_options, revoke_operation = (
                    [*examples, "--phases", "fuzzing"],
                    "DELETE /api/tokens/{token_id}/",
                )
                non_deleting_options = ["--phases", "coverage,fuzzing", "--exclude-method", "DELETE"]
                return max(
                    # First, as the coverage phase sends wrong passwords.
                    run_fuzzer(
                        *fuzzer_arguments,
                        KNOWN_IDS,
                        [*fuzzing_options, "--include-name-regex", "^POST /api/(accounts|tokens)"],
                    ),
                    run_fuzzer(*fuzzer_arguments, KNOWN_IDS, [*examples, *non_deleting_options]),
                    run_fuzzer(*fuzzer_arguments, "", [*fuzzing_options, "--exclude-name", revoke_operation]),
                    # Last, as it revokes the fuzzer's own token.
                    run_fuzzer(*fuzzer_arguments, "", [*fuzzing_options, "--include-name", revoke_operation]),
                )
            finally:
                server.terminate()


if __name__ == "__main__":
    sys.exit(main())
