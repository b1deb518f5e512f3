"""Refitting one outline to another by expectation-maximisation, in about a tenth of a millisecond.

A pair of points costs u = distance² / 2s² + 2 sin²(angle) + 2 (gap in endness)², and has the heavy-tailed
affinity (1 + u/4)⁻⁴. Each point of either pulls on its likely partners, so that both missing and spare
ink count, and the modes' coefficients are then a ridge regression. The width s shrinks from step to step.
"""

import numpy as np
from numba import njit

from inducta.characters.classification.outlines import DX, DY, ENDNESS, MODES, WEIGHT, Outline, X, Y

F = np.float32
FLOOR = F(0.001)
WIDTHS = np.geomspace(0.4, 0.12, 10).astype(F)
RIDGE = F(0.05)
STILL = np.zeros((2, MODES), F)
kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


def starting_tokens(count: int) -> np.ndarray:
    """The coefficients of tokens from the prior, in opposite pairs. Every search uses the same ones."""
    half = np.random.default_rng(0).standard_normal((count // 2, 2, MODES), F)
    return np.concatenate([half, -half])


@kernel
def displaced(outline: Outline, z: np.ndarray) -> np.ndarray:
    """The outline's points moved by the (2, MODES) coefficients z, with chords of length one."""
    points = outline.points.copy()
    for i in range(points.shape[1]):
        x = y = F(0)
        for k in range(MODES):
            x += outline.modes[i, k] * z[0, k]
            y += outline.modes[i, k] * z[1, k]
        points[X, i] += x
        points[Y, i] += y
    for i in range(points.shape[1]):
        before, after = outline.neighbours[0, i], outline.neighbours[1, i]
        x, y = points[X, after] - points[X, before], points[Y, after] - points[Y, before]
        length = np.sqrt(x * x + y * y) + F(1e-6)
        points[DX, i], points[DY, i] = x / length, y / length
    return points


@kernel
def affinities(moved: np.ndarray, fixed: np.ndarray, width: float, out: np.ndarray) -> None:
    """Fill `out` with the affinity of each moved point (rows) to each fixed one."""
    precision = F(0.125) / F(width * width)
    xs, ys, dxs, dys, ends = fixed[X], fixed[Y], fixed[DX], fixed[DY], fixed[ENDNESS]
    for i in range(moved.shape[1]):
        x, y, dx, dy, end = moved[X, i], moved[Y, i], moved[DX, i], moved[DY, i], moved[ENDNESS, i]
        row = out[i]
        for j in range(len(row)):
            across, down, sine, gap = xs[j] - x, ys[j] - y, dx * dys[j] - dy * dxs[j], ends[j] - end
            value = F(1) / (
                F(1) + (across * across + down * down) * precision + F(0.5) * (sine * sine + gap * gap)
            )
            value *= value
            row[j] = value * value


@kernel
def _solve(system: np.ndarray, z: np.ndarray) -> None:
    """Gaussian elimination of a positive definite system whose two right-hand sides follow its columns."""
    for k in range(MODES):
        pivot = system[k]
        for i in range(k + 1, MODES):
            row = system[i]
            factor = pivot[i] / pivot[k]
            for j in range(MODES + 8):
                row[j] -= factor * pivot[j]
    for k in range(MODES - 1, -1, -1):
        x, y = system[k, MODES], system[k, MODES + 1]
        for j in range(k + 1, MODES):
            x -= system[k, j] * z[0, j]
            y -= system[k, j] * z[1, j]
        z[0, k], z[1, k] = x / system[k, k], y / system[k, k]


@kernel
def align(source: Outline, target: Outline, start: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The (2, MODES) coefficients that best move `source` on to `target`, searched for from `start`."""
    z = start.copy()
    n, m = source.points.shape[1], target.points.shape[1]
    # Weightless far-off points round the rows up to whole vector registers, which doubles the speed.
    fixed = np.zeros((6, (m + 15) // 16 * 16), F)
    unit = displaced(target, np.zeros((2, MODES), F))
    for j in range(fixed.shape[1]):
        for row in range(6):
            fixed[row, j] = unit[row, j] if j < m else F(100) * F(row == X)
    xs, ys = fixed[X], fixed[Y]
    affinity, pull = np.empty((n, len(xs)), F), np.empty(len(xs), F)
    weighted, system = np.zeros((n, MODES + 8), F), np.empty((MODES, MODES + 8), F)
    for width in widths:
        affinities(displaced(source, z), fixed, width, affinity)
        pull.fill(FLOOR)
        for i in range(n):
            for j in range(len(xs)):
                pull[j] += affinity[i, j]
        for j in range(len(xs)):
            pull[j] = fixed[WEIGHT, j] / pull[j]
        for i in range(n):
            total = FLOOR
            for j in range(len(xs)):
                total += affinity[i, j]
            own = source.points[WEIGHT, i] / total
            mass = x = y = F(0)
            for j in range(len(xs)):
                share = affinity[i, j] * (own + pull[j])
                mass += share
                x += share * xs[j]
                y += share * ys[j]
            for k in range(MODES):
                weighted[i, k] = mass * source.modes[i, k]
            weighted[i, MODES] = x - mass * source.points[X, i]
            weighted[i, MODES + 1] = y - mass * source.points[Y, i]
        np.dot(source.modes.T, weighted, system)
        for k in range(MODES):
            system[k, k] += RIDGE * width * width
        _solve(system, z)
    return z
