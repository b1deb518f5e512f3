"""The image model of a refit: how each point of ink misses its partner, and what such misses cost.

The paper scores a refit pixel by pixel, with a blur and a noise rate. Here a small network, learned from
pairs of background drawings, reads the residuals at each point. It learns, say, that a missing dot or an
opened loop says more than a line drawn too long.
"""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from inducta.characters.classification.alignment import (
    FLOOR,
    STILL,
    WIDTHS,
    F,
    affinities,
    align,
    displaced,
    kernel,
)
from inducta.characters.classification.networks import Pass
from inducta.characters.classification.outlines import APART, DX, DY, ENDNESS, WEIGHT, Outline, X, Y

# A point's row: its weight, whether it is the image's, six facts about it, and its residuals. Each is scaled
# to vary by about one.
_SIDE, _OWN, _MISS, _JOINS, _AROUND, _BESIDE, _COLUMNS = 1, 2, 8, 20, 24, 28, 30
SHAPES = {
    "residuals1": (_COLUMNS - 1, 64),
    "residuals2": (64, 32),
    "residuals3": (2 * 32 + 4, 48),
    "residuals4": (48, 1),
}


class Refit(NamedTuple):
    """A program refitted to an image: the token's coefficients, and a row for each point of both.

    `whole` has the token's strain in all modes and in the broadest, and the gaps in aspect and length.
    """

    z: np.ndarray
    rows: np.ndarray
    whole: np.ndarray


def refit(program: Outline, image: Outline, start: np.ndarray | None = None) -> Refit:
    """Find the token of a program that best explains an image, and describe what is left over.

    A search from a `start` leaves out the broadest steps, which would forget it.
    """
    z = align(program, image, STILL, WIDTHS) if start is None else align(program, image, start, WIDTHS[3:])
    token, ink = displaced(program, z), displaced(image, STILL)
    n, m = token.shape[1], ink.shape[1]
    rows = np.zeros((n + m, _COLUMNS), F)
    _describe(program, token, image, ink, rows[:n])
    _describe(image, ink, program, token, rows[n:])
    rows[n:, _SIDE] = 1
    aspect = program.frame[2] / program.frame[3] * image.frame[3] / image.frame[2]
    strain, main_strain = np.vdot(z, z) / 15, np.vdot(z[:, :8], z[:, :8]) / 8
    stretch, extra_ink = 4 * abs(log(aspect)), 4 * abs(log(n / m))
    whole = strain, main_strain, stretch, extra_ink
    return Refit(z, rows, np.array(whole, F))


def judge(net: Pass, refits: Sequence[Refit]) -> np.ndarray:
    """Each refit's log score, from the mean and root mean square of what the network sees at its points."""
    rows = np.concatenate([fit.rows for fit in refits])
    edges = np.cumsum([0] + [len(fit.rows) for fit in refits])
    points = net.dense("residuals2", net.dense("residuals1", rows[:, 1:] - F(0.7)))
    pool = csr_array((rows[:, 0] / 2, np.arange(len(rows)), edges))
    mean, root = pool @ points, np.sqrt(pool @ (points * points) + F(1e-4))
    width = points.shape[1]
    net.steps.append(
        lambda slope: pool.T @ slope[:, :width] + points * (pool.T @ (slope[:, width : 2 * width] / root))
    )
    summary = np.hstack([mean, root, [fit.whole for fit in refits]])
    return net.dense("residuals4", net.dense("residuals3", summary), rectify=False)[:, 0]


def judge_untaught(refits: Sequence[Refit]) -> np.ndarray:
    """Each refit's log score with nothing learned: the cost that the alignment itself lowers."""
    return np.array([-10 * fit.rows[:, 0] @ fit.rows[:, _MISS] - 0.125 * np.sum(fit.z**2) for fit in refits])


