"""The time that noisy evidence, with a variance of 1 a second, takes to travel some distance."""

import math

import numpy as np

from inducta.learning.environments.draws import normal

ROOT_2_PI = math.sqrt(2 * math.pi)


def passage_time(distance: float, drift: float, rng: np.random.Generator) -> float:
    """A draw by the method of Michael, Schucany & Haas (1976), arranged so that the drift may be 0."""
    square, pull = normal(rng) ** 2, distance * drift
    early = 2 * distance**2 / (2 * pull + square + math.sqrt(square * (square + 4 * pull)))
    if rng.random() * (distance + drift * early) <= distance:
        return early
    return (distance / drift) ** 2 / early
