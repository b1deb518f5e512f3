"""Tracing every long, nearly straight line, at any slant and with the bend of a page that does not lie flat.

Pictures here are contrasts: 0 for paper and 1 for black. Steep lines are traced in the transposed picture.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import polynomial
from scipy import ndimage

_COLUMNS = 128  # at which lines are looked for
_SLOPES = np.linspace(-1, 1, 161)
_SHORTEST = 0.12  # of a line, as a share of the picture
_PARALLEL = 0.15  # the difference in slope that perspective may make
MANY = 5  # more parallel lines of one length than a character has
_MOST_LINES, _MOST_FAILURES = 200, 8


@dataclass(frozen=True, eq=False)
class Line:
    """A traced line, which lies at `rows[i]` in `columns[i]` of the picture, or of its transpose if `steep`.

    `rims` is how many of its two ends reach the rim.
    """

    steep: bool
    columns: np.ndarray
    rows: np.ndarray
    darkness: float
    width: float
    rims: int

    @property
    def slope(self) -> float:
        return float(self.rows[-1] - self.rows[0]) / len(self.rows)

    def parallel(self, other: "Line") -> bool:
        return self.steep == other.steep and abs(self.slope - other.slope) < _PARALLEL


def pen_width(ink: np.ndarray) -> float:
    """The usual length of a run of ink along a row or a column."""
    lengths = [stops - starts for _, starts, stops in (_runs(ink[::2]), _runs(ink.T[::2]))]
    return float(np.median(np.concatenate(lengths))) if any(map(len, lengths)) else 1.0


def _runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each run of True along a row: the row, where it starts, and where it stops."""
    rows, changes = np.nonzero(np.diff(mask, prepend=False, append=False))
    return rows[::2], changes[::2], changes[1::2]


