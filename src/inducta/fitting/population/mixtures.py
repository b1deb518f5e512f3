"""A mixture of t distributions for each person, all handled at once.

Points have the shape (people, points, coefficients). They are in single precision, which is twice as fast.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from inducta.fitting.population.model import log_determinant

FREEDOM = 8.0
EM_STEPS = 12
DOUBT = 0.1  # for each of a component's unknowns, the points' overall shape counts as this many points
SHRINK = 0.9  # a t distribution's variance exceeds its scale


@dataclass(frozen=True)
class Mixtures:
    """The components' shares, centres, and the Cholesky factors of their scales."""

    shares: np.ndarray  # (people, components)
    centres: np.ndarray  # (people, components, coefficients)
    factors: np.ndarray  # (people, components, coefficients, coefficients)

    @classmethod
    def single(cls, centres: np.ndarray, factor: np.ndarray) -> Mixtures:
        """One component for each person, with a factor that they share."""
        return cls(np.ones((len(centres), 1)), centres[:, None], np.tile(factor, (len(centres), 1, 1, 1)))

    @classmethod
    def joined(cls, several: Sequence[Mixtures], axis: int) -> Mixtures:
        """Several mixtures' people (axis 0) or components (axis 1) together."""
        fields = [(mixtures.shares, mixtures.centres, mixtures.factors) for mixtures in several]
        return cls(*(np.concatenate(arrays, axis) for arrays in zip(*fields, strict=True)))

    def scaled(self, share: float, width: float = 1.0) -> Mixtures:
        return Mixtures(share * self.shares, self.centres, width * self.factors)

    @cached_property
    def _prepared(self) -> list[np.ndarray]:
        people, _, size = self.centres.shape
        inverses = np.linalg.inv(self.factors)
        constant = gammaln((FREEDOM + size) / 2) - gammaln(FREEDOM / 2) - size / 2 * np.log(FREEDOM * np.pi)
        heights = constant + np.log(self.shares) - log_determinant(self.factors)
        arrays = [
            inverses.reshape(people, -1, size).mT,
            (inverses @ self.centres[..., None]).reshape(people, 1, -1),
            heights.T[..., None],
            self.factors.reshape(people, -1, size).mT,
            self.centres.reshape(-1, size),
        ]
        return [array.astype(np.float32, order="C") for array in arrays]

    def parts(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Squared distances from the centres, and log shares of the density: (components, people, points)."""
        inverses, shifts, heights = self._prepared[:3]
        people, count, size = points.shape
        white = points.astype(np.float32, copy=False) @ inverses
        white -= shifts
        summed = np.eye(len(heights), dtype=np.float32).repeat(size, axis=1)
        distances = (summed @ np.square(white, out=white).reshape(people * count, -1).T).reshape(
            -1, people, count
        )
        return distances, heights - (FREEDOM + size) / 2 * np.log(1 + distances / FREEDOM)

    def log_density(self, points: np.ndarray) -> np.ndarray:
        return total(self.parts(points)[1])

    def fresh(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Independent draws."""
        which = (self.shares.cumsum(axis=1).T[:-1, :, None] < random.random((len(self.shares), count))).sum(
            axis=0
        )
        centres, noise = self._components(which, random)
        width = np.sqrt(FREEDOM / random.chisquare(FREEDOM, which.shape), dtype=np.float32)
        return centres + width[..., None] * noise

    def nearby(self, points: np.ndarray, steps: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A move from each point that leaves the mixture as it is, and is longest if its step is 1.

        A t distribution is a normal one of random width. So draw the component and the width that the point
        came from, and take an autoregressive step within that normal distribution.
        """
        distances, logs = self.parts(points)
        which = choose(logs, random)
        distance = np.take_along_axis(distances, which[None], axis=0)[0]
        width = np.sqrt((FREEDOM + distance) / random.chisquare(FREEDOM + points.shape[-1], which.shape))
        centres, noise = self._components(which, random)
        kept, added = np.sqrt(1 - steps**2, dtype=np.float32), np.multiply(steps, width, dtype=np.float32)
        return centres + kept[..., None] * (points - centres) + added[..., None] * noise

    def _components(self, which: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The centres of the components chosen, and normal noise in their shapes."""
        factors, centres = self._prepared[3:]
        people, components, size = self.centres.shape
        every = random.standard_normal((*which.shape, size), np.float32) @ factors
        noise = every.reshape(-1, size).take(
            components * np.arange(which.size).reshape(which.shape) + which, axis=0
        )
        return centres.take(components * np.arange(people)[:, None] + which, axis=0), noise


def total(logs: np.ndarray) -> np.ndarray:
    """The log of the sum along the first axis, for finite logs."""
    top = logs.max(axis=0)
    return top + np.log(np.exp(logs - top).sum(axis=0))


def choose(logs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Indices along the first axis, drawn in proportion to these log weights."""
    return (logs - np.log(random.standard_exponential(logs.shape))).argmax(axis=0)


def fit_mixtures(
    points: np.ndarray, weights: np.ndarray, components: int, random: np.random.Generator
) -> Mixtures:
    """Fit each person's points by EM. Their weights sum to their effective number.

    The fewer those are, the more each component resembles the whole, and the less correlated the whole is.
    """
    people, count, size = points.shape
    points, weights = points.astype(np.float32), weights.astype(np.float32)
    worth = weights.sum(axis=1)[:, None, None]
    mean = weights[:, None] @ points / worth
    apart = points - mean
    scatter = ((apart * weights[..., None]).mT @ apart).astype(float)
    uncorrelated = (scatter / worth + 1 / worth**2) * np.eye(size)
    overall = ((scatter + size * uncorrelated) / (worth + size))[:, None]
    seeds = apart[:, random.integers(count, size=components)] * (components > 1) / 2
    factors = np.linalg.cholesky(overall).repeat(components, axis=1)
    mixtures = Mixtures(np.full((people, components), 1 / components), seeds, factors)
    doubt, columns = DOUBT * size * (size + 3) / 2, apart.mT.copy()
    for _ in range(EM_STEPS if components > 1 else 0):
        logs = mixtures.parts(apart)[1]
        owned = (np.exp(logs - total(logs)) * weights).swapaxes(0, 1)
        totals = owned.sum(axis=2, keepdims=True, dtype=float) + doubt
        centres = owned @ apart / totals
        moments = ((columns[:, None] * owned[:, :, None]) @ apart[:, None] + doubt * overall) / totals[
            ..., None
        ]
        factors = np.linalg.cholesky(SHRINK * (moments - centres[..., None] * centres[..., None, :]))
        mixtures = Mixtures(totals[..., 0] / totals.sum(axis=1), centres, factors)
    return Mixtures(mixtures.shares, mean + mixtures.centres, mixtures.factors)
