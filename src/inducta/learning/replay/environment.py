"""The environment that presents people's own trials, and pays as their schedules did."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from inducta.learning.environments import Environment
from inducta.learning.environments.draws import pick
from inducta.learning.environments.stimulus_response import break_streak, meets_criterion
from inducta.learning.procedure import other_option
from inducta.learning.trial import NONE

# Columns of `Script.blocks`: its run of `order`, its person, and how it goes on.
FIRST, STOP, PERSON, TO_CRITERION, REPEATS = range(5)


class Script(NamedTuple):
    """What is presented."""

    trials: np.ndarray
    options: np.ndarray
    order: np.ndarray  # rows of `trials`, shown in turn; or at random, in a block that runs to criterion
    blocks: np.ndarray


class Payoffs(NamedTuple):
    """What each response pays. A *slot* is a response, an option's position, or a state's response."""

    means: np.ndarray  # [row, slot]; or [row, (wrong, right)]
    by_score: np.ndarray  # [1]: whether it is the latter
    pair: np.ndarray  # [row, (worse, better)], if there are just two outcomes
    residuals: np.ndarray  # or else what is added to a mean
    pools: np.ndarray  # [person, response, (first, count)]: the run of `residuals` to draw from
    limits: np.ndarray  # the lowest and highest outcome, and 1 if all are whole numbers
    transitions: np.ndarray  # [person, response, state]


def no_payoffs() -> Payoffs:
    """For trials that come with their responses and outcomes."""
    table, cube = np.empty((0, 0)), np.empty((0, 0, 0))
    return Payoffs(
        means=table,
        by_score=np.zeros(1, bool),
        pair=table,
        residuals=np.empty(0),
        pools=cube.astype(np.int64),
        limits=np.empty(0),
        transitions=cube,
    )


def world_of(script: Script, payoffs: Payoffs, stimuli: int) -> dict[str, np.ndarray]:
    fixed = {
        name: np.ascontiguousarray(array).view()
        for name, array in (script._asdict() | payoffs._asdict()).items()
    }
    for array in fixed.values():
        array.flags.writeable = False
    return fixed | {
        "cursor": np.zeros(1, int),
        "failed": np.zeros(1, int),
        "streak": np.zeros(stimuli + 1, int),
    }


@intrinsic
def _copy_trial(context: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, pair: Any) -> None:
        cgutils.raw_memcpy(builder, pair[0], pair[1], context.get_constant(types.intp, target.size), 1)

    return types.none(target, source), generate


def _start(world: Any, block: Any, rng: np.random.Generator) -> None:
    world.cursor[0], world.failed[0] = world.blocks[block.row, FIRST], NONE
    break_streak(world.streak)


def _present(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    script, place = world.blocks[block.row], trial.place
    if world.failed[0] != NONE:
        origin = world.failed[0]
    elif script[TO_CRITERION]:
        origin = world.order[script[FIRST] + pick(rng, script[STOP] - script[FIRST])]
    else:
        origin = world.order[world.cursor[0]]
        world.cursor[0] += 1
    _copy_trial(trial, world.trials[origin])
    trial.place, trial.origin = place, origin
    trial.ends_block = world.cursor[0] == script[STOP]
    for position in range(len(block.options)):
        block.options[position] = world.options[origin, position]


def _paid(world: Any, block: Any, trial: Any, response: int, rng: np.random.Generator) -> float:
    slot = response
    if world.by_score[0]:
        slot = 1 if response == trial.correct_response else 0
    elif trial.state >= 0:
        slot += trial.state * block.responses
    else:
        for position in range(len(block.options)):
            slot = position if block.options[position] == response else slot
    mean = world.means[trial.origin, slot]
    if len(world.pair):
        worse, better = world.pair[trial.origin, 0], world.pair[trial.origin, 1]
        return better if worse + rng.random() * (better - worse) < mean else worse
    pool = world.pools[world.blocks[block.row, PERSON], response]
    outcome = mean + world.residuals[pool[0] + pick(rng, pool[1])]
    return min(max(np.rint(outcome) if world.limits[2] else outcome, world.limits[0]), world.limits[1])


def _answer(world: Any, block: Any, trial: Any, rng: np.random.Generator) -> None:
    script, original = world.blocks[block.row], world.trials[trial.origin]
    if len(world.transitions) and trial.state < 0:
        chances, left = world.transitions[script[PERSON], trial.response], rng.random()
        for state in range(len(chances)):
            trial.state = state if left >= 0 else trial.state
            left -= chances[state]
        return
    response = trial.response_2 if trial.state >= 0 else trial.response
    if not math.isnan(original.outcome):
        trial.outcome = _paid(world, block, trial, response, rng)
    if not math.isnan(original.forgone):
        trial.forgone = _paid(world, block, trial, other_option(block.options, response), rng)
    right = trial.response == trial.correct_response
    world.failed[0] = trial.origin if script[REPEATS] and not right else NONE
    if script[TO_CRITERION]:
        trial.ends_block = meets_criterion(world.streak, script[STOP] - script[FIRST], trial.stimulus, right)
    elif world.failed[0] != NONE:
        trial.ends_block = False


REPLAY = Environment("replay", _start, _present, _answer, traced=True)
