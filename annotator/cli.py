"""The `parcor` command, which is also manage.py."""

import os
import sys
from io import TextIOWrapper

from django.core.management import ManagementUtility, get_commands

from annotator import get_release

# Omitted from the help text.
DEVELOPER_COMMANDS = {"generate_wire_types"}


class ParcorUtility(ManagementUtility):
    def execute(self) -> None:
        if self.argv[1:] in (["version"], ["--version"]):
            sys.stdout.write(f"{get_release()}\n")
        else:
            super().execute()

    def main_help_text(self, commands_only: bool = False) -> str:
        """List the project's commands with their summaries, in place of all of Django's."""
        if commands_only:
            return super().main_help_text(commands_only)
        command_names = [
            name
            for name, app in get_commands().items()
            if app.startswith("annotator.") and name not in DEVELOPER_COMMANDS
        ]
        lines = (
            f"  {name:<18}{self.fetch_command(name).help.partition('. ')[0].rstrip('.')}"
            for name in sorted([*command_names, "migrate"])
        )
        return "\n".join([f"Usage: {self.prog_name} COMMAND [--help]", "", *lines])


def main() -> None:
    # Not a default: the variable may be left over from another Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # A file or pipe gets UTF-8 in every locale. A terminal's encoding may lack a character.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    ParcorUtility().execute()
