"""The parameters that a fit estimates, as a unit cube, and the priors over them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
from scipy.special import betaincinv, betaln, ndtr, ndtri

from inducta.fitting.model import Model
from inducta.fitting.parameters import Parameter

EDGE = 1e-12  # how near a bound a density is evaluated


def generator(seed: int, *names: object) -> np.random.Generator:
    """Random numbers of their own for each participant and purpose, whoever else is being fitted."""
    digest = sha256("\0".join(map(str, (seed, *names))).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:16]))


def probit(unit: np.ndarray) -> np.ndarray:
    return ndtri(np.clip(unit, EDGE, 1 - EDGE))


class Space:
    """A model's free parameters, each scaled to [0, 1]. A whole number owns an equal slice of it."""

    def __init__(self, model: Model | Sequence[Parameter], inert: Collection[str] = ()) -> None:
        parameters = model.parameters if isinstance(model, Model) else model
        self.columns = [i for i, p in enumerate(parameters) if p.free and p.name not in inert]
        free = [parameters[column] for column in self.columns]
        self.names = [p.name for p in free]
        self.size = len(free)
        self.defaults = np.array([p.default for p in parameters], dtype=float)
        self.integer = np.array([p.integer for p in free], dtype=bool)
        self.lower = np.array([np.ceil(p.lower) if p.integer else p.lower for p in free], dtype=float)
        self.upper = np.array([np.floor(p.upper) if p.integer else p.upper for p in free], dtype=float)
        self.width = self.upper - self.lower + self.integer
        self.prior = BetaPrior(*np.array([p.prior for p in free], dtype=float).reshape(-1, 2).T)

    def natural(self, unit: np.ndarray, which: int | slice = slice(None)) -> np.ndarray:
        """The free parameters' values at points of the cube; or those of one, given points of its own."""
        values = self.lower[which] + unit * self.width[which]
        if self.integer.any():
            values = np.where(self.integer[which], np.floor(values), values)
        return np.minimum(values, self.upper[which])

    def values(self, unit: np.ndarray) -> np.ndarray:
        """Every parameter's value at points of the cube, as a scorer takes them."""
        values = np.empty((*unit.shape[:-1], len(self.defaults)))
        values[...] = self.defaults
        values[..., self.columns] = self.natural(unit)
        return values

    def unit(self, values: np.ndarray) -> np.ndarray:
        """The inverse of `values`; a whole number goes to the middle of its slice."""
        free = np.clip(values[..., self.columns], self.lower, self.upper)
        return (free - self.lower + self.integer / 2) / self.width


@dataclass(frozen=True)
class BetaPrior:
    """The prior that a model declares: independent beta distributions on the cube."""

    a: np.ndarray
    b: np.ndarray

    def quantile(self, probability: np.ndarray) -> np.ndarray:
        unit = np.array(probability, dtype=float)
        shaped = (self.a != 1) | (self.b != 1)
        unit[..., shaped] = betaincinv(self.a[shaped], self.b[shaped], unit[..., shaped])
        return unit

    def log_density(self, unit: np.ndarray) -> np.ndarray:
        unit = np.clip(unit, EDGE, 1 - EDGE)
        terms = (self.a - 1) * np.log(unit) + (self.b - 1) * np.log1p(-unit) - betaln(self.a, self.b)
        return terms.sum(axis=-1)

    def log_probit_density(self, x: np.ndarray) -> np.ndarray:
        """The density of x = Φ⁻¹(unit), which vanishes at the bounds."""
        return self.log_density(ndtr(x)) + log_normal(x, 0.0, 1.0)


def probit_moments(prior: BetaPrior, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation of each of `size` parameters under a prior, on the probit scale."""
    x = probit(prior.quantile(evenly(size)))
    return x.mean(axis=0), x.std(axis=0)


def evenly(size: int, count: int = 200) -> np.ndarray:
    """Evenly spaced probabilities in each of `size` columns, for averages over a prior."""
    return np.tile((np.arange(count)[:, None] + 0.5) / count, size)


def log_normal(x: np.ndarray, mean: np.ndarray | float, sd: np.ndarray | float) -> np.ndarray:
    return (-0.5 * ((x - mean) / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi))).sum(axis=-1)
