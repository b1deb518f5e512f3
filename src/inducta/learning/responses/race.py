"""The racing diffusion model: each option gathers evidence of its own, and the first to have enough wins.

With a threshold a and a drift v, let short = (a - v t) / sqrt(t) and far = (a + v t) / sqrt(t). An option
finishes at t with the density a exp(-short^2 / 2) / sqrt(2 pi t^3), and is still running with the probability
Phi(short) - exp(2 v a) Phi(-far).
"""

import math
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

from inducta.learning.engine.lanes import select
from inducta.learning.response_rule import OWN, PARAMETERS, THRESHOLD, ResponseRule
from inducta.learning.responses import descriptions
from inducta.learning.responses.wald import ROOT_2_PI, passage_time
from inducta.learning.shared import Shared

URGENCY = OWN
NODES = 64  # of the integral over time
REACH = 7.0  # standard deviations, beyond which that integral has nothing left
_MIDDLE = 5.0


def _tail_polynomial(degree: int = 18) -> np.ndarray:
    """Lanes have no erfcx. But (x + 5) times `_tail` is a smooth function of s = (x - 5) / (x + 5)."""

    def smooth(s: np.ndarray) -> np.ndarray:
        x = _MIDDLE * (1 + s) / (1 - s)
        return (x + _MIDDLE) * erfcx(x / math.sqrt(2)) / 2

    return Chebyshev.interpolate(smooth, degree).convert(kind=Polynomial).coef[::-1].copy()


_TAIL = _tail_polynomial()


def _tail(x: Any) -> Any:
    """Phi(-x) exp(x^2 / 2) for x >= 0, to about 1e-13 of its size."""
    reciprocal = 1 / (x + _MIDDLE)
    s, total = (x - _MIDDLE) * reciprocal, 0.0
    for place in range(len(_TAIL)):
        total = total * s + _TAIL[place]
    return total * reciprocal


def _still_running(threshold: Any, speed: Any, time: Any, per_root: Any) -> Any:
    """The probability that an option has not finished, as a factor and an exponent."""
    short, far = (threshold - speed * time) * per_root, (threshold + speed * time) * per_root
    exponent, overdue = -0.5 * short * short, short < 0
    near_tail, far_tail = _tail(abs(short)), _tail(far)
    factor = select(overdue, near_tail - far_tail, 1 - math.exp(exponent) * (near_tail + far_tail))
    return factor, select(overdue, exponent, 0.0)


def prepare(p: np.ndarray) -> None:
    """A race has no constants."""


def drift(p: np.ndarray, advantage: Any) -> Any:
    """log(1 + exp(x)), which is always positive."""
    x = p[URGENCY] + advantage
    return max(x, 0.0) + math.log(1 + math.exp(-abs(x)))


def density(
    p: np.ndarray, drifts: np.ndarray, offered: np.ndarray, first: int, response: int, time: Any
) -> Any:
    threshold, per_root = p[THRESHOLD], 1 / math.sqrt(time)
    short = (threshold - drifts[response] * time) * per_root
    factor, exponent = threshold * per_root * per_root * per_root * (1 / ROOT_2_PI), -0.5 * short * short
    for other in range(len(drifts)):
        if offered[other] and other != response:
            its_factor, its_exponent = _still_running(threshold, drifts[other], time, per_root)
            factor, exponent = factor * its_factor, exponent + its_exponent
    return factor, exponent


def chances(p: np.ndarray, drifts: np.ndarray, offered: np.ndarray, first: int, out: np.ndarray) -> None:
    """The densities, summed at even steps of log time over the span in which the fastest option finishes."""
    threshold, fastest = p[THRESHOLD], 1e-4
    for response in range(len(drifts)):
        out[response] = 0.0
        fastest = max(fastest, drifts[response] if offered[response] else 0.0)
    # The square roots of the times at which its `short` is REACH and -REACH.
    root = math.sqrt(REACH**2 + 4 * threshold * fastest)
    earliest, latest = 2 * threshold / (root + REACH), (root + REACH) / (2 * fastest)
    per_root, step = 1 / earliest, (earliest / latest) ** (1 / NODES)
    total = 0.0
    for _ in range(NODES):
        time, running = 1 / per_root**2, 1.0
        for response in range(len(drifts)):
            if offered[response]:
                factor, exponent = _still_running(threshold, drifts[response], time, per_root)
                running *= factor * math.exp(exponent)
        for response in range(len(drifts)):
            if offered[response]:
                factor, exponent = _still_running(threshold, drifts[response], time, per_root)
                short = (threshold - drifts[response] * time) * per_root
                finishing = per_root * math.exp(-0.5 * short * short - exponent) * running / factor
                out[response] += finishing
                total += finishing
        per_root *= step
    for response in range(len(drifts)):
        out[response] /= total


def draw(
    p: np.ndarray, drifts: np.ndarray, offered: np.ndarray, first: int, rng: np.random.Generator
) -> tuple[int, float]:
    winner, soonest = first, math.inf
    for response in range(len(drifts)):
        if offered[response]:
            time = passage_time(p[THRESHOLD], drifts[response], rng)
            if time < soonest:
                winner, soonest = response, time
    return winner, soonest


RACE = ResponseRule(
    "race",
    parameters=(*PARAMETERS, Shared("urgency", -5, 10, 2, prior=(6, 7))),
    drift=drift,
    density=density,
    chances=chances,
    draw=draw,
    prepare=prepare,
    description=descriptions.RACE,
)
