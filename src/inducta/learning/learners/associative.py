"""The two stimulus-response learners of Braun et al. (2010): a linear network and Q-learning.

Both keep a value for each stimulus and response, which starts at 1/n (or at 0.5 where there are outcomes),
and choose by a softmax of the values with inverse temperature `beta`. With `primed` at 1 they start with the
task's initial mapping fully learned.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from inducta.fitting.parameters import Parameter
from inducta.learning.learner import Learner
from inducta.learning.learners import descriptions


def start(m: Any, p: Any, block: Any) -> None:
    for stimulus in range(block.stimuli):
        known = block.initial[stimulus] if block.number == 0 else -1
        for response in range(block.responses):
            m.values[stimulus, response] = block.baseline
            if known >= 0:
                m.values[stimulus, response] += p.primed * ((response == known) - block.baseline)


def choose(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    for response in range(block.responses):
        logits[response] = p.beta * m.values[stimulus, response]


def reinforce(m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float) -> None:
    """V(s, a) += alpha (r - V(s, a))."""
    m.values[stimulus, response] += p.alpha * (outcome - m.values[stimulus, response])


def supervise(m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float) -> None:
    """W += alpha (t - y) x', with the right response as the target t. If that is unknown, as `reinforce`."""
    target = response if outcome == 1 else block.answers[stimulus]
    if target < 0:
        reinforce(m, p, block, stimulus, response, outcome)
    else:
        for output in range(block.responses):
            reinforce(m, p, block, stimulus, output, 1.0 * (output == target))


def observe_value(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    """The value of the choice, and the error in it."""
    out[0] = m.values[stimulus, response]
    out[1] = outcome - out[0]


def greedy_is_right(m: Any, p: Any, block: Any) -> bool:
    for stimulus in range(block.set_size):
        answer = block.answers[stimulus]
        for response in range(block.responses):
            if response != answer and m.values[stimulus, response] >= m.values[stimulus, answer]:
                return False
    return True


def error_is_small(m: Any, p: Any, block: Any) -> bool:
    """Whether ||t - y|| < 0.01 for every stimulus."""
    for stimulus in range(block.set_size):
        squares = 0.0
        for response in range(block.responses):
            squares += ((response == block.answers[stimulus]) - m.values[stimulus, response]) ** 2
        if squares >= 0.01**2:
            return False
    return True


Q_LEARNING = Learner(
    "q-learning",
    (
        Parameter("alpha", 0, 1, 0.1),
        Parameter("beta", 0, 50, 1, prior=(1.5, 6), allowed=(0, 1e9)),
        Parameter("carry", 0, 1, 1),
        Parameter("primed", 0, 1, 0, free=False),
    ),
    start,
    choose,
    reinforce,
    tables=("values",),
    logits=True,
    observe=observe_value,
    observed=("value", "prediction_error"),
    mastered=greedy_is_right,
    description=descriptions.Q_LEARNING,
)

NETWORK = replace(
    Q_LEARNING, name="network", update=supervise, mastered=error_is_small, description=descriptions.NETWORK
)
