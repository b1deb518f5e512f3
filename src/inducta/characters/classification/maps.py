"""Outlines drawn as small maps of oriented ink, and the two convolutional networks that read them."""

from collections.abc import Sequence

import numpy as np

from inducta.characters.classification.alignment import F, displaced, kernel
from inducta.characters.classification.networks import Pass
from inducta.characters.classification.outlines import ENDNESS, Outline, X, Y

SIDE, CHANNELS, REACH = 24, 6, 2.5
# The square's eight symmetries, as (2, 2) matrices. The networks learn from all, and average over them.
TURNS = np.array(
    [np.diag([x, y])[::order] for order in (1, -1) for x, y in ((1, 1), (-1, -1), (-1, 1), (1, -1))], F
)
EMBEDDING = {
    "embedding1": (16 * CHANNELS, 32),
    "embedding2": (16 * 32, 64),
    "embedding3": (9 * 64, 64),
    "embedding4": (16 * 64, 96),
    "embedding5": (9 * 96, 128),
}
OVERLAY = {
    "overlay1": (16 * 2 * CHANNELS, 32),
    "overlay2": (16 * 32, 48),
    "overlay3": (9 * 48, 48),
    "overlay4": (48, 48),
    "overlay5": (48, 1),
}


def embed(net: Pass, maps: Sequence[np.ndarray]) -> np.ndarray:
    """A unit vector for each map, near those of other drawings of the same character."""
    x = net.convolve("embedding1", np.asarray(maps), 4, 2)
    x = net.convolve("embedding2", x, 4, 2)
    x = net.convolve("embedding3", x, 3, 1)
    x = net.convolve("embedding4", x, 4, 2)
    x = net.dense("embedding5", net.reshape(x, (len(x), -1)), rectify=False)
    length = np.linalg.norm(x, axis=1, keepdims=True) + F(1e-6)
    unit = x / length
    net.steps.append(lambda slope: (slope - unit * np.sum(slope * unit, axis=1, keepdims=True)) / length)
    return unit


def judge_overlay(net: Pass, tokens: Sequence[np.ndarray], images: Sequence[np.ndarray]) -> np.ndarray:
    """A log score for each map of a refitted token, laid over that of the image which it should explain."""
    x = net.convolve("overlay1", np.concatenate([tokens, images], axis=-1), 4, 2)
    x = net.convolve("overlay2", x, 4, 2)
    x = net.convolve("overlay3", x, 3, 1)
    net.steps.append(lambda slope: slope[:, None, None] * np.full_like(x, 1 / x[0, :, :, 0].size))
    return net.dense("overlay5", net.dense("overlay4", x.mean(axis=(1, 2))), rectify=False)[:, 0]


@kernel
def _dab(maps: np.ndarray, x: float, y: float, channel: int, amount: float) -> None:
    column = min(max((x / REACH + 1) * (SIDE - 1) / 2, 0), SIDE - 1.001)
    row = min(max((y / REACH + 1) * (SIDE - 1) / 2, 0), SIDE - 1.001)
    i, j = int(row), int(column)
    for down in range(2):
        for across in range(2):
            share = (1 - abs(row - i - down)) * (1 - abs(column - j - across))
            maps[i + down, j + across, channel] += amount * share


@kernel
def draw(outline: Outline, z: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """Maps of the displaced and turned outline: its ink in four orientations, its ends and its junctions."""
    points, maps = displaced(outline, z), np.zeros((SIDE, SIDE, CHANNELS), F)
    for i in range(points.shape[1]):
        x, y = points[X, i], points[Y, i]
        points[X, i] = turn[0, 0] * x + turn[0, 1] * y
        points[Y, i] = turn[1, 0] * x + turn[1, 1] * y
    for i in range(points.shape[1]):
        x, y, end = points[X, i], points[Y, i], points[ENDNESS, i]
        _dab(maps, x, y, 4 if end < 1 else 5, 6 * abs(end - 1))
        for side in range(2):
            other = outline.neighbours[side, i]
            dx, dy = points[X, other] - x, points[Y, other] - y
            angle = np.arctan2(dy, dx) * 4 / np.pi + 8
            length = 4 * np.sqrt(dx * dx + dy * dy)
            for along in (0.125, 0.375):
                _dab(maps, x + along * dx, y + along * dy, int(angle) % 4, length * (1 - angle % 1))
                _dab(maps, x + along * dx, y + along * dy, (int(angle) + 1) % 4, length * (angle % 1))
    return maps
