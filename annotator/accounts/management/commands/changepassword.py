from django.contrib.auth.management.commands import changepassword

from annotator.site.command import ParcorCommand


class Command(ParcorCommand, changepassword.Command):
    help = "Set an account's password."
