"""The paper's baseline: the modified Hausdorff distance (Dubuisson & Jain 1994) between centred ink."""

import numpy as np
from numba import njit


def distances(tests: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """For each test image and example, the larger of the two mean distances to the other's nearest ink."""
    ours, theirs = [_cloud(ink) for ink in tests], [_cloud(ink) for ink in examples]
    return np.array([[_distance(a, b) for b in theirs] for a in ours])


def _cloud(ink: np.ndarray) -> np.ndarray:
    points = np.array(np.nonzero(ink))
    return (points - points.mean(axis=1, keepdims=True)).astype(np.float32)


@njit(cache=True, nogil=True, fastmath=True)
def _nearest(a: np.ndarray, b: np.ndarray) -> float:
    xs, ys, least, total = a[0], a[1], np.full(a.shape[1], np.float32(1e9)), 0.0
    for j in range(b.shape[1]):
        x, y = b[0, j], b[1, j]
        for i in range(len(least)):
            least[i] = min(least[i], (xs[i] - x) * (xs[i] - x) + (ys[i] - y) * (ys[i] - y))
    for squared in least:
        total += np.sqrt(squared)
    return total / len(least)


def _distance(a: np.ndarray, b: np.ndarray) -> float:
    return max(_nearest(a, b), _nearest(b, a))
