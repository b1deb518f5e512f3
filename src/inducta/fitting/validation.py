"""Cross-validation within each person.

A fold's score is the probability of its trials under the posterior given the other folds,
p(fold | rest) = p(all) / p(rest). Both evidences are importance sampled, at the same points where that is
accurate enough, so that their errors largely cancel. A point estimate would be far more brittle: with a lapse
rate or noise fitted as zero, one held-out trial could outweigh a whole study.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from inducta.fitting.mixtures import Mixtures
from inducta.fitting.problem import Problem, Result
from inducta.fitting.sampling import effective_size, fit_proposals, log_sum, round_size, sample_people
from inducta.fitting.space import probit_moments

FOLDS = 5
WIDENING = 1.1  # a posterior given fewer trials is wider
FROM_PRIOR = 0.1  # the share of points that look for what the full posterior has ruled out
ENOUGH, TOO_FEW = 100, 15  # effective points
MOST_POINTS = 1536


def cross_validate(problem: Problem, draws: np.ndarray) -> list[Result]:
    """Each person's `held_out` log-likelihood, summed over random folds, given their posterior draws."""
    if not problem.space.size:
        scores = problem.log_likelihood(np.arange(len(problem)), draws[:, :1])[:, 0]
        return [{"held_out": score} for score in scores]
    rests = _rests(problem)
    evidence, effective = _evidences(problem, rests, _proposals(problem, draws))
    for place, given in enumerate([problem, *rests]):
        if len(people := np.flatnonzero(effective[:, place] < TOO_FEW)):
            afresh = sample_people(given, people, ndtr(draws[people, 0]))
            evidence[people, place] = [found["log_evidence"] for found in afresh]
    return [{"held_out": (whole - np.array(parts)).sum()} for whole, *parts in evidence]


def _rests(problem: Problem) -> list[Problem]:
    """For each fold, the problem without that fold's trials."""
    fold = np.full(len(problem.used), -1)
    for person, trials in enumerate(problem.trials):
        rows = problem.rows(person)
        fold[rows][problem.used[rows]] = problem.generator(person, "folds").permutation(trials) % FOLDS
    return [replace(problem, counted=problem.used & (fold != held)) for held in range(FOLDS)]


def _proposals(problem: Problem, draws: np.ndarray) -> Mixtures:
    """Mostly each person's posterior, a little widened; and in part the prior."""
    near = fit_proposals(draws, np.zeros(draws.shape[:2]))
    mean, sd = probit_moments(problem.prior, problem.space.size)
    prior = Mixtures.single(np.tile(mean, (len(draws), 1)), np.diag(sd))
    return Mixtures.joined([near.scaled(1 - FROM_PRIOR, WIDENING), prior.scaled(FROM_PRIOR)], axis=1)


def _evidences(problem: Problem, rests: list[Problem], proposals: Mixtures) -> tuple[np.ndarray, np.ndarray]:
    """Each person's log evidence for all the trials and then for each rest; and their effective points."""
    waiting = np.arange(len(problem))
    randoms = [problem.generator(person, "validation") for person in range(len(problem))]
    evidence, effective = np.empty((2, len(problem), 1 + FOLDS))
    log_weights = np.empty((len(problem), 1 + FOLDS, 0))
    while len(waiting):
        x = proposals.evenly(round_size(problem.space.size), [randoms[person] for person in waiting])
        unit = ndtr(x)
        of_rests = [rest.log_likelihood(waiting, unit) for rest in rests]
        of_all = sum(of_rests) / (FOLDS - 1)  # A trial is in all rests but one.
        prior_weights = problem.prior.log_probit_density(x) - proposals.log_density(x)
        new_weights = np.stack([of_all, *of_rests], axis=1) + prior_weights[:, None]
        log_weights = np.concatenate([log_weights, new_weights], axis=2)
        evidence[waiting] = log_sum(log_weights, axis=2) - np.log(log_weights.shape[2])
        effective[waiting] = effective_size(log_weights)
        more = (effective[waiting, 0] < ENOUGH) & (log_weights.shape[2] < MOST_POINTS)
        waiting, log_weights, proposals = waiting[more], log_weights[more], proposals.of(more)
    return evidence, effective
