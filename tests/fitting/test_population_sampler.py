"""The sampler against posteriors that are known by other means."""

import numpy as np
import pandas as pd
import pytest
from fitting.gauges import GAUGE, GAUGES, readings
from scipy import stats

import inducta
from inducta.fitting.population import moves
from inducta.fitting.population.model import Group, Population, Spread
from inducta.fitting.population.question import FitWarning
from inducta.fitting.population.regressions import regressions_of
from inducta.fitting.population.sweeps import Stretch
from inducta.fitting.population.tuning import first_tuning
from inducta.fitting.problem import Problem


def agrees(draws, values, log_weights):
    """Whether draws have the mean and SD of weighted values, within the error of 400 effective draws."""
    weights = np.exp(log_weights - log_weights.max())
    mean = np.average(values, weights=weights)
    sd = np.sqrt(np.average((values - mean) ** 2, weights=weights))
    return abs(float(draws.mean()) - mean) < 0.2 * sd and abs(float(draws.std()) / sd - 1) < 0.15


def pair_density(first, second, variance_1, variance_2, covariance):
    """Of two correlated normal residuals."""
    slope = covariance / variance_1
    rest = stats.norm.logpdf(second, slope * first, np.sqrt(variance_2 - slope * covariance))
    return stats.norm.logpdf(first, 0, np.sqrt(variance_1)) + rest


def test_a_paired_fit_matches_the_prior_weighted_by_the_exact_likelihood():
    random, noise = np.random.default_rng(0), 0.4
    first, second = np.array([[-0.9, -0.2, 0.1, 0.8, 1.1, 0.3], [-0.6, 0.4, 0.2, 1.3, 1.0, np.nan]])
    visits = [readings(first[:, None], noise, visit=1), readings(second[:5, None], noise, visit=2)]
    fit = inducta.fit(GAUGE, pd.concat(visits), "hierarchical", by="visit", jobs=1)
    mean, sd = random.normal(size=(2, 200_000, 1)), random.gamma(2, 1 / 3, (2, 200_000, 1))
    r = random.uniform(-1, 1, (200_000, 1))
    variance = sd**2 + noise**2
    each = pair_density(first - mean[0], second - mean[1], *variance, r * sd[0] * sd[1])
    each[:, 5] = stats.norm.logpdf(first[5], mean[0], np.sqrt(variance[0]))[:, 0]
    logs, draws = each.sum(axis=1), fit.posterior()
    for visit in (0, 1):
        assert agrees(draws["a_group_probit_mean"][..., visit], mean[visit, :, 0], logs)
        assert agrees(draws["a_group_probit_sd"][..., visit], sd[visit, :, 0], logs)
    assert agrees(draws["a_reliability"].sel(visit="1", a_retest="2"), r[:, 0], logs)
    given_the_others = np.log(np.exp(logs).sum() / np.exp(logs[:, None] - each).sum(axis=0))
    evidence = fit.scores.groupby("participant")["log_evidence"].sum()
    assert evidence.to_numpy() == pytest.approx(given_the_others, abs=0.3)
    assert fit.diagnostics["r_hat"].max() < 1.01
    assert fit.diagnostics["effective_draws"].min() >= 400


def test_effects_between_and_within_people_match_the_exact_posterior():
    random, noise = np.random.default_rng(1), 0.5
    age = np.array([20, 25, 30, 40, 50, 45.0])
    off, on = np.array([[-0.8, -0.1, -0.3, 0.5, 0.6, 0.0], [-0.1, 0.1, 0.6, 0.7, 1.6, 0.9]])
    data = pd.concat([readings(y[:, None], noise, age=age, dose=dose) for y, dose in ((off, 0), (on, 10))])
    draws = inducta.fit(GAUGE, data, "hierarchical", formula="a ~ age + dose", jobs=1).posterior()
    # A term's weight is standard normal for a change of two standard deviations.
    mean, by_age, by_dose = (
        random.normal(size=(3, 200_000, 1)) / np.array([1, 2 * age.std(), 10])[:, None, None]
    )
    sd, slope_sd = random.gamma(2, 1 / 3, (2, 200_000, 1))
    left = (off + on) / 2 - mean - by_age * (age - age.mean()), on - off - 10 * by_dose
    covariance = random.uniform(-1, 1, sd.shape) * sd * slope_sd
    logs = pair_density(*left, sd**2 + noise**2 / 2, slope_sd**2 + 2 * noise**2, covariance).sum(axis=1)
    assert agrees(draws["a_effect"].sel(a_term="age"), by_age[:, 0], logs)
    assert agrees(draws["a_effect"].sel(a_term="dose"), by_dose[:, 0], logs)
    assert agrees(draws["a_slope_sd"], slope_sd[:, 0] / 10, logs)
    assert agrees(draws["a_group_probit_mean"], mean[:, 0], logs)


@pytest.mark.parametrize("together", [False, True])
def test_each_kind_of_move_keeps_the_prior_where_data_say_nothing(together):
    visits = pd.concat([readings(np.zeros((2, 2)), 1e6, visit=visit) for visit in (0, 1)])
    problem, random = Problem(GAUGES, GAUGES.bind(visits), 0), np.random.default_rng(2)
    visit = problem.scorer.table["visit"].to_numpy()
    regressions = regressions_of(problem, problem.scorer.table[[]], [], {"0": visit == 0, "1": visit == 1})
    population = Population(problem, regressions, correlated=True)
    coefficients = random.normal(size=(4, 2, 4))
    group = Group(np.zeros((4, 4)), Spread(np.tile(np.eye(4), (4, 1, 1))))
    state = moves.State(group, coefficients, moves.scored(population.likelihood, coefficients))
    tuning = first_tuning(population, state)
    if together:
        uninformed, found = type(tuning.scaling)(np.zeros((4, 4)), np.zeros(4)), []
        for stride in np.tile(np.eye(14)[4:], (150, 1)):
            state = moves.move_together(
                population, population.likelihood, state, uninformed, 0.6 * stride, random
            )
            found.append(population.flatten(state.group))
        flat = np.array(found)
    else:
        flat = Stretch(population, state, tuning, 1000, 1, random, 1).run()["groups"]
    spread = population.unflatten(np.concatenate(flat[100:])).spread
    correlations = (spread.covariance / spread.sd[:, None] / spread.sd[..., None])[:, *np.triu_indices(4, 1)]
    assert stats.kstest(correlations.ravel(), stats.uniform(-1, 2).cdf).statistic < 0.06
    assert stats.kstest(spread.sd.ravel(), stats.gamma(2, scale=1 / 3).cdf).statistic < 0.08


def test_a_run_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(moves, "move_weights", lambda population, state, *others: state)
    monkeypatch.setattr(moves, "move_together", lambda population, score, state, *others: state)
    with pytest.warns(FitWarning, match="did not converge in 1,000 sweeps.*results for a"):
        fit = inducta.fit(GAUGE, readings([[0.0], [1.0], [0.5]], 0.3), "hierarchical", sweeps=1000, jobs=1)
    assert fit.diagnostics["r_hat"].max() > 1.01
