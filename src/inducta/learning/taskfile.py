"""Finding a task by its name, in its file, or with its trials."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.learning.task import Task, braun2010

if TYPE_CHECKING:
    import pandas as pd

TaskLike = Task | PathLike


def load_task(task: TaskLike = "braun2010") -> Task:
    """The task in a TOML file, or the paper's for the name "braun2010". A `Task` is returned as it is."""
    if isinstance(task, Task):
        return task
    if str(task).lower() == "braun2010":
        return braun2010()
    if not Path(task).is_file():
        raise InputError(f"The task {str(task)!r} is neither 'braun2010' nor a file.")
    from inducta.learning.taskschema import parse_task

    try:
        return parse_task(Path(task))
    except InputError as error:
        raise InputError(f"{task}: {error}") from None


def attach_task(trials: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Record the task with its trials, as text, since pandas copies and serialises `attrs`."""
    trials.attrs["task"] = json.dumps(task.to_dict())
    return trials


def attached_task(trials: pd.DataFrame) -> Task | None:
    return Task.from_dict(json.loads(trials.attrs["task"])) if "task" in trials.attrs else None
