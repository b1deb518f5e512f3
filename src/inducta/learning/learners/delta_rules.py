"""Q-learning with a learning rate that depends on the prediction error."""

from typing import Any

import numpy as np

from inducta.fitting.parameters import Parameter
from inducta.learning.learner import Learner
from inducta.learning.learners import descriptions
from inducta.learning.learners.associative import choose, observe_value

BETA = Parameter("beta", 0, 100, 5, prior=(1.2, 10), allowed=(0, 1e9))


def start(m: Any, p: Any, block: Any) -> None:
    for stimulus in range(block.stimuli):
        for response in range(block.responses):
            m.values[stimulus, response] = block.baseline


def update_by_sign(m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float) -> None:
    error = outcome - m.values[stimulus, response]
    rate = p.alpha_pos if error > 0 else p.alpha_neg
    m.values[stimulus, response] += rate * error


DUAL_RATE = Learner(
    "dual-rate",
    (Parameter("alpha_pos", 0, 1, 0.4), Parameter("alpha_neg", 0, 1, 0.2), BETA),
    start,
    choose,
    update_by_sign,
    tables=("values",),
    logits=True,
    observe=observe_value,
    observed=("value", "prediction_error"),
    usual_task="reversal",
    description=descriptions.DUAL_RATE,
)


def start_attentive(m: Any, p: Any, block: Any) -> None:
    start(m, p, block)
    for stimulus in range(block.stimuli):
        for response in range(block.responses):
            m.associability[stimulus, response] = 1.0


def update_by_surprise(m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float) -> None:
    """The hybrid of Li et al. (2011): the rate follows the size of recent errors."""
    error = outcome - m.values[stimulus, response]
    m.values[stimulus, response] += p.kappa * m.associability[stimulus, response] * error
    m.associability[stimulus, response] += p.eta * (abs(error) - m.associability[stimulus, response])


def observe_associability(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    observe_value(m, p, block, out, stimulus, response, outcome)
    out[2] = m.associability[stimulus, response]


PEARCE_HALL = Learner(
    "pearce-hall",
    (Parameter("kappa", 0, 1, 0.6), Parameter("eta", 0, 1, 0.3), BETA),
    start_attentive,
    choose,
    update_by_surprise,
    tables=("values", "associability"),
    logits=True,
    observe=observe_associability,
    observed=("value", "prediction_error", "associability"),
    usual_task="reversal",
    description=descriptions.PEARCE_HALL,
)
