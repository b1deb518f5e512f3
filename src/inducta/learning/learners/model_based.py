"""The hybrid of model-based and model-free learning for the two-step task (Daw et al. 2011).

The table's row for a stimulus holds the model-free values of the first responses, and a state's row those of
the second. The model-based value of a first response is that of the states to which it leads.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.fitting.parameters import Parameter
from inducta.learning.learner import SKIP, STICK, Learner
from inducta.learning.learners import descriptions
from inducta.learning.task import Task


def start(m: Any, p: Any, block: Any) -> None:
    """All values start at 0."""


def _planned(m: Any, p: Any, block: Any, response: int) -> float:
    """Response k leads to state k with probability `common`."""
    usual, other = m.values[block.stimuli - 2 + response], m.values[block.stimuli - 1 - response]
    return p.common * max(usual[0], usual[1]) + (1 - p.common) * max(other[0], other[1])


def choose(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    for response in range(2):
        if stimulus < block.stimuli - 2:
            logits[response] = p.beta_mb * _planned(m, p, block, response)
            logits[response] += p.beta_mf * m.values[stimulus, response]
        else:
            logits[response] = p.beta_2 * m.values[stimulus, response]


def update(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, state: int, response_2: int
) -> None:
    first, second = (stimulus, response), (block.stimuli - 2 + state, response_2)
    error = outcome - m.values[second]
    m.values[first] += p.alpha * (m.values[second] - m.values[first] + p.trace * error)
    m.values[second] += p.alpha * error


def observe(
    m: Any,
    p: Any,
    block: Any,
    out: np.ndarray,
    stimulus: int,
    response: int,
    outcome: float,
    state: int,
    response_2: int,
) -> None:
    if state >= 0:
        second, cached = m.values[block.stimuli - 2 + state, response_2], m.values[stimulus, response]
        out[0], out[1] = second, outcome - second
        out[2], out[3], out[4] = _planned(m, p, block, response), cached, second - cached


def _needs_two_steps(task: Task, blocks: int) -> dict[str, np.ndarray]:
    if not len(task.states) == len(task.responses) == 2:
        raise InputError("two-step needs trials with two responses, a `state` of two, and a `response_2`.")
    return {}


TWO_STEP = Learner(
    "two-step",
    (
        Parameter("alpha", 0, 1, 0.5, prior=(1.1, 1.1)),
        Parameter("beta_mb", 0, 30, 3, prior=(1.5, 9)),
        Parameter("beta_mf", 0, 30, 2, prior=(1.5, 9)),
        Parameter("beta_2", 0, 30, 4, prior=(1.5, 9)),
        Parameter("trace", 0, 1, 0.6, prior=(1.1, 1.1)),
        replace(STICK, lower=-30, upper=30, default=1, prior=(60, 60), free=True),
        Parameter("common", 0, 1, 0.7, free=False),
        SKIP,
    ),
    start,
    choose,
    update,
    tables=("values",),
    extras=_needs_two_steps,
    logits=True,
    observe=observe,
    observed=("value", "prediction_error", "value_mb", "value_mf", "prediction_error_1"),
    usual_task="two-step",
    description=descriptions.TWO_STEP,
)
