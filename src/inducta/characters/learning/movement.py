"""Learning the hand: the steps that people take as they follow their own splines."""

from dataclasses import replace

import numpy as np

from inducta.characters.model.hand import LONGEST_STEP, record, run_ends
from inducta.characters.model.library import STYLES, Library
from inducta.characters.model.program import Program
from inducta.characters.model.splines import CURVE, lengths, resample

_WRITERS = 500  # whose style and lattice are kept


def learn_hand(
    drawings: list[list[np.ndarray]], programs: list[Program], library: Library, rng: np.random.Generator
) -> Library:
    """The library with counts of people's steps. `programs` holds the splines fitted to `drawings`."""
    pitches, speeds, roughness = np.array([_manner(*pair) for pair in zip(drawings, programs, strict=True)]).T
    styles = 2 * _rank(roughness, STYLES // 2) + _rank(speeds, 2)
    codes = []
    for strokes, program, pitch, style in zip(drawings, programs, pitches, styles, strict=True):
        origin = strokes[0][0]
        curves, rests = (
            (CURVE @ program.controls - origin) / pitch,
            run_ends(program.controls, program.counts),
        )
        for stroke, first, count in zip(strokes, program.firsts, program.counts, strict=True):
            even, path = resample(stroke), _on_lattice((stroke - origin) / pitch)
            travelled = np.r_[0, np.hypot(*np.diff(path, axis=0).T).cumsum()]
            start = joint = 0
            for last in first + np.flatnonzero(rests[first : first + count]):
                joint += np.hypot(*(even[joint:] - program.controls[last, 4]).T).argmin()
                end = np.abs(travelled - travelled[-1] * joint / max(len(even) - 1, 1)).argmin()
                codes.append(record(curves[first : last + 1], path[start : end + 1], style))
                first, start = last + 1, end
    step_codes, step_counts = np.unique(np.concatenate(codes), return_counts=True)
    writers = np.c_[styles, pitches][rng.permutation(len(styles))[:_WRITERS]]
    return replace(library, step_codes=step_codes.astype(np.int32), step_counts=step_counts, writers=writers)


def _manner(strokes: list[np.ndarray], program: Program) -> tuple[float, float, float]:
    """The spacing of a drawing's lattice, its usual step, and how much longer it is than its splines."""
    steps = np.abs(np.concatenate([np.diff(stroke, axis=0) for stroke in strokes]))
    pitch = float(np.clip(steps[steps > 1e-3].min(initial=1), 0.5, 1))
    sizes = np.hypot(*steps.T)
    roughness = (sizes.sum() + 1) / (lengths(CURVE @ program.controls).sum() + 1)
    return pitch, sizes @ sizes / (sizes.sum() + 1e-9) / pitch, roughness


def _rank(values: np.ndarray, classes: int) -> np.ndarray:
    return values.argsort().argsort() * classes // len(values)


def _on_lattice(path: np.ndarray) -> np.ndarray:
    """A path rounded to the lattice, with long steps divided and no step of length zero."""
    parts = np.ceil(np.abs(np.diff(path.round(), axis=0)).max(axis=1) / LONGEST_STEP)
    moving, reached = np.r_[True, parts > 0], np.r_[0, parts.cumsum()]
    every = np.arange(reached[-1] + 1)
    return np.floor(
        np.c_[tuple(np.interp(every, reached[moving], axis[moving]) for axis in path.round().T)] + 0.5
    )
