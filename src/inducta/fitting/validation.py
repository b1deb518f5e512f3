"""Cross-validation within each person.

A fold's score is the probability of its trials under the posterior given the other folds,
p(fold | rest) = p(all) / p(rest). Both evidences are importance sampled, at the same points where that is
accurate enough, so that their errors largely cancel. A point estimate would be far more brittle: with a lapse
rate or noise fitted as zero, one held-out trial could outweigh a whole study.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from inducta.fitting.problem import Problem, Result
from inducta.fitting.sampling import Mixture, effective_size, fit_mixture, log_sum, sample_person
from inducta.fitting.space import probit_moments

FOLDS = 5
WIDENING = 1.1  # a posterior given fewer trials is wider
FROM_PRIOR = 0.1  # the share of points that look for what the full posterior has ruled out
ENOUGH, TOO_FEW = 100, 15  # effective points
MAX_ROUNDS = 3


def cross_validate(problem: Problem, draws: np.ndarray) -> list[Result]:
    """Each person's `held_out` log-likelihood, summed over random folds, given their posterior draws."""
    fold = np.full(len(problem.used), -1)
    for person, trials in enumerate(problem.trials):
        rows = problem.rows(person)
        fold[rows][problem.used[rows]] = problem.generator(person, "folds").permutation(trials) % FOLDS
    rests = [replace(problem, counted=problem.used & (fold != held)) for held in range(FOLDS)]
    return [{"held_out": _held_out(problem, rests, person, own)} for person, own in enumerate(draws)]


def _held_out(problem: Problem, rests: list[Problem], person: int, draws: np.ndarray) -> np.ndarray:
    who, random = np.array([person]), problem.generator(person, "validation")
    if not problem.space.size:
        return problem.log_likelihood(who, draws[None, :1])[0, 0]
    near = fit_mixture(draws, np.zeros(len(draws)), random)
    mean, sd = probit_moments(problem.prior, problem.space.size)
    proposal = Mixture(
        np.append((1 - FROM_PRIOR) * near.shares, FROM_PRIOR),
        np.concatenate([near.centres, [mean]]),
        np.concatenate([WIDENING * near.factors, [np.diag(sd)]]),
    )
    log_weights = np.empty((1 + FOLDS, 0))  # given all the trials, and then given each rest
    for _ in range(MAX_ROUNDS):
        x = proposal.draw(random)
        scores = np.concatenate([rest.log_likelihood(who, ndtr(x)[None]) for rest in rests])
        scores = np.concatenate(
            [[scores.sum(axis=0) / (FOLDS - 1)], scores]
        )  # a trial is in all rests but one
        log_weights = np.hstack(
            [log_weights, scores + problem.prior.log_probit_density(x) - proposal.log_density(x)]
        )
        if effective_size(log_weights[0]) >= ENOUGH:
            break
    evidence = log_sum(log_weights, axis=1) - np.log(log_weights.shape[1])
    for place, given in enumerate([problem, *rests]):
        if effective_size(log_weights[place]) < TOO_FEW:
            evidence[place] = sample_person(given, person, ndtr(draws[0]))["log_evidence"]
    return (evidence[0] - evidence[1:]).sum()
