"""How a whole character sits on the canvas: its frame, and how crowded its ink is."""

import numpy as np
from scipy import ndimage

from inducta.characters.model.ink import RADIUS, SIZE, render
from inducta.characters.model.splines import CURVE, lengths

_PADDING = 10  # pixels added to a width or height, so that a dot or a straight line has a frame too
_BORDER = 5  # pixels between the pen's path and the canvas's edge
_COARSE = CURVE[::4]


def frame_of(controls: np.ndarray) -> np.ndarray:
    """The centre of the bounding box of controls (..., m, 5, 2), and the logarithms of its two sides."""
    points = (controls.mT @ _COARSE.T).swapaxes(-2, -3).reshape(*controls.shape[:-3], 2, -1)
    low, high = points.min(axis=-1), points.max(axis=-1)
    return np.concatenate([(low + high) / 2, np.log(high - low + _PADDING)], axis=-1)


def reframe(controls: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """Characters stretched and moved towards their frames, as far as the canvas allows."""
    own, frame = frame_of(controls)[..., None, None, :], frame[..., None, None, :]
    size = np.maximum(np.exp(own[..., 2:]) - _PADDING, 1e-6)
    stretch = np.minimum(np.exp(frame[..., 2:] - own[..., 2:]), (SIZE - 1 - 2 * _BORDER) / size)
    margin = _BORDER + stretch * size / 2
    centre = np.minimum(np.maximum(frame[..., :2], margin), SIZE - 1 - margin)
    return (controls - own[..., :2]) * stretch + centre


def layout_of(controls: np.ndarray) -> np.ndarray:
    """The frame, then: log length, the share of ink that overlaps or nearly does, and log separate marks."""
    curves = _COARSE @ controls
    ink, length = render(list(curves)), lengths(curves).sum()
    marks = max(ndimage.label(ink, np.ones((3, 3)))[1], 1)

    def overlap(area: int, scale: float) -> float:
        return 1 - area / (2 * RADIUS * length * scale + marks * np.pi * RADIUS**2)

    crowding = overlap(ink.sum(), 1), overlap(render(list(curves / 2)).sum(), 0.5)
    return np.array([*frame_of(controls), np.log(length + _PADDING), *crowding, np.log(marks)])


def is_blot(ink: np.ndarray) -> bool:
    """Whether an image is a speck, or has a noticeable patch of solid ink far wider than the pen."""
    if not ink.any() or np.ptp(np.argwhere(ink), axis=0).max() < 20:
        return True
    return bool(ndimage.minimum_filter(ink, 9).sum() > 0.005 * ink.sum())
