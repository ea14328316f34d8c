import socket
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from annotator.accounts.services import create_first_admin
from annotator.demo.services import add_demo
from annotator.operations.server import install_exit_handlers, supervise_worker
from annotator.site.command import ParcorCommand
from annotator.site.running_lock import start_running_lock
from corpus import limits


class Command(ParcorCommand):
    help = "Bring the database up to date, then serve the pages and run the background jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add the demo project if it is not there")
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="the port to listen on (%(default)s)")
        parser.add_argument("--no-worker", action="store_true", help="leave the jobs to `parcor worker`")

    def handle(self, *args: Any, demo: bool, host: str, port: int, **options: Any) -> None:
        is_wildcard_host = host in ("0.0.0.0", "::")
        address = f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS += [socket.gethostname(), socket.getfqdn()] if is_wildcard_host else [address]
        try:
            server = create_server(
                get_wsgi_application(),
                listen=f"{address}:{port}",
                threads=8,
                connection_limit=900,
                asyncore_use_poll=True,
                # Above the forms' upload limit, so that a form reports the error.
                max_request_body_size=limits.UPLOAD_BYTES * 3 // 2,
                clear_untrusted_proxy_headers=not settings.PUBLIC_URL,
            )
        except (OSError, ValueError, OverflowError) as error:
            raise CommandError(f"cannot listen on {address}:{port}: {error}; try --port") from error

        start_running_lock().result()
        demo_passwords = add_demo() if demo else {}
        self._print_passwords(create_first_admin() | demo_passwords)
        local_url = f"http://{socket.gethostname() if is_wildcard_host else address}:{port}"
        self.stdout.write(f"Data folder: {settings.HOME}")
        self.stdout.write(f"ParCor Annotator is at {settings.PUBLIC_URL or local_url}/ (Ctrl+C stops it)")
        self.stdout.flush()
        install_exit_handlers()
        if not options["no_worker"]:
            threading.Thread(target=supervise_worker, daemon=True).start()
        server.run()

    def _print_passwords(self, passwords: dict[str, str]) -> None:
        if passwords:
            self.stdout.write(
                "New accounts, shown only this once (`parcor changepassword NAME` sets another):"
            )
            for name, password in passwords.items():
                self.stdout.write(f"  {name:<12} {password}")
