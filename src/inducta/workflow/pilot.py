"""Finding the data of a fit again, so that a study can be planned in the design of its pilot."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.fitting.fit import Fit
from inducta.fitting.model import Model
from inducta.learning.repeating import task_for_repeat
from inducta.learning.task import Task
from inducta.repeat import Command
from inducta.workflow.fitted import Fitted, about
from inducta.workflow.models import Data, get_data


def source_of(data: Data, task: Any, reading: Mapping[str, Any]) -> dict[str, Any]:
    """Where a fit's data are and how they are read, in the types of JSON.

    A table in memory has no `files`, and is not kept. The record keeps the features.
    """
    sources = [data] if isinstance(data, str | os.PathLike | pd.DataFrame) else list(data)
    on_disk = all(isinstance(source, str | os.PathLike) for source in sources)
    options = {name: value for name, value in reading.items() if value is not None}
    has_features = options.pop("features", None) is not None
    task = task_for_repeat(task)
    if isinstance(task, Command):
        task = task.keywords["values"]
    return {
        "folder": str(Path.cwd()),
        "files": _plain(sources) if on_disk else [],
        "task": _plain(task) if isinstance(task, str | os.PathLike | Mapping) else None,
        "features": has_features,
        "reading": _plain(options),
    }


def pilot_data(like: Fitted, models: Sequence[Model]) -> tuple[pd.DataFrame, Any] | None:
    """The table that a fit was made to, and its design; None if the fit does not say."""
    if isinstance(like, Fit):
        return like.data
    stored = about(like)
    if not (source := stored.source) or isinstance(like, pd.DataFrame):
        return None
    files = [_found(name, source["folder"]) for name in source["files"]]
    if not files:
        raise InputError(
            f"The design of {like} is in its data, which were a table in memory and are not kept with it. "
            "Give the pilot's trials, or a task to plan for."
        )
    task, reading = source["task"], dict(source["reading"])
    if task is not None:
        task = Task.from_dict(task) if isinstance(task, Mapping) else _found(task, source["folder"])
    if source["features"] and stored.record and stored.record.features is not None:
        reading["features"] = stored.record.features.reset_index(names="label")
    try:
        return get_data(models, files[0] if len(files) == 1 else files, task, **reading)
    except (InputError, OSError) as error:
        raise InputError(
            f"The design of {like} is in its data, {listing(files, 3)}, which could not be read again: "
            f"{error} Give the pilot's files, or a task to plan for."
        ) from None


def _found(name: str, folder: str) -> str:
    """A file as seen from the folder where the fit was run, if that is elsewhere and it is still there."""
    there = Path(folder, name)
    return str(there) if Path(folder) != Path.cwd() and there.exists() else name


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
