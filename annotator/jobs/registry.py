"""The stable names of task functions. A job stores the name, so that the function can be moved or renamed."""

from collections.abc import Callable
from typing import TypeVar

from django.utils.module_loading import autodiscover_modules

from annotator.site.reports import ReportEntry
from corpus.errors import InputError

# Called as `function(job, progress, **job.arguments)`. It must be idempotent, since a job can be retried.
TaskFunction = Callable[..., list[ReportEntry]]
_Function = TypeVar("_Function", bound=TaskFunction)

_functions_by_name: dict[str, TaskFunction] = {}
_names_by_function: dict[TaskFunction, str] = {}


def register_task(task_name: str) -> Callable[[_Function], _Function]:
    """Register the decorated function as `task_name`. Changing a name requires a data migration.

    The function must be defined in, or imported by, the `tasks` module of an installed app.
    """

    def register(function: _Function) -> _Function:
        if task_name in _functions_by_name:
            raise ValueError(f"the task name {task_name!r} is already registered")
        _functions_by_name[task_name] = function
        _names_by_function[function] = task_name
        return function

    return register


def get_task_function(task_name: str) -> TaskFunction:
    """Return the function registered as `task_name`.

    The `tasks` modules are imported on the first miss, so a command that runs no job does not load them.
    """
    if task_name not in _functions_by_name:
        autodiscover_modules("tasks")
    if task_name not in _functions_by_name:
        raise InputError(f"this release has no task named {task_name!r}")
    return _functions_by_name[task_name]


def get_task_name(task: TaskFunction | str) -> str:
    """Return the name of `task`, which is a registered function or already a name."""
    if isinstance(task, str):
        return task
    if task not in _names_by_function:
        raise ValueError(f"{task.__qualname__} is not a task; decorate it with register_task")
    return _names_by_function[task]
