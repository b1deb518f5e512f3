"""Go/no-go: press or withhold, to win or to avoid losing (Guitart-Masip et al. 2012)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.learning.environments.contract import Environment
from inducta.learning.environments.draws import dealt

_KINDS = ("go-to-win", "nogo-to-win", "go-to-avoid", "nogo-to-avoid")
_MOST = 100


def go_no_go(
    valid: float = 0.8, each: int = 1, win: Sequence[float] = (1, 10), lose: Sequence[float] = (-10, -1)
) -> Environment:
    """Four kinds of stimulus, in shuffled rounds. The `outcome` is 1 for the better points.

    Parameters
    ----------
    valid
        The chance that the right response gets the better points, and the wrong one the worse.
    each
        How many stimuli there are of each kind.
    win, lose
        The worse and the better points where the stimulus is one to win, and one to avoid losing.

    Returns
    -------
    Environment

    Examples
    --------
    >>> robots = go_no_go(each=2)
    >>> len(robots.stimuli), robots.responses
    (8, ('go', 'nogo'))
    """
    if not (0 <= valid <= 1 and 1 <= each <= _MOST):
        raise InputError(f"In go-no-go, valid is from 0 to 1, and each from 1 to {_MOST}.")
    for name, points in (("win", win), ("lose", lose)):
        if len(points) != 2 or points[0] >= points[1]:
            raise InputError(f"{name} is the worse and then the better points; got {list(points)}.")
    return Environment(
        "go-no-go",
        _start,
        _present,
        _answer,
        arrays={
            "valid": float(valid),
            "points": np.array([lose, win], float),
            "deck": np.zeros(4 * each, int),
        },
        stimuli=[f"{kind}-{copy + 1}" if each > 1 else kind for copy in range(each) for kind in _KINDS],
        responses=("go", "nogo"),
        columns={"win": int, "points": float},
        settings={"valid": valid, "each": each, "win": list(win), "lose": list(lose)},
    )


def _start(world: Any, block: Any, rng: np.random.Generator) -> None:
    pass


def _present(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    trial.stimulus = dealt(rng, world.deck[: block.set_size], trial.place)
    trial.correct_response = trial.stimulus % 2
    trial.win = 1 if trial.stimulus % 4 < 2 else 0


def _answer(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    right = trial.response == trial.correct_response
    better = 1 if right == (rng.random() < world.valid[0]) else 0
    trial.outcome = better
    trial.points = world.points[trial.win, better] if block.feedback else np.nan
