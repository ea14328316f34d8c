"""The database as a whole: its migrations, and the tables that hold a site."""

from collections.abc import Iterable
from typing import Any

from django.apps import apps as installed
from django.apps.registry import Apps
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model

from corpus.errors import InputError

# An app's label and the name of one of its migrations.
MigrationKey = tuple[str, str]

# Sessions and queue entries are not valid at another time or on another machine.
_TRANSIENT_APPS = ("sessions", "django_tasks_database")


def get_historical_models(loader: MigrationLoader, migrations: Iterable[MigrationKey]) -> Apps:
    """Return the registry of the historical models after `migrations`."""
    nodes = list(migrations)
    if unknown := sorted(set(nodes) - loader.graph.nodes.keys()):
        raise InputError(
            f"it comes from a later release, as this one lacks the migration {'.'.join(unknown[0])}; "
            "upgrade ParCor Annotator first"
        )
    return installed if len(nodes) == len(loader.graph.nodes) else loader.project_state(nodes).apps


def get_applied_migrations(loader: MigrationLoader) -> list[MigrationKey]:
    """Return the applied migrations, without those that a squashed migration replaces."""
    replaced = {key for migration in loader.replacements.values() for key in migration.replaces}
    return sorted(
        key for key in loader.applied_migrations if key in loader.graph.nodes or key not in replaced
    )


def get_table_models(registry: Apps) -> list[type[Model]]:
    """Return a model for each table, including those of many-to-many fields."""
    models = registry.get_models(include_auto_created=True)
    return [model for model in models if model._meta.managed and not model._meta.proxy]


def get_persistent_models(registry: Apps) -> list[type[Model]]:
    """Return the models that a backup holds. One with `is_cache = True` can be recomputed."""
    caches = {model._meta.label for model in installed.get_models() if getattr(model, "is_cache", False)}
    return [
        model
        for model in get_table_models(registry)
        if model._meta.app_label not in _TRANSIENT_APPS and model._meta.label not in caches
    ]


def get_stored_fields(model: type[Model]) -> list[Field[Any, Any]]:
    """Return the fields that have a column, except generated ones."""
    return [field for field in model._meta.local_fields if field.column and not field.generated]
