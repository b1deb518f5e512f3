"""The steps of one trial, which scoring and playing share.

`machine.Machine` compiles them with the names in capitals bound to one learner's own.
"""

import math
from typing import Any

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from inducta.learning.engine.lanes import same, select
from inducta.learning.engine.views import INITIAL, LAPSE, STICK, BlockView, Facts
from inducta.learning.trial import NONE

# The learner's functions, each of which takes the trial as its last argument.
START: Any = None
CHOOSE: Any = None
UPDATE: Any = None
PARAMETERS: Any = None
COUNT = 0  # of its own parameters
CARRY = 0  # the place of `carry` among them
LOGITS = False
TAKES_FORGONE = False
TAKES_STATE = False
PLAYING = False
TIMED = False  # whether it has a response rule
TIMED_CHOICE: Any = None


def own_values(parameters: np.ndarray, trial: Any) -> Any:
    """The learner's `p` on this trial."""
    return PARAMETERS(*to_fixed_tuple(parameters[trial.parameter_set], COUNT))


def view_of(arrays: Any, facts: Facts, trial: Any, number: int, set_size: int, new: bool) -> BlockView:
    parameters, initial, answers, offered = arrays
    return BlockView(
        number=number,
        stimuli=len(initial),
        responses=len(offered),
        states=facts.states,
        set_size=set_size,
        one_to_one=facts.one_to_one,
        fresh=new or number == 0,
        baseline=parameters[trial.parameter_set, COUNT + INITIAL],
        low=facts.low,
        high=facts.high,
        initial=initial,
        answers=answers,
        offered=offered,
    )


def start_block(
    parameters: np.ndarray, tables: np.ndarray, last: np.ndarray, memory: Any, block: BlockView, trial: Any
) -> None:
    """Start a block; then each table moves back a share `carry` of the way to where the last one left it."""
    for cell in range(len(tables)):
        last[cell] = tables[cell]
        tables[cell] = 0.0
    START(memory, own_values(parameters, trial), block, trial)
    if not block.fresh:
        carry = parameters[trial.parameter_set, CARRY]
        for cell in range(len(tables)):
            tables[cell] += carry * (last[cell] - tables[cell])


def offer(offered: np.ndarray, options: np.ndarray) -> None:
    """Mark the responses on offer. Where no options are listed, all always are."""
    if len(options):
        for response in range(len(offered)):
            offered[response] = False
        for position in range(len(options)):
            if options[position] != NONE:
                offered[options[position]] = True


def _softmax(weights: np.ndarray, exponentials: np.ndarray, stimulus: int) -> Any:
    """Turn the logits into weights; give their sum, and what was taken from each logit.

    Most logits are as they were when the stimulus last came, so their exponentials are kept. For the same
    reason they are shifted only as far as overflow or underflow demands. Two logits need only one.
    """
    if len(weights) == 2:
        first, second = weights[0], weights[1]
        lesser, first_leads = math.exp(-abs(first - second)), first > second
        weights[0], weights[1] = select(first_leads, 1.0, lesser), select(first_leads, lesser, 1.0)
        return 1 + lesser, max(first, second)
    top, total = -math.inf, 0.0
    for response in range(len(weights)):
        top = max(top, weights[response])
    shift = top - min(max(top, -20.0), 300.0)
    for response in range(len(weights)):
        logit, place = weights[response] - shift, 2 * (stimulus * len(weights) + response)
        if not same(logit, exponentials[place]):
            exponentials[place], exponentials[place + 1] = logit, math.exp(logit)
        weights[response] = exponentials[place + 1]
        total += weights[response]
    return total, shift


def choice(
    parameters: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray],
    facts: Facts,
    memory: Any,
    block: BlockView,
    trial: Any,
    second: bool,
    options: np.ndarray,
    previous: int,
) -> Any:
    """Fill the weights for the first stage or the `second`, and give their sum.

    Also give the chance of the trial's response, if it has one; and a and b, where log(a) + b is the chance's
    logarithm even if the chance itself underflows.
    """
    weights, exponentials = scratch
    stimulus: Any = np.int32(block.stimuli - block.states + trial.state) if second else trial.stimulus
    response = max(trial.response_2 if second else trial.response, 0)
    CHOOSE(memory, own_values(parameters, trial), block, stimulus, weights, trial)
    if facts.sticky and previous >= 0 and not second:
        if LOGITS:
            weights[previous] += parameters[trial.parameter_set, COUNT + STICK]
        else:
            weights[previous] *= math.exp(parameters[trial.parameter_set, COUNT + STICK])
    if TIMED:
        return TIMED_CHOICE(parameters, weights, facts, block, trial, second, options)
    restricted = len(options) > 0
    if restricted:
        for other in range(len(weights)):
            if not block.offered[other]:
                weights[other] = -math.inf if LOGITS else 0.0

    chosen, total = weights[response], 0.0
    if LOGITS:
        total, shift = _softmax(weights, exponentials, stimulus)
        share, offset = 1.0 / total, chosen - shift
    else:
        for other in range(len(weights)):
            total += weights[other]
        share, offset = 1.0 / total, 0.0 * total
    chance = weights[response] * share
    if not facts.lapsing:
        return total, chance, share if LOGITS else chance, offset

    on_offer, lapse = len(weights), parameters[trial.parameter_set, COUNT + LAPSE]
    for other in range(len(weights) * restricted):
        on_offer -= not block.offered[other]
    by_lapse = lapse * (1 / on_offer)
    chance = (1 - lapse) * chance + by_lapse
    if PLAYING:  # Scoring needs only the one chance.
        for other in range(len(weights)):
            weights[other] = (1 - lapse) * weights[other] + by_lapse * total * block.offered[other]
    return total, chance, chance, 0.0 * total


def teach(parameters: np.ndarray, facts: Facts, memory: Any, block: BlockView, trial: Any) -> None:
    """Give the learner the trial's feedback: first on a forgone option or a second stage, if need be."""
    if facts.right_or_wrong:
        block.answers[trial.stimulus] = trial.correct_response
    of_forgone = trial.unchosen >= 0 and not TAKES_FORGONE
    of_state = trial.state >= 0 and not TAKES_STATE
    for lesson in range(0 if of_forgone or of_state else 1, 2):
        stimulus, response, outcome = trial.stimulus, trial.response, trial.outcome
        if lesson == 0 and of_forgone:
            response, outcome = trial.unchosen, trial.forgone
        elif lesson == 0:
            stimulus, response = np.int32(block.stimuli - block.states + trial.state), trial.response_2
        if not math.isnan(outcome):
            scaled = (outcome - block.low) / (block.high - block.low)
            UPDATE(
                memory, own_values(parameters, trial), block, stimulus, response, scaled, lesson == 0, trial
            )
