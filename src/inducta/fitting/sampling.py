"""Each person's posterior and model evidence, by adaptive importance sampling on the probit scale.

A mixture of t distributions is fitted to the weighted points so far, round after round (Cappé et al. 2008;
Cornuet et al. 2012). Only points drawn after the mixture is final enter the results.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, ndtr

from inducta.fitting.problem import Problem, Result
from inducta.fitting.space import probit, probit_moments

DRAWS = 1000  # kept for each person
ROUND = 512  # points scored at a time
MAX_ADAPTING, MAX_FINAL = 12, 12  # rounds
ENOUGH = 400  # effective draws at which sampling stops
FREEDOM = 7.0
COMPONENTS = 3


def log_sum(logs: np.ndarray, axis: int = 0) -> np.ndarray:
    """As SciPy's `logsumexp`, whose overhead would dominate on these small arrays."""
    top = np.maximum(logs.max(axis=axis, keepdims=True), -1e300)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(logs - top).sum(axis=axis)) + top.squeeze(axis)


def _normalised(logs: np.ndarray) -> np.ndarray:
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


def effective_size(logs: np.ndarray) -> float:
    return float(1 / (_normalised(logs) ** 2).sum()) if logs.max() > -np.inf else 0.0


@dataclass(frozen=True)
class Mixture:
    """Multivariate t distributions: their shares, centres and the Cholesky factors of their scales."""

    shares: np.ndarray
    centres: np.ndarray
    factors: np.ndarray

    def draw(self, random: np.random.Generator) -> np.ndarray:
        which = random.choice(len(self.shares), ROUND, p=self.shares)
        noise = random.standard_normal((ROUND, self.centres.shape[1]))
        noise /= np.sqrt(random.chisquare(FREEDOM, (ROUND, 1)) / FREEDOM)
        return self.centres[which] + np.einsum("nij,nj->ni", self.factors[which], noise)

    def log_parts(self, x: np.ndarray) -> np.ndarray:
        """Each component's share of the density, of shape (components, points)."""
        size = x.shape[1]
        white = np.linalg.inv(self.factors) @ (x.T - self.centres[:, :, None])
        constant = gammaln((FREEDOM + size) / 2) - gammaln(FREEDOM / 2) - size / 2 * np.log(FREEDOM * np.pi)
        heights = constant + np.log(self.shares) - np.log(self.factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
        return heights[:, None] - (FREEDOM + size) / 2 * np.log1p((white**2).sum(axis=1) / FREEDOM)

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return log_sum(self.log_parts(x))


def fit_mixture(x: np.ndarray, log_weights: np.ndarray, random: np.random.Generator) -> Mixture:
    """A few steps of EM. Weights are tempered until enough points count to estimate a covariance."""
    size = x.shape[1]
    kept = np.argsort(log_weights)[-2 * ROUND :]
    x, log_weights = x[kept], log_weights[kept]
    for _ in range(60):
        if effective_size(log_weights) >= 10 + 4 * size:
            break
        log_weights = 0.7 * log_weights
    weights, effective = _normalised(log_weights), effective_size(log_weights)
    centred = x - weights @ x
    overall = (centred.T * weights) @ centred + 1e-10 * np.eye(size)
    count = int(np.clip(effective // (5 + 3 * size), 1, COMPONENTS))
    seeds = x[random.choice(len(x), count, p=weights)]
    mixture = Mixture(np.full(count, 1 / count), seeds, np.linalg.cholesky(np.array([overall] * count)))
    for _ in range(6 if count > 1 else 1):
        parts = mixture.log_parts(x)
        owned = (np.exp(parts - log_sum(parts)) + 1e-9) * weights
        shares = owned.sum(axis=1)
        centres = owned @ x / shares[:, None]
        apart = x.T - centres[:, :, None]
        scatter = effective * (apart * owned[:, None]) @ apart.transpose(0, 2, 1)
        scales = (scatter + 2 * overall) / (effective * shares + 2)[:, None, None]
        mixture = Mixture(shares / shares.sum(), centres, np.linalg.cholesky(scales))
    return mixture


def sample_person(problem: Problem, person: int, guess: np.ndarray) -> Result:
    size, random = problem.space.size, problem.generator(person, "posterior")

    def log_posterior(x: np.ndarray) -> np.ndarray:
        return problem.log_likelihood(np.array([person]), ndtr(x)[None])[
            0
        ] + problem.prior.log_probit_density(x)

    if not size:
        evidence = log_posterior(np.empty((1, 0)))[0]
        return {"draws": np.empty((DRAWS, 0)), "log_evidence": evidence, "effective": np.array(np.inf)}
    mean, sd = probit_moments(problem.prior, size)
    peak = np.clip(probit(guess), np.minimum(mean - 2 * sd, -2.5), np.maximum(mean + 2 * sd, 2.5))
    factors = np.array([1.0, 0.4, 0.12])[:, None, None] * np.diag(sd)
    proposals = [Mixture(np.array([0.3, 0.4, 0.3]), np.array([mean, peak, peak]), factors)]
    x, heights, proposed = np.empty((0, size)), np.empty(0), np.empty(0)
    for _ in range(MAX_ADAPTING):
        new = proposals[-1].draw(random)
        proposed = np.append(
            np.logaddexp(proposed, proposals[-1].log_density(x)),
            log_sum(np.concatenate([proposal.log_parts(new) for proposal in proposals])),
        )
        x, heights = np.concatenate([x, new]), np.append(heights, log_posterior(new))
        if heights.max() == -np.inf:
            raise ValueError("no parameter values were found that make these data possible")
        proposals.append(fit_mixture(x, heights - proposed, random))
        if effective_size(heights - proposed) >= 40 + 25 * size:
            break
    x, log_weights = np.empty((0, size)), np.empty(0)
    for _ in range(MAX_FINAL):
        new = proposals[-1].draw(random)
        x = np.concatenate([x, new])
        log_weights = np.append(log_weights, log_posterior(new) - proposals[-1].log_density(new))
        if effective_size(log_weights) >= ENOUGH:
            break
    ticks = (np.arange(DRAWS) + random.random()) / DRAWS  # systematic resampling
    chosen = np.searchsorted(np.cumsum(_normalised(log_weights))[:-1], ticks)
    return {
        "draws": x[random.permutation(chosen)],
        "log_evidence": log_sum(log_weights) - np.log(len(x)),
        "effective": np.array(effective_size(log_weights)),
    }


def sample(problem: Problem, guesses: np.ndarray) -> list[Result]:
    """Each person's posterior `draws` on the probit scale, their `effective` number, and `log_evidence`."""
    return [sample_person(problem, person, guess) for person, guess in enumerate(guesses)]
