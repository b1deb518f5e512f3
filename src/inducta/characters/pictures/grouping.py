"""Which marks on a page belong together as one character, and the order in which they are read.

Distances are judged against two things that the page itself shows: the size of its characters, and the gap
that the writer leaves between neighbours.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from inducta.characters.pictures.paper import TOUCHING

# In sizes of a character.
_LARGEST = 1.7
_PILE = 1.35  # the height of marks that stand over one another, as in = or i
_SMALL = 0.4  # a dot or an accent
_USUAL_GAP = 0.6


@dataclass(frozen=True, eq=False)
class Group:
    """One or more marks, as the (row, column) of each of their pixels."""

    pixels: np.ndarray

    @cached_property
    def box(self) -> np.ndarray:
        """[[top, left], [bottom, right]], of which the last two lie just outside."""
        return np.array([(axis.min(), axis.max() + 1) for axis in self.pixels.T]).T

    @cached_property
    def size(self) -> int:
        return int(np.max(self.box[1] - self.box[0]))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.pixels[:: 1 + len(self.pixels) // 300])

    def gap(self, other: "Group") -> float:
        return float(self._tree.query(other._tree.data)[0].min())

    def touches_rim(self, shape: tuple[int, ...]) -> bool:
        return bool((self.box[0] == 0).any() or (self.box[1] == shape).any())

    def __or__(self, other: "Group") -> "Group":
        return Group(np.concatenate([self.pixels, other.pixels]))


def marks_of(ink: np.ndarray) -> list[Group]:
    """Each connected piece of ink."""
    parts = ndimage.label(ink, TOUCHING)[0]
    boxes = enumerate(ndimage.find_objects(parts), 1)
    return [Group(np.argwhere(parts[box] == i) + np.array([box[0].start, box[1].start])) for i, box in boxes]


def usual_size(groups: list[Group]) -> float:
    """The size of a character: that of the larger marks, counted by their length so that specks do not."""
    sizes = [group.size for group in groups]
    weights = [min(group.size, len(group.pixels) ** 0.5) for group in groups]
    return float(np.quantile(sizes, 0.7, weights=weights, method="inverted_cdf"))


def characters_of(marks: list[Group]) -> list[Group]:
    """Join marks that stand over one another, and then those that are closer than neighbours usually are."""
    piles = _joined(marks, usual_size(marks), spacing=0)
    size = usual_size(piles)
    return _joined(piles, size, _spacing(piles, size))


def _overlaps(groups: list[Group]) -> np.ndarray:
    """How far each pair's boxes overlap down and across the page, (n, n, 2); negative for a gap."""
    starts, stops = np.array([group.box for group in groups]).swapaxes(0, 1)
    return np.minimum(stops[:, None], stops) - np.maximum(starts[:, None], starts)


def _spacing(groups: list[Group], size: float) -> float:
    """The usual gap between a character and the next on its right."""
    large = sorted((group for group in groups if group.size > _SMALL * size), key=lambda each: each.box[0, 1])
    level = np.triu(_overlaps(large)[..., 0] > 0, 1)
    gaps = [group.gap(large[row.argmax()]) for group, row in zip(large, level, strict=True) if row.any()]
    return float(np.quantile([*gaps, _USUAL_GAP * size, _USUAL_GAP * size], 0.6))


def _joined(groups: list[Group], size: float, spacing: float) -> list[Group]:
    """Go through the pairs of marks from the closest, and join the characters that they are in."""
    near = np.argwhere(np.triu(_overlaps(groups).min(axis=2) > -size, 1))
    owners, wholes = np.arange(len(groups)), dict(enumerate(groups))
    for gap, i, j in sorted((groups[i].gap(groups[j]), i, j) for i, j in near):
        first, second = owners[i], owners[j]
        if first != second and _belong(wholes[first], wholes[second], gap / size, size, spacing / size):
            wholes[first] |= wholes.pop(second)
            owners[owners == second] = first
    return list(wholes.values())


def _belong(a: Group, b: Group, gap: float, size: float, spacing: float) -> bool:
    """Whether two groups are of one character. The `gap` and the `spacing` are in units of the `size`."""
    height, width = (np.maximum(a.box[1], b.box[1]) - np.minimum(a.box[0], b.box[0])) / size
    narrower, wider = sorted(np.ptp(group.box[:, 1]) / size for group in (a, b))
    larger = min(max(a.size, b.size) / size, 2)
    if width - wider < 0.5 * narrower and height < max(_PILE, 1.1 * larger):
        return True
    if max(height, width) > max(_LARGEST, 1.2 * larger):
        return False
    small = min(a.size, b.size) < _SMALL * size
    return gap < (min(spacing, 0.7) if small else min(0.5 * spacing, 0.55))


def in_rows(groups: list[Group]) -> list[list[Group]]:
    """The rows from top to bottom, each from left to right. They may slant and wander."""
    size = usual_size(groups)
    places = np.array([group.box.mean(axis=0) for group in groups])
    # The slant is the one at which the most pairs of characters are level.
    slants = np.tan(np.radians(sorted(np.linspace(-20, 20, 41), key=abs)))
    levels = places[:, 0] - slants[:, None] * places[:, 1]
    agreement = [np.exp(-(((level[:, None] - level) / (0.3 * size)) ** 2)).sum() for level in levels]
    level = levels[np.argmax(agreement * (1 - 0.3 * np.abs(slants)))]
    rows: list[list[int]] = []
    for i in np.argsort(places[:, 1], kind="stable"):
        misses = [abs(level[i] - level[row[-3:]].mean()) for row in rows]
        if misses and min(misses) < 0.7 * size:
            rows[np.argmin(misses)].append(i)
        else:
            rows.append([i])
    return [[groups[i] for i in row] for row in sorted(rows, key=lambda row: level[row].mean())]
