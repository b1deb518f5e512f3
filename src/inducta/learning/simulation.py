"""Simulated participants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.engine.machine import Machine
from inducta.learning.learner import Learner
from inducta.learning.learners import LearnerLike, get_learner
from inducta.learning.procedure import LENGTH, SET_SIZE, TO_CRITERION, plan_of
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike, attach_task, load_task
from inducta.parallel import spread

MAX_PARTICIPANTS = 1_000_000
MAX_ROWS = 200_000_000

# People who share a stream of random numbers. It is fixed, so that results do not depend on the workers.
_BATCH = 128
_COLUMNS = (
    "participant",
    "group",
    "block",
    "mapping",
    "set_size",
    "trial",
    "stimulus",
    "response",
    "correct_response",
    "correct",
    "block_status",
)


def simulate(
    model: LearnerLike,
    participants: int = 20,
    *,
    task: TaskLike | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **parameters: float,
) -> pd.DataFrame:
    """A trial table of simulated participants, who join the task's groups in turn.

    Parameters
    ----------
    model
        A learner, its name, or the Python file that defines it.
    task
        A task or its file; by default Braun et al.'s.
    **parameters
        Values in place of the learner's defaults.

    Returns
    -------
    pandas.DataFrame
        `participant`, `group`, `block`, `mapping`, `trial`, `stimulus`, `response`, `correct_response`,
        `correct` and `block_status` ("capped" where a block ran out of trials, else "complete").
    """
    if not 1 <= participants <= MAX_PARTICIPANTS:
        raise InputError(f"participants must be from 1 to {MAX_PARTICIPANTS:,}; got {participants:,}.")
    learner = get_learner(model).fix(**parameters)
    return simulate_each(
        learner, np.tile(learner.defaults, (participants, 1)), task or "braun2010", seed, jobs
    )


@dataclass(frozen=True)
class _Batch:
    first: int  # person
    trials: np.ndarray  # [trial, (stimulus, response, right response)]
    lengths: np.ndarray  # [person, block]
    capped: np.ndarray  # [person, block]


def simulate_each(
    learner: Learner, values: np.ndarray, task: TaskLike, seed: int, jobs: int | None
) -> pd.DataFrame:
    """As `simulate`, with one participant for each row of parameter `values`."""
    task, values = load_task(task), np.array(values, dtype=float, order="C")
    plan = plan_of(task)
    blocks = int(np.diff(plan.groups).max())
    machine = Machine(learner, task, blocks)
    groups = np.arange(len(values)) % len(task.groups)
    room = int(np.add.reduceat(plan.blocks[:, LENGTH], plan.groups[:-1]).max())
    least = np.where(plan.blocks[:, TO_CRITERION], plan.blocks[:, SET_SIZE], plan.blocks[:, LENGTH])
    _check_rows(np.add.reduceat(least, plan.groups[:-1])[groups].sum())

    def run(first: int) -> _Batch:
        rng, stop = np.random.default_rng([seed, first]), min(first + _BATCH, len(values))
        lengths, capped = (
            np.zeros((stop - first, blocks), np.int64),
            np.zeros((stop - first, blocks), np.int8),
        )
        streak, buffer = np.zeros(len(task.stimuli) + 1, np.int64), np.empty((room + 100_000, 3), np.int16)
        pieces, person = [], first
        while person < stop:
            people, results = (
                (groups[person:stop], values[person:stop]),
                (lengths[person - first :], capped[person - first :]),
            )
            done = machine.run("simulate", plan, task.recurring, *people, rng, streak, room, buffer, *results)
            if done < 0:
                raise InputError(f"With these parameters, {learner.name} gives no response any probability.")
            pieces.append(buffer[: results[0].sum()].copy())
            person += done
        return _Batch(first, np.concatenate(pieces), lengths, capped)

    batches, rows = [], 0
    label = f"Simulating {learner.name}"
    for batch in spread(run, range(0, len(values), _BATCH), jobs=jobs, label=label):
        batches.append(batch)
        rows += len(batch.trials)
        _check_rows(rows * len(values) // (batch.first + len(batch.lengths)))
    return attach_task(_table(task, batches, jobs), task)


def _check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"This would simulate about {rows:,} trials; the limit is {MAX_ROWS:,}.")


def _table(task: Task, batches: list[_Batch], jobs: int | None) -> pd.DataFrame:
    """Lay the batches out as columns, each written once and in place."""
    people, blocks = batches[-1].first + len(batches[-1].lengths), batches[0].lengths.shape[1]
    design = [[group[min(i, len(group) - 1)] for i in range(blocks)] for group in task.groups.values()]
    mappings = list(dict.fromkeys(block.mapping for group in design for block in group))
    mapping_codes = np.array([[mappings.index(block.mapping) for block in group] for group in design])
    set_sizes = np.array([[block.set_size or len(task.stimuli) for block in group] for group in design])
    stimuli, responses = whole_numbers(task.stimuli), whole_numbers(task.responses)
    categories = {
        "participant": [str(person + 1) for person in range(people)],
        "group": list(task.groups),
        "mapping": mappings,
        "stimulus": task.stimuli if stimuli is None else (),
        "response": task.responses if responses is None else (),
        "correct_response": task.responses if responses is None else (),
        "block_status": ["complete", "capped"],
    }
    names = [name for name in _COLUMNS if name != "set_size" or (set_sizes != len(task.stimuli)).any()]
    offsets = np.cumsum([0, *(len(batch.trials) for batch in batches)])
    # The type that pandas gives a categorical's codes, so that it need not copy them.
    kinds = {name: np.min_scalar_type(-len(labels) - 2) for name, labels in categories.items() if labels}
    columns = {name: np.empty(offsets[-1], kinds.get(name, np.int32)) for name in names}

    def fill(index: int) -> None:
        batch, rows = batches[index], slice(offsets[index], offsets[index + 1])
        person, block = np.divmod(np.arange(batch.lengths.size), blocks)
        person, lengths = person + batch.first, batch.lengths.ravel()
        group = person % len(design)
        for name, values in {
            "participant": person,
            "group": group,
            "block": block + 1,
            "mapping": mapping_codes[group, block],
            "set_size": set_sizes[group, block],
            "trial": lengths - lengths.cumsum() + 1,
            "block_status": batch.capped.ravel(),
        }.items():
            if name in columns:
                columns[name][rows] = values.astype(columns[name].dtype).repeat(lengths)
        columns["trial"][rows] += np.arange(len(batch.trials), dtype=np.int32)
        labelled = ("stimulus", stimuli), ("response", responses), ("correct_response", responses)
        for (name, numbers), codes in zip(labelled, batch.trials.T, strict=True):
            columns[name][rows] = codes if numbers is None else numbers.take(codes)
        columns["correct"][rows] = batch.trials[:, 1] == batch.trials[:, 2]

    list(spread(fill, range(len(batches)), jobs=jobs))
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(column, categories[name], validate=False)
            if name in kinds
            else column
            for name, column in columns.items()
        },
        copy=False,
    )


def whole_numbers(labels: Sequence[str]) -> np.ndarray | None:
    """The labels as numbers, if each is a whole number written plainly."""
    plain = all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", label) for label in labels)
    return np.array([int(label) for label in labels], np.int32) if plain else None
