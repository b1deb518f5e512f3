"""The generative model's own probability of one image, given another (Lake et al. 2015).

    P(B | A) ≈ Σ_k w_k max_θ P(B | θ) P(θ | ψ_k)

ψ_k are A's parses, w_k their posterior weights, and θ a token. Nothing here has seen a pair of different
characters. As in the paper, an image is a grid of independent cells, each inked with a probability that falls
with its distance from the token. There are six such grids: for lines in four directions, ends and junctions.
"""

import numpy as np

from inducta.characters.classification.alignment import STILL, F, align, displaced, kernel
from inducta.characters.classification.outlines import DX, DY, ENDNESS, Outline, X, Y
from inducta.characters.classification.readings import GAIN, Reading

# Distances are in radii of the character.
_SIDE, _CELL, _DIRECTIONS = 36, 0.15, 4
_PEN = 0.25  # an image inks the cells this close to its line
_ACROSS = 0.07  # the squared distance that it counts for to run at a right angle to a grid's direction
_END, _JUNCTION = 0.72, 1.2  # the endness below and above which a point is one
_REACH, _LEVELS = 0.55, 64  # squared distances are rounded to so many levels, and the last is "far"
_ANGLES = np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS
_SINES, _COSINES = (np.append(each(_ANGLES), [0, 0]).astype(F) for each in (np.sin, np.cos))


def _chances(most: float, steepness: float, noise: float) -> np.ndarray:
    """P(ink) at each level. The curves follow how often ink lies so far from a token of its own character."""
    distances = _REACH * np.sqrt((np.arange(_LEVELS - 1) + 0.5) / (_LEVELS - 1))
    return np.append(noise + most / (1 + (distances / 0.245) ** steepness), noise / 3)


_INKED = np.array(
    [_chances(0.96, 7.5, 0.004)] * _DIRECTIONS + [_chances(0.7, 4, 0.01), _chances(0.62, 4, 0.008)]
)
# The share of each grid that any character inks. For lines it is that of the middle, where they lie.
_USUAL = np.array([0.14] * _DIRECTIONS + [0.024, 0.013])
_LOG_CHANCES = np.log(np.stack([1 - _INKED, _INKED], axis=1)).astype(F)

_OVERLAP = 4  # so many cells lie under the pen together, and count as one observation
_ROOM = F(1.4 / GAIN)  # a refit may stray this much further than a usual token does
_FROM_AFAR, _FROM_NEAR = np.geomspace(0.4, 0.08, 12).astype(F), np.geomspace(0.25, 0.08, 9).astype(F)


def cells(image: Outline) -> np.ndarray:
    """Which cells an image inks, (grids, rows, columns)."""
    return (_squared_distances(displaced(image, STILL)) < _PEN**2).view(np.uint8)


def log_background(ink: np.ndarray) -> float:
    """log P(image) with no example to go by: each cell is inked as often as cells usually are."""
    inked = ink.sum(axis=(1, 2), dtype=int)
    return float(inked @ np.log(_USUAL) + (_SIDE**2 - inked) @ np.log1p(-_USUAL))


def log_ratio(source: Reading, image: Outline, ink: np.ndarray, starts: np.ndarray) -> float:
    """log P(image | source) - log P(image). The best token is sought from each parse, and from each start."""
    fits = []
    for program in source.programs:
        program = program._replace(modes=program.modes * _ROOM)
        tokens = [align(program, image, STILL, _FROM_AFAR)]
        tokens += [align(program, image, start, _FROM_NEAR) for start in starts]
        fits.append(max(log_likelihood(program, z, ink) / _OVERLAP - np.vdot(z, z) / 2 for z in tokens))
    return float(np.logaddexp.reduce(source.log_weights + fits)) - log_background(ink) / _OVERLAP


@kernel
def log_likelihood(program: Outline, z: np.ndarray, ink: np.ndarray) -> float:
    """log P(the cells that are inked | the token with coefficients z)."""
    squared, total = _squared_distances(displaced(program, z)), 0.0
    for grid in range(len(ink)):
        distances, inked, chances = squared[grid].ravel(), ink[grid].ravel(), _LOG_CHANCES[grid]
        for i in range(len(inked)):
            total += chances[inked[i], int(distances[i] * F((_LEVELS - 0.999) / _REACH**2))]
    return total


@kernel
def _squared_distances(points: np.ndarray) -> np.ndarray:
    """From each cell to the nearest point of its kind, as far as `_REACH`."""
    squared = np.full((_DIRECTIONS + 2, _SIDE, _SIDE), F(_REACH**2))
    for i in range(points.shape[1]):
        column, row = F(points[X, i] / _CELL + _SIDE / 2), F(points[Y, i] / _CELL + _SIDE / 2)
        left = min(max(int(column) - 3, 0), _SIDE - 8)
        end, junction = points[ENDNESS, i] < _END, points[ENDNESS, i] > _JUNCTION
        for grid in range(len(squared)):
            if (grid == _DIRECTIONS and not end) or (grid == _DIRECTIONS + 1 and not junction):
                continue
            sine = points[DX, i] * _SINES[grid] - points[DY, i] * _COSINES[grid]
            for y in range(max(int(row) - 3, 0), min(int(row) + 5, _SIDE)):
                line, rest = (
                    squared[grid, y, left:],
                    F(_ACROSS) * sine * sine + (F(_CELL) * (F(y) - row)) ** 2,
                )
                for x in range(8):
                    line[x] = min(line[x], rest + (F(_CELL) * (F(left + x) - column)) ** 2)
    return squared
