"""Mappings: each stimulus has a right response, which changes from block to block (Braun et al. 2010)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from inducta.errors import InputError
from inducta.learning.environments.contract import Environment
from inducta.learning.environments.draws import pick, shuffle
from inducta.learning.structures import RANDOM

if TYPE_CHECKING:
    from inducta.learning.task import Task

# Columns of `world.sources`: the run of `world.mappings` that a block draws from, or its number of changes.
FIRST, COUNT, CHANGES = range(3)


def mappings(
    valid: float = 1.0, outcomes: Sequence[float] | None = None, repeat_errors: bool = False
) -> Environment:
    """The task's mappings, with stimuli drawn uniformly and with replacement.

    Parameters
    ----------
    valid
        The chance that the feedback tells the truth.
    outcomes
        What is shown for a wrong and for a right answer. With this or noisy feedback, the trials have an
        `outcome` apart from their score.
    repeat_errors
        Show a stimulus again after a wrong answer.

    Returns
    -------
    Environment

    Examples
    --------
    Feedback that lies on one trial in five:

    >>> task = inducta.Task(stimuli="abc", responses="jkl", environment=mappings(valid=0.8))
    >>> task.outcomes
    Outcomes(low=0.0, high=1.0, graded=False)
    """
    if not 0 <= valid <= 1:
        raise InputError(f"valid is a probability, from 0 to 1; got {valid:g}.")
    low, high = outcomes or (0, 1)
    return Environment(
        "mappings",
        _start,
        _present,
        _answer,
        arrays=partial(
            _arrays, valid=float(valid), outcomes=(float(low), float(high)), repeats=repeat_errors
        ),
        outcome_range=(low, high) if outcomes or valid < 1 else None,
        settings={"valid": valid, "outcomes": outcomes and [low, high], "repeat_errors": repeat_errors},
    )


def _arrays(task: Task, valid: float, outcomes: tuple[float, float], repeats: bool) -> dict[str, Any]:
    names = [name for structure in task.structures for name in structure.mappings]
    listed = len(names)
    sources, first = {RANDOM: (0, 0, 0)}, 0
    for structure in task.structures:
        sources[structure.name] = (first, len(structure.mappings), structure.changes)
        first += len(structure.mappings)
    names += task.other_mappings
    sources |= {name: (index, 1, 0) for index, name in enumerate(names)}
    size = len(task.stimuli)
    return {
        "mappings": task.as_array(names),  # the structures' mappings in order, and then the others
        "listed": listed,  # how many of them are in structures
        "sources": [sources[block.mapping] for group in task.groups.values() for block in group],
        "one_to_one": task.one_to_one,
        "valid": valid,
        "outcomes": outcomes,
        "repeats": repeats,
        "mapping": task.initial_responses,
        "last": np.zeros(size, int),
        "responses": np.zeros(len(task.responses), int),  # scratch space for shuffles
        "stimuli": np.zeros(size, int),
        "streak": np.zeros(size + 1, int),
        "failed": -1,  # the stimulus that is to be shown again
    }


def _differences(one: np.ndarray, other: np.ndarray) -> int:
    count = 0
    for stimulus in range(len(one)):
        count += one[stimulus] != other[stimulus]
    return count


def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for stimulus in range(len(target)):
        target[stimulus] = source[stimulus]


def _draw_unlisted(world: Any, rng: np.random.Generator) -> None:
    mapping, order, listed = world.mapping, world.responses, True
    while listed:
        shuffle(rng, order)
        for stimulus in range(len(mapping)):
            mapping[stimulus] = order[stimulus] if world.one_to_one[0] else pick(rng, len(order))
        listed = False
        for index in range(world.listed[0]):
            listed = listed or _differences(world.mappings[index], mapping) == 0


def _draw_changes(world: Any, rng: np.random.Generator, changes: int) -> None:
    mapping, last = world.mapping, world.last
    _copy(mapping, last)
    while _differences(mapping, last) != changes:
        _copy(last, mapping)
        shuffle(rng, world.stimuli)
        for place in range(changes):
            mapping[world.stimuli[place]] = -1
        for place in range(changes):
            stimulus = world.stimuli[place]
            while mapping[stimulus] < 0:
                response = pick(rng, len(world.responses))
                if world.one_to_one[0]:
                    for other in range(len(mapping)):
                        response = -1 if mapping[other] == response else response
                elif response == last[stimulus]:
                    response = -1
                mapping[stimulus] = response


def _start(world: Any, block: Any, rng: np.random.Generator) -> None:
    """Replace the last mapping by this block's. One drawn from a structure's list is never the last."""
    source = world.sources[block.row]
    if source[CHANGES]:
        _draw_changes(world, rng, source[CHANGES])
    elif source[COUNT] == 0:
        _draw_unlisted(world, rng)
    else:
        index = source[FIRST] + pick(rng, source[COUNT])
        while source[COUNT] > 1 and _differences(world.mappings[index], world.mapping) == 0:
            index = source[FIRST] + pick(rng, source[COUNT])
        _copy(world.mappings[index], world.mapping)
    break_streak(world.streak)
    world.failed[0] = -1


def _present(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    again = world.failed[0] >= 0 and block.feedback
    trial.stimulus = world.failed[0] if again else pick(rng, block.set_size)
    trial.correct_response = world.mapping[trial.stimulus]


def _answer(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    right = trial.response == trial.correct_response
    praised = right if world.valid[0] == 1 or rng.random() < world.valid[0] else not right
    trial.outcome = world.outcomes[1 if praised else 0]
    world.failed[0] = trial.stimulus if world.repeats[0] and not praised else -1
    if block.to_criterion:  # A learner with a criterion of its own need only have seen every stimulus.
        trial.ends_block = meets_criterion(
            world.streak, block.set_size, trial.stimulus, right or block.lenient
        )


def break_streak(streak: np.ndarray) -> None:
    for mark in range(len(streak)):
        streak[mark] = 0


def meets_criterion(streak: np.ndarray, set_size: int, stimulus: int, correct: bool) -> bool:
    """Record a trial, and say whether every stimulus has now been answered rightly since the last error.

    `streak` starts a block as zeros: a mark for each stimulus, and then their sum.
    """
    if not correct:
        break_streak(streak)
    elif not streak[stimulus]:
        streak[stimulus] = 1
        streak[-1] += 1
    return streak[-1] == set_size
