"""Looking over each person's posterior under a typical group, to find the proposals for the kept draws.

A chain seldom visits what its proposals miss, such as a rival account of a poor learner, and then stays there
for hundreds of sweeps. So the proposals are fitted to a flattened posterior, in which such places are easier
to find. It is explored by importance sampling, and then by redrawing one coefficient at a time.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from inducta.fitting.mixtures import Mixtures, fit_mixtures
from inducta.fitting.population.likelihood import Likelihood
from inducta.fitting.population.model import squared_length
from inducta.fitting.population.moves import accepted

COMPONENTS = 5
ROUNDS = (64, 144, 216)  # points for each person and coefficient
WALKERS = 80  # for each coefficient, the points that stand for them all
MOST_COEFFICIENTS = 10  # that count towards those numbers
FROM_GROUP = 0.15  # the share of a round that is drawn from the group's distribution
REDRAWN_SD = 1.5  # beside the group's
# Each is multiplied by `Survey.slack`.
WIDENING, FLATTENING, FLATTENING_AT_FIRST = 0.8, 1.1, 1.7


@dataclass(frozen=True)
class Survey:
    """Some people's posteriors, in standard coefficients.

    Attributes
    ----------
    centres, factor
        Their frame: see `Frame`.
    expected, spread
        The group's mean for each of them, and the factor of its covariance.
    visited, worth
        Points of their chains, and for how many independent ones each point counts.
    """

    likelihood: Likelihood
    some: slice
    centres: np.ndarray
    factor: np.ndarray
    expected: np.ndarray
    spread: np.ndarray
    visited: np.ndarray
    worth: np.ndarray
    random: np.random.Generator

    @property
    def slack(self) -> float:
        """So scaled, flattening and widening waste the same share of points in any number of dimensions."""
        return max(len(self.factor), 7) ** -0.5

    @property
    def effort(self) -> int:
        return min(len(self.factor), MOST_COEFFICIENTS)

    def glance(self) -> Mixtures:
        """One component for each person, from the chains alone."""
        return fit_mixtures(self.visited, self.worth, 1, self.random)

    def run(self) -> Mixtures:
        power = 1 / (1 + FLATTENING * self.slack)
        points, heights, proposed = self._importance_sample()
        picks, effective = self._resampled(power * heights - proposed)
        return self._fitted(self._walked(points[picks], heights[picks], power), effective, COMPONENTS)

    def _whitened(self, points: np.ndarray) -> np.ndarray:
        return (points - self.expected[:, None]) @ np.linalg.inv(self.spread).T

    def _log_posterior(self, points: np.ndarray) -> np.ndarray:
        scores = self.likelihood(self.centres[:, None] + points @ self.factor.T, self.some)
        return np.maximum(scores, -1e30) - squared_length(self._whitened(points)) / 2

    def _fitted(self, points: np.ndarray, effective: np.ndarray, components: int) -> Mixtures:
        worth = np.hstack(
            [np.broadcast_to(effective[:, None] / points.shape[1], points.shape[:2]), self.worth]
        )
        return fit_mixtures(np.hstack([points, self.visited]), worth, components, self.random)

    def _importance_sample(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Points, their log posteriors, and their log densities under all rounds (Cornuet et al. 2012)."""
        group = Mixtures.single(self.expected, self.spread).scaled(FROM_GROUP)
        mixtures = self.glance()
        rounds: list[Mixtures] = []
        points, heights, proposed = self.visited[:, :0], self.worth[:, :0], self.worth[:, :0]
        for count in self.effort * np.array(ROUNDS):
            if rounds:
                flattened = heights / (1 + FLATTENING_AT_FIRST * self.slack)
                picks, effective = self._resampled(flattened - proposed)
                mixtures = self._fitted(points[picks], effective, 2)
            proposal = Mixtures.joined(
                [mixtures.scaled(1 - FROM_GROUP, 1 + WIDENING * self.slack), group], axis=1
            )
            if rounds:
                proposed = np.logaddexp(proposed, proposal.scaled(count).log_density(points))
            rounds.append(proposal.scaled(count))
            new = proposal.fresh(count, self.random)
            proposed = np.hstack([proposed, Mixtures.joined(rounds, axis=1).log_density(new)])
            points, heights = np.hstack([points, new]), np.hstack([heights, self._log_posterior(new)])
        return points, heights, proposed

    def _walked(self, points: np.ndarray, heights: np.ndarray, power: float) -> np.ndarray:
        """The points, after each whitened coefficient of each has been offered a new value."""
        size = len(self.factor)
        for axis in range(size):
            held = self._whitened(points)[..., axis]
            new = REDRAWN_SD * self.random.standard_normal(held.shape)
            offers = points + (new - held)[..., None] * self.spread[:, axis]
            offer_heights = self._log_posterior(offers)
            log_ratio = power * (offer_heights - heights) + (new**2 - held**2) / (2 * REDRAWN_SD**2)
            take = accepted(log_ratio, self.random)
            points = np.where(take[..., None], offers, points)
            heights = np.where(take, offer_heights, heights)
        return points

    def _resampled(self, log_weights: np.ndarray) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
        """An index to each person's walkers, drawn systematically by weight; and their effective number."""
        count = self.effort * WALKERS
        weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        ticks = (np.arange(count) + self.random.random()) / count
        picks = np.array([np.searchsorted(row[:-1], ticks) for row in weights.cumsum(axis=1)])
        people = np.arange(len(picks))[:, None]
        effective = np.minimum(1 / (weights**2).sum(axis=1), count)
        return (people, picks), effective
