"""The image model, P(image | token), of Lake et al. (2015).

The pen lays one unit of ink for each pixel that it travels. The ink is broadened twice by a 3 × 3 filter,
capped at 1, and blurred twice by an 11 × 11 Gaussian, which gives q. Each pixel is then inked,
independently, with probability (1 - ε) q + ε (1 - q).
"""

from collections.abc import Sequence

import numpy as np
from numba import njit

from inducta.characters.model.splines import CURVE

SIZE = 105
SHARP = 0.5  # the least blur
CLEAN = 1e-4  # the least pixel noise

_MARGIN = 6  # blank pixels around the canvas, so that no filter reads outside the array
_WIDE = SIZE + 2 * _MARGIN


def _flatten(strokes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate(strokes, dtype=float), np.cumsum([len(stroke) for stroke in strokes])


def probabilities(strokes: Sequence[np.ndarray], blur: float = SHARP, noise: float = CLEAN) -> np.ndarray:
    """The probability of ink at each pixel, (105, 105), for pen paths of (column, row) points."""
    return noise + (1 - 2 * noise) * _paint(*_flatten(strokes), float(blur))


def render(strokes: Sequence[np.ndarray]) -> np.ndarray:
    """The most probable image, (105, 105) with True for ink, for pen paths of (column, row) points."""
    return _paint(*_flatten(strokes), SHARP) > 0.5


def sample_image(
    strokes: Sequence[np.ndarray], blur: float = SHARP, noise: float = CLEAN, seed: int = 0
) -> np.ndarray:
    """An image drawn from the model, noise and all."""
    return np.random.default_rng(seed).random((SIZE, SIZE)) < probabilities(strokes, blur, noise)


def log_likelihood(controls: np.ndarray, ink: np.ndarray, blur: float = SHARP, noise: float = CLEAN) -> float:
    """log P(image | sub-strokes), for control points (m, 5, 2) and a boolean image."""
    ends = len(CURVE) * np.arange(1, len(controls) + 1)
    painted = _paint((CURVE @ controls).reshape(-1, 2), ends, float(blur))
    return _bernoulli(painted, np.ascontiguousarray(ink, bool), max(float(noise), 1e-8))


@njit(cache=True, nogil=True, fastmath=True)
def _dab(canvas: np.ndarray, x: float, y: float, amount: float) -> None:
    if 0 <= x < SIZE - 1 and 0 <= y < SIZE - 1:
        right, down = x - int(x), y - int(y)
        at = (int(y) + _MARGIN) * _WIDE + int(x) + _MARGIN
        canvas[at] += amount * (1 - right) * (1 - down)
        canvas[at + 1] += amount * right * (1 - down)
        canvas[at + _WIDE] += amount * (1 - right) * down
        canvas[at + _WIDE + 1] += amount * right * down


@njit(cache=True, nogil=True, fastmath=True)
def _filter(source: np.ndarray, target: np.ndarray, taps: np.ndarray, stride: int) -> None:
    """Convolve along rows (stride 1) or columns. The arrays are flat, so that each loop is vectorised."""
    first, count = _MARGIN * _WIDE, SIZE * _WIDE
    out, middle = target[first : first + count], source[first : first + count]
    for i in range(count):
        out[i] = taps[0] * middle[i]
    for k in range(1, len(taps)):
        before, after, tap = source[first - k * stride :], source[first + k * stride :], taps[k]
        for i in range(count):
            out[i] += tap * (before[i] + after[i])
    for row in range(SIZE):
        for i in range(_MARGIN):
            out[row * _WIDE + i] = out[row * _WIDE + _WIDE - 1 - i] = 0


@njit(cache=True, nogil=True, fastmath=True)
def _paint(points: np.ndarray, ends: np.ndarray, blur: float) -> np.ndarray:
    """q, for paths that lie one after another in `points` and stop at `ends`."""
    canvas = np.zeros(_WIDE * _WIDE, np.float32)
    first = 0
    for end in ends:
        travelled = 0.0
        for i in range(first + 1, end):
            dx, dy = points[i, 0] - points[i - 1, 0], points[i, 1] - points[i - 1, 1]
            distance = np.sqrt(dx * dx + dy * dy)
            dabs = int(min(distance, 1000.0)) + 1
            for k in range(dabs):
                part = (k + 0.5) / dabs
                _dab(canvas, points[i - 1, 0] + part * dx, points[i - 1, 1] + part * dy, distance / dabs)
            travelled += distance
        rest = max(0.5, 1 - travelled / 2)  # where the pen lands and lifts; a dot gets 2 in all
        _dab(canvas, points[first, 0], points[first, 1], rest)
        _dab(canvas, points[end - 1, 0], points[end - 1, 1], rest)
        first = end

    # The broadening filter is [½, 1, ½] in each direction, plus twice the identity.
    across, both = np.zeros(len(canvas), np.float32), np.zeros(len(canvas), np.float32)
    taps = np.zeros(6, np.float32)
    taps[0], taps[1] = 1.0, 0.5
    for cap in (np.float32(1e30), np.float32(1.0)):
        _filter(canvas, across, taps[:2], 1)
        _filter(across, both, taps[:2], _WIDE)
        for i in range(len(canvas)):
            canvas[i] = min(both[i] + canvas[i] + canvas[i], cap)

    reach, total = min(5, int(5.5 * blur)), -1.0
    for k in range(reach + 1):
        taps[k] = np.exp(-0.5 * (k / blur) ** 2) if k else 1.0
        total += 2 * taps[k]
    for k in range(reach + 1):
        taps[k] /= total
    for _ in range(2):
        _filter(canvas, across, taps[: reach + 1], 1)
        _filter(across, canvas, taps[: reach + 1], _WIDE)
    return canvas.reshape(_WIDE, _WIDE)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]


@njit(cache=True, nogil=True, fastmath=True)
def _bernoulli(painted: np.ndarray, ink: np.ndarray, noise: float) -> float:
    """Multiply 35 probabilities at a time, which cannot underflow, and so take few logarithms."""
    total = 0.0
    for row in range(SIZE):
        for first in range(0, SIZE, 35):
            product = 1.0
            for column in range(first, first + 35):
                inked = noise + (1 - 2 * noise) * min(np.float64(painted[row, column]), 1.0)
                product *= inked if ink[row, column] else 1 - inked
            total += np.log(product)
    return total
