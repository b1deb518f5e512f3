"""Finding every cluster that could matter: a scan at several scales, a few EM steps, then Newton's method.

Nothing here is random, so no seed can miss a cluster that another finds.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from inducta.coincidences.cluster import AREA, HALF, Array, ClusterModel, to_states

_ROUND_SDS, _LONG_SD = (0.12, 0.25, 0.5, 1.0, 2.0), 2.0
_STARTS_PER_SHAPE, _MOST_STARTS = 4, 400
_EM_STEPS, _NEWTON_STEPS = 8, 80
_STEP_LENGTHS = np.array([0, 0.003, 0.03, 0.15, 0.5, 1, 2])
# A mode this many log units below the best adds nothing to the Bayes factor.
_IRRELEVANT = 15.0

_AXES = np.eye(6)
_FIRST, _SECOND = np.array(list(combinations(range(6), 2))).T
_ARMS = np.vstack([_AXES, _AXES[_FIRST] + _AXES[_SECOND]])
_STENCIL = np.vstack([np.zeros(6), _ARMS, -_ARMS])


@dataclass(frozen=True)
class Modes:
    """Local maxima (rows of `states`) with their Laplace approximations, the most massive first."""

    states: Array
    covariances: Array
    log_masses: Array


def find_modes(model: ClusterModel) -> Modes:
    return climb(model, _expectation_maximisation(model, *_scan(model.points)))


@cache
def _templates(bins: int) -> tuple[Array, Array, Array]:
    """Round and long clusters: their covariances, their Fourier transforms, and what chance gives them."""
    width = 2 * HALF / bins
    shapes = [(sd, sd, 0.0) for sd in _ROUND_SDS if sd > width / 2]
    turns = np.arange(0, np.pi, np.pi / (8 if bins < 50 else 16))
    along, across, angle = np.array(shapes + [(_LONG_SD, 0.8 * width, turn) for turn in turns]).T
    cos, sin, excess = np.cos(angle), np.sin(angle), along**2 - across**2
    covariances = np.array([across**2 + excess * cos**2, excess * cos * sin, across**2 + excess * sin**2])
    xx, xy, yy = covariances[..., None, None]
    y = np.fft.fftfreq(2 * bins, 1 / (4 * HALF))
    x = y[:, None]
    spectra = np.fft.rfft2(np.exp(-(yy * x * x - 2 * xy * x * y + xx * y * y) / (2 * (xx * yy - xy**2)))).real
    return covariances, spectra, _smooth(np.full((bins, bins), bins**-2.0), spectra)


def _smooth(grid: Array, spectra: Array) -> Array:
    bins = len(grid)
    return np.fft.irfft2(np.fft.rfft2(grid, (2 * bins, 2 * bins)) * spectra)[:, :bins, :bins]


def _scan(points: Array) -> tuple[Array, Array, Array]:
    """The shares, centres and covariances of clusters at the peaks of a smoothed scan statistic."""
    n = len(points)
    bins = 24 if n <= 300 else 72
    width = 2 * HALF / bins
    cells = np.minimum((points + HALF) / width, bins - 1).astype(int)
    counts = np.bincount(cells @ [bins, 1], minlength=bins**2).reshape(bins, bins)
    grid = (np.arange(bins) + 0.5) * width - HALF
    covariances, spectra, expected = _templates(bins)
    seen = np.clip(_smooth(counts / n, spectra), expected, 1 - 1e-9)
    score = n * (seen * np.log(seen / expected) + (1 - seen) * np.log((1 - seen) / (1 - expected)))

    padded = np.zeros((len(score), bins + 2, bins + 2))
    padded[:, 1:-1, 1:-1] = score
    across = np.maximum(np.maximum(padded[:, 2:], padded[:, :-2]), padded[:, 1:-1])
    around = np.maximum(np.maximum(across[..., 2:], across[..., :-2]), across[..., 1:-1])
    peaks = np.where(score == around, score, 0).reshape(len(score), -1)
    leaders = np.sort(peaks, axis=1)[:, -_STARTS_PER_SHAPE, None]
    rivals = peaks > np.maximum(peaks.max(axis=1, keepdims=True) / 3, max(2, peaks.max() / 12))
    priority = np.where(peaks >= leaders, peaks * 1e6, peaks * rivals).ravel()
    chosen = np.flatnonzero(priority > 1e-3)
    chosen = chosen[np.argsort(-priority[chosen], kind="stable")[:_MOST_STARTS]]
    level, i, j = np.unravel_index(chosen, score.shape)
    share = np.clip(2 * (seen - expected)[level, i, j], 0.5 / (n + 1), 0.9)
    # The last start is a cluster that holds everything.
    return np.append(share, 0.9), np.c_[[grid[i], grid[j]], [0, 0]], np.c_[covariances[:, level], [9, 0, 9]]


def _expectation_maximisation(model: ClusterModel, share: Array, centre: Array, covariance: Array) -> Array:
    """The states (rows) that EM reaches under the untruncated model, which has closed-form steps."""
    n = len(model.points)
    (x, y), (xx, xy, yy) = centre, covariance
    for _ in range(_EM_STEPS):
        determinant = xx * yy - xy**2
        a, b, c = yy / determinant, -xy / determinant, xx / determinant
        along_x, along_y = a * x + b * y, b * x + c * y
        height = np.log(share / (1 - share) * (AREA / (2 * np.pi)) / np.sqrt(determinant))
        slopes = np.array([height - (along_x * x + along_y * y) / 2, along_x, along_y, a / -2, -b, c / -2])
        members, sx, sy, sxx, sxy, syy = model.features @ model.memberships(slopes).T
        share, x, y = (members + 0.5) / (n + 1), sx / members, sy / members
        xx, xy, yy = np.array([1 + sxx - sx * x, sxy - sx * y, 1 + syy - sy * y]) / (members + 3)
    states = to_states(share, np.array([x, y]), xx, xy, yy).T
    # Complete data would pin a state down about this well; nearer starts than that are one.
    sharpness = np.ones_like(states)
    sharpness[:, 1:3] = 1 / np.sqrt([xx, yy]).T
    sharpness[:, 3:] = 1 / np.sqrt(1 / xx + 1 / yy)[:, None]
    sharpness *= np.sqrt(members + 1)[:, None]
    return states[_distinct(states, sharpness[:, :, None] ** 2 * _AXES)]


def _distinct(states: Array, precisions: Array) -> NDArray[np.bool]:
    """Which states are more than one standard deviation from all before them."""
    gaps = states - states[:, None]
    near = ((gaps @ precisions) * gaps).sum(axis=2) < 1
    return ~np.triu(near, 1).any(axis=0)


def _from_angles(states: Array) -> tuple[Array, Array]:
    """States (as columns) from rows whose centre is 5 (sin v, sin w), and the log Jacobian of that change.

    The climb is in these angles, in which a cluster against an edge still has a smooth peak.
    """
    columns = states.reshape(-1, 6).T.copy()
    slope = HALF * np.cos(np.minimum(np.abs(columns[1:3]), np.pi / 2))
    columns[1:3] = HALF * np.sin(columns[1:3])
    return columns, np.log(slope.prod(axis=0))


def _derivatives(model: ClusterModel, states: Array) -> tuple[Array, Array]:
    """The gradient and Hessian of the log density at each state.

    The sums over points are exact. Finite differences are taken only of the base and the slopes, whose cost
    does not grow with the number of points.
    """
    steps = 1e-3 * np.abs(states)
    steps[:, :3] = np.minimum(1e-3, 0.03 * (np.pi / 2 - np.abs(states[:, :3])))
    steps[:, 4] = 1e-3 * np.hypot(states[:, 4], states[:, 5])
    nearby, log_jacobian = _from_angles(states[:, None] + _STENCIL * steps[:, None])
    base, slopes = model.terms(nearby)
    base, slopes = (base + log_jacobian).reshape(len(states), -1), slopes.T.reshape(len(states), -1, 6)
    inside = model.memberships(slopes[:, 0].T)
    totals = inside @ model.features.T
    change = base - base[:, :1] + ((slopes - slopes[:, :1]) @ totals[:, :, None])[..., 0]
    ahead, behind = np.split(change[:, 1:], 2, axis=1)
    bend = ahead + behind
    hessian = bend[:, :6, None] * _AXES
    mixed = (bend[:, 6:] - bend[:, _FIRST] - bend[:, _SECOND]) / 2
    hessian[:, _FIRST, _SECOND] = hessian[:, _SECOND, _FIRST] = mixed
    jacobian = (slopes[:, 1:7] - slopes[:, 1 + len(_ARMS) : 7 + len(_ARMS)]) / 2
    products = (model.features[:, None] * model.features).reshape(36, -1)
    doubt = ((inside * (1 - inside)) @ products.T).reshape(-1, 6, 6)
    hessian += jacobian @ doubt @ jacobian.mT
    return (ahead - behind)[:, :6] / (2 * steps), hessian / (steps[:, None] * steps[:, :, None])


def climb(model: ClusterModel, starts: Array) -> Modes:
    """The distinct modes that Newton's method reaches from `starts` (rows), less the irrelevant ones."""
    states, heights = starts.copy(), np.empty(len(starts))
    states[:, 1:3] = np.arcsin(np.clip(states[:, 1:3] / HALF, -0.999, 0.999))
    precisions = np.empty((len(starts), 6, 6))
    active = np.arange(len(starts))
    for _ in range(_NEWTON_STEPS):
        gradient, hessian = _derivatives(model, states[active])
        curvatures, axes = np.linalg.eigh(-hessian)
        # Taking absolute values turns a saddle's step uphill; the floor is about the prior's curvature.
        precisions[active] = (axes * np.maximum(np.abs(curvatures), 1)[:, None]) @ axes.mT
        step = np.linalg.solve(precisions[active], gradient[..., None])[..., 0]
        tried = states[active, None] + _STEP_LENGTHS[:, None] * step[:, None]
        columns, log_jacobian = _from_angles(tried)
        values = (model.log_density(columns) + log_jacobian).reshape(len(active), -1)
        states[active] = tried[np.arange(len(active)), values.argmax(axis=1)]
        heights[active] = values.max(axis=1)
        gain, promise = heights[active] - values[:, 0], (step * gradient).sum(axis=1)
        hopeful = heights[active] + 30 * promise > heights.max() - 2 * _IRRELEVANT
        active = active[hopeful & (promise > 0.5) & (gain > 0.01)]
        if not len(active):
            break
    masses = heights + 3 * np.log(2 * np.pi) - np.linalg.slogdet(precisions)[1] / 2
    order = np.argsort(-heights, kind="stable")
    # Modes strung along a flat ridge are kept apart, if their centres are half a unit apart.
    order = order[_distinct(states[order], precisions[order] + np.diag([0, 100, 100, 0, 0, 0]))]
    order = order[np.argsort(-masses[order], kind="stable")]
    order = order[masses[order] > masses[order[0]] - _IRRELEVANT]
    stretch = np.ones((len(order), 1, 6))
    stretch[:, 0, 1:3] = HALF * np.cos(states[order, 1:3])
    covariances = np.linalg.inv(precisions[order]) * stretch * stretch.mT
    return Modes(_from_angles(states[order])[0].T, covariances, masses[order])
