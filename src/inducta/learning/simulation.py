"""Simulated participants."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.definition import Definition
from inducta.learning.engine.calls import columns_of
from inducta.learning.engine.machine import Machine
from inducta.learning.engine.views import Log
from inducta.learning.procedure import LENGTH, SET_SIZE, TO_CRITERION, plan_of
from inducta.learning.responses.times import check_task
from inducta.learning.simulated import Batch, batch_of, trial_table
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike, load_task
from inducta.learning.trial import TIMES, blank_trials
from inducta.learning.trials import attach_task
from inducta.parallel import interruptibly, spread

MAX_PARTICIPANTS = 1_000_000
MAX_ROWS = 200_000_000

# People who share a stream of random numbers. It is fixed, so that results do not depend on the workers.
_BATCH = 128
_SPARE_ROWS = 50_000


def check_participants(count: int) -> None:
    if not 1 <= count <= MAX_PARTICIPANTS:
        raise InputError(f"participants must be from 1 to {MAX_PARTICIPANTS:,}; got {count:,}.")


def with_outcome_range(task: Task, outcome_range: tuple[float, float] | None) -> Task:
    """The task, with its outcomes scaled for learners as those of a fit were."""
    if not outcome_range or not task.outcomes or tuple(outcome_range) == task.outcomes[:2]:
        return task
    return replace(task, environment=replace(task.environment, scale=(outcome_range[0], outcome_range[1])))


def simulate_each(
    learner: Definition,
    values: np.ndarray,
    task: TaskLike,
    seed: int,
    jobs: int | None,
    groups: np.ndarray | None = None,
) -> pd.DataFrame:
    """One participant for each row of `values`. They join the task's `groups`, by default in turn."""
    task, values = load_task(task), np.array(values, dtype=float, order="C")
    environment = task.environment
    plan = plan_of(task, lenient=learner.mastered is not None and task.outcomes is None)
    blocks = int(np.diff(plan.groups).max())
    machine, world = Machine(learner, task, blocks), environment.world(task)
    times = TIMES if learner.response_rule else ()
    if lacking := [name for name in columns_of(learner) if name not in (*environment.columns, *times)]:
        raise InputError(
            f"{learner.name} needs a column {lacking[0]!r}, which the task {task.name} does not make. "
            "Simulate it in a task that does, or in the design of trials that have it."
        )
    if learner.response_rule:
        check_task(learner, task)
    blank = blank_trials(1, {**environment.columns, **dict.fromkeys(times, float)})
    for name in times:
        blank[name] = np.nan
    groups = np.arange(len(values)) % len(task.groups) if groups is None else groups
    room = int(np.add.reduceat(plan.blocks[:, LENGTH], plan.groups[:-1]).max())
    least = np.where(plan.blocks[:, TO_CRITERION], plan.blocks[:, SET_SIZE], plan.blocks[:, LENGTH])
    _check_rows(np.add.reduceat(least, plan.groups[:-1])[groups].sum())

    kept, rows = threading.local(), room + _SPARE_ROWS

    def run(first: int, count: int = _BATCH) -> list[Batch]:
        rng, stop = np.random.default_rng([seed, first]), min(first + count, len(values))
        if not hasattr(kept, "trials"):  # Fresh memory for each batch would cost a tenth of the time.
            kept.trials = np.empty(rows, blank.dtype)
        pieces: list[Batch] = []
        while first < stop or not pieces:
            log = Log(
                trials=kept.trials,
                options=np.empty((rows, len(plan.options)), np.int64),
                means=np.empty((rows, len(plan.means))),
                trace=np.empty((rows, 0)),
                lengths=np.zeros((stop - first, blocks), np.int64),
                capped=np.zeros((stop - first, blocks), np.int8),
                progress=np.zeros(1, np.int64),
            )
            people = groups[first:stop], values[first:stop]
            done = machine.play(environment, world, blank, plan, *people, rng, room, log)
            pieces.append(batch_of(task, log, done))
            _check_outcomes(task, pieces[-1])
            first += done
        return pieces

    def run_all() -> list[Batch]:
        batches, people, trials = [], 0, 0
        for pieces in spread(
            run, range(0, len(values), _BATCH), jobs=jobs, label=f"Simulating {learner.name}"
        ):
            batches += pieces
            people += sum(len(piece.lengths) for piece in pieces)
            trials += sum(int(piece.lengths.sum()) for piece in pieces)
            _check_rows(trials * len(values) // people)
        return batches

    run(0, count=0)  # Compiles, before the work is counted or spread.
    batches = interruptibly(run_all)
    return attach_task(trial_table(task, groups, batches, jobs), task)


def _check_outcomes(task: Task, batch: Batch) -> None:
    environment = task.environment
    if environment.outcome_range is None:
        return
    low, high = environment.outcome_range
    for name in ("outcome", "forgone"):
        if len(strange := batch.columns[name][(batch.columns[name] < low) | (batch.columns[name] > high)]):
            raise InputError(
                f"The environment {environment.name!r} paid {strange[0]:g}, which is outside its "
                f"outcome_range of {low:g} to {high:g}."
            )


def _check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"This would simulate about {rows:,} trials; the limit is {MAX_ROWS:,}.")
