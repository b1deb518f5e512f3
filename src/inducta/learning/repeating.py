"""A call's task in a form that can be written out, so that the call can be repeated."""

from collections.abc import Mapping
from typing import Any

from inducta.learning.ready import READY
from inducta.learning.task import Task
from inducta.repeat import Command


def task_for_repeat(task: object) -> object:
    """The task that was given: by its name if it is a ready one, or else in full."""
    if not isinstance(task, Task):
        return task
    if task.name in READY and READY[task.name]() == task:
        return task.name
    if task.environment.settings is None:  # One's own environment is code, which cannot be written out.
        return task
    return Command(function="inducta.Task.from_dict", keywords={"values": task.to_dict()})


def portable(arguments: Mapping[str, Any], reading: str = "reading") -> dict[str, Any]:
    """The `locals()` of a function that takes a `task` and reading options, for `repeating`."""
    given = {name: value for name, value in arguments[reading].items() if value is not None}
    return {**arguments, "task": task_for_repeat(arguments["task"]), reading: given}
