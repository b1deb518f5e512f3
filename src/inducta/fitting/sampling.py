"""Each person's posterior and model evidence, by adaptive importance sampling on the probit scale.

A mixture of t distributions is fitted to the weighted points so far, round after round (Cappé et al. 2008;
Cornuet et al. 2012). Only points drawn after the mixture is final enter the results. Many people are sampled
at once, each with random numbers of their own: arrays have the shape (people, points, parameters).
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from inducta.fitting.mixtures import Mixtures, fit_mixtures
from inducta.fitting.problem import Problem, Result
from inducta.fitting.space import generator, probit, probit_moments

DRAWS = 1000  # kept for each person
MOST_POINTS = 6144  # for each person, while adapting and again afterwards
ENOUGH = 400  # effective draws at which sampling stops
COMPONENTS = 3
COOLING = 0.7  # the factor by which log weights are tempered, until enough points count

Randoms = Sequence[np.random.Generator]


def round_size(parameters: int) -> int:
    """How many points are scored at a time for each person."""
    return min(64 * (parameters + 1), 512)


def log_sum(logs: np.ndarray, axis: int = 0) -> np.ndarray:
    """As SciPy's `logsumexp`, whose overhead would dominate on these small arrays."""
    top = np.maximum(logs.max(axis=axis, keepdims=True), -1e300)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(logs - top).sum(axis=axis)) + top.squeeze(axis)


def effective_size(log_weights: np.ndarray) -> np.ndarray:
    """How many equally weighted points the last axis is worth (Kish 1965); 0 if all are impossible."""
    weights = _relative(log_weights)
    return weights.sum(axis=-1) ** 2 / np.maximum((weights**2).sum(axis=-1), 1)


def _relative(log_weights: np.ndarray) -> np.ndarray:
    """The weights, as shares of the greatest on the last axis."""
    return np.exp(log_weights - np.maximum(log_weights.max(axis=-1, keepdims=True), -1e300))


def _resampled(log_weights: np.ndarray, count: int, offset: float = 0.5) -> np.ndarray:
    """Indices of one person's points, drawn systematically by weight."""
    running = _relative(log_weights).cumsum()
    return np.searchsorted(running[:-1], (np.arange(count) + offset) / count * running[-1])


def fit_proposals(x: np.ndarray, log_weights: np.ndarray) -> Mixtures:
    """A mixture for each person's points. Weights are tempered until they can give a covariance."""
    size, log_weights = x.shape[2], log_weights.copy()
    for _ in range(60):
        if not (uneven := effective_size(log_weights) < 10 + 4 * size).any():
            break
        log_weights[uneven] *= COOLING
    count = round_size(size)
    points = np.array([own[_resampled(logs, count)] for own, logs in zip(x, log_weights, strict=True)])
    worth = np.minimum(effective_size(log_weights), count)[:, None].repeat(count, axis=1) / count
    return fit_mixtures(points, worth, COMPONENTS, generator(0, "components"))


def _log_posterior(problem: Problem, people: np.ndarray, x: np.ndarray) -> np.ndarray:
    return problem.log_likelihood(people, ndtr(x)) + problem.prior.log_probit_density(x)


def _first_proposals(problem: Problem, guesses: np.ndarray) -> Mixtures:
    """The prior, and two narrower distributions round each person's guess."""
    mean, sd = probit_moments(problem.prior, problem.space.size)
    peaks = np.clip(probit(guesses), np.minimum(mean - 2 * sd, -2.5), np.maximum(mean + 2 * sd, 2.5))
    prior, near = (
        Mixtures.single(np.tile(mean, (len(peaks), 1)), np.diag(sd)),
        Mixtures.single(peaks, np.diag(sd)),
    )
    return Mixtures.joined([prior.scaled(0.3), near.scaled(0.4, 0.4), near.scaled(0.3, 0.12)], axis=1)