@kernel
def _describe(
    outline: Outline, points: np.ndarray, other: Outline, others: np.ndarray, rows: np.ndarray
) -> None:
    """Fill a row for each of an outline's `points`, as they now lie, against those of the other outline."""
    n, m = points.shape[1], others.shape[1]
    affinity = np.empty((n, m), F)
    affinities(points, others, WIDTHS[-1], affinity)
    partner, claimed, strongest = np.zeros(n, np.int64), np.full(m, FLOOR), np.full(m, FLOOR)
    for i in range(n):
        for j in range(m):
            claimed[j] += affinity[i, j]
            strongest[j] = max(strongest[j], affinity[i, j])
            if affinity[i, j] > affinity[i, partner[i]]:
                partner[i] = j
    a, b = outline.points, other.points
    for i in range(n):
        j, own, miss = partner[i], rows[i, _OWN:], rows[i, _MISS:]
        bend, their_bend = _bend(outline, points, i), _bend(other, others, j)
        part = received = F(0)
        for k in range(n):
            part += points[WEIGHT, k] * F(outline.paths[i, k] < APART)
        for k in range(m):
            received += affinity[i, k] * others[WEIGHT, k] / claimed[k]
        rows[i, 0] = points[WEIGHT, i]
        own[0], own[1] = 4 * max(points[ENDNESS, i] - 1, 0), 4 * max(1 - points[ENDNESS, i], 0)
        own[2], own[3] = 2 * _norm(bend[0], bend[1]), _norm(points[X, i], points[Y, i])
        own[4], own[5] = -np.log(part), n / 25 - 1

        x, y, dx, dy = others[X, j] - points[X, i], others[Y, j] - points[Y, i], points[DX, i], points[DY, i]
        miss[0] = -np.log(affinity[i, j] + FLOOR) / 2
        sideways, lengthways = abs(x * dy - y * dx), abs(x * dx + y * dy)
        miss[1], miss[2] = 6 * min(sideways, 0.5), 6 * min(lengthways, 0.5)
        miss[3] = 3 * abs(dx * others[DY, j] - dy * others[DX, j])
        miss[4], miss[5] = 4 * max(others[ENDNESS, j] - 1, 0), 4 * max(1 - others[ENDNESS, j], 0)
        miss[6] = 2 * _norm(bend[0] - their_bend[0], bend[1] - their_bend[1])
        miss[7] = 2 * _norm(their_bend[0], their_bend[1])
        miss[8] = 2 * (1 - affinity[i, j] / strongest[j])
        miss[9] = 2 * np.log(F(received * n + 0.1))
        # How far apart the two points stood before the refit, and at what angle their lines ran.
        miss[10] = 3 * _norm(a[X, i] - b[X, j], a[Y, i] - b[Y, j])
        chords = _norm(a[DX, i], a[DY, i]) * _norm(b[DX, j], b[DY, j])
        miss[11] = 3 * abs(a[DX, i] * b[DY, j] - a[DY, i] * b[DX, j]) / chords

        joins, around = rows[i, _JOINS:], rows[i, _AROUND:]
        joins[0], joins[1], joins[2], joins[3] = _joins(outline, other, partner, i)
        here, there = _surroundings(points, i, points), _surroundings(points, i, others)
        around[0] = 2 * np.log(there[0] / here[0])
        around[1] = 10 * _norm(there[1] - here[1], there[2] - here[2])
        around[2], around[3] = 6 * (there[3] - here[3]), 10 * abs(there[4] - here[4])
    for i in range(n):
        before, after = rows[outline.neighbours[0, i], _MISS], rows[outline.neighbours[1, i], _MISS]
        rows[i, _BESIDE], rows[i, _BESIDE + 1] = min(before, after), max(before, after)


@kernel
def _norm(x: float, y: float) -> float:
    return np.sqrt(x * x + y * y + F(1e-10))


@kernel
def _bend(outline: Outline, points: np.ndarray, i: int) -> tuple:
    """The sum of the unit vectors to a point's neighbours: zero on a line, inwards at a corner or an end."""
    across = down = F(0)
    for side in range(2):
        other = outline.neighbours[side, i]
        x, y = points[X, other] - points[X, i], points[Y, other] - points[Y, i]
        across += x / _norm(x, y)
        down += y / _norm(x, y)
    return across, down


@kernel
def _joins(outline: Outline, other: Outline, partner: np.ndarray, i: int) -> tuple:
    """How the ink around point i is torn, joined, stretched and twisted on the way to its partners."""
    a, b, j = outline.points, other.points, partner[i]
    torn = joined = stretched = twisted = close = F(0)
    for k in range(len(partner)):
        mine, theirs = outline.paths[i, k], other.paths[j, partner[k]]
        shortcut = min(max(mine - theirs - F(0.4), F(0)), F(1))
        joined += max(F(0), F(1) - theirs) * shortcut
        if mine < 1:
            near = F(1) - mine
            close += near
            torn += near * min(max(theirs - mine - F(0.4), F(0)), F(1))
            stretched += near * (min(theirs, mine + F(0.4)) - mine)
            x = a[X, k] - a[X, i] - b[X, partner[k]] + b[X, j]
            y = a[Y, k] - a[Y, i] - b[Y, partner[k]] + b[Y, j]
            twisted += near * _norm(x, y)
    return 4 * torn / close, min(joined, 3.0), 10 * stretched / close, 6 * twisted / close


@kernel
def _surroundings(at: np.ndarray, i: int, ink: np.ndarray) -> tuple:
    """The mass, centre and orientation of the `ink` around point i."""
    x, y, dx, dy = at[X, i], at[Y, i], at[DX, i], at[DY, i]
    xs, ys, dxs, dys, weights = ink[X], ink[Y], ink[DX], ink[DY], ink[WEIGHT]
    mass, across, down, crossing, slant = F(0.01), F(0), F(0), F(0), F(0)
    for j in range(len(xs)):
        u, v = xs[j] - x, ys[j] - y
        near = max(F(0), F(1) - (u * u + v * v) * F(1.6))
        near *= near * weights[j]
        sine = dx * dys[j] - dy * dxs[j]
        mass += near
        across += near * u
        down += near * v
        crossing += near * sine * sine
        slant += near * sine * (dx * dxs[j] + dy * dys[j])
    return mass, across / mass, down / mass, crossing / mass, slant / mass
