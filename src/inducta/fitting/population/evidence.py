"""How well the rest of the group predicts each person, and how well a person's trials predict one another."""

from __future__ import annotations

from functools import partial

import numpy as np

from inducta.fitting.population.likelihood import Whitened
from inducta.fitting.population.model import Population, log_determinant
from inducta.fitting.population.moves import CHAINS, scored
from inducta.fitting.population.sampler import KEPT, Draws
from inducta.fitting.runner import Runner, gather
from inducta.fitting.sampling import log_sum
from inducta.fitting.space import generator
from inducta.fitting.validation import cross_validate
from inducta.parallel import spread

FRESH = 7  # points beside each of a person's draws
DRAWS_AT_ONCE = 10


def marginal_likelihoods(population: Population, draws: Draws, runner: Runner, label: str) -> np.ndarray:
    """The log probability of each person's data given each draw of the group: (chain, draw, people).

    Their coefficients are integrated out by importance sampling. Among the points is the person's own draw,
    which makes the estimate's reciprocal unbiased, and leaving a person out needs nothing else.
    """
    stretches = [slice(first, first + DRAWS_AT_ONCE) for first in range(0, KEPT, DRAWS_AT_ONCE)]
    randoms = generator(population.problem.seed, "evidence", label).spawn(len(stretches))
    items = [
        (Draws(draws.groups[:, some], draws.coefficients[:, some], draws.tuning, draws.sweeps), random)
        for some, random in zip(stretches, randoms, strict=True)
    ]
    work, title = partial(_marginal, population), f"Weighing the evidence for {label}"
    return np.hstack(list(spread(work, items, jobs=runner.jobs, cluster=runner.cluster, label=title)))


def _marginal(population: Population, item: tuple[Draws, np.random.Generator]) -> np.ndarray:
    draws, random = item
    mixtures, frame = draws.tuning.mixtures, draws.tuning.scaling.frame(population, draws.groups)
    held = frame.standard(draws.coefficients).reshape(-1, population.people, population.size).swapaxes(0, 1)
    standard = np.hstack([held, mixtures.fresh(FRESH * held.shape[1], random)])
    shape = 1 + FRESH, CHAINS, -1, population.people
    points = frame.coefficients(standard.swapaxes(0, 1).reshape(*shape, population.size))
    proposed = mixtures.log_density(standard).T.reshape(shape) - log_determinant(frame.factor)[..., None]
    joint = scored(population.likelihood, points) + population.log_people(draws.groups, points)
    return log_sum(joint - proposed) - np.log(1 + FRESH)


def given_the_others(marginal: np.ndarray) -> np.ndarray:
    """The log probability of each person's data given everyone else's: the harmonic mean over the draws."""
    flat = np.concatenate(marginal)
    return np.log(len(flat)) - log_sum(-flat)


def held_out(population: Population, draws: Draws, runner: Runner, label: str) -> np.ndarray:
    """Each person's cross-validated log-likelihood, under the distribution of a new person like them."""
    problem, to_probits = population.likelihood.problem, population.likelihood.to_probits
    expected = population.expected(np.concatenate(draws.groups.weights)).swapaxes(0, 1)
    mean = expected.mean(axis=1, keepdims=True)
    doubt = (expected - mean).mT @ (expected - mean) / expected.shape[1]
    factors = np.linalg.cholesky(draws.groups.spread.covariance.mean(axis=(0, 1)) + doubt)
    whitened = Whitened.of(problem, (mean @ to_probits)[:, 0], factors.mT @ to_probits)
    white = (np.concatenate(draws.coefficients).swapaxes(0, 1) - mean) @ np.linalg.inv(factors).mT
    return gather(
        runner.run(f"Cross-validating {label}", partial(cross_validate), whitened, white), "held_out"
    )
