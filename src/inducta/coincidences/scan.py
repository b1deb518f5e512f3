"""Where to look for clusters: the peaks of a scan statistic, for blobs of several shapes and for lines."""

from functools import cache

import numpy as np

from inducta.coincidences.cluster import HALF, Array

_ROUND_SDS, _LONG_SD = (0.12, 0.25, 0.5, 1.0, 2.0), 2.0
_BLOBS_PER_SHAPE, _MOST_BLOBS = 4, 400
_LINE_ANGLES, _LINE_STEP, _LINE_PLACES = np.arange(96) * np.pi / 96, 0.125, 120
_FEWEST_LINES, _MOST_LINES = 6, 60


def scan(points: Array) -> Array:
    """Candidate clusters, as columns of share, centre (x, y) and covariance (xx, xy, yy)."""
    everything = [0.9, 0, 0, 9, 0, 9]
    candidates = np.c_[_blobs(points), _lines(points), everything]
    candidates[0] = np.clip(candidates[0], 0.5 / (len(points) + 1), 0.9)
    return candidates


def _covariances(along: Array | float, across: Array | float, angle: Array) -> Array:
    cos, sin, excess = np.cos(angle), np.sin(angle), along**2 - across**2
    return np.array([across**2 + excess * cos**2, excess * cos * sin, across**2 + excess * sin**2])


def _peaks(seen: Array, expected: Array, n: int, fewest: int, most: int) -> tuple[np.ndarray, ...]:
    """Where, in a stack of maps, the share of points seen most exceeds that expected.

    The statistic is Kulldorff's (1997) log likelihood ratio. Each map gives its `fewest` highest peaks, and
    any others that come near enough to the best to rival it once they are climbed.
    """
    seen = np.clip(seen, expected, 1 - 1e-9)
    score = n * (seen * np.log(seen / expected) + (1 - seen) * np.log((1 - seen) / (1 - expected)))
    padded = np.pad(score, ((0, 0), (1, 1), (1, 1)))
    across = np.maximum(np.maximum(padded[:, 2:], padded[:, :-2]), padded[:, 1:-1])
    around = np.maximum(np.maximum(across[..., 2:], across[..., :-2]), across[..., 1:-1])
    peaks = np.where(score == around, score, 0).reshape(len(score), -1)
    leaders = peaks >= np.sort(peaks, axis=1)[:, -fewest, None]
    rivals = peaks > np.maximum(peaks.max(axis=1, keepdims=True) / 3, max(3, peaks.max() / 12))
    priority = np.where(leaders, peaks * 1e6, peaks * rivals).ravel()
    chosen = np.flatnonzero(priority > 1e-3)
    return np.unravel_index(chosen[np.argsort(-priority[chosen], kind="stable")[:most]], score.shape)


@cache
def _templates(bins: int) -> tuple[Array, Array, Array]:
    """Round and long clusters: their covariances, their Fourier transforms, and what chance gives them."""
    width = 2 * HALF / bins
    shapes = [(sd, sd, 0.0) for sd in _ROUND_SDS if sd > width / 2]
    turns = np.arange(0, np.pi, np.pi / (8 if bins < 50 else 16))
    covariances = _covariances(*np.array(shapes + [(_LONG_SD, 0.8 * width, turn) for turn in turns]).T)
    xx, xy, yy = covariances[..., None, None]
    y = np.fft.fftfreq(2 * bins, 1 / (4 * HALF))
    x = y[:, None]
    determinant = xx * yy - xy**2
    squared_distance = (yy * x * x - 2 * xy * x * y + xx * y * y) / determinant
    kernels = np.exp(-squared_distance / 2)
    spectra = np.fft.rfft2(kernels).real
    return covariances, spectra, _smooth(np.full((bins, bins), bins**-2.0), spectra)


def _smooth(grid: Array, spectra: Array) -> Array:
    bins = len(grid)
    return np.fft.irfft2(np.fft.rfft2(grid, (2 * bins, 2 * bins)) * spectra)[:, :bins, :bins]


def _blobs(points: Array) -> Array:
    n = len(points)
    bins = 24 if n <= 300 else 72
    width = 2 * HALF / bins
    cells = np.minimum((points + HALF) / width, bins - 1).astype(int)
    counts = np.bincount(cells @ [bins, 1], minlength=bins**2).reshape(bins, bins)
    covariances, spectra, expected = _templates(bins)
    seen = _smooth(counts / n, spectra)
    shape, i, j = found = _peaks(seen, expected, n, _BLOBS_PER_SHAPE, _MOST_BLOBS)
    centres = (np.array([i, j]) + 0.5) * width - HALF
    return np.vstack([2 * (seen - expected)[found], centres, covariances[:, shape]])


def _lines(points: Array) -> Array:
    """A Hough transform. A thin line through distant clumps is a cluster that no blob leads to."""
    n, cos, sin = len(points), np.cos(_LINE_ANGLES), np.sin(_LINE_ANGLES)
    places = (np.c_[-sin, cos] @ points.T / _LINE_STEP + _LINE_PLACES / 2).astype(int)
    cells = places + _LINE_PLACES * np.arange(len(cos))[:, None]
    counts = np.bincount(cells.ravel(), minlength=len(cos) * _LINE_PLACES).reshape(len(cos), -1)
    seen = (counts[:, :-2] + counts[:, 1:-1] + counts[:, 2:]) / n
    # A square's shadow is a trapezium. The floor keeps a line that clips a corner from looking surprising.
    offsets = np.abs(np.arange(1.5, _LINE_PLACES - 1) - _LINE_PLACES / 2) * _LINE_STEP
    short, long = np.sort(np.abs([cos, sin]), axis=0)[..., None] * HALF + 1e-9
    expected = np.clip((short + long - offsets) / (2 * short), 0.3, 1) * 3 * _LINE_STEP / (2 * long)
    _, angle, place = _peaks(seen[None], expected[None], n, _FEWEST_LINES, _MOST_LINES)
    on_line = np.abs(places[angle] - place[:, None] - 1) <= 1
    centres = points.T @ on_line.T / on_line.sum(axis=1)
    shares = (seen - expected)[angle, place]
    return np.vstack([shares, centres, _covariances(3.0, 1.2 * _LINE_STEP, _LINE_ANGLES[angle])])
