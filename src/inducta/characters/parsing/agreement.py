"""How closely a parse follows the pen of the person who made the drawing."""

import numpy as np

from inducta.characters.model.splines import resample
from inducta.characters.parsing.skeleton import skeleton_of
from inducta.characters.parsing.walks import path_of, random_walks


def agreement(parsed: list[np.ndarray], human: list[np.ndarray]) -> dict[str, float]:
    """Compare two ways of drawing the same ink, each a list of pen paths.

    Each point of the person's path is matched with the nearest point of the parse.

    Returns
    -------
    dict
        ``stroke_count`` is 1 if the numbers of strokes are equal. ``direction`` is the share of the path that
        both travel the same way, and ``order`` the share of pairs of points that both reach in the same
        order. For these two, chance is a half.
    """
    (points, headings), (their_points, their_headings) = _motion(parsed), _motion(human)
    nearest = np.abs(their_points[:, None] - points).argmin(axis=1)
    alike = np.sign((their_headings * headings[nearest].conj()).real)
    earlier, later = np.triu_indices(len(nearest), 1)
    ordered = np.sign(nearest[later] - nearest[earlier]) if len(nearest) > 1 else np.zeros(1)
    return {
        "stroke_count": float(len(parsed) == len(human)),
        "direction": float(0.5 + alike.mean() / 2),
        "order": float(0.5 + ordered.mean() / 2),
    }


def random_strokes(ink: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The baseline: one of the parser's random walks, as it was made, with no prior to arrange it."""
    skeleton = skeleton_of(ink)
    return [path_of(stroke, skeleton) for stroke in random_walks(skeleton, 8, rng)[rng.integers(8)]]


def _motion(strokes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Points 2 pixels apart and the pen's heading at each, as complex numbers."""
    paths = [resample(stroke, 2.0) @ np.array([1, 1j]) for stroke in strokes]
    headings = [np.gradient(path) if len(path) > 1 else np.zeros(1) for path in paths]
    return np.concatenate(paths), np.concatenate(headings)
