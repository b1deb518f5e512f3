"""The two-step task (Daw et al. 2011): a first choice leads to a state, where a second is paid."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.learning.environments.contract import Environment
from inducta.learning.environments.draws import drifted


def two_step(
    common: float = 0.7, drift: float = 0.025, bounds: Sequence[float] = (0.25, 0.75)
) -> Environment:
    """Two responses and two states, in each of which two responses pay 0 or 1 with drifting chances.

    Parameters
    ----------
    common
        The chance that response k leads to state k.
    drift, bounds
        The four chances start anywhere within the bounds. After each trial they take a normal step of this
        standard deviation, and are reflected at the bounds.

    Returns
    -------
    Environment

    Examples
    --------
    >>> task = inducta.Task(environment=two_step(common=0.8), groups={"1": [inducta.Block(trials=200)]})
    >>> len(task.states), len(task.responses)
    (2, 2)
    """
    if not (0 <= common <= 1 and drift >= 0 and len(bounds) == 2 and 0 <= bounds[0] < bounds[1] <= 1):
        raise InputError("In two-step, common and the two bounds lie from 0 to 1, and drift is not negative.")
    numbers = {"common": common, "drift": drift, "bounds": bounds, "chances": np.zeros(4)}
    return Environment(
        "two-step",
        _start,
        _present,
        _answer,
        arrays={name: np.array(value, float) for name, value in numbers.items()},
        stimuli=("1",),
        responses=("1", "2"),
        states=("1", "2"),
        shows_means=True,
        settings={"common": common, "drift": drift, "bounds": list(bounds)},
    )


def _start(world: Any, block: Any, rng: np.random.Generator) -> None:
    for option in range(4):
        world.chances[option] = world.bounds[0] + (world.bounds[1] - world.bounds[0]) * rng.random()


def _present(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    for option in range(4):
        block.means[option] = world.chances[option]


def _answer(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    if trial.state < 0:
        trial.state = trial.response if rng.random() < world.common[0] else 1 - trial.response
        return
    chances = world.chances
    trial.outcome = 1.0 if rng.random() < chances[2 * trial.state + trial.response_2] else 0.0
    for option in range(4):
        chances[option] = drifted(rng, chances[option], world.drift[0], world.bounds[0], world.bounds[1])
