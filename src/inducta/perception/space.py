"""The magnet's formulas in several dimensions, with category covariances C_c and noise covariance N.

Stimuli have shape (stimuli, dimensions). Results for each category have the categories first.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

_NEGLIGIBLE = 1e-6  # a pair of categories with less weight is left out of P(same)


@dataclass(frozen=True)
class Space:
    """K categories: `means` (K, D), `variances` (K, D, D), `noise` (D, D) and `log_priors` (K,)."""

    means: np.ndarray
    variances: np.ndarray
    noise: np.ndarray
    log_priors: np.ndarray

    @cached_property
    def precisions(self) -> np.ndarray:
        return np.linalg.inv(self.variances + self.noise)

    def identify(self, stimuli: np.ndarray) -> np.ndarray:
        """w_c ∝ π_c Normal(S; μ_c, C_c + N)."""
        return self._posterior(stimuli)[0]

    def percept(self, stimuli: np.ndarray) -> np.ndarray:
        """E[T | S] = S + N Σ w_c g_c, where g_c = (C_c + N)⁻¹ (μ_c - S)."""
        return stimuli + np.einsum("cs,cis->si", *self._posterior(stimuli)) @ self.noise

    def jacobian(self, stimuli: np.ndarray) -> np.ndarray:
        """dE[T | S]/dS = Σ w_c C_c (C_c + N)⁻¹ + N Cov_w(g_c)."""
        weights, pulls = self._posterior(stimuli)
        pulls -= np.einsum("cs,cis->is", weights, pulls)
        spread = np.einsum("cis,cjs->sij", self.noise @ pulls * weights[:, None], pulls)
        return np.tensordot(weights, self.variances @ self.precisions, (0, 0)) + spread

    def warping(self, stimuli: np.ndarray) -> np.ndarray:
        """The factor by which a small area or volume grows."""
        return np.linalg.det(self.jacobian(stimuli))

    def same(self, first: np.ndarray, second: np.ndarray, threshold: float) -> np.ndarray:
        """The probability that targets drawn from the two posteriors lie within `threshold` of each other."""
        (w_first, g_first), (w_second, g_second) = self._posterior(first), self._posterior(second)
        unsure = self.variances @ self.precisions @ self.noise
        total = np.zeros(len(first))
        for c, d in product(range(len(self.means)), repeat=2):
            weight = w_first[c] * w_second[d]
            if len(rows := np.flatnonzero(weight > _NEGLIGIBLE)):
                apart = (first - second + (g_first[c] - g_second[d]).T @ self.noise)[rows]
                total[rows] += weight[rows] * self._within(apart, unsure[c] + unsure[d], threshold)
        return total

    def _posterior(self, stimuli: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """w_c, and g_c of shape (categories, D, stimuli)."""
        offsets = self.means[:, :, None] - np.ascontiguousarray(stimuli.T)
        pulls = self.precisions @ offsets
        logs = self._levels - 0.5 * np.einsum("cis,cis->cs", offsets, pulls)
        weights = np.exp(logs - logs.max(axis=0))
        return weights / weights.sum(axis=0), pulls

    @cached_property
    def _levels(self) -> np.ndarray:
        return (self.log_priors + 0.5 * np.linalg.slogdet(self.precisions)[1])[:, None]

    @cached_property
    def _nodes(self) -> np.ndarray:
        """Evenly spread points of the unit cube of one dimension fewer, of shape (D - 1, nodes)."""
        from scipy.stats import qmc

        if len(self.noise) == 2:
            return (np.arange(256)[None] + 0.5) / 256
        return (
            qmc.Sobol(len(self.noise) - 1, rng=0).random(4096).T
        )  # Unscrambled, it errs four times as much.

    def _within(self, means: np.ndarray, covariance: np.ndarray, radius: float) -> np.ndarray:
        """The mass of each normal distribution inside a ball around 0, by separation of variables.

        Along the principal axes, each coordinate is drawn from the part of its range that the ball has left.
        """
        from scipy.special import ndtr, ndtri

        variances, axes = np.linalg.eigh(covariance)
        spreads = np.sqrt(np.maximum(variances, 1e-300))
        mass, room = np.ones((len(means), 1)), np.array(radius**2, dtype=float)
        for axis, centre in enumerate(np.abs(means @ axes).T[:, :, None]):
            reach = np.sqrt(np.maximum(room, 0))
            low, high = ndtr((-reach - centre) / spreads[axis]), ndtr((reach - centre) / spreads[axis])
            mass = mass * (high - low)
            if axis < len(self._nodes):
                share = np.maximum(low + self._nodes[axis] * (high - low), 1e-300)
                room = room - (centre + spreads[axis] * ndtri(share)) ** 2
        return mass.mean(axis=1)
