"""How a task is run: drawing mappings and stimuli, and ending blocks.

The functions are plain Python. The simulator compiles them, and the experiment's server calls them through
`Run`. They draw only with `random()`, whose stream NumPy keeps stable, so a stored run can be replayed.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inducta.errors import InputError, unknown
from inducta.learning.structures import RANDOM
from inducta.learning.task import Block, Task

# Columns of `Plan.blocks`.
FIRST, COUNT, CHANGES, SET_SIZE, LENGTH, TO_CRITERION = range(6)


class Plan(NamedTuple):
    """A task as arrays."""

    mappings: np.ndarray  # [mapping, stimulus]: the structures' mappings in order, then the others
    listed: int  # how many of them are in structures
    blocks: np.ndarray  # [block, column]: every group's blocks, end to end
    groups: np.ndarray  # group g has blocks groups[g]:groups[g + 1]
    initial: np.ndarray  # [stimulus], or -1 throughout
    responses: int
    one_to_one: bool


def plan_of(task: Task) -> Plan:
    names = [name for structure in task.structures for name in structure.mappings]
    listed = len(names)
    sources, first = {RANDOM: (0, 0, 0)}, 0
    for structure in task.structures:
        sources[structure.name] = (first, len(structure.mappings), structure.changes)
        first += len(structure.mappings)
    names += task.other_mappings
    sources |= {name: (index, 1, 0) for index, name in enumerate(names)}
    size = len(task.stimuli)
    blocks = [
        (*sources[b.mapping], b.set_size or size, b.trials or task.max_trials, b.trials is None)
        for group in task.groups.values()
        for b in group
    ]
    return Plan(
        np.array([task.mappings[name] for name in names], dtype=np.int64).reshape(-1, size),
        listed,
        np.array(blocks, dtype=np.int64),
        np.cumsum([0, *map(len, task.groups.values())], dtype=np.int64),
        task.initial_responses,
        len(task.responses),
        task.one_to_one,
    )


def pick(rng: np.random.Generator, count: int) -> int:
    """One of 0, ..., count - 1, uniformly. Stimuli are drawn so, with replacement."""
    return int(rng.random() * count)


def _shuffled(rng: np.random.Generator, count: int) -> np.ndarray:
    order = np.empty(count, np.int64)
    for i in range(count):
        j = pick(rng, i + 1)
        order[i] = order[j]
        order[j] = i
    return order


def _differences(one: np.ndarray, other: np.ndarray) -> int:
    count = 0
    for stimulus in range(len(one)):
        count += one[stimulus] != other[stimulus]
    return count


def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for stimulus in range(len(target)):
        target[stimulus] = source[stimulus]


def _draw_unlisted(rng: np.random.Generator, plan: Plan, mapping: np.ndarray) -> None:
    listed = True
    while listed:
        order = _shuffled(rng, plan.responses)
        for stimulus in range(len(mapping)):
            mapping[stimulus] = order[stimulus] if plan.one_to_one else pick(rng, plan.responses)
        listed = False
        for index in range(plan.listed):
            listed = listed or _differences(plan.mappings[index], mapping) == 0


def _draw_changes(rng: np.random.Generator, plan: Plan, changes: int, mapping: np.ndarray) -> None:
    last = np.empty(len(mapping), np.int64)
    _copy(mapping, last)
    while _differences(mapping, last) != changes:
        _copy(last, mapping)
        chosen = _shuffled(rng, len(mapping))[:changes]
        for stimulus in chosen:
            mapping[stimulus] = -1
        for stimulus in chosen:
            while mapping[stimulus] < 0:
                response = pick(rng, plan.responses)
                if plan.one_to_one:
                    for taken in mapping:
                        response = -1 if taken == response else response
                elif response == last[stimulus]:
                    response = -1
                mapping[stimulus] = response


def draw_mapping(rng: np.random.Generator, plan: Plan, block: int, mapping: np.ndarray) -> None:
    """Replace the last `mapping` by this block's. One drawn from a structure's list is never the last."""
    first, count, changes = plan.blocks[block, FIRST], plan.blocks[block, COUNT], plan.blocks[block, CHANGES]
    if changes:
        _draw_changes(rng, plan, changes, mapping)
    elif count == 0:
        _draw_unlisted(rng, plan, mapping)
    else:
        index = first + pick(rng, count)
        while count > 1 and _differences(plan.mappings[index], mapping) == 0:
            index = first + pick(rng, count)
        _copy(plan.mappings[index], mapping)


def meets_criterion(streak: np.ndarray, set_size: int, stimulus: int, correct: bool) -> bool:
    """Record a trial, and say whether every stimulus has now been answered rightly since the last error.

    `streak` starts a block as zeros: a mark for each stimulus, and then their sum.
    """
    if not correct:
        for mark in range(len(streak)):
            streak[mark] = 0
    elif not streak[stimulus]:
        streak[stimulus] = 1
        streak[-1] += 1
    return streak[-1] == set_size


@dataclass(frozen=True)
class Outcome:
    """One answered trial. Blocks and trials count from 1.

    `ending` is None within a block. On its last trial it is "complete", or "capped" if the block reached
    the task's `max_trials` without meeting the criterion.
    """

    block: int
    mapping: str
    trial: int
    stimulus: str
    response: str
    correct_response: str
    correct: bool
    ending: str | None


class Run:
    """One participant's way through a task. The same seed and responses always give the same run.

    Attributes
    ----------
    block, trial, stimulus
        The trial that awaits an answer: its block and its place in it, from 1, and its stimulus's label.
    finished
        Whether the last block has ended.
    """

    def __init__(self, task: Task, group: str, seed: int) -> None:
        if group not in task.groups:
            raise unknown("group", group, task.groups)
        self.task, self.blocks = task, task.groups[group]
        self.block, self.finished = 0, False
        self._rng, self._plan = np.random.default_rng(seed), plan_of(task)
        self._first = self._plan.groups[list(task.groups).index(group)]
        self._mapping = self._plan.initial.copy()
        self._start_block()

    @property
    def stimulus(self) -> str:
        return self.task.stimuli[self._stimulus]

    def answer(self, response: str) -> Outcome:
        """Score the response with this label, and move on."""
        if self.finished:
            raise InputError("This run has ended.")
        if response not in self.task.responses:
            raise unknown("response", response, self.task.responses)
        right = self.task.responses[self._mapping[self._stimulus]]
        met = meets_criterion(self._streak, self._row[SET_SIZE], self._stimulus, response == right)
        full = self.trial == self._row[LENGTH]
        ending = "complete" if (met if self._row[TO_CRITERION] else full) else "capped" if full else None
        block: Block = self.blocks[self.block - 1]
        outcome = Outcome(
            self.block, block.mapping, self.trial, self.stimulus, response, right, response == right, ending
        )
        if ending is None:
            self._next_trial()
        elif self.block < len(self.blocks):
            self._start_block()
        else:
            self.finished = True
        return outcome

    def _start_block(self) -> None:
        draw_mapping(self._rng, self._plan, self._first + self.block, self._mapping)
        self._row = self._plan.blocks[self._first + self.block]
        self._streak = np.zeros(len(self.task.stimuli) + 1, np.int64)
        self.block, self.trial = self.block + 1, 0
        self._next_trial()

    def _next_trial(self) -> None:
        self.trial += 1
        self._stimulus = pick(self._rng, self._row[SET_SIZE])
