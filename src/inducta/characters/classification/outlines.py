"""A character as a few dozen points, with the ways in which another drawing of it may move them."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import ndimage
from skimage.morphology import skeletonize

MODES = 24
APART = 10.0  # the distance along the ink between points that no ink joins
X, Y, DX, DY, WEIGHT, ENDNESS = range(6)


class Outline(NamedTuple):
    """Points along a character's ink, centred, in units of its radius.

    Attributes
    ----------
    points : (6, n)
        Rows X, Y, DX, DY (the chord between the point's neighbours), WEIGHT (its share of the ink) and
        ENDNESS (the ink near it over that of a plain line: about 1/2 at an end, 3/2 at a junction).
    neighbours : (2, n)
        The points before and after each.
    modes : (n, MODES)
        A displacement along either axis is ``modes @ z`` for standard normal z.
    paths : (n, n)
        Distances along the ink.
    frame : (4,)
        The centre (x, y) and the unit of each axis, in pixels.
    """

    points: np.ndarray
    neighbours: np.ndarray
    modes: np.ndarray
    paths: np.ndarray
    frame: np.ndarray


def outline_of(ink: np.ndarray) -> Outline:
    """Thin the ink and spread points evenly along it. The outline is rigid: its modes are zero."""
    pinholes = ndimage.correlate(ink.astype(np.uint8), np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])) == 4
    pixels = np.ascontiguousarray(np.argwhere(skeletonize(ink | pinholes))[:, ::-1], float)
    spread = pixels.std(axis=0)
    radius = np.sqrt(np.mean(spread**2))
    frame = np.concatenate([pixels.mean(axis=0), np.sqrt((spread + 1) * (radius + 1))])
    places, weights, endness, paths = _sample(pixels, max(2.5, 0.2 * radius))
    places = (places - frame[:2]) / frame[2:]
    neighbours = _neighbours(places, paths)
    chords = places[neighbours[1]] - places[neighbours[0]]
    points = np.vstack([places.T, chords.T, weights / weights.sum(), endness])
    return Outline(
        points=np.ascontiguousarray(points, np.float32),
        neighbours=neighbours,
        modes=np.zeros((len(places), MODES), np.float32),
        paths=np.minimum(paths / (radius + 1), APART).astype(np.float32),
        frame=frame.astype(np.float32),
    )


def with_modes(outline: Outline, covariance: np.ndarray) -> Outline:
    """The outline with the leading eigenvectors of its points' covariance as its modes."""
    values, vectors = np.linalg.eigh(covariance)
    leading = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1][:, :MODES]
    modes = np.zeros_like(outline.modes)
    modes[:, : leading.shape[1]] = leading
    return outline._replace(modes=modes)


def pliable(outline: Outline) -> Outline:
    """The outline with modes that know nothing of strokes, to vary the drawings that a network learns from.

    Displacement is a Gaussian process: affine, plus smooth in the plane, plus smooth along the ink, plus
    a shift of each connected part.
    """
    places, paths = outline.points[[X, Y]].T.astype(float), outline.paths
    squared = np.sum((places[:, None] - places) ** 2, axis=2)
    smooth = np.exp(-0.5 * squared) + np.exp(-0.5 * (paths / 1.3) ** 2)
    affine, connected = 1 + places @ places.T, paths < APART
    return with_modes(outline, 0.09**2 * affine + 0.15**2 * smooth + 0.16**2 * connected)


@njit(cache=True, nogil=True)
def _walk(links: np.ndarray, lengths: np.ndarray, start: int, distance: np.ndarray) -> None:
    """Fill `distance` with the length of the shortest path along the skeleton from one pixel."""
    count = len(distance)
    distance[:] = 1e6
    distance[start] = 0
    queue, waiting = np.empty(count, np.int64), np.zeros(count, np.bool_)
    queue[0], head, tail = start, 0, 1
    while head < tail:
        pixel = queue[head % count]
        head += 1
        waiting[pixel] = False
        for k in range(8):
            other = links[pixel, k]
            if other < 0:
                break
            if distance[pixel] + lengths[pixel, k] < distance[other]:
                distance[other] = distance[pixel] + lengths[pixel, k]
                if not waiting[other]:
                    queue[tail % count], waiting[other] = other, True
                    tail += 1


@njit(cache=True, nogil=True)
def _sample(pixels: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Farthest-point sampling along the skeleton: places, weights, endness and distances along the ink."""
    count = len(pixels)
    links, lengths, share = np.full((count, 8), -1), np.zeros((count, 8)), np.zeros(count)
    for i in range(count):
        found = 0
        for j in range(count):
            squared = (pixels[i, 0] - pixels[j, 0]) ** 2 + (pixels[i, 1] - pixels[j, 1]) ** 2
            if 0 < squared < 2.5:
                links[i, found], lengths[i, found] = j, squared**0.5
                share[i] += squared**0.5
                found += 1
        share[i] = share[i] / found if found else 3.0  # a dot counts as a short line

    distances, chosen = np.empty((count, count)), np.empty(count, np.int64)
    nearest, owner = np.full(count, 2e6), np.zeros(count, np.int64)
    n = 0
    while nearest.max() > 0.75 * step:
        chosen[n] = nearest.argmax()
        _walk(links, lengths, chosen[n], distances[n])
        if nearest[chosen[n]] >= 1e6:  # a new part: begin at its far end
            for j in range(count):
                if distances[n, chosen[n]] < distances[n, j] < 1e6:
                    chosen[n] = j
            _walk(links, lengths, chosen[n], distances[n])
        for j in range(count):
            if distances[n, j] < nearest[j]:
                nearest[j], owner[j] = distances[n, j], n
        n += 1

    places, weights, endness, paths = np.zeros((n, 2)), np.zeros(n), np.zeros(n), np.empty((n, n))
    for i in range(n):
        total = 0.0
        for j in range(count):
            near = max(0.0, 1 - distances[i, j] / 2.5)  # smooths the pixel grid's stairs
            places[i, 0] += near * pixels[j, 0]
            places[i, 1] += near * pixels[j, 1]
            total += near
            weights[i] += share[j] * (owner[j] == i)
            endness[i] += share[j] * min(1.0, max(0.0, 1.2 * step + 0.5 - distances[i, j])) / (2.4 * step)
        places[i, 0] /= total
        places[i, 1] /= total
        endness[i] = min(1.6, max(0.3, endness[i]))
        for j in range(n):
            paths[i, j] = distances[i, chosen[j]]
    return places, weights, endness, paths


@njit(cache=True, nogil=True)
def _neighbours(places: np.ndarray, paths: np.ndarray) -> np.ndarray:
    """For each point, the nearest along the ink and the nearest on its other side (or else itself)."""
    n = len(places)
    neighbours = np.empty((2, n), np.int64)
    for i in range(n):
        before = after = i
        for j in range(n):
            if j != i and paths[i, j] < (1e6 if before == i else paths[i, before]):
                before = j
        for j in range(n):
            beyond = paths[before, j] > paths[i, j] + 0.5 * paths[i, before]
            if j != i and beyond and paths[i, j] < (4 * paths[i, before] if after == i else paths[i, after]):
                after = j
        neighbours[0, i], neighbours[1, i] = before, after
    return neighbours
