"""Pictures that need no files: a shape in a colour and a pattern, named as "red-circle-striped"."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from inducta.errors import InputError

# Okabe and Ito's colours, which most colour-blind people can tell apart. In each list the clearest come
# first, and the three lengths share no factor, so that `distinct` meets every combination.
COLOURS = {
    "blue": "#0072b2",
    "red": "#d0340f",
    "yellow": "#e8c400",
    "green": "#009e73",
    "purple": "#b5589a",
    "black": "#222222",
    "cyan": "#56b4e9",
}
OUTLINES = {
    "circle": "M50 8a42 42 0 1 0 .01 0Z",
    "square": "M13 13H87V87H13Z",
    "triangle": "M50 8 95 88H5Z",
    "star": "M50 5 63 35 96 38 71 60 78 93 50 76 22 93 29 60 4 38 37 35Z",
    "cross": "M34 7H66V34H93V66H66V93H34V66H7V34H34Z",
    "diamond": "M50 4 86 50 50 96 14 50Z",
    "heart": "M50 92C-18 42 18-14 50 26 82-14 118 42 50 92Z",
    "moon": "M74 10A43 43 0 1 0 74 90 48 48 0 0 1 74 10Z",
    "hexagon": "M27 10H73L96 50 73 90H27L4 50Z",
    "hourglass": "M14 8H86L60 50 86 92H14L40 50Z",
    "arch": "M8 88V52a42 42 0 0 1 84 0V88H64V56a14 14 0 0 0-28 0V88Z",
    "flower": "M29 29a21 21 0 1 1 42 0a21 21 0 1 1 0 42a21 21 0 1 1-42 0a21 21 0 1 1 0-42Z",
}
TILES = {
    "solid": "M-1-1H17V17H-1Z",
    "striped": "M-1 0H17V8H-1Z",
    "dotted": "M8 4a4 4 0 1 0 .01 0Z",
    "hollow": "M0 0Z",
    "checked": "M0 0H8V16H16V8H0Z",
}
_DIMENSIONS = {"colour": list(COLOURS), "shape": list(OUTLINES), "pattern": list(TILES)}
COUNT = len(COLOURS) * len(OUTLINES) * len(TILES)

Features = Mapping[str, Mapping[str, Any]]


def drawings() -> dict[str, bytes]:
    """Every shape as SVG, by name."""
    return {
        f"{colour}-{shape}-{pattern}": (
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" width="400" height="400">'
            '<pattern id="p" width="16" height="16" x="2" y="2" patternUnits="userSpaceOnUse">'
            f'<path d="{tile}" fill="{ink}"/></pattern>'
            f'<path d="{outline}" fill="{ink if pattern == "solid" else "url(#p)"}" stroke="{ink}" '
            'stroke-width="5" stroke-linejoin="round"/></svg>'
        ).encode()
        for colour, ink in COLOURS.items()
        for shape, outline in OUTLINES.items()
        for pattern, tile in TILES.items()
    }


def distinct(rng: random.Random) -> Iterator[str]:
    """Every shape once. Any seven in a row differ in both colour and outline."""
    orders = [rng.sample(levels, len(levels)) for levels in _DIMENSIONS.values()]
    for place in range(COUNT):
        yield "-".join(order[place % len(order)] for order in orders)


def _dimension_named(feature: str) -> str | None:
    name = feature.lower().replace("color", "colour")
    return name if name in _DIMENSIONS else None


def describe_shapes(features: Features, labels: Sequence[str]) -> bool:
    """Whether these features are meant to be drawn: one is the shape, and no two labels are alike."""
    kinds = {tuple(levels[label] for levels in features.values()) for label in labels}
    drawable = "shape" in map(_dimension_named, features) and len(features) <= len(_DIMENSIONS)
    return drawable and len(kinds) == len(labels)


def from_features(features: Features, labels: Sequence[str], seed: int) -> dict[str, str]:
    """A shape for each label. Levels such as "red" are drawn as they say; others are dealt by the seed."""
    if len(features) > len(_DIMENSIONS):
        raise InputError(
            f"Shapes can show three features; the task has {len(features)}. Give pictures instead."
        )
    spare = [name for name in _DIMENSIONS if name not in map(_dimension_named, features)]
    drawn = {label: {name: looks[0] for name, looks in _DIMENSIONS.items()} for label in labels}
    for feature, level_of in features.items():
        dimension = _dimension_named(feature) or spare.pop(0)
        looks, levels = _DIMENSIONS[dimension], sorted({str(level).lower() for level in level_of.values()})
        if len(levels) > len(looks):
            raise InputError(f"The feature {feature!r} has {len(levels)} levels; {len(looks)} can be drawn.")
        dealt = _dealt(levels, looks, random.Random(f"{seed} {feature}"))
        for label in labels:
            drawn[label][dimension] = dealt[str(level_of[label]).lower()]
    names = {label: "-".join(parts.values()) for label, parts in drawn.items()}
    if len(set(names.values())) < len(labels):
        raise InputError("Two labels have the same features, so their shapes could not be told apart.")
    return names


def _dealt(levels: Sequence[str], looks: Sequence[str], rng: random.Random) -> dict[str, str]:
    """A look for each level: its own name, or else one of the clearest."""
    named = {level: level for level in levels if level in looks}
    others = [level for level in levels if level not in looks]
    if named and others:
        raise InputError(f"{others[0]!r} cannot be drawn. Use {', '.join(looks)}; or number the levels.")
    return named or dict(zip(others, rng.sample(looks[: len(others)], len(others)), strict=True))