def _narrow(cuts: np.ndarray, side: int) -> np.ndarray:
    """What is narrow enough along each row to be a line, without the shadow that it may lie in."""
    return ndimage.white_tophat(cuts, (1, max(9, side // 25)), mode="constant")


def trace(contrast: np.ndarray, page: np.ndarray, steep: bool, floor: float, crowded: bool) -> list[Line]:
    """The long lines within 45 degrees of level: by a Hough transform, and then a curve through each."""
    picture, page = (contrast.T, page.T) if steep else (contrast, page)
    (height, width), side = picture.shape, max(picture.shape)
    columns = np.unique(np.linspace(0, width - 1, _COLUMNS).astype(int))
    cuts = _narrow(picture.T[columns], side)
    peaks = ndimage.maximum_filter1d(cuts, max(5, side // 150))
    cut, starts, stops = _runs((cuts > 0.5 * peaks) & (peaks > floor))
    x, y, widths = columns[cut], (starts + stops - 1) / 2, stops - starts
    darkness = peaks[cut, y.astype(int)]
    at_rim = ~ndimage.minimum_filter1d(page.T[columns], 9, axis=0, mode="constant")[cut, y.astype(int)]
    if not (crowded or np.sum(at_rim & (darkness > 1.3 * floor)) > 2 or len(x) > MANY * len(columns) / 2):
        return []  # Whatever lines there are, they would not be taken for ruling.

    tolerance = max(1.5, width / 250)
    offsets = int((height + width) / (2 * tolerance)) + 2
    cells = ((y - np.outer(_SLOPES, x - width / 2) + width / 2) / (2 * tolerance)).astype(np.int32)
    cells += offsets * np.arange(len(_SLOPES), dtype=np.int32)[:, None]
    votes = np.bincount(cells.ravel(), minlength=offsets * len(_SLOPES))
    free, failures = np.ones(len(x), bool), 0
    lines: list[Line] = []
    fewest = max(8, 0.08 * len(columns))
    while votes.max() > fewest and failures < _MOST_FAILURES and len(lines) < _MOST_LINES:
        best = votes.argmax()
        voters = free & (cells[best // offsets] == best)
        # Strokes along a line are darker or wider, and the desk's grain paler. They must not pull it aside.
        usual = np.quantile(darkness[voters], 0.5, method="lower")  # a value that one of them has
        as_pale = (darkness <= 1.5 * usual) & (darkness > 0.3 * usual)
        as_thin = widths <= 1.3 * np.median(widths[voters]) + 1
        curve, near = _follow(x, y, voters & as_pale, free & as_pale & as_thin, width, tolerance)
        line = _measure(picture, page, steep, curve, float(np.median(widths[near])), floor)
        spent = voters | near if line else voters
        np.subtract.at(votes, cells[:, spent].ravel(), 1)
        free &= ~spent
        failures = 0 if line else failures + 1
        lines += [line] if line else []
    return lines


def _follow(
    x: np.ndarray, y: np.ndarray, near: np.ndarray, free: np.ndarray, width: int, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Grow a curve from some points along those that are `free`: its row in every column, and its points."""
    powers = polynomial.polyvander(np.linspace(-1, 1, width), 3)
    stiffness = np.diag([1e-6, 1e-3, 0.02, 0.05])
    for reach in (1.5, 1.5, 1.5, 1.5, 1, 0.6, 0.5):
        known = powers[x[near]]
        curve = powers @ np.linalg.solve(known.T @ known + stiffness, known.T @ y[near])
        close = free & (np.abs(y - curve[x]) < reach * tolerance)
        near = close if close.any() else near
    return curve, near


def band_of(rows: np.ndarray, reach: int, height: int) -> np.ndarray:
    """The rows within `reach` of a curve, (2 reach + 1, columns)."""
    return np.clip(np.round(rows).astype(int) + np.arange(-reach, reach + 1)[:, None], 0, height - 1)


def _measure(
    picture: np.ndarray, page: np.ndarray, steep: bool, curve: np.ndarray, width: float, floor: float
) -> Line | None:
    """The longest stretch of a curve that a line follows, whole or dashed, if that is long enough."""
    height, length = picture.shape
    columns = np.flatnonzero((curve > width) & (curve < height - 1 - width))
    columns = columns[page[band_of(curve[columns], int(width), height), columns].all(axis=0)]
    if len(columns) < _SHORTEST * length:
        return None
    band = picture[band_of(curve[columns], int(width) + 2, height), columns]
    darkness = band[int(width) + 1 : int(width) + 4].max(axis=0) - band.min(axis=0)
    seen = np.flatnonzero(darkness > max(0.7 * floor, 0.4 * np.quantile(darkness, 0.3)))
    gaps = np.diff(seen)
    usual = np.sort(gaps)[-4:].min(initial=length)  # more than a pixel only if the line is dashed
    slack = max(3, 0.02 * length, min(1.5 * usual, 0.12 * length))
    stretch = max(np.split(seen, np.flatnonzero(gaps > max(slack, 0.05 * length)) + 1), key=len)
    if len(stretch) < max(8, 0.45 * _SHORTEST * length) or len(stretch) < 0.45 * np.ptp(stretch):
        return None
    first, last = columns[stretch[[0, -1]]]
    rims = first - columns[0] <= slack, columns[-1] - last <= slack
    on_page = page[band_of(curve, int(width), height), np.arange(length)].any(axis=0)
    span = np.flatnonzero((curve > -width) & (curve < height + width) & on_page)
    span = span[(rims[0] | (span >= first)) & (rims[1] | (span <= last))]
    own = all_along(darkness[stretch[0] : stretch[-1] + 1])
    if own < 0.7 * floor:
        return None
    if len(stretch) < 0.92 * np.ptp(stretch):  # Dashes are pale and even, unlike strokes that lie in a row.
        low, middle, high = np.quantile(darkness[stretch], [0.3, 0.5, 0.7])
        if high > 1.5 * low or middle > 0.65 * picture.max():
            return None
    return Line(steep, span, curve[span], own, width, int(np.sum(rims)))


def all_along(amounts: np.ndarray) -> float:
    """How much a line shows all along its length, whatever is written on parts of it, and despite dashes."""
    pieces = amounts[np.linspace(0, len(amounts) - 1, 8 * 32).astype(int)].reshape(8, 32)
    return float(np.sort(np.sort(pieces)[:, 24])[1])
