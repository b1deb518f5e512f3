"""Bandits: options that pay by chance, with payoffs that stay, drift or reverse."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from inducta.errors import InputError
from inducta.learning.environments.contract import Environment
from inducta.learning.environments.draws import dealt, drifted, normal, pick, shuffle
from inducta.learning.trial import NONE

if TYPE_CHECKING:
    from inducta.learning.task import Task

Payoffs = Sequence[float] | Sequence[Sequence[float]]
_TAIL = 3  # Points lie within this many standard deviations of the means.


def bandit(
    chances: Payoffs | None = None,
    outcomes: Sequence[float] | None = None,
    means: Payoffs | None = None,
    sd: float = 0.0,
    spread: float = 0.0,
    drift: float = 0.0,
    bounds: Sequence[float] | None = None,
    reverse_every: int = 0,
    reverse_after: int = 0,
    shuffled: bool = False,
    offered: int = 0,
    forgone: bool = False,
) -> Environment:
    """Options that win with given `chances`, or pay points round given `means`.

    Parameters
    ----------
    chances, outcomes
        Each option's chance of a win; and what a loss and a win pay, by default 0 and 1.
    means, sd
        Or each option's mean, and the standard deviation of its points. For several stimuli, give `chances`
        or `means` a row for each.
    spread
        Draw each block's chances or means round those given, with this standard deviation.
    drift, bounds
        After each trial they take a normal step of this standard deviation, and are reflected at the bounds.
    reverse_every, reverse_after
        The payoffs change places after every so many trials, or after so many best choices in a row.
    shuffled
        Deal the payoffs to the options at random in each block.
    offered
        Offer only this many options, drawn anew on each trial.
    forgone
        Also show what the other of two options paid.

    Returns
    -------
    Environment

    Examples
    --------
    Two options whose chances change places every 25 trials:

    >>> reversing = bandit([0.8, 0.2], reverse_every=25)
    >>> task = inducta.Task(environment=reversing, groups={"1": [inducta.Block(trials=100)]})
    >>> task.responses
    ('1', '2')
    """
    settings = {name: _plain(value) for name, value in locals().items()}
    if (chances is None) == (means is None):
        raise InputError("A bandit needs chances or means, and not both.")
    if (sd and means is None) or (outcomes and chances is None):
        raise InputError("In a bandit, sd goes with means, and outcomes with chances.")
    if min(sd, spread, drift, reverse_every, reverse_after, offered) < 0:
        raise InputError("A bandit's standard deviations and counts cannot be negative.")
    payoffs = _table(means if chances is None else chances)
    arms = payoffs.shape[1]
    lowest, highest = _bounds(payoffs, bounds, spread, drift, by_chance=means is None)
    if offered == 1 or offered > arms:
        raise InputError(
            f"offered is {offered}, but must be at least 2, and no more than the {arms} options."
        )
    if forgone and (offered or arms) != 2:
        raise InputError("A forgone outcome can be shown only where just 2 options are offered.")
    low, high = outcomes or (0, 1)
    if chances is None:
        low, high = math.floor(lowest - _TAIL * sd), math.ceil(highest + _TAIL * sd)
    numbers = {"sd": sd, "spread": spread, "drift": drift, "bounds": (lowest, highest), "range": (low, high)}
    counts = {"reverse_every": reverse_every, "reverse_after": reverse_after, "by_chance": means is None}
    fixed: dict[str, Any] = {name: np.array(value, float) for name, value in numbers.items()} | counts
    return Environment(
        "bandit",
        _start,
        _present,
        _answer,
        arrays=partial(_arrays, given=payoffs, shuffled=shuffled, forgone=forgone, **fixed),
        stimuli=[str(number + 1) for number in range(len(payoffs))],
        responses=[str(number + 1) for number in range(arms)],
        outcome_range=(low, high),
        graded=chances is None,
        offers=offered,
        shows_means=True,
        settings=settings,
    )


def _bounds(
    payoffs: np.ndarray, given: Sequence[float] | None, spread: float, drift: float, by_chance: bool
) -> tuple[float, float]:
    """The lowest and the highest that the chances or means can become."""
    if by_chance and (strange := [x for x in (*payoffs.flat, *(given or ())) if not 0 <= x <= 1]):
        raise InputError(
            f"chances and their bounds lie from 0 to 1, and are no percentages; got {strange[0]:g}."
        )
    if given is None:
        if drift and not by_chance:
            raise InputError("Means that drift need bounds, as in bounds = [0, 100].")
        return (0, 1) if by_chance else (payoffs.min() - _TAIL * spread, payoffs.max() + _TAIL * spread)
    if len(given) != 2 or given[0] >= given[1]:
        raise InputError(f"bounds are the lowest and then the highest; got {list(given)}.")
    if len(outside := payoffs[(payoffs < given[0]) | (payoffs > given[1])]):
        raise InputError(f"The payoff {outside[0]:g} lies outside the bounds {list(given)}.")
    return given[0], given[1]


def _plain(value: Any) -> Any:
    return [_plain(item) for item in value] if isinstance(value, list | tuple | np.ndarray) else value


def _table(payoffs: Any) -> np.ndarray:
    """Payoffs as [stimulus, option]."""
    try:
        table = np.array(payoffs, float, ndmin=2)
    except ValueError:
        table = np.empty((0, 0))
    if table.ndim != 2 or table.shape[1] < 2 or not np.isfinite(table).all():
        raise InputError("A bandit needs a number for each of two or more options, in rows of one length.")
    return table


def _arrays(task: Task, given: np.ndarray, **fixed: Any) -> dict[str, Any]:
    return fixed | {
        "given": given,
        "payoffs": given,
        "order": np.zeros(given.shape[1], int),
        "deck": np.zeros(given.shape[0], int),
        "played": 0,  # trials since the last reversal
        "streak": 0,  # best choices in a row
    }


def _start(world: Any, block: Any, rng: np.random.Generator) -> None:
    world.played[0], world.streak[0] = 0, 0
    for stimulus in range(len(world.given)):
        shuffle(rng, world.order)
        for option in range(len(world.order)):
            payoff = world.given[stimulus, world.order[option] if world.shuffled[0] else option]
            payoff += world.spread[0] * normal(rng)
            world.payoffs[stimulus, option] = min(max(payoff, world.bounds[0]), world.bounds[1])


def _present(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    trial.stimulus = dealt(rng, world.deck[: block.set_size], trial.place)
    payoffs, low, high = world.payoffs[trial.stimulus], world.range[0], world.range[1]
    for option in range(len(payoffs)):
        block.means[option] = low + (high - low) * payoffs[option] if world.by_chance[0] else payoffs[option]
    shuffle(rng, world.order)
    best = -math.inf
    for position in range(len(block.options) or len(payoffs)):
        option = world.order[position]
        if len(block.options):
            block.options[position] = option
        if payoffs[option] >= best:
            trial.correct_response = option if payoffs[option] > best else NONE
            best = payoffs[option]


def _paid(world: Any, payoff: float, rng: np.random.Generator) -> float:
    low, high = world.range[0], world.range[1]
    if world.by_chance[0]:
        return high if rng.random() < payoff else low
    points = min(max(payoff + world.sd[0] * normal(rng), low), high)
    return np.rint(points) if world.sd[0] >= 1 else points


def _reverse(world: Any, rng: np.random.Generator) -> None:
    """Move every payoff along by the same random number of places."""
    world.played[0], world.streak[0] = 0, 0
    for _ in range(1 + pick(rng, len(world.order) - 1)):
        for stimulus in range(len(world.payoffs)):
            payoffs = world.payoffs[stimulus]
            for option in range(1, len(payoffs)):
                payoffs[0], payoffs[option] = payoffs[option], payoffs[0]


def _answer(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    payoffs = world.payoffs[trial.stimulus]
    trial.outcome = _paid(world, payoffs[trial.response], rng)
    if world.forgone[0]:
        other = world.order[1] if trial.response == world.order[0] else world.order[0]
        trial.forgone = _paid(world, payoffs[other], rng)
    if not block.feedback:
        return
    world.played[0] += 1
    world.streak[0] = world.streak[0] + 1 if trial.response == trial.correct_response else 0
    if world.played[0] == world.reverse_every[0] or 0 < world.reverse_after[0] == world.streak[0]:
        _reverse(world, rng)
    if world.drift[0]:
        for option in range(len(payoffs)):
            payoffs[option] = drifted(rng, payoffs[option], world.drift[0], world.bounds[0], world.bounds[1])
