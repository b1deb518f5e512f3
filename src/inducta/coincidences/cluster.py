"""The model of points in space: a uniform background and one Gaussian cluster, on the window [-5, 5]².

Relative to chance, a point x has density (1 - a) + a A N(x; mu, Sigma) / Q. Here A is the window's area, and
Q is the Gaussian's mass within the window, or 1 in the untruncated form. The share a and the centre mu are
uniform, and Sigma is inverse-Wishart(4, I).

A *state* is a column (u, x, y, p, q, r), chosen to make posteriors nearly Gaussian: a = (1 + sin u) / 2,
mu = (x, y), and Sigma⁻¹ = L Lᵀ with the Bartlett factor L = [[p, 0], [q, r]].
Under the prior p² is chi-square(4), q is standard normal and r² is chi-square(3).

The log odds that a point belongs to the cluster are linear in f(x) = (1, x, y, x², xy, y²), so

    log prior + log likelihood ratio = base(state) + Σ softplus(slopes(state) · f(x)),

and many states are scored against many points by one matrix product.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, owens_t

from inducta.parallel import spread

Array = NDArray[np.float64]

HALF = 5.0
AREA = (2 * HALF) ** 2

# The normalising constants of the angle, the centre, a chi(4), a standard normal and a chi(3).
_LOG_PRIOR_CONSTANT = -np.log(2 * AREA * 2 * np.sqrt(2 * np.pi) * np.sqrt(np.pi / 2))
# The bounds leave out a sliver of the prior (about 1e-10) in which rounding would ruin the arithmetic.
_ANGLE = np.pi / 2 - 1e-5
_LOWEST = np.array([-_ANGLE, -HALF, -HALF, 1e-4, -1e4, 1e-4])[:, None]
_HIGHEST = np.array([_ANGLE, HALF, HALF, 1e4, 1e4, 1e4])[:, None]
_CELLS_IN_CACHE = 2**15
_CELLS_PER_JOB = 2**23


def to_states(share: Array, centre: Array, xx: Array, xy: Array, yy: Array) -> Array:
    """The states of clusters with these shares, centres and entries of the covariance."""
    p = np.sqrt(yy / (xx * yy - xy**2))
    return np.array([np.arcsin(2 * share - 1), *centre, p, -p * xy / yy, yy**-0.5])


def from_state(state: Array) -> tuple[float, Array, Array]:
    """The share, centre and covariance of one state."""
    p, q, r = state[3:]
    share, centre = float(1 + np.sin(state[0])) / 2, state[1:3]
    precision = [[p * p, p * q], [p * q, q * q + r * r]]
    return share, centre, np.linalg.inv(precision)


def mass_within(centre: Array, p: Array, q: Array, r: Array, negligible: float = 0.0) -> Array:
    """The mass within the window of Gaussians whose centres lie in it.

    It is 1, less the tail beyond each edge, plus the quadrant beyond each corner, which was taken off twice.
    A quadrant comes from Owen's (1956) T function, unless one of its two tails is `negligible`.
    """
    norm = np.sqrt(q * q + r * r)
    sides = np.array([[1.0], [-1.0]])
    to_x, to_y = (HALF - sides * centre[0]) * (p * r / norm), (HALF - sides * centre[1]) * r
    past_x, past_y = ndtr(-to_x), ndtr(-to_y)
    i, j, which = np.nonzero((past_x > negligible)[:, None] & (past_y > negligible))
    h, k = to_x[i, which], to_y[j, which]
    correlation, residual = np.where(i == j, -1, 1) * (q / norm)[which], (r / norm)[which]
    quadrants = (
        (past_x[i, which] + past_y[j, which]) / 2
        - owens_t(h, (k / h - correlation) / residual)
        - owens_t(k, (h / k - correlation) / residual)
    )
    return 1 - (past_x + past_y).sum(axis=0) + np.bincount(which, quadrants, len(p))


@dataclass(frozen=True)
class ClusterModel:
    """The unnormalised posterior over states, whose integral is the Bayes factor. `points` is n by 2."""

    points: Array
    truncated: bool
    jobs: int | None = 1

    @cached_property
    def features(self) -> Array:
        x, y = self.points.T
        return np.array([np.ones_like(x), x, y, x * x, x * y, y * y])

    def terms(self, states: Array, slack: float = 1e-10) -> tuple[Array, Array]:
        """The base and the slopes of each state. `slack` is the error allowed in the log likelihood."""
        n = len(self.points)
        share, centre, (p, q, r) = (1 + np.sin(states[0])) / 2, states[1:3], states[3:]
        log_rest = np.log1p(-share)
        height = share * (AREA / (2 * np.pi))
        if self.truncated:
            height /= np.maximum(mass_within(centre, p, q, r, slack / n), 1e-14)
        first, second = p * centre[0] + q * centre[1], r * centre[1]
        xx, yy = p * p, q * q + r * r
        constant = np.log(height * p * r) - log_rest - (first**2 + second**2) / 2
        slopes = np.array([constant, p * first, q * first + r * second, xx / -2, -p * q, yy / -2])
        log_prior = np.log(2 * np.sqrt(share * (1 - share)) * xx * p * r * r) - (xx + yy) / 2
        return _LOG_PRIOR_CONSTANT + log_prior + n * log_rest, slopes

    def memberships(self, slopes: Array) -> Array:
        """The probability that each point (column) belongs to each cluster (row)."""
        return 1 / (1 + np.exp(np.minimum(-slopes.T @ self.features, 50)))

    def log_density(self, states: Array) -> Array:
        """Log prior plus log likelihood ratio, to about 0.001."""
        possible = ((states > _LOWEST) & (states < _HIGHEST)).all(axis=0)
        base, slopes = self.terms(states.compress(possible, axis=1), slack=1e-3)
        pieces = np.array_split(slopes.T, 1 + len(base) * len(self.points) // _CELLS_PER_JOB)
        values = np.full(states.shape[1], -np.inf)
        values[possible] = base + np.concatenate(list(spread(self._softplus_sums, pieces, jobs=self.jobs)))
        return values

    def _softplus_sums(self, slopes: Array) -> Array:
        """The hot loop. Its exp and log are in single precision, for which NumPy has vector code."""
        sums = np.empty(len(slopes))
        step = max(8, _CELLS_IN_CACHE // len(self.points))
        ones = np.ones(len(self.points))
        for start in range(0, len(slopes), step):
            cells = (slopes[start : start + step] @ self.features).astype(np.float32)
            np.exp(cells, out=cells)
            cells += 1
            sums[start : start + step] = np.log(cells, out=cells).astype(float) @ ones
        return sums
