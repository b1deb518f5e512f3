"""The magnet and the thinning sum against plain vectorised NumPy versions of their formulas.

Each pair must agree before it is timed. Times are the best of several, in processor seconds.
"""

import time
import timeit
from functools import partial

import numpy as np
from scipy import stats
from scipy.special import expit

from inducta.beliefs import MODELS
from inducta.binomial import log_bayes_factor
from inducta.perception import Magnet

NOISE = 4443.0


def plain_mixture(stimuli, means, variances, warping=False):
    """Categories come first: with them last, NumPy is several times slower still."""
    means, variances = means[:, None], variances[:, None]
    total = variances + NOISE
    logs = -0.5 * (stimuli - means) ** 2 / total - 0.5 * np.log(total)
    weights = np.exp(logs - logs.max(axis=0))
    weights /= weights.sum(axis=0)
    targets = (variances * stimuli + NOISE * means) / total
    percept = (weights * targets).sum(axis=0)
    if not warping:
        return percept
    return ((weights * (variances * NOISE / total + targets**2)).sum(axis=0) - percept**2) / NOISE


def plain_logistic(stimuli, means, variances, warping=False):
    """The shortcut for two categories of equal variance."""
    (one, two), total = means, variances[0] + NOISE
    first = 1 / (1 + np.exp((one**2 - two**2) / (2 * total) - (one - two) / total * stimuli))
    if warping:
        return variances[0] / total + NOISE * (one - two) ** 2 / total**2 * first * (1 - first)
    return (variances[0] * stimuli + NOISE * (first * (one - two) + two)) / total


def plain_thinning(table, values):
    prior, retention, noise = values.T[:, :, None, None]
    total = 0
    for k, n, response in table[["k", "n", "response"]].itertuples(index=False):
        s, f = np.arange(k + 1)[:, None], np.arange(n - k + 1)
        weights = stats.binom.pmf(s, k, retention) * stats.binom.pmf(f, n - k, retention)
        misses = (response - expit(prior + log_bayes_factor(s, s + f))) / noise
        total += np.log((weights / (noise * np.sqrt(2 * np.pi)) * np.exp(-0.5 * misses**2)).sum(axis=(1, 2)))
    return total


def race(name, ours, plain, target):
    np.testing.assert_allclose(ours(), plain(), rtol=1e-7, atol=1e-7)
    mine, theirs = (
        min(timeit.repeat(run, timer=time.process_time, number=1, repeat=7)) for run in (ours, plain)
    )
    print(f"{name:<58}{mine * 1e3:8.1f} ms{theirs * 1e3:8.1f} ms{theirs / mine:7.1f}x{target:>7}x")


def main():
    random = np.random.default_rng(0)
    stimuli = random.uniform(-100, 500, 1_000_000)
    print(f"{'':<58}{'Inducta':>11}{'NumPy':>11}{'ratio':>8}{'target':>8}")
    cases = {
        "2 equal categories, logistic shortcut": (plain_logistic, [45, 352], [5873, 5873]),
        "2 unequal categories": (plain_mixture, [45, 352], [3000, 9000]),
        "3 categories": (plain_mixture, [0, 150, 400], [3000, 9000, 5000]),
        "12 categories": (plain_mixture, np.linspace(0, 400, 12), random.uniform(500, 5000, 12)),
    }
    for name, (plain, means, variances) in cases.items():
        magnet = Magnet(means, variances, NOISE)
        for formula in (magnet.percept, magnet.warping):
            reference = partial(
                plain, stimuli, np.array(means), np.array(variances), formula == magnet.warping
            )
            race(f"1,000,000 x {formula.__name__}, {name}", partial(formula, stimuli), reference, 1)
    model = MODELS["thinning"]
    table = model.simulate(model.defaults[None])
    values = random.uniform([-5, 0, 0.05], [1, 1, 0.3], (1000, 3))
    ours = partial(model.bind(table).log_likelihood, np.zeros(len(values), dtype=int), values)
    race("1,000 x thinning likelihood of 8 judgements", ours, partial(plain_thinning, table, values), 2)


if __name__ == "__main__":
    main()
