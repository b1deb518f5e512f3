"""Simulated photographs of handwriting in a notebook, for tests and benchmarks of reading pictures."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

PAPERS = ("plain", "ruled", "squared", "dashed", "dotted", "black lines")
_PENS = np.array([(30, 40, 130), (25, 25, 30), (95, 95, 100), (180, 40, 50), (60, 80, 180)]) / 255
_RULES = np.array([(150, 190, 215), (170, 170, 175), (130, 150, 210), (160, 200, 180), (195, 205, 225)]) / 255


def _pressure(strokes, shape, pen, rng, fading):
    """How much ink lies on each pixel. A ballpoint that is `fading` runs pale for a part of some strokes."""
    page = Image.new("L", (2 * shape[1], 2 * shape[0]))
    dabs = []
    for stroke in strokes:
        along = np.r_[0, np.hypot(*np.diff(stroke, axis=0).T).cumsum()]
        steps = np.linspace(0, along[-1], int(2 * along[-1]) + 1)
        force = 0.9 + 0.1 * np.sin(steps / (6 * pen) + rng.uniform(0, 6))
        if fading and along[-1] > 10 * pen and rng.random() < 0.6:
            force *= np.interp(
                steps / along[-1] - rng.uniform(0.5, 0.8), [0, 0.05], [1, rng.uniform(0.28, 0.6)]
            )
        dabs += zip(force, *(np.interp(steps, along, axis) for axis in stroke.T), strict=True)
    draw = ImageDraw.Draw(page)
    for force, x, y in sorted(dabs):
        draw.circle((2 * x, 2 * y), pen * (0.75 + 0.25 * force), int(255 * force))
    return np.asarray(page.reduce(2)) / 255


def _ruling(paper, x, y, spacing, width, rng):
    def lines(at):
        away = np.abs((at + rng.uniform(0, spacing)) % spacing - spacing / 2)
        return np.clip(width / 2 + 0.5 - away, 0, 1)

    across, down = lines(y), lines(x)
    return {
        "plain": 0 * across,
        "squared": np.maximum(across, down),
        "dashed": across * (x % (8 * width) < 5 * width),
        "dotted": ndimage.maximum_filter(across * down, 2),
    }.get(paper, across)


def photograph(strokes, shape, size, paper, seed, *, fading=True, skew=8.0, desk=False):
    """A JPEG of pen paths on paper, whose characters are about `size` pixels high.

    Pen, ruling, its slant of up to `skew` degrees, the page's bend, light and noise are all random.
    """
    rng = np.random.default_rng(seed)
    pen = max(size * rng.uniform(0.02, 0.06), 1.8)
    y, x = np.indices(shape, dtype="f4")
    u, v = x / max(shape), y / max(shape)
    turn, depth = np.radians(rng.uniform(-skew, skew)), 1 + rng.normal(0, 0.05) * u + rng.normal(0, 0.05) * v
    bend = rng.normal(0, 0.015) * max(shape) * (u - 0.5) ** 2
    across, down = (x + turn * y) / depth, (y - turn * x + bend) / depth
    spacing = size * (rng.uniform(0.25, 0.7) if paper in ("squared", "dotted") else rng.uniform(0.45, 1.2))
    ruled = _ruling(paper, across, down, spacing, max(pen * rng.uniform(0.3, 0.8), 1), rng)
    ruled = ruled * (0.92 + 0.08 * np.sin(9 * u + 7 * v + rng.uniform(0, 6)))
    rule = np.full(3, 0.2) if paper == "black lines" else _RULES[rng.integers(len(_RULES))]
    colour = rng.uniform([0.88, 0.88, 0.8], 0.97) * (1 - ruled[..., None] * (1 - rule))
    ink = _pressure(strokes, shape, pen, rng, fading)[..., None]
    tint = _PENS[rng.integers(len(_PENS))]
    colour = colour * (1 - ink * (1 - tint)) if rng.random() < 0.5 else colour * (1 - ink) + ink * tint
    if desk:
        rows, columns = y - 0.02 * (x - shape[1] / 2), x + 0.02 * (y - shape[0] / 2)
        off = (np.abs(rows / shape[0] - 0.5) > 0.45) | (np.abs(columns / shape[1] - 0.5) > 0.46)
        wood = 1 + 0.35 * ndimage.gaussian_filter(rng.normal(size=shape), (1, 8))
        colour[off] = (wood[..., None] * rng.uniform(0.3, 1.2) * [0.6, 0.42, 0.28])[off]
    light = 1 - rng.uniform(0, 0.3) * u - rng.uniform(0, 0.2) * (v - 0.5) ** 2
    if rng.random() < 0.6:
        angle = rng.uniform(0, 2 * np.pi)
        away = (x - shape[1] / 2) * np.cos(angle) + (y - shape[0] / 2) * np.sin(angle)
        away = away / max(shape) - rng.uniform(-0.2, 0.3)
        away = 0.08 - np.abs(away) if rng.random() < 0.3 else away  # of a finger, or of a hand
        light *= 1 - rng.uniform(0.1, 0.25) * (1 + np.tanh(away / rng.uniform(0.01, 0.08)))
    blur = rng.uniform(0.3, max(0.3 * pen, 0.7))
    colour = ndimage.gaussian_filter(colour * light[..., None], (blur, blur, 0))
    colour += rng.normal(0, rng.uniform(0.003, 0.02), (*shape, 1))
    file = BytesIO()
    Image.fromarray((255 * colour.clip(0, 1)).astype("u1")).save(
        file, "jpeg", quality=int(rng.integers(60, 95))
    )
    return Image.open(file)


def one_character(strokes, paper, seed, **options):
    """A photograph, of random size and margins, of a drawing on Omniglot's canvas."""
    rng = np.random.default_rng([seed, 1])
    size, points = rng.uniform(60, 220), np.concatenate(strokes)
    scale = size / max(np.ptp(points, axis=0).max(), 30)
    shape = (size * rng.uniform(1.25, 2.2, 2)).astype(int)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    placed = [(stroke - middle) * scale + shape[::-1] / 2 for stroke in strokes]
    return photograph(placed, tuple(shape), size, paper, seed, **options)


def sheet(drawings, columns, paper, seed, *, desk=False):
    """A photograph of drawings in rows that slant, and the middle of each as (column, row)."""
    rng = np.random.default_rng([seed, 2])
    size, rows = rng.uniform(50, 90), -(-len(drawings) // columns)
    pitch, turn = size * rng.uniform([1.5, 1.6], [2.2, 2.4]), np.radians(rng.uniform(-5, 5))
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    extent = pitch * [columns, rows] @ np.abs(rotation) * 1.15 + size
    strokes, middles = [], []
    for i, drawing in enumerate(drawings):
        points = np.concatenate(drawing)
        scale = size * rng.uniform(0.8, 1.15) / max(np.ptp(points, axis=0).max(), 30)
        place = pitch * [i % columns - (columns - 1) / 2, i // columns - (rows - 1) / 2]
        middles.append((place + rng.normal(0, 0.06 * size, 2)) @ rotation + extent / 2)
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        strokes += [(stroke - middle) * scale @ rotation + middles[-1] for stroke in drawing]
    return photograph(strokes, tuple(extent[::-1].astype(int)), size, paper, seed, desk=desk), np.array(
        middles
    )
