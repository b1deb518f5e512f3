"""Random walks that cover a skeleton: the proposals from which parsing chooses (Lake et al. 2015).

At a node the pen takes an action with probability proportional to exp(-λ cost / 180). A new edge costs its
turning angle in degrees, lifting the pen 45, and retracing an edge 90.
"""

import numpy as np
from numba import njit

from inducta.characters.parsing.skeleton import Skeleton

Walk = tuple[tuple[int, ...], ...]  # strokes, each a sequence of the skeleton's moves

_LIFT, _RETRACE = 45.0, 90.0
_SHARPNESS = np.array([200.0, 16, 8, 4, 16, 2, 8, 32])  # λ of successive walks


def random_walks(skeleton: Skeleton, count: int, rng: np.random.Generator) -> list[Walk]:
    """`count` walks, in the order and direction in which they were made."""
    headings = np.array([path[min(6, len(path) - 1)] - path[0] for path in skeleton.paths])
    headings /= np.hypot(*headings.T)[:, None] + 1e-9
    arrivals = -headings[np.arange(len(headings)) ^ 1]
    turns = np.degrees(np.arccos(np.clip(arrivals @ headings.T, -1, 1)))
    sizes = np.array([len(path) for path in skeleton.paths])
    chances = rng.random((count, 3 * len(headings)))
    steps = _walk(skeleton.origins, turns, sizes, np.resize(_SHARPNESS, count), chances).tolist()
    walks = []
    for row in steps:
        strokes, first = [], 0
        while row[first] >= 0:
            last = row.index(-1, first)
            strokes.append(tuple(row[first:last]))
            first = last + 1
        walks.append(tuple(strokes))
    return walks


def distinct(walks: list[Walk]) -> list[Walk]:
    """The walks that differ in more than the order and direction of their strokes."""

    def undirected(stroke: tuple[int, ...]) -> tuple[int, ...]:
        return min(stroke, tuple([move ^ 1 for move in stroke[::-1]]))

    return list(dict.fromkeys(tuple(sorted(map(undirected, walk))) for walk in dict.fromkeys(walks)))


def path_of(stroke: tuple[int, ...], skeleton: Skeleton) -> np.ndarray:
    """The points that a stroke passes through."""
    return np.concatenate([skeleton.paths[stroke[0]][:1], *(skeleton.paths[move][1:] for move in stroke)])


def unbroken_path(skeleton: Skeleton) -> np.ndarray:
    """One path over all the ink, for a model without parts: depth first, and straight across any gap."""
    left = set(range(len(skeleton.paths)))
    degrees = np.bincount(skeleton.origins)[skeleton.origins]
    pieces, pen = [], np.zeros(2)
    while left:
        start = min(left, key=lambda move: np.hypot(*(skeleton.paths[move][0] - pen)) + 10 * degrees[move])
        node = skeleton.origins[start]
        trail: list[int] = []
        back: list[np.ndarray] = []  # retracing, which is drawn only if it leads to new ink
        while (onward := [move for move in left if skeleton.origins[move] == node]) or trail:
            if onward:
                move = min(onward, key=lambda move: len(skeleton.paths[move]))
                left -= {move, move ^ 1}
                trail.append(move)
                pieces += [*back, skeleton.paths[move]]
                back = []
            else:
                move = trail.pop() ^ 1
                back.append(skeleton.paths[move])
            node = skeleton.origins[move ^ 1]
        pen = pieces[-1][-1]
    return np.concatenate(pieces)


@njit(cache=True, nogil=True)
def _walk(
    origins: np.ndarray, turns: np.ndarray, sizes: np.ndarray, sharpness: np.ndarray, chances: np.ndarray
) -> np.ndarray:
    """A row of moves for each walk, with -1 after each stroke and to fill the row."""
    moves = len(origins)
    steps = np.full((len(chances), chances.shape[1] + 1), -1)
    weights = np.zeros(moves + 1)  # the last is for lifting the pen
    for walk in range(len(chances)):
        visits, waiting = np.zeros(moves // 2, np.int64), np.zeros(moves, np.int64)
        for move in range(moves):
            waiting[origins[move]] += 1
        left, last, retraced = moves // 2, -1, False
        rate = sharpness[walk] / 180
        for step in range(chances.shape[1]):
            total = 0.0
            for move in range(moves):
                here, new = waiting[origins[move]], visits[move // 2] == 0
                if last < 0:  # put the pen down, by preference where a line has to end
                    total += (1.0 if here % 2 else 0.2) / here**2 if new else 0.0
                elif origins[move] == origins[last ^ 1]:
                    if new:
                        total += np.exp(-rate * turns[last, move])
                    elif not retraced and visits[move // 2] == 1 and waiting[origins[move ^ 1]]:
                        total += np.exp(-rate * min(_RETRACE, 3.0 * sizes[move] + 20))
                weights[move] = total
            weights[moves] = total + (0.0 if last < 0 or retraced else np.exp(-rate * _LIFT))
            choice = 0
            while choice < moves and weights[choice] <= chances[walk, step] * weights[moves]:
                choice += 1
            last = steps[walk, step] = -1 if choice == moves else choice
            retraced = last >= 0 and visits[last // 2] > 0
            if last >= 0:
                visits[last // 2] += 1
                if not retraced:
                    waiting[origins[last]] -= 1
                    waiting[origins[last ^ 1]] -= 1
                    left -= 1
            if not left:
                break
    return steps
