"""RLWM and WM+habit: models 6 and 26 of Collins (AnneCollins/WMH), after Collins & Frank (2012).

A fast, fading table W and a slow one Q each give a softmax policy; they are mixed with the weight
rho min(1, K / set size) on W.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from inducta.fitting.parameters import Parameter
from inducta.learning.learner import Learner
from inducta.learning.learners import descriptions

BETA = 25


def start(m: Any, p: Any, block: Any) -> None:
    m.previous[0] = -1
    for stimulus in range(block.stimuli):
        for response in range(block.responses):
            m.fast[stimulus, response] = m.slow[stimulus, response] = 1 / block.responses


def choose(m: Any, p: Any, block: Any, stimulus: int, weights: np.ndarray) -> None:
    fast_total, slow_total, offered = 0.0, 0.0, 0
    for response in range(block.responses):
        bonus = p.stick * (response == m.previous[0])
        weights[response] = math.exp(BETA * (m.fast[stimulus, response] + bonus))
        m.policy[response] = math.exp(BETA * (m.slow[stimulus, response] + bonus))
        if block.offered[response]:
            fast_total += weights[response]
            slow_total += m.policy[response]
            offered += 1
    share = p.rho * min(1.0, p.K * (1 / block.set_size))
    fast, slow = (1 - p.epsilon) * share / fast_total, (1 - p.epsilon) * (1 - share) / slow_total
    for response in range(block.responses):
        weights[response] = p.epsilon * (1 / offered) + fast * weights[response] + slow * m.policy[response]


def _fade(m: Any, p: Any, block: Any) -> None:
    chance = 1 / block.responses
    for row in range(block.stimuli):
        for column in range(block.responses):
            m.fast[row, column] += p.phi * (chance - m.fast[row, column])


def _learn(m: Any, p: Any, stimulus: int, response: int, outcome: float, after_error: float) -> None:
    """A graded outcome counts as partly right and partly wrong."""
    fast, slow = m.fast[stimulus, response], m.slow[stimulus, response]
    m.fast[stimulus, response] = outcome + (1 - outcome) * fast * (1 - p.bias_wm)
    if_right, if_wrong = 1 - slow, p.bias_wm * p.bias_ratio * (after_error - slow)
    m.slow[stimulus, response] += p.alpha * (outcome * if_right + (1 - outcome) * if_wrong)
    m.previous[0] = response


def errors_weaken(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    if not incidental:
        _fade(m, p, block)
    _learn(m, p, stimulus, response, outcome, 0.0)


def errors_strengthen(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    if not incidental:
        _fade(m, p, block)
    _learn(m, p, stimulus, response, outcome, 1.0)


RLWM = Learner(
    "rlwm",
    (
        Parameter("alpha", 0, 1, 0.05, prior=(1, 4)),
        Parameter("stick", -1, 1, 0, prior=(12, 12)),
        Parameter("rho", 0, 1, 0.95, prior=(3, 1)),
        Parameter("phi", 0, 1, 0.2, prior=(1, 2)),
        Parameter("epsilon", 0, 1, 0.015, prior=(1, 9)),
        Parameter("bias_wm", 0, 1, 0.5),
        Parameter("K", 2, 5, 3, integer=True, allowed=(0, 1000)),
        Parameter("bias_ratio", 0, 1, 1, free=False),
    ),
    start,
    choose,
    errors_weaken,
    tables=("fast", "slow"),
    extras=lambda task, blocks: {"previous": np.full(1, -1), "policy": np.zeros(len(task.responses))},
    description=descriptions.RLWM,
)

WM_HABIT = replace(RLWM, name="wm-habit", update=errors_strengthen, description=descriptions.WM_HABIT)
