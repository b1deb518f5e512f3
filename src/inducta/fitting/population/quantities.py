"""The numbers that describe a population, draw by draw, and whether they have converged."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from inducta.fitting.population.model import Group, Population
from inducta.fitting.space import evenly, probit

ENOUGH, R_HAT = 400, 1.01


class Quantity(NamedTuple):
    """One number's draws, by (chain, draw).

    Attributes
    ----------
    other
        The term of an "effect" or a "slope_sd", the second parameter of a "correlation", or the second
        level of a "reliability" or a "contrast".
    """

    statistic: str
    parameter: str
    level: str
    draws: np.ndarray
    other: str = ""


def sampled(population: Population, groups: Group) -> list[Quantity]:
    """The quantities on the probit scale."""
    regressions, names, found = population.regressions, population.space.names, []
    sd = groups.spread.sd
    for regression, coefficients, weights in regressions.spans:
        own = names[regression.parameter], regressions.levels[regression.level]
        found.append(Quantity("probit_mean", *own, groups.weights[..., weights.start]))
        found.append(Quantity("probit_sd", *own, sd[..., coefficients.start]))
        effects = groups.weights[..., weights][..., 1:] @ regression.to_effects.T
        found += [Quantity("effect", *own, effects[..., i], term) for i, term in enumerate(regression.terms)]
        slopes = regression.to_slopes @ groups.spread.factor[..., coefficients, :][..., 1:, :]
        spreads = np.linalg.norm(slopes, axis=-1)
        found += [
            Quantity("slope_sd", *own, spreads[..., i], term) for i, term in enumerate(regression.varying)
        ]
    correlations = groups.spread.covariance / sd[..., None] / sd[..., None, :]
    for (a, first, _), (b, second, _) in combinations(regressions.spans, 2):
        own = names[a.parameter], regressions.levels[a.level]
        draws = correlations[..., first.start, second.start]
        if a.parameter == b.parameter and (a.members & b.members).sum() > 1:
            found.append(Quantity("reliability", *own, draws, regressions.levels[b.level]))
        elif a.level == b.level and population.correlated:
            found.append(Quantity("correlation", *own, draws, names[b.parameter]))
    return found


def derived(population: Population, groups: Group) -> list[Quantity]:
    """The group's mean, median and SD in the parameters' own units, and the contrasts between its levels."""
    regressions, space, found = population.regressions, population.space, []
    sd, quantiles = groups.spread.sd, probit(evenly(1))[..., None]
    for regression, coefficients, weights in regressions.spans:
        own = space.names[regression.parameter], regressions.levels[regression.level]
        mean = groups.weights[..., weights.start]
        members = space.natural(ndtr(mean + sd[..., coefficients.start] * quantiles), regression.parameter)
        found.append(Quantity("mean", *own, members.mean(axis=0)))
        found.append(Quantity("median", *own, space.natural(ndtr(mean), regression.parameter)))
        found.append(Quantity("sd", *own, members.std(axis=0)))
    return found + contrasts(found)


def contrasts(quantities: Sequence[Quantity]) -> list[Quantity]:
    """The differences between each parameter's means, for each pair of levels."""
    means = [quantity for quantity in quantities if quantity.statistic == "mean"]
    return [
        Quantity("contrast", a.parameter, a.level, a.draws - b.draws, b.level)
        for a, b in combinations(means, 2)
        if a.parameter == b.parameter
    ]


def diagnose(quantities: Sequence[Quantity]) -> tuple[np.ndarray, np.ndarray]:
    """Each quantity's bulk effective number of draws and rank-normalised R-hat (Vehtari et al. 2021)."""
    from arviz_stats.base import array_stats

    draws = np.array([quantity.draws for quantity in quantities])
    with np.errstate(all="ignore"):  # A whole number's median may never change.
        effective, r_hat = array_stats.ess(draws), array_stats.rhat(draws)
    return np.nan_to_num(effective, nan=draws[0].size), np.nan_to_num(r_hat, nan=1)
