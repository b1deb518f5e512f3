"""The order and direction of strokes that the prior likes best."""

import numpy as np
from numba import njit

from inducta.characters.model.library import Library
from inducta.characters.model.prior import score_positions, score_ties
from inducta.characters.model.program import ALONG, END, START


def arrange(
    strokes: list[np.ndarray], scores: np.ndarray, library: Library
) -> tuple[list[np.ndarray], float]:
    """Reorder and reverse strokes, each given by its control points.

    `scores[i]` holds the log probability of stroke i's shapes, forwards and backwards. The result is the
    strokes as they should be drawn, and the sum of those scores and the relations'.
    """
    counts = np.array([len(stroke) for stroke in strokes])
    tips = np.array([tip for stroke in strokes for tip in (stroke[0, 0], stroke[-1, 4])])
    ties = score_ties(tips, np.concatenate(strokes), counts, library)[0]
    ties = np.maximum.reduceat(ties, np.cumsum(counts) - counts, axis=2)
    swap = np.log(library.relations[END] / library.relations[START])  # reversing a parent swaps its ends
    forwards = np.maximum(ties[START], ties[END])
    backwards = np.maximum(ties[START] + swap, ties[END] - swap)
    best = np.maximum(np.stack([forwards, backwards], axis=2), ties[ALONG][..., None])
    order, score = _climb(scores.ravel(), score_positions(tips, library), best.reshape(len(tips), -1))
    return [strokes[i // 2][::-1, ::-1] if i % 2 else strokes[i // 2] for i in order], score


@njit(cache=True, nogil=True)
def _climb(own: np.ndarray, free: np.ndarray, tied: np.ndarray) -> tuple[np.ndarray, float]:
    """Move one stroke at a time, in either direction, while that helps. 2i + 1 is stroke i reversed."""
    count = len(own) // 2
    order, trial, best = np.zeros(count, np.int64), np.zeros(count, np.int64), np.zeros(count, np.int64)
    for i in range(count):
        forwards, backwards = 2 * i, 2 * i + 1
        reverse = own[backwards] + free[0, backwards] > own[forwards] + free[0, forwards]
        best[i] = backwards if reverse else forwards
    choices = np.zeros(count)
    for i in range(1, count):
        choices[i] = np.log(i)
    top, improved = -np.inf, True
    while improved:
        improved = False
        for source in range(count):
            for i in range(count):
                order[i] = best[i]
            for option in range(2 * min(count, 12)):  # a scribble's later places hardly differ
                target, total = option // 2, 0.0
                for i in range(count):
                    rest = i - (i > target)
                    stroke = order[source] ^ (option % 2) if i == target else order[rest + (rest >= source)]
                    trial[i], placed = stroke, free[min(i, 2), stroke]
                    for j in range(i):
                        placed = max(placed, tied[stroke, trial[j]] - choices[i])
                    total += own[stroke] + placed
                if total > top + 1e-6:
                    top, improved = total, True
                    for i in range(count):
                        best[i] = trial[i]
    return best, top
