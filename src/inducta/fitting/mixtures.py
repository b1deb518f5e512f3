"""A mixture of t distributions for each person, all handled at once.

Points have the shape (people, points, coefficients). They are in single precision, which is twice as fast.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import chdtri, gammaln, ndtr, ndtri

FREEDOM = 8.0
EM_STEPS = 12
DOUBT = 0.1  # for each of a component's unknowns, the points' overall shape counts as this many points
SHRINK = 0.9  # a t distribution's variance exceeds its scale
_TINY = 1e-12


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

    def of(self, people: np.ndarray | list[int]) -> Mixtures:
        return Mixtures(self.shares[people], self.centres[people], self.factors[people])

    def scaled(self, share: float, width: float = 1.0) -> Mixtures:
        return Mixtures(share * self.shares, self.centres, width * self.factors)

    @cached_property
    def _prepared(self) -> list[np.ndarray]:
        people, _, size = self.centres.shape
        inverses = np.linalg.inv(self.factors)
        constant = gammaln((FREEDOM + size) / 2) - gammaln(FREEDOM / 2) - size / 2 * np.log(FREEDOM * np.pi)
        heights = constant + np.log(self.shares) - np.log(self.factors.diagonal(axis1=2, axis2=3)).sum(axis=2)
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
        size = points.shape[2]
        white = points.astype(np.float32, copy=False) @ inverses
        white -= shifts
        summed = np.eye(len(heights), dtype=np.float32).repeat(size, axis=1)
        distances = np.ascontiguousarray((summed @ np.square(white, out=white).mT).swapaxes(0, 1))
        return distances, heights - (FREEDOM + size) / 2 * np.log(1 + distances / FREEDOM)

    def log_density(self, points: np.ndarray) -> np.ndarray:
        return total(self.parts(points)[1])

    def fresh(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Independent draws."""
        which = self._picked(random.random((len(self.shares), count)))
        centres, noise = self._components(which, self._normal(which, random))
        width = np.sqrt(FREEDOM / random.chisquare(FREEDOM, which.shape), dtype=np.float32)
        return centres + width[..., None] * noise

    def evenly(self, count: int, randoms: Sequence[np.random.Generator]) -> np.ndarray:
        """Draws that cover each person's mixture more evenly than independent ones, in double precision.

        They come from a lattice in the unit cube, which each person's generator shifts at random. So an
        average over them is still unbiased, and has a smaller error (Cranley & Patterson 1976).
        """
        lattice = _lattice(count, self.centres.shape[2] + 2)
        uniform = lattice + np.array([random.random(lattice.shape[1]) for random in randoms])[:, None]
        uniform -= uniform >= 1
        normal = ndtri(uniform[..., 1:].clip(_TINY))
        centres, noise = self._components(self._picked(uniform[..., 0]), normal[..., 1:].astype(np.float32))
        return centres + np.interp(normal[..., :1], *_widths()) * noise

    def nearby(self, points: np.ndarray, steps: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A move from each point that leaves the mixture as it is, and is longest if its step is 1.

        A t distribution is a normal one of random width. So draw the component and the width that the point
        came from, and take an autoregressive step within that normal distribution.
        """
        distances, logs = self.parts(points)
        which = choose(logs, random)
        distance = np.take_along_axis(distances, which[None], axis=0)[0]
        width = np.sqrt((FREEDOM + distance) / random.chisquare(FREEDOM + points.shape[-1], which.shape))
        centres, noise = self._components(which, self._normal(which, random))
        kept, added = np.sqrt(1 - steps**2, dtype=np.float32), np.multiply(steps, width, dtype=np.float32)
        return centres + kept[..., None] * (points - centres) + added[..., None] * noise

    def _picked(self, uniform: np.ndarray) -> np.ndarray:
        """The component to which each uniform number falls."""
        return (self.shares.cumsum(axis=1).T[:-1, :, None] < uniform).sum(axis=0)

    def _normal(self, which: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return random.standard_normal((*which.shape, self.centres.shape[2]), np.float32)

    def _components(self, which: np.ndarray, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centres of the components chosen, and the standard `normal` noise in their shapes."""
        factors, centres = self._prepared[3:]
        people, components, size = self.centres.shape
        every = normal @ factors
        noise = every.reshape(-1, size).take(
            components * np.arange(which.size).reshape(which.shape) + which, axis=0
        )
        return centres.take(components * np.arange(people)[:, None] + which, axis=0), noise


@cache
def _lattice(count: int, size: int) -> np.ndarray:
    """Richtmyer's points in the unit cube: multiples of the square roots of the primes, modulo 1."""
    primes = (n for n in itertools.count(2) if all(n % divisor for divisor in range(2, n)))
    steps = [1 / count, *np.sqrt(list(itertools.islice(primes, size - 1)))]
    return np.outer(np.arange(count), steps) % 1


@cache
def _widths() -> tuple[np.ndarray, np.ndarray]:
    """A t distribution is a normal one of random width. This is that width at each normal quantile."""
    quantiles = np.linspace(-7, 7, 1401)
    return quantiles, np.sqrt(FREEDOM / chdtri(FREEDOM, ndtr(quantiles)))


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
