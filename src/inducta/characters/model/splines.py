"""Sub-strokes are clamped cubic B-splines with five control points and one inner knot."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

# A sub-stroke costs about this many nats under the prior, and a pixel of path that is missed by d pixels
# about d²/2. `segment` trades one against the other.
_PIECE_COST = 14.0
_LONGEST_SPAN = 14  # corners that one sub-stroke may pass


def basis(spots: ArrayLike) -> np.ndarray:
    """The weights, (n, 5), of the control points at spots from 0 (the start) to 1 (the end)."""
    spots = np.atleast_1d(np.asarray(spots, float))
    u = 2 * np.minimum(spots, 1 - spots)
    bernstein = np.stack([(1 - u) ** 3, 3 * u * (1 - u) ** 2, 3 * u**2 * (1 - u), u**3], axis=-1)
    half = bernstein @ np.array([[4, 0, 0, 0, 0], [0, 4, 0, 0, 0], [0, 2, 2, 0, 0], [0, 1, 2, 1, 0]]) / 4
    return np.where(spots[..., None] <= 0.5, half, half[..., ::-1])


def _fitter(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The basis at evenly spaced spots, and the least-squares map from points to controls, ends pinned."""
    weights = basis(np.linspace(0, 1, count))
    ends = np.eye(count)[[0, -1]]
    inner = np.linalg.pinv(weights[:, 1:4]) @ (np.eye(count) - weights[:, [0, 4]] @ ends)
    return weights, np.vstack([ends[0], inner, ends[1]])


SPOTS = np.linspace(0, 1, 33)
CURVE = basis(SPOTS)  # CURVE @ controls is a polyline that stays within 0.1 pixels of the curve
_WEIGHTS, _FIT = _fitter(24)


def lengths(curves: np.ndarray) -> np.ndarray:
    """The length of each polyline in an array of shape (..., points, 2)."""
    steps = curves[..., 1:, :] - curves[..., :-1, :]
    return np.hypot(steps[..., 0], steps[..., 1]).sum(axis=-1)


def resample(path: np.ndarray, step: float = 1.0, count: int | None = None) -> np.ndarray:
    """Evenly spaced points along a path, ends included: `count` of them, or else about `step` apart."""
    points = path[:, 0] + 1j * path[:, 1]
    travelled = np.concatenate([[0], np.abs(points[1:] - points[:-1]).cumsum()])
    count = count or int(np.ceil(travelled[-1] / step)) + 1
    even = np.interp(np.arange(count) * (travelled[-1] / max(count - 1, 1)), travelled, points)
    return even.view(float).reshape(-1, 2)


def fit_spline(path: np.ndarray) -> np.ndarray:
    """The control points, (5, 2), of the one spline that follows a path best and shares its ends."""
    return _FIT @ resample(path, count=len(_WEIGHTS))


def segment(path: np.ndarray) -> tuple[np.ndarray, float]:
    """Cut a path, whose points are about a pixel apart, into the sub-strokes that describe it most briefly.

    Dynamic programming over the path's corners finds the cuts. The same rule serves people's pen paths
    in learning and skeleton paths in parsing.

    Returns
    -------
    controls : ndarray, (sub-strokes, 5, 2)
    misfit : float
        Half the squared distance from the splines, summed along the path.
    """
    return _segment(path, _corners(path), _WEIGHTS, _FIT)


@njit(cache=True, nogil=True)
def _corners(path: np.ndarray) -> np.ndarray:
    """The vertices of Douglas and Peucker's simplification, to one pixel."""
    found = np.zeros(len(path) + 1, np.int64)
    pending = np.full(len(path) + 1, len(path) - 1)
    count, depth = 1, 1
    while depth:
        first, last = found[count - 1], pending[depth - 1]
        dx, dy = path[last, 0] - path[first, 0], path[last, 1] - path[first, 1]
        worst, where = 1.0, -1
        for i in range(first + 1, last):
            x, y = path[i, 0] - path[first, 0], path[i, 1] - path[first, 1]
            along = min(1.0, max(0.0, (x * dx + y * dy) / (dx * dx + dy * dy + 1e-9)))
            distance = (x - along * dx) ** 2 + (y - along * dy) ** 2
            if distance > worst:
                worst, where = distance, i
        if where < 0:
            found[count] = last
            count, depth = count + 1, depth - 1
        else:
            pending[depth] = where
            depth += 1
    return found[:count]


@njit(cache=True, nogil=True, fastmath=True)
def _fit_piece(
    path: np.ndarray,
    first: int,
    last: int,
    weights: np.ndarray,
    fit: np.ndarray,
    points: np.ndarray,
    controls: np.ndarray,
) -> float:
    """Fit `controls` to part of a path and return the misfit. `points` is working space."""
    count = len(points)
    for k in range(count):
        at = first + (last - first) * k / (count - 1)
        low = min(int(at), last)
        for axis in range(2):
            points[k, axis] = path[low, axis] + (at - low) * (
                path[min(low + 1, last), axis] - path[low, axis]
            )
    for c in range(5):
        x = y = 0.0
        for k in range(count):
            x += fit[c, k] * points[k, 0]
            y += fit[c, k] * points[k, 1]
        controls[c, 0], controls[c, 1] = x, y
    misfit = 0.0
    for k in range(1, count - 1):
        x, y = -points[k, 0], -points[k, 1]
        for c in range(5):
            x += weights[k, c] * controls[c, 0]
            y += weights[k, c] * controls[c, 1]
        dx, dy = points[k + 1, 0] - points[k - 1, 0], points[k + 1, 1] - points[k - 1, 1]
        # Running ahead of the path or behind it hardly changes the ink.
        lengthways = (x * dx + y * dy) ** 2 / (dx * dx + dy * dy + 1e-9)
        misfit += x * x + y * y - 0.8 * lengthways
    return 0.5 * misfit * (last - first) / count


@njit(cache=True, nogil=True)
def _segment(
    path: np.ndarray, corners: np.ndarray, weights: np.ndarray, fit: np.ndarray
) -> tuple[np.ndarray, float]:
    count = len(corners)
    points, trial = np.zeros((len(weights), 2)), np.zeros((5, 2))
    cost, previous, pieces = np.zeros(count), np.zeros(count, np.int64), np.zeros(count, np.int64)
    for j in range(1, count):
        cost[j] = np.inf
        for i in range(j - 1, max(-1, j - 1 - _LONGEST_SPAN), -1):
            misfit = _fit_piece(path, corners[i], corners[j], weights, fit, points, trial)
            if cost[i] + misfit + _PIECE_COST < cost[j]:
                cost[j], previous[j], pieces[j] = cost[i] + misfit + _PIECE_COST, i, pieces[i] + 1
            if misfit > 6 * _PIECE_COST:
                break
    j = count - 1
    controls = np.zeros((pieces[j], 5, 2))
    while j:
        _fit_piece(path, corners[previous[j]], corners[j], weights, fit, points, controls[pieces[j] - 1])
        j = previous[j]
    return controls, cost[count - 1] - _PIECE_COST * len(controls)
