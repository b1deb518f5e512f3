"""Keeping a task and a record with a frame.

pandas drops `attrs` in `merge` and `concat`, but no operation on rows drops a column. So each row holds a
short key, which this process can look up. `attrs` holds the same things for other processes, which get the
frame from a pickle or a Parquet file.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.task import Task
from inducta.learning.trials.summary import summarise
from inducta.options import option
from inducta.record import KEY_COLUMN, Record

_PLACES = {"task": 0, "record": 1}  # A key is "<the task's>:<the record's>", and either may be empty.
_KNOWN: dict[str, Any] = {}
#: The column in which an export holds its task, as JSON, on each participant's first row.
DEFINITION = "task_definition"


class _Kept(str):
    """A value in `attrs`. To Parquet it is its JSON; copies share the value itself, and pickles hold it."""

    key: str
    value: Any

    def __deepcopy__(self, memo: object) -> _Kept:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (str(self), self.key, cloudpickle.dumps(self.value))


def _unpickled(text: str, key: str, value: bytes) -> _Kept:
    return _kept(text, key, cloudpickle.loads(value))


def _kept(text: str, key: str, value: object) -> _Kept:
    kept = _Kept(text)
    kept.key, kept.value = key, value
    _KNOWN[key] = value
    return kept


def attach_task(trials: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Keep a task with these trials, in place."""
    try:
        text = json.dumps(task.to_dict())
    except (InputError, TypeError):  # It holds a Python function.
        text = ""
    return _attach(trials, "task", text, task)


def attach_record(trials: pd.DataFrame, record: Record) -> pd.DataFrame:
    """Keep a record with these trials, in place."""
    trials.attrs["notes"] = record.notes
    return _attach(trials, "record", json.dumps(record.to_dict()), record)


def attached_task(trials: pd.DataFrame) -> Task | None:
    """The task that these trials were read, simulated or exported with, if any."""
    tasks = _attached(trials, "task", Task.from_dict)
    if None in tasks:
        raise InputError(
            f"These trials were saved without the task that they had. Give it again with {option('task')}, "
            f"or drop the column {KEY_COLUMN} to have it worked out from the trials."
        )
    if any(task != tasks[0] for task in tasks):
        raise InputError(
            "These trials were joined from tables with different tasks. Take them one at a time, or give "
            f"the task that holds for all with {option('task')}."
        )
    return tasks[0] if tasks else None


def stored_record(trials: pd.DataFrame) -> Record:
    """The record of the reading that made this frame, or its parts. It is empty if there was none."""
    records = [record for record in _attached(trials, "record", Record.from_dict) if record]
    return records[0] if len(records) == 1 else _joined(records)


def from_one_reading(trials: pd.DataFrame) -> bool:
    """Whether every row came from the same call of `read_trials`, which has then established who is who."""
    return len(_attached(trials, "record", Record.from_dict)) == 1


def record_of(trials: pd.DataFrame) -> Record:
    """How a trial table was read, with a line for each person who is in it now.

    Parameters
    ----------
    trials
        A table from `read_trials` or `simulate`, which may since have been filtered, merged or joined.

    Returns
    -------
    Record
        Its `findings` are all that was assumed or left out.

    Examples
    --------
    >>> table = pd.DataFrame({"subjID": 7, "choice": ["f", "j"], "reward": [10, -5]})
    >>> record_of(inducta.read_trials(table)).roles["response"]
    ('choice',)
    """
    record = stored_record(trials)
    return replace(record, people=summarise(trials, record.people))


def _attach(trials: pd.DataFrame, kind: str, text: str, value: object) -> pd.DataFrame:
    key = _digest(text or str(id(value)))
    while kind == "task" and _KNOWN.get(key, value) != value:
        key = _digest(key)
    trials.attrs[kind] = _kept(text, key, value)
    parts = [getattr(trials.attrs.get(name), "key", "") for name in _PLACES]
    trials[KEY_COLUMN] = pd.Categorical.from_codes(
        np.zeros(len(trials), np.int8), pd.Index([":".join(parts)]), validate=False
    )
    return trials


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _attached(trials: pd.DataFrame, kind: str, from_dict: Callable[[Any], Any]) -> list[Any]:
    """The tasks or records of a frame's rows, with None for one that cannot be found."""
    stored = trials.attrs.get(kind)
    if isinstance(stored, _Kept):
        return [stored.value]
    if stored and isinstance(stored, str) and stored.startswith("{"):
        return [from_dict(json.loads(stored))]
    # Merging two trial tables gives the column a suffix.
    columns = [trials[name] for name in trials.columns if str(name).startswith(KEY_COLUMN)]
    keys = [
        key.partition(":")[2 * _PLACES[kind]] for column in columns[:1] for key in column.dropna().unique()
    ]
    return [_KNOWN.get(key) for key in dict.fromkeys(keys) if key]


def _joined(records: Sequence[Record]) -> Record:
    """One record for tables that were read apart."""
    ranges = {record.outcome_range for record in records} - {None}
    if len(ranges) > 1:
        raise InputError("These trials were joined from tables that were read with different outcome ranges.")
    tables = [record.features for record in records if record.features is not None]
    features = pd.concat(tables).reset_index().drop_duplicates().set_index("label") if tables else None
    if features is not None and not features.index.is_unique:
        raise InputError("These trials were joined from tables that give one label different features.")
    roles: dict[str, tuple[str, ...]] = {}
    for record in records:
        for role, columns in record.roles.items():
            roles[role] = tuple(dict.fromkeys(roles.get(role, ()) + columns))
    return Record(
        files=tuple(dict.fromkeys(file for record in records for file in record.files)),
        roles=roles,
        people=pd.concat([record.people for record in records]) if records else pd.DataFrame(),
        options={name: value for record in records for name, value in record.options.items()},
        outcome_range=next(iter(ranges), None),
        features=features,
    ).finding(finding for record in records for finding in record.findings)
