"""The sampler's moves. Each leaves the posterior unchanged, and advances all the chains side by side.

A move that needs the likelihood asks for two values for each person in each of four chains, since learners
score eight about as fast as one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import gammainc, gammaincinv, ndtr

from inducta.fitting.mixtures import Mixtures, choose
from inducta.fitting.population.model import (
    Group,
    Population,
    Score,
    Spread,
    diagonal,
    log_determinant,
    squared_length,
)
from inducta.fitting.population.scaling import Frame, Scaling
from inducta.fitting.space import probit

CHAINS = 4
LINES = np.array([[1, 2], [-1, 1], [-2, -1]])  # the other two of three evenly spaced points


class State(NamedTuple):
    """Each chain's group, its people's coefficients, and their log-likelihoods."""

    group: Group
    coefficients: np.ndarray  # (chains, people, coefficients)
    scores: np.ndarray  # (chains, people)


def scored(score: Score, coefficients: np.ndarray) -> np.ndarray:
    """The log-likelihoods of (..., people, coefficients), asked for with each person's side by side."""
    by_person = coefficients.reshape(-1, *coefficients.shape[-2:]).swapaxes(0, 1)
    return score(by_person).T.reshape(coefficients.shape[:-1])


def accepted(log_ratio: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The Metropolis-Hastings rule."""
    return log_ratio > -random.standard_exponential(log_ratio.shape)


def _offer_in_turn(
    score: Score, state: State, offers: np.ndarray, log_factors: np.ndarray, random: np.random.Generator
) -> tuple[State, np.ndarray]:
    """Put two offers to everyone, and say who took each. The second must not depend on the fate of the first.

    A point is judged by its likelihood times a factor; `log_factors` has the present point's and the offers'.
    """
    group, coefficients, scores = state
    held, taken = scores + log_factors[0], []
    for offer, offer_scores, log_factor in zip(offers, scored(score, offers), log_factors[1:], strict=True):
        offered = offer_scores + log_factor
        take = accepted(offered - held, random)
        coefficients = np.where(take[..., None], offer, coefficients)
        scores, held = np.where(take, offer_scores, scores), np.where(take, offered, held)
        taken.append(take)
    return State(group, coefficients, scores), np.array(taken)


def move_people(
    population: Population,
    score: Score,
    state: State,
    scaling: Scaling,
    mixtures: Mixtures,
    steps: np.ndarray | None,
    random: np.random.Generator,
) -> tuple[State, np.ndarray]:
    """Offer everyone a point near their own and then a fresh one, or two fresh ones if there are no `steps`.

    Both proposals leave the person's mixture unchanged, so either is judged by posterior over mixture.
    """
    frame = scaling.frame(population, state.group)
    held = frame.standard(state.coefficients).swapaxes(0, 1).astype(np.float32, order="C")
    if steps is None:
        offered = mixtures.fresh(2 * CHAINS, random)
    else:
        varied = np.minimum(steps[:, None] * random.uniform(0.5, 1.5, held.shape[:2]), 1)
        offered = np.hstack([mixtures.nearby(held, varied, random), mixtures.fresh(CHAINS, random)])
    offers = frame.coefficients(offered.swapaxes(0, 1).reshape(-1, *state.coefficients.shape))
    white = population.whitened(state.group, np.concatenate([state.coefficients[None], offers]))
    proposed = mixtures.log_density(np.hstack([held, offered])).T.reshape(-1, *state.scores.shape)
    return _offer_in_turn(score, state, offers, -squared_length(white) / 2 - proposed, random)


def redraw_one_coefficient(
    population: Population, score: Score, state: State, random: np.random.Generator
) -> State:
    """Offer everyone new values of one whitened coefficient, drawn from the group.

    Near a parameter's bound the likelihood is flat, and a person can drift far beyond their mixture. This
    brings them back, so it prefers outlying coefficients, and allows for that in judging an offer.
    """

    def chances(white: np.ndarray) -> np.ndarray:
        odds = 1 + np.abs(white) * white**2
        return odds / odds.sum(axis=-1, keepdims=True)

    white = population.whitened(state.group, state.coefficients)
    which = population.identity[choose(np.log(chances(white)).transpose(2, 0, 1), random)]
    shifts = which * (random.standard_normal((2, *state.scores.shape, 1)) - white)
    chosen = (which * chances(np.concatenate([white[None], white + shifts]))).sum(axis=-1)
    offers = state.coefficients + shifts @ state.group.spread.factor.mT
    return _offer_in_turn(score, state, offers, np.log(chosen), random)[0]


def _overrelaxed(normal: np.ndarray, swing: float, random: np.random.Generator) -> np.ndarray:
    """Standard normal numbers on the far side of zero from these, which keeps a chain going (Adler 1981)."""
    return np.sqrt(1 - swing**2) * random.standard_normal(normal.shape) - swing * normal


def move_weights(population: Population, state: State, swing: float, random: np.random.Generator) -> State:
    """Draw the weights given the people, as in a linear regression."""
    group, loadings = state.group, population.loadings
    to_coefficients, to_weights = population.link_coefficient, population.link_weight
    precision = to_coefficients @ group.spread.precision
    information = to_weights.T @ (loadings.T @ loadings * (precision @ to_coefficients.T)) @ to_weights
    information += np.diag(population.weight_sd**-2)
    pulls = (loadings.T @ state.coefficients * precision).sum(axis=-1) @ to_weights
    pulls += population.weight_mean / population.weight_sd**2
    root = np.linalg.cholesky(information)
    inverse = np.linalg.inv(root)
    centre = inverse @ pulls[..., None]
    weights = inverse.mT @ (centre + _overrelaxed(root.mT @ group.weights[..., None] - centre, swing, random))
    return state._replace(group=Group(weights[..., 0], group.spread))


def move_spread(population: Population, state: State, swing: float, random: np.random.Generator) -> State:
    """Draw each block of the covariance given the people.

    With a random diagonal scale, the prior is an inverse Wishart times the priors of the log standard
    deviations. So propose from the conjugate posterior, and accept by the ratio of those priors.
    """
    weights, spread = state.group.weights, state.group.spread
    same_block, identity, lower = population.same_block, population.identity, population.lower
    apart = state.coefficients - population.expected(weights)
    scale = random.chisquare(population.freedom, (CHAINS, population.size)) / diagonal(spread.precision)
    root = np.linalg.cholesky(apart.mT @ apart * same_block + scale[..., None] * identity)
    # Bartlett's decomposition: this matrix is chi-distributed on its diagonal, and standard normal below it.
    bartlett = spread.inverse @ root
    shape = (population.freedom + population.people + 1 - lower.sum(axis=0)) / 2
    normal = np.where(identity, probit(gammainc(shape, diagonal(bartlett) ** 2 / 2))[..., None], bartlett)
    normal = _overrelaxed(normal, swing, random) * lower
    chi = np.sqrt(2 * gammaincinv(shape, ndtr(diagonal(normal))))
    offer = Spread(root @ np.linalg.inv(np.where(identity, chi[..., None], normal)) * lower)
    log_ratio = (population.log_sd_prior(offer) - population.log_sd_prior(spread)) @ same_block
    take = accepted(log_ratio, random)[:, same_block.argmax(axis=1)]  # a block's first speaks for it
    return state._replace(
        group=Group(weights, Spread(np.where(take[..., None], offer.factor, spread.factor)))
    )


def carried(
    population: Population, score: Score, state: State, scaling: Scaling, shifts: np.ndarray
) -> tuple[State, np.ndarray]:
    """`state`, and those in which the flattened group has moved by `shifts` and has carried the people.

    Also gives the log of each one's posterior density, in standard coefficients, over that of the first.
    """
    flat = population.flatten(state.group)
    groups = population.unflatten(np.concatenate([flat[None], flat + shifts]))
    frames = scaling.frame(population, groups)
    coefficients = frames.coefficients(
        Frame(frames.centres[0], frames.factor[0]).standard(state.coefficients)
    )
    scores = np.concatenate([state.scores[None], scored(score, coefficients[1:])])
    heights = (scores + population.log_people(groups, coefficients)).sum(axis=-1)
    heights += population.log_prior(groups) + population.people * log_determinant(frames.factor)
    return State(groups, coefficients, scores), np.fmax(heights - heights[0], -1e6)


def move_together(
    population: Population,
    score: Score,
    state: State,
    scaling: Scaling,
    stride: np.ndarray,
    random: np.random.Generator,
) -> State:
    """Move the group along `stride`, and carry the people with it: a partly non-centred move.

    Where the data say little about each person, the other moves can only creep, since people and group hold
    each other in place. The present state is one of three points on a line, at random; another is chosen in
    proportion to its density, and accepted as in Liu's (1996) Metropolised Gibbs sampler.
    """
    line = LINES[random.integers(len(LINES), size=CHAINS)].T * random.uniform(0.6, 1.4, CHAINS)
    states, heights = carried(population, score, state, scaling, line[..., None] * stride)
    chain, other = np.arange(CHAINS), 1 + choose(heights[1:], random)
    log_ratio = np.logaddexp(heights[1], heights[2]) - np.logaddexp(0, heights[3 - other, chain])
    chosen = np.where(accepted(log_ratio, random), other, 0), chain
    return State(states.group[chosen], states.coefficients[chosen], states.scores[chosen])
