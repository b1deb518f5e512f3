"""Fitting a parse's control points to the ink, more finely than a skeleton can.

Every point on the ink's outline lies half a pen's width from the pen's path. A few Gauss-Newton steps on
that condition do the work of gradient descent on pixels.
"""

import numpy as np
from numba import njit

from inducta.characters.model.ink import RADIUS
from inducta.characters.model.splines import basis

_STIFFNESS = 0.08  # holds a control point where the outline says nothing about it
_STEPS = 3
_WEIGHTS = basis(np.linspace(0, 1, 17))


def outline_of(ink: np.ndarray) -> np.ndarray:
    """The points, (n, 2), midway between a pixel of ink and a neighbour of paper."""
    across = np.argwhere(ink[:, 1:] != ink[:, :-1])[:, ::-1] + np.array([0.5, 0])
    down = np.argwhere(ink[1:] != ink[:-1])[:, ::-1] + np.array([0, 0.5])
    return np.concatenate([across, down])


def refine(controls: np.ndarray, counts: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Control points that put the pen's edge on the outline. Each stroke stays in one piece."""
    firsts = 4 * np.arange(len(controls)) + np.repeat(np.arange(len(counts)), counts)
    shared = firsts[:, None] + np.arange(5)
    points = np.zeros((shared[-1, -1] + 1, 2))
    points[shared] = controls
    shift, ridge = np.zeros(points.size), _STIFFNESS * np.eye(points.size)
    for _ in range(_STEPS):
        curves = _WEIGHTS @ (points + shift.reshape(-1, 2))[shared]
        curvature, slope = _normal_equations(curves, firsts, outline, _WEIGHTS, points.size)
        shift += np.linalg.solve(curvature + ridge, slope - _STIFFNESS * shift)
    return (points + shift.reshape(-1, 2))[shared]


@njit(cache=True, nogil=True, fastmath=True)
def _normal_equations(
    curves: np.ndarray, firsts: np.ndarray, outline: np.ndarray, weights: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    nearest, offsets = np.full(len(outline), 36.0), np.zeros((len(outline), 3))
    pieces, lines = np.full(len(outline), -1), np.zeros(len(outline), np.int64)
    for piece in range(len(curves)):
        for line in range(curves.shape[1] - 1):
            x0, y0 = curves[piece, line, 0], curves[piece, line, 1]
            dx, dy = curves[piece, line + 1, 0] - x0, curves[piece, line + 1, 1] - y0
            inverse, reach = 1 / (dx * dx + dy * dy + 1e-9), 6 + max(abs(dx), abs(dy))
            for i in range(len(outline)):
                x, y = outline[i, 0] - x0, outline[i, 1] - y0
                if abs(y) < reach and abs(x) < reach:
                    along = min(1.0, max(0.0, (x * dx + y * dy) * inverse))
                    x, y = x - along * dx, y - along * dy
                    if x * x + y * y < nearest[i]:
                        nearest[i], pieces[i], lines[i] = x * x + y * y, piece, line
                        offsets[i, 0], offsets[i, 1], offsets[i, 2] = x, y, along
    curvature, slope, row = np.zeros((size, size)), np.zeros(size), np.zeros(10)
    for i in range(len(outline)):
        if pieces[i] >= 0:
            distance, along, first = np.sqrt(nearest[i]) + 1e-9, offsets[i, 2], 2 * firsts[pieces[i]]
            miss = distance - RADIUS
            trust = 1 / (1 + 0.25 * miss * miss)
            for a in range(10):
                weight = (1 - along) * weights[lines[i], a // 2] + along * weights[lines[i] + 1, a // 2]
                row[a] = weight * offsets[i, a % 2] / distance
            for a in range(10):
                slope[first + a] += trust * row[a] * miss
                for b in range(10):
                    curvature[first + a, first + b] += trust * row[a] * row[b]
    return curvature, slope
