"""The image model, P(image | token), after Lake et al. (2015).

A round pen, five pixels wide like Omniglot's, covers some share of each pixel. That is blurred twice by an
11 × 11 Gaussian, which gives q. Each pixel is then inked, independently, with probability
(1 - ε) q + ε (1 - q).
"""

from collections.abc import Sequence

import numpy as np
from numba import njit

from inducta.characters.model.splines import CURVE
from inducta.errors import InputError

SIZE = 105
RADIUS = 2.5  # of the pen
SHARP = 0.5  # the least blur
CLEAN = 1e-4  # the least pixel noise

_MARGIN = 6  # blank pixels around the canvas, so that no filter reads outside the array
_WIDE = SIZE + 2 * _MARGIN


def _flatten(strokes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    if not len(strokes) or any(np.shape(stroke)[1:] != (2,) or not len(stroke) for stroke in strokes):
        raise InputError("A drawing is a list of strokes, each with one or more (column, row) points.")
    points = np.concatenate(strokes, dtype=float)
    if not np.isfinite(points).all():
        raise InputError("A drawing has a point that is not a finite number.")
    return points, np.cumsum([len(stroke) for stroke in strokes])


def probabilities(strokes: Sequence[np.ndarray], blur: float = SHARP, noise: float = CLEAN) -> np.ndarray:
    """The probability of ink at each pixel, (105, 105), for pen paths of (column, row) points."""
    return noise + (1 - 2 * noise) * _paint(_distances(*_flatten(strokes)), float(blur))


def render(strokes: Sequence[np.ndarray]) -> np.ndarray:
    """The image without blur or noise, (105, 105) and True for ink, of pen paths of (column, row) points.

    Parameters
    ----------
    strokes
        An array of points for each stroke.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> dash = render([np.array([[20, 50], [80, 50]])])
    >>> dash[[40, 50], 50].tolist()
    [False, True]
    """
    return _distances(*_flatten(strokes)) < RADIUS**2


def sample_image(
    strokes: Sequence[np.ndarray], blur: float = SHARP, noise: float = CLEAN, seed: int = 0
) -> np.ndarray:
    """An image drawn from the model, noise and all.

    Parameters
    ----------
    strokes
        An array of (column, row) points for each stroke.
    blur, noise
        The standard deviation of the blur in pixels, and the probability that a pixel is flipped.
    seed
        That of the noise.

    Returns
    -------
    ndarray
        Of 105 × 105 booleans, true where there is ink.

    Examples
    --------
    >>> sample_image([np.array([[20, 50], [80, 50]])], noise=0.01).shape
    (105, 105)
    """
    return np.random.default_rng(seed).random((SIZE, SIZE)) < probabilities(strokes, blur, noise)


def score_image(controls: np.ndarray, ink: np.ndarray, blur: float = SHARP, noise: float = CLEAN) -> float:
    """log P(image | sub-strokes), for control points (m, 5, 2) and a boolean image.

    Parameters
    ----------
    controls
        A token, or a program's own `controls`.
    ink
        The image, as `read_image` gives it.
    blur, noise
        The standard deviation of the blur in pixels, and the probability that a pixel is flipped.

    Returns
    -------
    float

    Examples
    --------
    >>> from inducta.characters import load_library, sample_program
    >>> library = load_library()
    >>> program = sample_program(library, seed=3)
    >>> own = render(program.strokes())
    >>> score_image(program.controls, own) > score_image(program.controls, own.T)
    True
    """
    if np.shape(ink) != (SIZE, SIZE):
        raise InputError(f"The image must be {SIZE} × {SIZE}, as `read_image` gives it; got {np.shape(ink)}.")
    ends = len(CURVE) * np.arange(1, len(controls) + 1)
    painted = _paint(_distances((CURVE @ controls).reshape(-1, 2), ends), float(blur))
    return _bernoulli(painted, np.ascontiguousarray(ink, bool), max(float(noise), 1e-8))


@njit(cache=True, nogil=True, fastmath=True)
def _distances(points: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each pixel's squared distance from the nearest path, up to the pen's reach.

    The paths lie one after another in `points`, and stop at `ends`.
    """
    reach, zero, one = RADIUS + 0.5, np.float32(0), np.float32(1)
    squared = np.full(SIZE * _WIDE, reach**2, np.float32)
    first = 0
    for end in ends:
        for i in range(first, max(end - 1, first + 1)):
            x0, y0 = points[i, 0], points[i, 1]
            x1, y1 = points[min(i + 1, end - 1), 0], points[min(i + 1, end - 1), 1]
            dx, dy = np.float32(x1 - x0), np.float32(y1 - y0)
            inverse = one / (dx * dx + dy * dy + np.float32(1e-9))
            top, bottom = max(0, int(min(y0, y1) - reach + 1)), min(SIZE, int(max(y0, y1) + reach + 1))
            left, right = max(0, int(min(x0, x1) - reach + 1)), min(SIZE, int(max(x0, x1) + reach + 1))
            for column in range(left, right, 8):  # eight pixels at a time, which is one vector instruction
                for row in range(top, bottom):
                    at, across, down = row * _WIDE + column, np.float32(column - x0), np.float32(row - y0)
                    for k in range(8):
                        x = across + np.float32(k)
                        along = min(one, max(zero, (x * dx + down * dy) * inverse))
                        x, y = x - along * dx, down - along * dy
                        squared[np.uint64(at + k)] = min(squared[np.uint64(at + k)], x * x + y * y)
        first = end
    return squared.reshape(SIZE, _WIDE)[:, :SIZE]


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
def _paint(squared: np.ndarray, blur: float) -> np.ndarray:
    """q, from the pixels' squared distances from the pen's path."""
    canvas, across = np.zeros(_WIDE * _WIDE, np.float32), np.zeros(_WIDE * _WIDE, np.float32)
    for row in range(SIZE):
        line = canvas[(row + _MARGIN) * _WIDE + _MARGIN :]
        for column in range(SIZE):
            cover = np.float32(RADIUS + 0.5) - np.sqrt(squared[row, column])
            line[column] = max(min(cover, np.float32(1)), np.float32(0))
    taps = np.zeros(6, np.float32)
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
