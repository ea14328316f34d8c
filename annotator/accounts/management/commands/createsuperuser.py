from django.contrib.auth.management.commands import createsuperuser

from annotator.site.command import ParcorCommand


class Command(ParcorCommand, createsuperuser.Command):
    help = "Create another admin."
