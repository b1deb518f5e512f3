"""Standard coefficients: people's coefficients, with most of the group's influence taken out.

A person's posterior shifts and shrinks as the group changes. Treating each likelihood as a normal curve says
by how much. Proposals are made in what is left, so a poor approximation costs time but never accuracy.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inducta.fitting.population.model import Group, Population

NARROWEST = 1e-4  # a posterior's variance, as a share of the group's


class Frame(NamedTuple):
    """Under one group, coefficients are `centres` plus `factor` times standard coefficients."""

    centres: np.ndarray
    factor: np.ndarray

    def standard(self, coefficients: np.ndarray) -> np.ndarray:
        return (coefficients - self.centres) @ np.linalg.inv(self.factor).mT

    def coefficients(self, standard: np.ndarray) -> np.ndarray:
        return self.centres + standard @ self.factor.mT


@dataclass(frozen=True)
class Scaling:
    """Takes person i's log-likelihood of w to be ``pulls[i] @ w - w @ information @ w / 2``."""

    information: np.ndarray
    pulls: np.ndarray

    def frame(self, population: Population, group: Group) -> Frame:
        precision = group.spread.precision
        covariance = np.linalg.inv(self.information + precision)
        centres = (self.pulls + population.expected(group.weights) @ precision) @ covariance
        return Frame(centres, np.linalg.cholesky(covariance))


def fit_scaling(population: Population, groups: Group, coefficients: np.ndarray) -> Scaling:
    """The scaling that suits draws of the group and of (people, coefficients), along one first axis."""
    apart = (coefficients - coefficients.mean(axis=0)).reshape(-1, population.size)
    # The information is the posterior's precision less the prior's, in the directions where that is positive.
    white = np.linalg.inv(np.linalg.cholesky(groups.spread.covariance.mean(axis=0)))
    posterior_covariance = apart.T @ apart / len(apart)
    variance_left, axes = np.linalg.eigh(white @ posterior_covariance @ white.T)
    precision_gained = 1 / np.clip(variance_left, NARROWEST, 1) - 1
    information = white.T @ (axes * precision_gained) @ axes.T @ white

    # The pulls move each person's centre to the mean of their draws.
    unpulled = Scaling(information, np.zeros(population.size)).frame(population, groups)
    covariance = (unpulled.factor @ unpulled.factor.mT).mean(axis=0)
    pulls = (coefficients - unpulled.centres).mean(axis=0) @ np.linalg.inv(covariance)
    return Scaling(information, pulls)
