from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from annotator.site.command import ParcorCommand

# Modules of annotator.translation.subcommands, whose docstring says what each must hold.
SUBCOMMANDS = (
    "autoprf",
    "apt",
    "suite",
    "predict",
    "postedit",
)


class Command(ParcorCommand):
    help = "Work on the pronouns of machine translation in plain files, with no project."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        choices = parser.add_subparsers(dest="subcommand", required=True, metavar="SUBCOMMAND")
        for name in SUBCOMMANDS:
            module = import_module(f"annotator.translation.subcommands.{name}")
            module.add_arguments(choices.add_parser(name, help=module.__doc__, description=module.__doc__))

    def handle(self, *args: Any, subcommand: str, **options: Any) -> None:
        import_module(f"annotator.translation.subcommands.{subcommand}").run(self, **options)
