"""A row of options whose payoffs rise, fall or have no pattern (after Schulz, Franklin & Gershman 2020)."""

from __future__ import annotations

from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.learning.environments.contract import Environment
from inducta.learning.environments.draws import normal, pick

_MOST_POINTS = 50.0
# In points: what a trend gains from end to end, how far it may be raised or lowered as a whole, how far from
# the middle a payoff without a pattern may lie, and the standard deviation of an option's points.
_RISE, _LIFT, _REACH, _NOISE = 37.5, 4.0, 23.0, 0.3


def trends(options: int = 8, patterned: float = 2 / 3) -> Environment:
    """Options in a row that pay 0 to 50 points. The trials' `trend` is 1 if they rise, -1 if they fall, or 0.

    Parameters
    ----------
    options
        How many there are.
    patterned
        The chance that a block's payoffs lie on a line.

    Examples
    --------
    >>> trends(options=4).responses
    ('1', '2', '3', '4')
    """
    if not (2 <= options <= 100 and 0 <= patterned <= 1):
        raise InputError("In trends, options is from 2 to 100, and patterned is a chance from 0 to 1.")
    return Environment(
        "trends",
        _start,
        _present,
        _answer,
        arrays={"patterned": float(patterned), "trend": 0, "payoffs": np.zeros(options)},
        responses=[str(number + 1) for number in range(options)],
        outcome_range=(0, _MOST_POINTS),
        graded=True,
        columns={"trend": int},
        shows_means=True,
        settings={"options": options, "patterned": patterned},
    )


def _within(rng: np.random.Generator, distance: float) -> float:
    return distance * (2 * rng.random() - 1)


def _start(world: Any, block: Any, rng: np.random.Generator) -> None:
    trend = 2 * pick(rng, 2) - 1 if rng.random() < world.patterned[0] else 0
    world.trend[0], lift = trend, _within(rng, _LIFT)
    for option in range(len(world.payoffs)):
        place = option / (len(world.payoffs) - 1) - 0.5
        from_middle = lift + trend * _RISE * place if trend else _within(rng, _REACH)
        world.payoffs[option] = _MOST_POINTS / 2 + from_middle


def _present(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    trial.trend, trial.correct_response = world.trend[0], 0
    for option in range(len(world.payoffs)):
        block.means[option] = world.payoffs[option]
        if world.payoffs[option] > world.payoffs[trial.correct_response]:
            trial.correct_response = option


def _answer(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    points = world.payoffs[trial.response] + _NOISE * normal(rng)
    trial.outcome = np.rint(10 * min(max(points, 0.0), _MOST_POINTS)) / 10
