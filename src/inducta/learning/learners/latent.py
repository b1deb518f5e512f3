"""A learner that infers which option is best, and knows that this can switch."""

import math
from typing import Any

import numpy as np

from inducta.fitting.parameters import Parameter
from inducta.learning.learner import Learner
from inducta.learning.learners import descriptions
from inducta.learning.learners.delta_rules import BETA
from inducta.learning.learners.filters import fill


def start(m: Any, p: Any, block: Any) -> None:
    fill(m.belief, 1 / block.responses)


def choose(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    for response in range(block.responses):
        logits[response] = p.beta * m.belief[stimulus, response]


def _likelihood(chance: float, outcome: float) -> float:
    """chance^outcome (1 - chance)^(1 - outcome), which needs no powers for a plain win or loss."""
    if outcome == 0 or outcome == 1:
        return chance if outcome else 1 - chance
    return chance**outcome * (1 - chance) ** (1 - outcome)


def update(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    belief, total = m.belief[stimulus], 0.0
    if_best, if_other = _likelihood(p.p_best, outcome), _likelihood(p.p_other, outcome)
    for best in range(block.responses):
        belief[best] *= if_best if best == response else if_other
        total += belief[best]
    switch = 0.0 if incidental else p.switch
    for best in range(block.responses):
        posterior = belief[best] / total
        belief[best] = (1 - switch) * posterior + switch * (1 - posterior) / (block.responses - 1)


def observe(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    belief = m.belief[stimulus]
    out[0] = belief[response] * p.p_best + (1 - belief[response]) * p.p_other
    out[1], out[2], out[3] = outcome - out[0], 0.0, belief[response]
    for best in range(block.responses):
        out[2] -= belief[best] * math.log(belief[best]) if belief[best] > 0 else 0.0


HIDDEN_STATE = Learner(
    "hidden-state",
    (
        Parameter("switch", 0, 1, 0.05, prior=(1, 4)),
        Parameter("p_best", 0.5, 0.999, 0.8),
        Parameter("p_other", 0.001, 0.5, 0.2),
        BETA,
    ),
    start,
    choose,
    update,
    tables=("belief",),
    logits=True,
    observe=observe,
    observed=("value", "prediction_error", "uncertainty", "belief"),
    usual_task="reversal",
    description=descriptions.HIDDEN_STATE,
)
