"""Learners that track each option's mean together with their uncertainty about it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from inducta.errors import InputError
from inducta.fitting.parameters import Parameter
from inducta.learning.learner import Learner
from inducta.learning.learners import descriptions
from inducta.learning.learners.delta_rules import BETA
from inducta.learning.task import Task

_ANY_SIZE = (1e-12, 1e12)


def fill(table: np.ndarray, value: float) -> None:
    for stimulus in range(table.shape[0]):
        for response in range(table.shape[1]):
            table[stimulus, response] = value


def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))


# The Kalman filter, with directed and random exploration (Gershman 2018).


def start_kalman(m: Any, p: Any, block: Any) -> None:
    fill(m.mean, block.baseline)
    fill(m.variance, p.variance)


def choose_kalman(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    total_variance = 0.0
    for response in range(block.responses):
        total_variance += block.offered[response] * m.variance[stimulus, response]
    weight = p.beta + p.random / math.sqrt(total_variance)
    for response in range(block.responses):
        bonus = p.directed * math.sqrt(m.variance[stimulus, response])
        logits[response] = weight * m.mean[stimulus, response] + bonus


def update_kalman(
    m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float, incidental: bool
) -> None:
    gain = m.variance[stimulus, response] / (m.variance[stimulus, response] + p.noise)
    m.mean[stimulus, response] += gain * (outcome - m.mean[stimulus, response])
    m.variance[stimulus, response] *= 1 - gain
    if not incidental and p.drift > 0:
        for row in range(block.stimuli):
            for column in range(block.responses):
                m.variance[row, column] += p.drift


def observe_kalman(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    mean, variance = m.mean[stimulus, response], m.variance[stimulus, response]
    out[0], out[1], out[2], out[3] = (
        mean,
        outcome - mean,
        math.sqrt(variance),
        variance / (variance + p.noise),
    )


KALMAN = Learner(
    "kalman",
    (
        Parameter("beta", -100, 100, 5, prior=(20, 18)),
        Parameter("directed", -100, 100, 0, prior=(8, 8)),
        Parameter("random", -20, 20, 0, prior=(20, 20)),
        Parameter("noise", 0.0001, 1, 0.05, prior=(1, 5), allowed=_ANY_SIZE),
        Parameter("drift", 0, 1, 0, prior=(1, 20), free=False, allowed=(0, 1e12)),
        Parameter("variance", 0.0001, 1, 0.025, prior=(1, 5), free=False, allowed=_ANY_SIZE),
    ),
    start_kalman,
    choose_kalman,
    update_kalman,
    tables=("mean", "variance"),
    logits=True,
    observe=observe_kalman,
    observed=("value", "prediction_error", "uncertainty", "learning_rate"),
    usual_task="reversal",
    description=descriptions.KALMAN,
)


# The volatile Kalman filter (Piray & Daw 2020).


def start_volatile(m: Any, p: Any, block: Any) -> None:
    fill(m.mean, 0.0 if p.binary else block.baseline)
    fill(m.variance, p.noise)
    fill(m.volatility, p.volatility)


def _expected(p: Any, mean: float) -> float:
    return logistic(mean) if p.binary else mean


def choose_volatile(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    for response in range(block.responses):
        logits[response] = p.beta * _expected(p, m.mean[stimulus, response])


def update_volatile(m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float) -> None:
    variance, volatility = m.variance[stimulus, response], m.volatility[stimulus, response]
    gain = (variance + volatility) / (variance + volatility + p.noise)
    rate = math.sqrt(variance + volatility) if p.binary else gain
    step = rate * (outcome - _expected(p, m.mean[stimulus, response]))
    new_variance, covariance = (1 - gain) * (variance + volatility), (1 - gain) * variance
    change = step**2 + new_variance + variance - 2 * covariance  # the mean's expected squared change
    m.mean[stimulus, response] += step
    m.variance[stimulus, response] = new_variance
    m.volatility[stimulus, response] += p.rate * (change - volatility)


def observe_volatile(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    out[0] = _expected(p, m.mean[stimulus, response])
    out[1] = outcome - out[0]
    out[2], out[3] = math.sqrt(m.variance[stimulus, response]), m.volatility[stimulus, response]


VOLATILE_KALMAN = Learner(
    "volatile-kalman",
    (
        Parameter("rate", 0, 1, 0.1),
        Parameter("volatility", 0.0001, 10, 0.1, prior=(1, 9), allowed=_ANY_SIZE),
        Parameter("noise", 0.0001, 10, 0.5, prior=(1, 4), allowed=_ANY_SIZE),
        BETA,
        Parameter("binary", 0, 1, 0, integer=True, free=False),
    ),
    start_volatile,
    choose_volatile,
    update_volatile,
    tables=("mean", "variance", "volatility"),
    logits=True,
    observe=observe_volatile,
    observed=("value", "prediction_error", "uncertainty", "volatility"),
    usual_task="reversal",
    description=descriptions.VOLATILE_KALMAN,
)


# The hierarchical Gaussian filter for binary outcomes (Mathys et al. 2011). `mean` is the log-odds of a win.


def start_hgf(m: Any, p: Any, block: Any) -> None:
    fill(m.variance, 1.0)
    fill(m.variance_3, 1.0)
    fill(m.volatility, math.exp(p.omega))


def choose_hgf(m: Any, p: Any, block: Any, stimulus: int, logits: np.ndarray) -> None:
    for response in range(block.responses):
        logits[response] = p.beta * m.mean[stimulus, response]


def update_hgf(m: Any, p: Any, block: Any, stimulus: int, response: int, outcome: float) -> None:
    cell = stimulus, response
    chance = logistic(m.mean[cell])
    predicted_variance = m.variance[cell] + m.volatility[cell]
    m.variance[cell] = predicted_variance / (1 + predicted_variance * chance * (1 - chance))
    step = m.variance[cell] * (outcome - chance)
    m.mean[cell] += step
    if p.levels == 3:
        share = m.volatility[cell] / predicted_variance
        error = (m.variance[cell] + step**2) / predicted_variance - 1
        precision = 1 / (m.variance_3[cell] + math.exp(p.omega_3))
        precision += p.kappa**2 * share * (share + (2 * share - 1) * error) / 2
        m.variance_3[cell] = 1 / precision
        m.mean_3[cell] += p.kappa * share * error / (2 * precision)
        m.volatility[cell] = math.exp(p.kappa * m.mean_3[cell] + p.omega)
        if not precision > 0:  # The filter has broken down, which makes the data impossible.
            m.mean[cell] = math.nan


def observe_hgf(
    m: Any, p: Any, block: Any, out: np.ndarray, stimulus: int, response: int, outcome: float
) -> None:
    cell = stimulus, response
    out[0] = logistic(m.mean[cell])
    out[1], out[2], out[3] = outcome - out[0], math.sqrt(m.variance[cell]), m.volatility[cell]


def _needs_binary_outcomes(task: Task, blocks: int) -> dict[str, np.ndarray]:
    if task.outcomes and task.outcomes.graded:
        raise InputError(
            "hgf needs just two outcomes, such as 0 and 1. For graded ones, use volatile-kalman."
        )
    return {}


def _idle_in_hgf(fixed: Mapping[str, float]) -> tuple[str, ...]:
    return ("omega_3", "kappa") if fixed.get("levels") == 2 else ()


HGF = Learner(
    "hgf",
    (
        Parameter("omega", -10, 2, -2, prior=(3, 2)),
        Parameter("beta", 0, 100, 1, prior=(1, 30), allowed=(0, 1e9)),
        Parameter("omega_3", -10, 2, -4, prior=(3, 3)),
        Parameter("kappa", 0, 2, 1, free=False),
        Parameter("levels", 2, 3, 2, integer=True, free=False),
    ),
    start_hgf,
    choose_hgf,
    update_hgf,
    tables=("mean", "variance", "mean_3", "variance_3", "volatility"),
    extras=_needs_binary_outcomes,
    logits=True,
    observe=observe_hgf,
    observed=("value", "prediction_error", "uncertainty", "volatility"),
    idle=_idle_in_hgf,
    usual_task="reversal",
    description=descriptions.HGF,
)
