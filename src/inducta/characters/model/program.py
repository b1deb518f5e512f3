"""Programs (the paper's types, ψ) and parses. Points are (column, row), in pixels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from inducta.characters.model.splines import CURVE, basis, resample

RELATIONS = ("independent", "start", "end", "along")
INDEPENDENT, START, END, ALONG = range(4)


def shapes_of(controls: np.ndarray) -> np.ndarray:
    """What a primitive describes, (sub-strokes, 8): the offsets of the control points from the first."""
    return (controls[:, 1:] - controls[:, :1]).reshape(-1, 8)


def chain(start: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    """The control points of a stroke that begins at `start` and draws `shapes` one after another."""
    offsets = np.concatenate([np.zeros((len(shapes), 1, 2)), shapes.reshape(-1, 4, 2)], axis=1)
    return offsets + (start + offsets[:, 4].cumsum(axis=0) - offsets[:, 4])[:, None]


@dataclass(frozen=True, eq=False)
class Program:
    """How to draw a character: k strokes made of m sub-strokes, in drawing order.

    Attributes
    ----------
    controls : ndarray, (m, 5, 2)
        Each sub-stroke's spline. Within a stroke, each begins where the last one ends.
    counts : ndarray, (k,)
        The number of sub-strokes in each stroke.
    primitives : ndarray, (m,)
        The library's primitive behind each sub-stroke.
    relations : ndarray, (k,)
        How each stroke is placed, as an index into `RELATIONS`.
    parents, spots : ndarray, (k,)
        The earlier sub-stroke on which a stroke begins (-1 if none), and where on it, from 0 to 1.
    """

    controls: np.ndarray
    counts: np.ndarray
    primitives: np.ndarray
    relations: np.ndarray
    parents: np.ndarray
    spots: np.ndarray

    @cached_property
    def owners(self) -> np.ndarray:
        """The stroke to which each sub-stroke belongs."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def firsts(self) -> np.ndarray:
        """The first sub-stroke of each stroke."""
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def gaps(self) -> np.ndarray:
        """Each stroke's first point less its anchor, which is the origin for an independent stroke."""
        return self.controls[self.firsts, 0] - self.anchors(self.controls, self.spots)

    def anchors(self, controls: np.ndarray, spots: np.ndarray) -> np.ndarray:
        """The points to which the strokes are tied, in a performance with these controls and spots."""
        points = np.einsum("kc,kca->ka", basis(spots), controls[self.parents])
        return points * (self.parents >= 0)[:, None]

    def strokes(self, token: np.ndarray | None = None, *, step: float = 1.0) -> list[np.ndarray]:
        """Each stroke's pen path, or that in one of the program's tokens, with points `step` pixels apart."""
        curves = CURVE @ (self.controls if token is None else token)
        return [resample(stroke.reshape(-1, 2), step) for stroke in np.split(curves, self.firsts[1:])]

    def to_dict(self) -> dict[str, Any]:
        """The program as plain data. Strokes and sub-strokes are numbered from 0."""
        strokes = []
        for i, path in enumerate(self.strokes(step=2.0)):
            relation: dict[str, Any] = {"kind": RELATIONS[self.relations[i]]}
            if (parent := int(self.parents[i])) >= 0:
                owner = int(self.owners[parent])
                relation |= {
                    "stroke": owner,
                    "substroke": parent - int(self.firsts[owner]),
                    "spot": round(float(self.spots[i]), 3),
                }
            parts = [
                {"primitive": int(self.primitives[j]), "controls": self.controls[j].round(2).tolist()}
                for j in np.flatnonzero(self.owners == i)
            ]
            strokes.append({"relation": relation, "substrokes": parts, "path": path.round(2).tolist()})
        return {"strokes": strokes}


@dataclass(frozen=True, eq=False)
class Parse:
    """A program that explains an image, with log P(program) and log P(image | program)."""

    program: Program
    log_prior: float
    log_likelihood: float

    @property
    def score(self) -> float:
        """The joint log probability."""
        return self.log_prior + self.log_likelihood
