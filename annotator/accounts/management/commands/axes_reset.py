from axes.management.commands import axes_reset

from annotator.site.command import ParcorCommand


class Command(ParcorCommand, axes_reset.Command):
    help = "Lift the locks that wrong passwords have caused."
