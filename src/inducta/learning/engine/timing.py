"""The choice and its time, for a learner with a response rule.

The rule says when and how a decision ends. What is added to it here holds for every rule: the non-decision
time; a `lapse`, after which a random option is given in place of the one decided on; and the contaminant, a
random option at a random time up to `max_rt`.

`machine.Machine` compiles these with the names in capitals bound to one learner's and one rule's own.
"""

import math
from typing import Any

import numpy as np

from inducta.learning.engine.lanes import select, some
from inducta.learning.engine.views import LAPSE, RULE, BlockView, Facts
from inducta.learning.environments.draws import pick
from inducta.learning.response_rule import CONTAMINANT, DRIFT_SCALE, MAX_RT, NDT
from inducta.learning.trial import NONE

PREPARE: Any = None
DRIFT: Any = None
DENSITY: Any = None
CHANCES: Any = None
DRAW: Any = None
OPTIONS = 0  # how many the rule needs, if it matters
COUNT = 0
LOGITS = False

# A weight of 0 would make a drift infinite, so none counts as less than this share of the greatest.
LOG_LEAST_WEIGHT = math.log(1e-9)


def prepare(parameters: np.ndarray) -> None:
    for parameter_set in range(len(parameters)):
        PREPARE(parameters[parameter_set, COUNT + RULE :])


def _first(facts: Facts, options: np.ndarray) -> int:
    """The first option that is listed, or else the first response in sorted order."""
    for position in range(len(options)):
        if options[position] != NONE:
            return options[position]
    return facts.first


def _on_offer(offered: np.ndarray) -> int:
    count = 0
    for response in range(len(offered)):
        count += offered[response]
    return count


def _sum_on_offer(logits: np.ndarray, offered: np.ndarray) -> Any:
    total = 0.0
    for response in range(len(logits)):
        total += select(offered[response], logits[response], 0.0)
    return total


def _make_finite(logits: np.ndarray, offered: np.ndarray) -> None:
    """Raise the logits of weights that are next to nothing. A learner's own finite logits stay."""
    top = -math.inf
    for response in range(len(logits)):
        top = max(top, select(offered[response], logits[response], -math.inf))
    for response in range(len(logits)):
        too_low = logits[response] == -math.inf if LOGITS else logits[response] < top + LOG_LEAST_WEIGHT
        logits[response] = select(too_low, top + LOG_LEAST_WEIGHT, logits[response])


def _make_drifts(p: np.ndarray, weights: np.ndarray, offered: np.ndarray, per_option: float) -> None:
    """Replace the learner's weights, or logits, by drifts."""
    if not LOGITS:
        for response in range(len(weights)):
            weights[response] = math.log(weights[response])
    total = _sum_on_offer(weights, offered)
    if not LOGITS or some(total == -math.inf):
        _make_finite(weights, offered)
        total = _sum_on_offer(weights, offered)
    for response in range(len(weights)):
        weights[response] = DRIFT(p, p[DRIFT_SCALE] * (weights[response] - total * per_option))


def choice(
    parameters: np.ndarray,
    weights: np.ndarray,
    facts: Facts,
    block: BlockView,
    trial: Any,
    second: bool,
    options: np.ndarray,
) -> Any:
    """The end of `steps.choice`. It leaves drifts in the weights, and its chance is a density.

    A response without a time has the chance 1, and so is not scored.
    """
    p, per_option = parameters[trial.parameter_set, COUNT + RULE :], 1 / _on_offer(block.offered)
    _make_drifts(p, weights, block.offered, per_option)
    response, rt = (trial.response_2, trial.rt_2) if second else (trial.response, trial.rt)
    zero = 0.0 * p[NDT]
    if response < 0 or math.isnan(rt):
        return 1.0, zero + 1, zero + 1, zero

    lapse, first = parameters[trial.parameter_set, COUNT + LAPSE], _first(facts, options)
    begun = rt > p[NDT]
    time = select(begun, rt - p[NDT], 1.0)
    chance, factor, exponent = zero, zero, zero
    for decided in range(0 if facts.lapsing else response, len(weights) if facts.lapsing else response + 1):
        if block.offered[decided]:
            factor, exponent = DENSITY(p, weights, block.offered, first, decided, time)
            factor = select(begun, factor * ((decided == response) * (1 - lapse) + lapse * per_option), 0.0)
            chance += factor * math.exp(exponent)
    chance = (1 - p[CONTAMINANT]) * chance + p[CONTAMINANT] * per_option / p[MAX_RT]
    mixed = p[CONTAMINANT] + facts.lapsing > 0  # Otherwise the density is one term, which may underflow.
    return 1.0, chance, select(mixed, chance, factor), select(mixed, 0.0, exponent)


def chances(
    parameters: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray],
    facts: Facts,
    block: BlockView,
    trial: Any,
    options: np.ndarray,
) -> None:
    """Replace the drifts that `choice` left by each response's probability, at whatever time."""
    (weights, decided), p = scratch, parameters[trial.parameter_set, COUNT + RULE :]
    CHANCES(p, weights, block.offered, _first(facts, options), decided)
    meant = (1 - p[CONTAMINANT]) * (1 - parameters[trial.parameter_set, COUNT + LAPSE])
    at_random = (1 - meant) / _on_offer(block.offered)
    for response in range(len(weights)):
        weights[response] = meant * decided[response] + at_random * block.offered[response]


def _any_option(rng: np.random.Generator, offered: np.ndarray) -> int:
    while True:
        response = pick(rng, len(offered))
        if offered[response]:
            return response


def drawn(
    parameters: np.ndarray,
    drifts: np.ndarray,
    facts: Facts,
    block: BlockView,
    trial: Any,
    second: bool,
    options: np.ndarray,
    rng: np.random.Generator,
) -> tuple[int, bool]:
    """Draw a response, and say whether it came too late. If it did not, its time goes into the trial.

    The response is NONE if the rule cannot work with these drifts.
    """
    p, count = parameters[trial.parameter_set, COUNT + RULE :], _on_offer(block.offered)
    if count == 0 or 0 < OPTIONS != count or not math.isfinite(_sum_on_offer(drifts, block.offered)):
        return NONE, False
    response, time = DRAW(p, drifts, block.offered, _first(facts, options), rng)
    rt = p[NDT] + time
    if rng.random() < parameters[trial.parameter_set, COUNT + LAPSE]:
        response = _any_option(rng, block.offered)
    if rng.random() < p[CONTAMINANT]:
        response, rt = _any_option(rng, block.offered), (1 - rng.random()) * p[MAX_RT]
    if rt > facts.deadline:
        trial.outcome, trial.forgone = math.nan, math.nan
        trial.response = trial.response if second else NONE
    elif second:
        trial.rt_2 = rt
    else:
        trial.rt = rt
    return response, rt > facts.deadline
