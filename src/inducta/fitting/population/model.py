"""The hierarchical model: its priors and its densities.

Person i's coefficients are Normal(expected_i, Σ), on the probit scale. With m and s the mean and standard
deviation of a parameter's own prior there, its intercept's weight is Normal(m, s²), a term's weight is
Normal(0, s²), and each coefficient's standard deviation is Gamma(shape 2, scale s / 3). Coefficients in one
*block* are correlated, each pair with a uniform prior (Barnard, McCulloch & Meng 2000).

Arrays may have any leading axes, such as chains, before those that a docstring names.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from inducta.fitting.population.likelihood import Likelihood
from inducta.fitting.population.regressions import Regressions
from inducta.fitting.problem import Problem
from inducta.fitting.space import probit_moments

SD_SHAPE, SD_RATE = 2.0, 3.0

Score = Callable[[np.ndarray], np.ndarray]  # a `Likelihood`, or the same on several cores


@dataclass(frozen=True)
class Spread:
    """The covariance Σ of people's coefficients, by its Cholesky factor."""

    factor: np.ndarray

    @cached_property
    def inverse(self) -> np.ndarray:
        return np.linalg.inv(self.factor)

    @cached_property
    def precision(self) -> np.ndarray:
        return self.inverse.mT @ self.inverse

    @property
    def covariance(self) -> np.ndarray:
        return self.factor @ self.factor.mT

    @property
    def sd(self) -> np.ndarray:
        return np.sqrt(squared_length(self.factor))


@dataclass(frozen=True)
class Group:
    """The group's `weights` and `spread`."""

    weights: np.ndarray
    spread: Spread

    def __getitem__(self, index: Any) -> Group:
        return Group(self.weights[index], Spread(self.spread.factor[index]))


def diagonal(matrices: np.ndarray) -> np.ndarray:
    return matrices.diagonal(axis1=-2, axis2=-1)


def log_determinant(factor: np.ndarray) -> np.ndarray:
    """Of a triangular matrix."""
    return np.log(diagonal(factor)).sum(axis=-1)


def squared_length(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", vectors, vectors)


def _links(regressions: Regressions) -> tuple[list[int], list[int], np.ndarray]:
    """Each link's coefficient and weight, and the loadings by (people, links)."""
    linked_coefficients, linked_weights, loadings = [], [], []
    for regression, coefficients, weights in regressions.spans:
        for row, column in np.argwhere(regression.between.any(axis=0)):
            linked_coefficients.append(coefficients.start + row)
            linked_weights.append(weights.start + column)
            loadings.append(regression.between[:, row, column])
    return linked_coefficients, linked_weights, np.array(loadings).T


class Population:
    """The hierarchical model of a problem's people. With `correlated`, all coefficients form one block.

    Attributes
    ----------
    people, size
        How many people there are, and how many coefficients each has.
    loadings, link_weight, link_coefficient
        A *link* says that one weight, times each person's loading, adds to one expected coefficient.
        The last two mark each link's weight and coefficient with a 1.
    parameter
        The parameter that each coefficient belongs to.
    weight_mean, weight_sd, sd_rate
        The normal prior of each weight, and the rate of each standard deviation's gamma prior.
    same_block, lower
        Which pairs of coefficients may be correlated, and so which entries of Σ's factor can be other than 0.
    freedom
        The degrees of freedom of each coefficient's block: one more than its size makes correlations uniform.
    """

    def __init__(self, problem: Problem, regressions: Regressions, correlated: bool = False) -> None:
        self.problem, self.regressions = problem, regressions
        self.space, self.correlated = problem.space, correlated
        self.likelihood = Likelihood.of(problem, regressions)
        self.people, self.size, _ = self.likelihood.to_probits.shape
        self.identity = np.eye(self.size)

        centre, scale = probit_moments(self.space.prior, self.space.size)
        self.parameter = np.empty(self.size, dtype=int)
        weight_count = regressions.spans[-1].weights.stop
        self.weight_mean, self.weight_sd = np.zeros(weight_count), np.zeros(weight_count)
        for regression, coefficients, weights in regressions.spans:
            self.parameter[coefficients] = regression.parameter
            self.weight_mean[weights.start] = centre[regression.parameter]  # the intercept's
            self.weight_sd[weights] = scale[regression.parameter]
        self.sd_rate = SD_RATE / scale[self.parameter]

        linked_coefficients, linked_weights, self.loadings = _links(regressions)
        self.link_coefficient = self.identity[linked_coefficients]
        self.link_weight = np.eye(weight_count)[linked_weights]

        self.same_block = (self.parameter[:, None] == self.parameter) | correlated
        self.lower = np.tril(self.same_block)
        self.freedom = self.same_block.sum(axis=1) + 1.0
        self._on_diagonal = self.identity[self.lower] == 1

    def expected(self, weights: np.ndarray) -> np.ndarray:
        """The coefficients that the terms predict: (people, coefficients)."""
        by_link = weights @ self.link_weight.T
        return self.loadings @ (by_link[..., None] * self.link_coefficient)

    def whitened(self, group: Group, coefficients: np.ndarray) -> np.ndarray:
        """People's coefficients as numbers that are standard normal and independent, given the group."""
        return (coefficients - self.expected(group.weights)) @ group.spread.inverse.mT

    def log_people(self, group: Group, coefficients: np.ndarray) -> np.ndarray:
        """The density of each person's coefficients given the group."""
        constant = log_determinant(group.spread.factor) + self.size / 2 * np.log(2 * np.pi)
        return -squared_length(self.whitened(group, coefficients)) / 2 - constant[..., None]

    def log_sd_prior(self, spread: Spread) -> np.ndarray:
        """The prior of each standard deviation's logarithm."""
        sd = spread.sd
        return SD_SHAPE * np.log(sd) - self.sd_rate * sd

    def log_prior(self, group: Group) -> np.ndarray:
        """The prior density of `flatten(group)`, but for a constant.

        That of a block's k by k covariance is |Σ|^-(k+1) times, for each coefficient j, (Σ⁻¹)_jj^-(k+1)/2
        and the prior of log σ_j. In the Jacobian, a diagonal entry of the factor stands once for each entry
        of its column, and once more for its logarithm.
        """
        logs = np.log(diagonal(group.spread.factor))
        wishart = -self.freedom * (2 * logs + np.log(diagonal(group.spread.precision)) / 2)
        jacobian = (self.lower.sum(axis=0) + 1) * logs
        weights = -squared_length((group.weights - self.weight_mean) / self.weight_sd) / 2
        return weights + (wishart + self.log_sd_prior(group.spread) + jacobian).sum(axis=-1)

    def flatten(self, group: Group) -> np.ndarray:
        """The group as unbounded numbers: the weights, then the factor with a log diagonal."""
        entries = group.spread.factor[..., self.lower]
        np.log(entries, out=entries, where=self._on_diagonal)
        return np.concatenate([group.weights, entries], axis=-1)

    def unflatten(self, flat: np.ndarray) -> Group:
        weights, entries = np.split(flat, [len(self.weight_mean)], axis=-1)
        factor = np.zeros((*flat.shape[:-1], self.size, self.size))
        factor[..., self.lower] = np.where(self._on_diagonal, np.exp(entries), entries)
        return Group(weights, Spread(factor))
