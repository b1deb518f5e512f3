"""Checking people's trials against what their task says."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.learning.encoding import Encoded
from inducta.learning.layout import Layout, row_error
from inducta.learning.task import Task
from inducta.options import option


def check_against_tasks(layout: Layout, tasks: Sequence[Task], of_person: np.ndarray, data: Encoded) -> None:
    """Refuse the first trial that its task rules out, and fill in the right responses of named mappings."""
    for place, task in enumerate(tasks):
        if task.mappings or (task.one_to_one and not task.inferred):
            rows = np.flatnonzero(of_person[layout.person] == place)
            if task.mappings:
                _check_named_mappings(layout, task, data.trials, rows)
                _check_structures(layout, task, data.trials, rows)
            if task.one_to_one:
                _check_one_to_one(layout, task, data.trials, rows)


def _advice(task: Task) -> str:
    return (
        f"If these trials are not of Braun's task, give their own ({option('task')})."
        if task.inferred
        else ""
    )


def _check_named_mappings(layout: Layout, task: Task, trials: np.ndarray, rows: np.ndarray) -> None:
    codes, names = layout.codes("mapping")
    unnamed = (-1,) * len(task.stimuli)
    by_name = np.array([*(task.mappings.get(name, unnamed) for name in names), unnamed])
    named = by_name[codes[rows], trials["stimulus"][rows]]
    response, correct, answer = (trials[name][rows] for name in ("response", "correct", "correct_response"))
    wrongly_scored = correct == (response != named)
    if (contrary := (named >= 0) & (wrongly_scored | ((answer >= 0) & (answer != named)))).any():
        first = int(np.argmax(contrary & wrongly_scored if (contrary & wrongly_scored).any() else contrary))
        row, stimulus = int(rows[first]), task.stimuli[trials["stimulus"][rows[first]]]
        found = f"the trials have {task.responses[answer[first]]}"
        if wrongly_scored[first]:
            score = "right" if correct[first] else "wrong"
            found = f"response {task.responses[response[first]]} is scored {score}"
        cause = (
            f"under the mapping {names[codes[row]]!r} of {task.name}, the right response to stimulus "
            f"{stimulus} is {task.responses[named[first]]}, but {found}. Check the `mapping` and `correct` "
            f"columns. {_advice(task)}"
        )
        raise row_error(layout.table, row, cause.strip())
    trials["correct_response"][rows] = np.where(named >= 0, named, answer)


def _known_pairs(layout: Layout, trials: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The first row of each stimulus of each block, among those whose right response is known."""
    rows = rows[trials["correct_response"][rows] >= 0]
    return rows[~pd.Index(layout.cell[rows]).duplicated()]


def _check_structures(layout: Layout, task: Task, trials: np.ndarray, rows: np.ndarray) -> None:
    """A block that is named after a structure must follow one of its mappings."""
    codes, names = layout.codes("mapping")
    for structure in task.structures:
        if structure.mappings and structure.name in set(names) - set(task.mappings):
            own = _known_pairs(layout, trials, rows[codes[rows] == names.index(structure.name)])
            block, pairs = layout.block[own], trials.take(own)
            follows = np.zeros(len(layout.begin), bool)
            for mapping in task.as_array(list(structure.mappings)):
                broken = mapping[pairs["stimulus"]] != pairs["correct_response"]
                follows |= np.bincount(block, broken, len(follows)) == 0
            if not follows[block].all():
                cause = f"this block follows no mapping of the structure {structure.name!r} of {task.name}."
                raise row_error(layout.table, int(own[follows[block].argmin()]), cause)


def _check_one_to_one(layout: Layout, task: Task, trials: np.ndarray, rows: np.ndarray) -> None:
    own = _known_pairs(layout, trials, rows)
    answer = trials["correct_response"][own]
    if (shared := pd.Index(layout.block[own] * len(task.responses) + answer).duplicated()).any():
        advice = _advice(task) or "If stimuli may share a response, put one_to_one = false in the task."
        cause = (
            f"the task {task.name} is one-to-one, but {task.responses[answer[shared.argmax()]]} is the right "
            f"response to two stimuli in this block. {advice}"
        )
        raise row_error(layout.table, int(own[shared.argmax()]), cause)
