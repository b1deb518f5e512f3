"""A call's trials and task in a form that can be written out, so that the call can be repeated."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from inducta.learning.ready import READY
from inducta.learning.task import Task
from inducta.learning.trials.frames import is_trial_table
from inducta.learning.trials.keeping import attached_task, stored_record
from inducta.repeat import Command


def carried_by(trials: object) -> dict[str, Any]:
    """What a trial table carries in memory and would lose in a file, as the options that restore it."""
    if not (isinstance(trials, pd.DataFrame) and is_trial_table(trials)):
        return {}
    record = stored_record(trials)
    features = None if record.features is None else record.features.reset_index(names="label")
    carried = {"outcome_range": record.outcome_range, "features": features}
    return {name: value for name, value in carried.items() if value is not None}


def task_for_repeat(task: object, trials: object) -> object:
    """The task that was given or that the trials carry: by its name if it is a ready one, or else in full."""
    if task is None and isinstance(trials, pd.DataFrame):
        task = attached_task(trials)
    if not isinstance(task, Task):
        return task
    if task.name in READY and READY[task.name]() == task:
        return task.name
    if task.environment.settings is None:  # One's own environment is code, which cannot be written out.
        return task
    return Command(function="inducta.Task.from_dict", keywords={"values": task.to_dict()})


def portable(arguments: Mapping[str, Any], reading: str = "reading") -> dict[str, Any]:
    """The `locals()` of a function that takes `trials`, a `task` and reading options, for `repeating`."""
    trials = arguments["trials"]
    given = {name: value for name, value in arguments[reading].items() if value is not None}
    return {
        **arguments,
        "task": task_for_repeat(arguments["task"], trials),
        reading: carried_by(trials) | given,
    }
