"""The sampler's moves. Each leaves the posterior unchanged, and advances all the chains side by side.

A move that needs the likelihood asks for two values for each person in each of four chains, since learners
score eight about as fast as one.

*Whitened* coefficients are standard normal given the group (`Population.whitened`). *Standard* coefficients
are those that the proposals are made in (`scaling.py`). A *height* is the logarithm of a density.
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
IMPOSSIBLE = -1e6  # a height that is never taken, in place of minus infinity or NaN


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
    """The Metropolis-Hastings rule. The logarithm of a uniform number is minus an exponential one."""
    return log_ratio > -random.standard_exponential(log_ratio.shape)


def _offer_in_turn(
    score: Score, state: State, offers: np.ndarray, log_factors: np.ndarray, random: np.random.Generator
) -> tuple[State, np.ndarray]:
    """Put two offers to everyone, and say who took each. The second must not depend on the fate of the first.

    A point is judged by its likelihood times a factor; `log_factors` has the present point's and the offers'.
    """
    group, coefficients, scores = state
    height = scores + log_factors[0]
    taken = []
    for offer, offer_scores, log_factor in zip(offers, scored(score, offers), log_factors[1:], strict=True):
        offer_height = offer_scores + log_factor
        take = accepted(offer_height - height, random)
        coefficients = np.where(take[..., None], offer, coefficients)
        scores = np.where(take, offer_scores, scores)
        height = np.where(take, offer_height, height)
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
    # Mixtures work on standard coefficients, by (people, points, coefficients).
    frame = scaling.frame(population, state.group)
    held = frame.standard(state.coefficients).swapaxes(0, 1).astype(np.float32, order="C")
    if steps is None:
        offered = mixtures.fresh(2 * CHAINS, random)
    else:
        varied_steps = np.minimum(steps[:, None] * random.uniform(0.5, 1.5, held.shape[:2]), 1)
        offered = np.hstack([mixtures.nearby(held, varied_steps, random), mixtures.fresh(CHAINS, random)])
    log_mixture = mixtures.log_density(np.hstack([held, offered])).T.reshape(3, *state.scores.shape)

    offers = frame.coefficients(offered.swapaxes(0, 1).reshape(2, *state.coefficients.shape))
    present_and_offers = np.concatenate([state.coefficients[None], offers])
    log_prior = -squared_length(population.whitened(state.group, present_and_offers)) / 2
    return _offer_in_turn(score, state, offers, log_prior - log_mixture, random)


def redraw_one_coefficient(
    population: Population, score: Score, state: State, random: np.random.Generator
) -> State:
    """Offer everyone new values of one whitened coefficient, drawn from the group.

    Near a parameter's bound the likelihood is flat, and a person can drift far beyond their mixture. This
    brings them back, so it prefers outlying coefficients. An offer comes from the prior, which therefore
    cancels: it is judged by its likelihood, times the chance that the same coefficient is picked from there.
    """
    white = population.whitened(state.group, state.coefficients)
    picked = choose(np.log(_chances_of_picking(white)).transpose(2, 0, 1), random)
    is_picked = population.identity[picked]
    new_values = random.standard_normal((2, *state.scores.shape, 1))
    shifts = is_picked * (new_values - white)
    offers = state.coefficients + shifts @ state.group.spread.factor.mT

    present_and_offers = np.concatenate([white[None], white + shifts])
    chance = (is_picked * _chances_of_picking(present_and_offers)).sum(axis=-1)
    moved, _ = _offer_in_turn(score, state, offers, np.log(chance), random)
    return moved


def _chances_of_picking(white: np.ndarray) -> np.ndarray:
    odds = 1 + np.abs(white) * white**2
    return odds / odds.sum(axis=-1, keepdims=True)


def _overrelaxed(normal: np.ndarray, swing: float, random: np.random.Generator) -> np.ndarray:
    """Standard normal numbers on the far side of zero from these, which keeps a chain going (Adler 1981)."""
    return np.sqrt(1 - swing**2) * random.standard_normal(normal.shape) - swing * normal


def move_weights(population: Population, state: State, swing: float, random: np.random.Generator) -> State:
    """Draw the weights given the people, as in a linear regression.

    Their posterior is normal. Its precision is the `information`, and that times its mean is the `pulls`.
    Each is the people's part, summed over the links to each weight, plus the prior's part.
    """
    group, loadings = state.group, population.loadings
    to_coefficients, to_weights = population.link_coefficient, population.link_weight
    precision_by_link = to_coefficients @ group.spread.precision
    link_information = (loadings.T @ loadings) * (precision_by_link @ to_coefficients.T)
    link_pulls = ((loadings.T @ state.coefficients) * precision_by_link).sum(axis=-1)
    information = to_weights.T @ link_information @ to_weights + np.diag(population.weight_sd**-2)
    pulls = link_pulls @ to_weights + population.weight_mean / population.weight_sd**2

    # With information = root @ root.T, the numbers root.T @ weights - centre are standard normal.
    root = np.linalg.cholesky(information)
    inverse = np.linalg.inv(root)
    centre = inverse @ pulls[..., None]
    normal = root.mT @ group.weights[..., None] - centre
    weights = inverse.mT @ (centre + _overrelaxed(normal, swing, random))
    return state._replace(group=Group(weights[..., 0], group.spread))


def move_spread(population: Population, state: State, swing: float, random: np.random.Generator) -> State:
    """Draw each block of the covariance given the people.

    With a random diagonal scale, the prior is an inverse Wishart times the priors of the log standard
    deviations. So propose from the conjugate posterior, and accept by the ratio of those priors.
    """
    weights, spread = state.group.weights, state.group.spread
    same_block = population.same_block
    residuals = state.coefficients - population.expected(weights)
    scale = random.chisquare(population.freedom, (CHAINS, population.size)) / diagonal(spread.precision)
    scatter = (residuals.mT @ residuals) * same_block + scale[..., None] * population.identity
    offer = _inverse_wishart(population, spread, scatter, swing, random)

    log_ratio = (population.log_sd_prior(offer) - population.log_sd_prior(spread)) @ same_block
    first_of_block = same_block.argmax(axis=1)
    take = accepted(log_ratio, random)[:, first_of_block]  # one decision for each block
    factor = np.where(take[..., None], offer.factor, spread.factor)
    return state._replace(group=Group(weights, Spread(factor)))


def _inverse_wishart(
    population: Population, present: Spread, scatter: np.ndarray, swing: float, random: np.random.Generator
) -> Spread:
    """A covariance from the conjugate posterior with this `scatter`, on the far side from the `present` one.

    By Bartlett's decomposition, such a covariance corresponds to a triangular matrix of independent numbers:
    chi-distributed on the diagonal, and standard normal below it. Those of the present covariance are all
    made standard normal, overrelaxed, and turned back.
    """
    on_diagonal, lower = population.identity, population.lower
    root = np.linalg.cholesky(scatter)
    bartlett = present.inverse @ root
    half_freedom = (population.freedom + population.people + 1 - lower.sum(axis=0)) / 2
    chi_quantiles = gammainc(half_freedom, diagonal(bartlett) ** 2 / 2)
    normal = np.where(on_diagonal, probit(chi_quantiles)[..., None], bartlett)

    new_normal = _overrelaxed(normal, swing, random) * lower
    new_chi = np.sqrt(2 * gammaincinv(half_freedom, ndtr(diagonal(new_normal))))
    new_bartlett = np.where(on_diagonal, new_chi[..., None], new_normal)
    return Spread((root @ np.linalg.inv(new_bartlett)) * lower)


def carried(
    population: Population, score: Score, state: State, scaling: Scaling, shifts: np.ndarray
) -> tuple[State, np.ndarray]:
    """`state`, and those in which the flattened group has moved by `shifts` and has carried the people.

    People keep their standard coefficients. Also gives each state's height in those, less that of the first.
    """
    flat = population.flatten(state.group)
    groups = population.unflatten(np.concatenate([flat[None], flat + shifts]))
    frames = scaling.frame(population, groups)
    standard = Frame(frames.centres[0], frames.factor[0]).standard(state.coefficients)
    coefficients = frames.coefficients(standard)
    scores = np.concatenate([state.scores[None], scored(score, coefficients[1:])])

    of_people = (scores + population.log_people(groups, coefficients)).sum(axis=-1)
    jacobian = population.people * log_determinant(frames.factor)
    heights = of_people + (population.log_prior(groups) + jacobian)
    return State(groups, coefficients, scores), np.fmax(heights - heights[0], IMPOSSIBLE)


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
    others = LINES[random.integers(len(LINES), size=CHAINS)].T
    distances = others * random.uniform(0.6, 1.4, CHAINS)
    states, heights = carried(population, score, state, scaling, distances[..., None] * stride)

    # The present point is number 0, with a height of 0. The others are 1 and 2.
    chain = np.arange(CHAINS)
    offered = 1 + choose(heights[1:], random)
    third = 3 - offered
    all_but_present = np.logaddexp(heights[1], heights[2])
    all_but_offered = np.logaddexp(0, heights[third, chain])
    point = np.where(accepted(all_but_present - all_but_offered, random), offered, 0)
    return State(states.group[point, chain], states.coefficients[point, chain], states.scores[point, chain])
