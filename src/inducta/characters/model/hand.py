"""The hand: how a person with a mouse follows a planned curve, one small step at a time.

Nobody draws a perfect spline. The pointer moves on a lattice, in runs and staircases, and dithers at corners.
The library counts the steps that people took in each situation: where the plan lies a little way ahead, the
last two steps, and the writer's style. Drawing replays those counts as a Markov chain, and backs off to
less of the situation where nobody met the whole of it.
"""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from numba import njit

from inducta.characters.model.library import STYLES, Library
from inducta.characters.model.splines import CURVE

LONGEST_STEP = 3  # lattice units along each axis
_SIDE = 2 * LONGEST_STEP + 1
_STEPS = _SIDE * _SIDE
REST = _STEPS // 2  # the step that goes nowhere: it begins and ends a run
_AHEAD = 6  # how far the hand looks, in points of the plan, which are half a unit apart
_VIEW = 10  # the furthest target that can be told apart, in half units
# The counts pool many writers, and any one is steadier than the pool, so they are raised to these powers.
_STEADINESS = np.array([2.0, 2.0, 1.7, 1.7, 1.3, 1.3])  # for each style, from smooth to rough


@lru_cache(maxsize=4)
def _totals(library: Library) -> np.ndarray:
    """The weight of all the steps before each of the library's codes, and then in all."""
    weights = library.step_counts ** _STEADINESS[library.step_codes // _STEPS**2 % STYLES]
    return np.concatenate([[0], np.cumsum(weights)])


def run_ends(controls: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Whether the hand comes to rest after each sub-stroke: at a sharp corner, or the end of a stroke."""
    curves = CURVE[[0, 3, -4, -1]] @ controls @ np.array([1, 1j])
    turns = np.angle(np.roll(curves[:, 1] - curves[:, 0], -1) * (curves[:, 3] - curves[:, 2]).conj())
    ends = np.abs(turns) > np.radians(55)
    ends[np.cumsum(counts) - 1] = True
    return ends


def perform(
    controls: np.ndarray, counts: np.ndarray, rests: np.ndarray, library: Library, rng: np.random.Generator
) -> list[np.ndarray]:
    """The pen paths of a random writer who follows these splines. `rests` comes from `run_ends`."""
    curves = CURVE @ controls
    if not library.step_codes.size:
        return [stroke.reshape(-1, 2) for stroke in np.split(curves, np.cumsum(counts)[:-1])]
    chances = rng.random(512)
    style, pitch = library.writers[int(chances[0] * len(library.writers))]
    origin = chances[1:3]
    points, ends = _follow(
        (curves - origin) / pitch, counts, rests, int(style), library.step_codes, _totals(library), chances
    )
    points = points * pitch + origin
    return [points[first:last] for first, last in pairwise(ends.tolist())]


@njit(cache=True, nogil=True)
def _plan(curves: np.ndarray) -> np.ndarray:
    """Points half a unit apart along consecutive curves, and then their end."""
    points = curves.reshape(-1, 2)
    gaps = np.zeros(len(points))
    for i in range(1, len(points)):
        gaps[i] = np.sqrt((points[i, 0] - points[i - 1, 0]) ** 2 + (points[i, 1] - points[i - 1, 1]) ** 2)
    plan = np.zeros((int(2 * gaps.sum()) + 3, 2))
    count, due = 0, 0.0
    for i in range(1, len(points)):
        while due < gaps[i]:
            for axis in range(2):
                plan[count, axis] = points[i - 1, axis] + due / gaps[i] * (
                    points[i, axis] - points[i - 1, axis]
                )
            count, due = count + 1, due + 0.5
        due -= gaps[i]
    plan[count, 0], plan[count, 1] = points[-1, 0], points[-1, 1]
    return plan[: count + 1]


@njit(cache=True, nogil=True)
def _look(plan: np.ndarray, reached: int, x: float, y: float) -> tuple[int, int]:
    """The point of the plan that a pen at (x, y) has now reached, and a code for what it sees ahead."""
    nearest = np.inf
    for i in range(reached, min(reached + 2 * _AHEAD, len(plan))):
        distance = (plan[i, 0] - x) ** 2 + (plan[i, 1] - y) ** 2
        if distance < nearest:
            nearest, reached = distance, i
    target = min(reached + _AHEAD, len(plan) - 1)
    across = min(max(round(2 * (plan[target, 0] - x)), -_VIEW), _VIEW) + _VIEW
    down = min(max(round(2 * (plan[target, 1] - y)), -_VIEW), _VIEW) + _VIEW
    return reached, 2 * (across * (2 * _VIEW + 1) + down) + (target == len(plan) - 1)


@njit(cache=True, nogil=True)
def _situation(view: int, last: int, style: int, before: int) -> int:
    """A code whose leading digits matter most. Its last digit is left for the step that is taken."""
    return (((view * _STEPS + last) * STYLES + style) * _STEPS + before) * _STEPS


@njit(cache=True, nogil=True)
def record(curves: np.ndarray, path: np.ndarray, style: int) -> np.ndarray:
    """A code for each step of a person's run along `curves`, with its situation. All in lattice units."""
    plan, codes = _plan(curves), np.zeros(len(path), np.int64)
    reached, last, before = 0, REST, REST
    for i in range(len(path)):
        reached, view = _look(plan, reached, path[i, 0], path[i, 1])
        onward = min(i + 1, len(path) - 1)
        step = REST + round(path[onward, 0] - path[i, 0]) * _SIDE + round(path[onward, 1] - path[i, 1])
        codes[i] = _situation(view, last, style, before) + step
        last, before = step, last
    return codes


@njit(cache=True, nogil=True)
def _first_from(codes: np.ndarray, code: int) -> int:
    low, count = 0, len(codes)
    while count > 1:
        half = count // 2
        low += half * (codes[low + half - 1] < code)
        count -= half
    return low + (codes[low] < code)


@njit(cache=True, nogil=True)
def _choose(codes: np.ndarray, totals: np.ndarray, situation: int, chance: float) -> int:
    """A step that people took in this situation or the most similar, or -1 if nobody saw this view."""
    low = high = _first_from(codes, situation)
    span = _STEPS
    for digit in (_STEPS, STYLES, _STEPS, 1):
        first = situation - situation % span
        while low > 0 and codes[low - 1] >= first:
            low -= 1
        while high < len(codes) and codes[high] < first + span:
            high += 1
        if totals[high] - totals[low] >= 2:
            wanted = totals[low] + chance * (totals[high] - totals[low])
            while low + 1 < high and totals[low + 1] <= wanted:
                low += 1
            return codes[low] % _STEPS
        span *= digit
    return -1


@njit(cache=True, nogil=True)
def _follow(
    curves: np.ndarray,
    counts: np.ndarray,
    rests: np.ndarray,
    style: int,
    codes: np.ndarray,
    totals: np.ndarray,
    chances: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """All the strokes' lattice points, and the index at which each stroke begins and the last one ends."""
    room = 600  # steps in one run, far more than a canvas calls for
    points, ends = np.empty((len(curves) * (room + 1), 2)), np.zeros(len(counts) + 1, np.int64)
    count = first = piece = 0
    for stroke in range(len(counts)):
        x, y = round(curves[piece, 0, 0]), round(curves[piece, 0, 1])
        points[count, 0], points[count, 1] = x, y
        count += 1
        for _ in range(counts[stroke]):
            piece += 1
            if not rests[piece - 1]:
                continue
            plan = _plan(curves[first:piece])
            reached, last, before = 0, REST, REST
            dot = len(plan) <= 8
            for _ in range(0 if dot else min(room * (piece - first), 2 * len(plan) + 8)):
                reached, view = _look(plan, reached, float(x), float(y))
                situation = _situation(view, last, style, before)
                step = _choose(codes, totals, situation, chances[(count + 3) % len(chances)])
                if step < 0 or (step == REST and view % 2 == 0):  # make straight for the plan
                    target = min(reached + 3, len(plan) - 1)
                    step = REST + _SIDE * min(max(round(plan[target, 0] - x), -2), 2)
                    step += min(max(round(plan[target, 1] - y), -2), 2)
                    reached = target
                if step == REST and view % 2:
                    break
                x, y = x + step // _SIDE - LONGEST_STEP, y + step % _SIDE - LONGEST_STEP
                points[count, 0], points[count, 1] = x, y
                count, last, before = count + 1, step, last
            first = piece
        ends[stroke + 1] = count
    return points[:count], ends
