from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models.signals import post_migrate


class ReviewConfig(AppConfig):
    name = "annotator.review"

    def ready(self) -> None:
        post_migrate.connect(verify_upgraded_gold, sender=self)


def verify_upgraded_gold(**arguments: Any) -> None:
    """Run after migrations, since finding open decisions needs the current models and code."""
    from annotator.review.services.gold import verify_finished_gold

    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        verify_finished_gold()
