"""The task of each person in a trial table: given, kept with the table, or worked out."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.conformity import check_against_tasks
from inducta.learning.encoding import Encoded, encode
from inducta.learning.environments import Outcomes
from inducta.learning.inference import inferred_tasks
from inducta.learning.layout import Layout, in_order
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike, load_task
from inducta.learning.trials.keeping import attached_task, stored_record
from inducta.options import option

_TASKS_NOTED = 5


@dataclass(frozen=True)
class Assignment:
    """People's trials, encoded for their tasks and checked against them.

    Attributes
    ----------
    tasks, of_person
        The different tasks, the commonest first, and each person's place among them. People differ only
        if their tasks were worked out, as when they had different keys.
    notes
        What was assumed.
    """

    tasks: list[Task]
    of_person: np.ndarray
    data: Encoded
    notes: tuple[str, ...]


def assign_tasks(layout: Layout, task: TaskLike | None = None) -> Assignment:
    """Give everyone the given task, or else the one that came with the trials, or else work theirs out."""
    record = stored_record(layout.table)
    features = {} if record.features is None else record.features.rename(index=str).to_dict()
    task = task or attached_task(layout.table)
    if task is None:
        labelled = bool(features) and set(layout.stimuli) <= set(next(iter(features.values())))
        tasks, of_person = inferred_tasks(layout, labelled)
    else:
        tasks, of_person = [load_task(task)], np.zeros(len(layout.participants), int)
    notes = [note for each in tasks[:_TASKS_NOTED] for note in each.notes]
    if len(tasks) > _TASKS_NOTED:
        notes.append(f"{(of_person >= _TASKS_NOTED).sum():,} more people have other stimuli or responses.")
    if layout.tests:
        notes.append(
            f"Blocks without feedback ({layout.tests:,}) go on from the block before, as tests of it."
        )

    outcomes = _outcomes(layout, record.outcome_range, tasks[0], notes)
    if outcomes != tasks[0].outcomes or features or layout.has_stages:
        tasks = [_suited(each, layout, outcomes, features) for each in tasks]
    data = encode(layout, tasks, of_person)
    check_against_tasks(layout, tasks, of_person, data)
    return Assignment(tasks, of_person, data, tuple(notes))


def task_for(trials: pd.DataFrame, task: TaskLike | None = None) -> Task:
    """The commonest task of `assign_tasks`, whose `notes` say all that was assumed."""
    assignment = assign_tasks(Layout(trials), task)
    return replace(assignment.tasks[0], notes=assignment.notes)


def _outcomes(
    layout: Layout, given: tuple[float, float] | None, task: Task, notes: list[str]
) -> Outcomes | None:
    """The range that is given, else the task's, else the extremes of the whole data set."""
    if not layout.has_outcomes:
        return None
    shown = np.concatenate([layout.feedback, layout.numbers("forgone")[layout.answered]])
    shown = pd.unique(shown[~np.isnan(shown)])
    if given:
        (low, high), source = given, "as given"
    elif task.outcomes:
        (low, high, _), source = task.outcomes, "as in the task"
        if not task.outcomes.graded and len(strange := shown[(shown < low) | (shown > high)]):
            raise InputError(
                f"The outcome {strange[0]:g} lies outside the task's, from {low:g} to {high:g}. Give the "
                "task that these trials come from, or the range of their outcomes "
                f"({option('outcome_range')})."
            )
    elif np.isin(shown, (0, 1)).all():
        (low, high), source = (0, 1), ""
    elif len(shown) == 1:
        raise InputError(
            f"Every outcome is {shown[0]:g}, so give their possible range ({option('outcome_range')})."
        )
    else:
        (low, high), source = (shown.min(), shown.max()), "the extremes of the whole data set"
    some_beyond = ((shown < low) | (shown > high)).any()
    beyond = " Some lie beyond that range, and are scaled alike." if some_beyond else ""
    if beyond or (low, high) != (0, 1):
        notes.append(f"Learners see outcomes from {low:g} to {high:g} ({source}) as 0 to 1.{beyond}")
    return Outcomes(float(low), float(high), graded=not np.isin(shown, (low, high)).all())


def _suited(task: Task, layout: Layout, outcomes: Outcomes | None, features: dict) -> Task:
    """The task with the outcomes, states and features that the trials have."""
    states = task.states
    if not states and layout.has_stages:
        codes, labels = layout.codes("state")
        most = max(map(len, layout.sets([codes], labels)))
        states = in_order(set(labels)) if most == len(labels) else [str(number + 1) for number in range(most)]
    environment = replace(
        task.environment,
        outcome_range=outcomes and (outcomes.low, outcomes.high),
        graded=bool(outcomes and outcomes.graded),
        scale=None,
        states=states,
    )
    return replace(task, environment=environment, features={**task.features, **features})
