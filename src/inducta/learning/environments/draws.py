"""Random draws for environments. All use only `random()`, whose stream NumPy keeps stable."""

import math

import numpy as np


def pick(rng: np.random.Generator, count: int) -> int:
    """One of 0, ..., count - 1, uniformly."""
    return int(rng.random() * count)


def shuffle(rng: np.random.Generator, order: np.ndarray) -> None:
    """Fill `order` with 0, 1, ... in a random order."""
    for i in range(len(order)):
        j = pick(rng, i + 1)
        order[i] = order[j]
        order[j] = i


def dealt(rng: np.random.Generator, deck: np.ndarray, place: int) -> int:
    """The stimulus for the trial in this `place`, such that each comes once before any comes again."""
    if place % len(deck) == 0:
        shuffle(rng, deck)
    return deck[place % len(deck)]


def normal(rng: np.random.Generator) -> float:
    """A standard normal number (Box & Muller 1958)."""
    return math.sqrt(-2 * math.log(1 - rng.random())) * math.cos(2 * math.pi * rng.random())


def drifted(rng: np.random.Generator, value: float, step: float, low: float, high: float) -> float:
    """The next point of a Gaussian random walk that is reflected at its bounds."""
    along = (value + step * normal(rng) - low) % (2 * (high - low))
    return low + min(along, 2 * (high - low) - along)
