"""Shifts: options differ in three dimensions, and one feature pays until it changes (Niv et al. 2015)."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.learning.environments.contract import Environment
from inducta.learning.environments.draws import pick, shuffle

_LEVELS = {
    "colour": ("blue", "red", "yellow"),
    "shape": ("circle", "square", "triangle"),
    "pattern": ("solid", "striped", "dotted"),
}
# Option 9c + 3s + p has colour c, shape s and pattern p.
_OPTIONS = {"-".join(levels): levels for levels in product(*_LEVELS.values())}


def shifts(chances: Sequence[float] = (0.2, 0.8), lasts: Sequence[int] = (16, 25)) -> Environment:
    """Three options that share no colour, shape or pattern. The one with the rewarded feature is best.

    The trials' `rewarded_dimension` (colour, shape, pattern) and `rewarded_level` count from 1.

    Parameters
    ----------
    chances
        The chance of a win without the rewarded feature, and with it.
    lasts
        The fewest and the most choices after which another feature, unannounced, becomes the rewarded one.

    Returns
    -------
    Environment

    Examples
    --------
    >>> list(shifts().features)
    ['colour', 'shape', 'pattern']
    """
    if not (len(chances) == len(lasts) == 2 and 0 <= chances[0] < chances[1] <= 1 <= lasts[0] <= lasts[1]):
        raise InputError("In shifts, chances and lasts are pairs that rise, as in [0.2, 0.8] and [16, 25].")
    return Environment(
        "shifts",
        _start,
        _present,
        _answer,
        arrays={
            "chances": np.array(chances, float),
            "lasts": np.array(lasts, int),
            "order": np.zeros(3, int),
            "feature": 0,  # 3 x its dimension + its level
            "left": 0,  # choices until it changes
        },
        stimuli=("1",),
        responses=list(_OPTIONS),
        offers=3,
        features={
            name: {label: levels[place] for label, levels in _OPTIONS.items()}
            for place, name in enumerate(_LEVELS)
        },
        columns={"rewarded_dimension": int, "rewarded_level": int},
        settings={"chances": list(chances), "lasts": list(lasts)},
    )


def _reward(world: Any, feature: int, rng: np.random.Generator) -> None:
    world.feature[0] = feature
    world.left[0] = world.lasts[0] + pick(rng, world.lasts[1] - world.lasts[0] + 1)


def _start(world: Any, block: Any, rng: np.random.Generator) -> None:
    _reward(world, pick(rng, 9), rng)


def _present(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    rewarded, level, best = world.feature[0] // 3, world.feature[0] % 3, 0
    for position in range(3):
        block.options[position] = 0
    for dimension in range(3):
        shuffle(rng, world.order)
        for position in range(3):
            block.options[position] = 3 * block.options[position] + world.order[position]
            if dimension == rewarded and world.order[position] == level:
                best = position
    trial.correct_response = block.options[best]
    trial.rewarded_dimension, trial.rewarded_level = rewarded + 1, level + 1


def _answer(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    chance = world.chances[1 if trial.response == trial.correct_response else 0]
    trial.outcome = 1.0 if rng.random() < chance else 0.0
    if block.feedback:
        world.left[0] -= 1
        if world.left[0] == 0:
            _reward(world, (world.feature[0] + 1 + pick(rng, 8)) % 9, rng)
