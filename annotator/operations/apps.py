from django.apps import AppConfig
from django.db.models.signals import pre_migrate


class OperationsConfig(AppConfig):
    name = "annotator.operations"

    def ready(self) -> None:
        pre_migrate.connect(_handle_pre_migrate, sender=self)


def _handle_pre_migrate(*, plan: list[object], **kwargs: object) -> None:
    if plan:
        from annotator.operations.automatic_backups import (
            back_up_before_migration,
        )  # Models load after this module.

        back_up_before_migration()
