"""A group prior learned from the data.

On the probit scale, person i's parameter is x_i ~ Normal(μ, σ²). With m and s the mean and standard
deviation of the model's own prior on that scale, μ ~ Normal(m, s²) and σ ~ Gamma(shape 2, scale s / 3).

Each person's likelihood is represented by posterior draws under a working prior, so Gibbs sampling of
(x, μ, σ) needs no further model evaluations. The working prior is then moved to the group's predictive
distribution and the people are sampled again, which puts their draws where the final posterior lies.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from inducta.errors import InputError
from inducta.fitting.problem import Problem
from inducta.fitting.runner import Outcome, Runner, gather, succeeded
from inducta.fitting.sampling import DRAWS, log_sum, sample
from inducta.fitting.space import GroupPrior, generator, probit_moments

PASSES = 3
CHAINS = 4
WARM_UP = 200
THINNING = 5
BLOCK = 100  # between kept sweeps a person moves only within a block of their draws, which is cheaper
WIDENING = 1.2  # a working prior must be wider than the priors that it stands in for


@dataclass(frozen=True)
class Group:
    """Posterior draws of μ and σ, each of shape (draws, free parameters), one chain after another."""

    mean: np.ndarray
    sd: np.ndarray

    def predictive(self, widening: float = 1.0) -> GroupPrior:
        """The distribution of a new member's parameters."""
        variance = self.mean.var(axis=0) + (self.sd**2).mean(axis=0)
        return GroupPrior(self.mean.mean(axis=0), widening * np.sqrt(variance))


def learn_group(
    problem: Problem, guesses: np.ndarray, runner: Runner, label: str
) -> tuple[Group, list[Outcome]]:
    """The group's posterior, and each person's as `sampling.sample` gives it.

    A person's evidence is the probability of their data given everyone else's, so that no one's data
    count twice.
    """
    size = problem.space.size
    for done in range(1, PASSES + 1):
        title = f"{label}: learning the group prior, pass {done} of {PASSES}"
        outcomes = runner.run(title, partial(sample), problem, guesses, np.isfinite(guesses).all(axis=1))
        members = sorted(np.flatnonzero(succeeded(outcomes)), key=problem.scorer.participants.__getitem__)
        if len(members) < 2:
            cause = next((f" ({outcome})" for outcome in outcomes if isinstance(outcome, str)), "")
            raise InputError(
                f"A hierarchical fit of {label} needs at least 2 people who can be fitted{cause}."
            )
        points = gather(outcomes, "draws", (DRAWS, size))[members]
        group, chosen, log_ratios = _gibbs(problem, points, CHAINS if done == PASSES else 1)
        problem = replace(problem, learned=group.predictive(WIDENING))
    for person, draws, picks, log_ratio in zip(members, points, chosen, log_ratios, strict=True):
        found = outcomes[person]
        assert not isinstance(found, str)
        repeats = np.unique(draws[picks, 0], return_counts=True)[1]
        outcomes[person] = {
            "draws": draws[picks],
            "log_evidence": found["log_evidence"] + log_ratio,
            "effective": np.minimum(found["effective"], DRAWS**2 / (repeats**2).sum()),
        }
    return group, outcomes


def _gibbs(problem: Problem, points: np.ndarray, chains: int) -> tuple[Group, np.ndarray, np.ndarray]:
    """Draws of the group; the point that each person held at each; and their log evidence ratios."""
    people, count, size = points.shape
    random = generator(problem.seed, "group")
    centre, spread = probit_moments(problem.space.prior, size)
    grid = np.geomspace(0.01, 6, 400)[:, None] * spread
    grid_prior = 2 * np.log(grid) - 3 * grid / spread  # the gamma density, times a cell's width
    features = np.concatenate(
        [points**2, points, problem.prior.log_probit_density(points)[..., None]], axis=2
    )
    features = features.reshape(people, -1, BLOCK, 2 * size + 1).swapaxes(2, 3).astype(np.float32, order="C")
    everyone = np.arange(people)
    kept = []
    for _ in range(chains):
        picks = np.asarray(random.integers(count, size=people))
        sd = spread
        for sweep in range(WARM_UP + THINNING * DRAWS // CHAINS):
            held = points[everyone, picks]
            precision = 1 / spread**2 + people / sd**2
            mean = random.normal((centre / spread**2 + held.sum(axis=0) / sd**2) / precision, precision**-0.5)
            logs = grid_prior - people * np.log(grid) - ((held - mean) ** 2).sum(axis=0) / (2 * grid**2)
            sd = grid[(logs + random.gumbel(size=grid.shape)).argmax(axis=0), np.arange(size)]
            factors = np.concatenate([-0.5 / sd**2, mean / sd**2, [-1.0]], dtype=np.float32)
            if sweep % THINNING:
                block = picks // BLOCK
                picks = block * BLOCK + _choose(factors @ features[everyone, block], random)[0]
                continue
            picks, log_mean = _choose((factors @ features).reshape(people, count), random)
            if sweep >= WARM_UP:
                constant = GroupPrior(mean, sd).log_probit_density(np.zeros(size))
                kept.append((mean, sd, picks, log_mean + constant))
    means, sds, chosen, log_ratios = map(np.array, zip(*kept, strict=True))
    # p(y_i | others) is the harmonic mean of p(y_i | μ, σ) over the posterior given everyone.
    return Group(means, sds), chosen.T, np.log(len(kept)) - log_sum(-log_ratios)


def _choose(logs: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """For each row of log weights, a column drawn in proportion to them, and the log of their mean."""
    top = logs.max(axis=1, keepdims=True)
    totals = np.exp(np.maximum(logs - top, -60)).cumsum(axis=1)
    picks = (totals >= random.random((len(logs), 1), dtype=np.float32) * totals[:, -1:]).argmax(axis=1)
    return picks, np.log(totals[:, -1] / logs.shape[1], dtype=float) + top[:, 0]
