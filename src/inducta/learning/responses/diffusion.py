"""The diffusion model: evidence wanders between two boundaries, one for each option.

The density is that of Navarro & Fuss (2009). With boundaries a apart, a start that is a share w of the way
from the chosen one, a drift v towards it, and u = t / a^2, it is exp(v a w - v^2 t / 2) g / a^2, where

    g = sum over all k of (w + 2k) exp(-(w + 2k)^2 / 2u) / sqrt(2 pi u^3)
      = pi times the sum over k > 0 of k sin(k pi w) exp(-k^2 pi^2 u / 2).

The first series is short for early times, and the second for late ones.
"""

import math
from typing import Any

import numpy as np

from inducta.learning.engine.lanes import select
from inducta.learning.response_rule import OWN, PARAMETERS, THRESHOLD, ResponseRule
from inducta.learning.responses import descriptions
from inducta.learning.responses.wald import ROOT_2_PI, passage_time
from inducta.learning.shared import Shared

# Below u = EARLY, the terms k = 0 and -1 of the first series leave a relative error under 1e-9. Above it, so
# do TERMS of the second, which are all powers of one exponential.
EARLY, TERMS = 0.08, 8

# Places in `p`: 1 / a^2; w for the other option and the first; and for each, pi k sin(k pi w) / a^2.
BIAS, PER_SQUARE, START, SINES = OWN, OWN + 1, OWN + 2, OWN + 4


def prepare(p: np.ndarray) -> None:
    p[PER_SQUARE] = 1 / (p[THRESHOLD] * p[THRESHOLD])
    p[START], p[START + 1] = p[BIAS], 1 - p[BIAS]
    sine, twice_cosine = math.sin(math.pi * p[BIAS]), 2 * math.cos(math.pi * p[BIAS])
    before = 0 * sine
    for term in range(TERMS):
        p[SINES + term] = math.pi * (term + 1) * sine * p[PER_SQUARE]
        p[SINES + TERMS + term] = (1 - 2 * (term % 2)) * p[SINES + term]
        before, sine = sine, twice_cosine * sine - before


def drift(p: np.ndarray, advantage: Any) -> Any:
    """The difference between two logits is twice that between one of them and their mean."""
    return 2 * advantage


def _without_drift(p: np.ndarray, is_first: bool, time: Any) -> Any:
    """g / a^2, as a factor and an exponent. Lanes may need either series, so both share one exponential."""
    w, u = p[START + is_first], time * p[PER_SQUARE]
    early, per_u, slowest = u < EARLY, 1 / u, -(math.pi**2) / 2 * u
    decay = math.exp(select(early, -2 * (1 - w) * per_u, slowest))
    if_early = (w - (2 - w) * decay) * per_u * math.sqrt(per_u) * p[PER_SQUARE] * (1 / ROOT_2_PI)

    sines = SINES + TERMS * is_first
    if_late, power, step, square = p[sines], 1.0, decay, decay * decay
    for term in range(1, TERMS):  # Term k has decay^(k^2 - 1).
        step *= square
        power *= step
        if_late += p[sines + term] * power
    return select(early, if_early, if_late), select(early, -0.5 * w * w * per_u, slowest)


def density(
    p: np.ndarray, drifts: np.ndarray, offered: np.ndarray, first: int, response: int, time: Any
) -> Any:
    factor, exponent = _without_drift(p, response == first, time)
    towards, distance = drifts[response], p[THRESHOLD] * p[START + (response == first)]
    return factor, exponent + towards * (distance - 0.5 * towards * time)


def _chance(p: np.ndarray, towards: float, is_first: bool) -> float:
    """The probability of ending at one boundary, written so that no drift makes it overflow."""
    threshold, w, speed = p[THRESHOLD], p[START + is_first], max(abs(towards), 1e-12)
    with_the_drift = math.expm1(-2 * speed * threshold * (1 - w)) / math.expm1(-2 * speed * threshold)
    return with_the_drift * math.exp(2 * min(towards, 0.0) * threshold * w)


def chances(p: np.ndarray, drifts: np.ndarray, offered: np.ndarray, first: int, out: np.ndarray) -> None:
    for response in range(len(drifts)):
        out[response] = _chance(p, drifts[response], response == first) if offered[response] else 0.0


def draw(
    p: np.ndarray, drifts: np.ndarray, offered: np.ndarray, first: int, rng: np.random.Generator
) -> tuple[int, float]:
    """An exact draw, by rejection.

    The time is drawn as if the other boundary were not there, and kept with the probability that the path
    did not touch it. That is the ratio of the two densities, which does not depend on the drift.
    """
    response = first
    if rng.random() >= _chance(p, drifts[first], True):
        for other in range(len(drifts)):
            if offered[other] and other != first:
                response = other
    distance = p[THRESHOLD] * p[START + (response == first)]
    while True:
        time = passage_time(distance, abs(drifts[response]), rng)
        factor, exponent = _without_drift(p, response == first, time)
        untouched = factor * math.exp(exponent + distance**2 / (2 * time)) * ROOT_2_PI * time**1.5 / distance
        if rng.random() < untouched:
            return response, time


DIFFUSION = ResponseRule(
    "diffusion",
    parameters=(*PARAMETERS, Shared("bias", 0.05, 0.95, 0.5, prior=(6, 6), free=False)),
    drift=drift,
    density=density,
    chances=chances,
    draw=draw,
    prepare=prepare,
    description=descriptions.DIFFUSION,
    constants=3 + 2 * TERMS,
    options=2,
)