def _adapt(problem: Problem, people: np.ndarray, guesses: np.ndarray, randoms: Randoms) -> Mixtures:
    """A proposal for each person that is close to their posterior."""
    size, count = problem.space.size, round_size(problem.space.size)
    latest = every_round = _first_proposals(problem, guesses)
    x = latest.evenly(count, randoms)
    heights, proposed = _log_posterior(problem, people, x), latest.log_density(x)
    waiting = np.arange(len(people))
    final: dict[int, Mixtures] = {}
    while True:
        if (heights.max(axis=1) == -np.inf).any():
            raise ValueError("no parameter values were found that make these data possible")
        latest = fit_proposals(x, heights - proposed)
        more = (effective_size(heights - proposed) < 40 + 25 * size) & (x.shape[1] < MOST_POINTS)
        final |= {waiting[place]: latest.of([place]) for place in np.flatnonzero(~more).tolist()}
        if not more.any():
            return Mixtures.joined([final[place] for place in range(len(people))], axis=0)
        waiting, x, heights, proposed = waiting[more], x[more], heights[more], proposed[more]
        latest = latest.of(more)
        every_round = Mixtures.joined([every_round.of(more), latest], axis=1)
        new = latest.evenly(count, [randoms[place] for place in waiting])
        # Every point is weighed against the proposals of all rounds together.
        proposed = np.hstack([np.logaddexp(proposed, latest.log_density(x)), every_round.log_density(new)])
        x, heights = np.hstack([x, new]), np.hstack([heights, _log_posterior(problem, people[waiting], new)])


def sample_people(problem: Problem, people: np.ndarray, guesses: np.ndarray) -> list[Result]:
    """These people's posterior `draws` as probits, `log_evidence`, and `effective` number of draws."""
    size, randoms = problem.space.size, [problem.generator(person, "posterior") for person in people]
    if not size:
        evidence = _log_posterior(problem, people, np.empty((len(people), 1, 0)))[:, 0]
        return [
            {"draws": np.empty((DRAWS, 0)), "log_evidence": e, "effective": np.array(np.inf)}
            for e in evidence
        ]
    proposals, waiting, found = _adapt(problem, people, guesses, randoms), np.arange(len(people)), {}
    x, log_weights = np.empty((len(people), 0, size)), np.empty((len(people), 0))
    while len(waiting):
        new = proposals.evenly(round_size(size), [randoms[place] for place in waiting])
        new_weights = _log_posterior(problem, people[waiting], new) - proposals.log_density(new)
        x, log_weights = np.hstack([x, new]), np.hstack([log_weights, new_weights])
        more = (effective_size(log_weights) < ENOUGH) & (x.shape[1] < MOST_POINTS)
        for row, place in zip(np.flatnonzero(~more), waiting[~more], strict=True):
            found[place] = _result(x[row], log_weights[row], randoms[place])
        waiting, x, log_weights, proposals = waiting[more], x[more], log_weights[more], proposals.of(more)
    return [found[place] for place in range(len(people))]


def _tails_together(x: np.ndarray) -> np.ndarray:
    """An order with each tail's points side by side, so that resampling keeps the tail's weight."""
    standard = (x - x.mean(axis=0)) / x.std(axis=0)
    most_extreme = np.abs(standard).argmax(axis=1)
    return np.lexsort((standard[np.arange(len(x)), most_extreme], most_extreme))


def _result(x: np.ndarray, log_weights: np.ndarray, random: np.random.Generator) -> Result:
    order = _tails_together(x)
    chosen = order[_resampled(log_weights[order], DRAWS, random.random())]
    return {
        "draws": x[random.permutation(chosen)],
        "log_evidence": log_sum(log_weights) - np.log(len(x)),
        "effective": effective_size(log_weights),
    }


def sample(problem: Problem, guesses: np.ndarray) -> list[Result]:
    """Everyone's posterior, given a point of the unit cube near each one's peak."""
    return sample_people(problem, np.arange(len(problem)), guesses)
