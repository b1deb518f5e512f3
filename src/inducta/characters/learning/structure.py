"""Learning the prior over programs: counts, primitives, their sequences, relations and positions."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter

from inducta.characters.learning.primitives import cluster
from inducta.characters.model.library import GRID, MOST_PARTS, Library
from inducta.characters.model.prior import cells, explain
from inducta.characters.model.program import INDEPENDENT, Program, shapes_of

Curves = tuple[np.ndarray, np.ndarray]  # a drawing's control points, and its strokes' sub-stroke counts

_BACK_OFF = 60.0  # a row of transitions starts from this many observations of the overall frequencies


def learn_structure(drawings: list[Curves], rng: np.random.Generator) -> tuple[Library, list[Program]]:
    """A library whose token model is still generic, and the program behind each drawing."""
    means, covariances, frequencies = cluster(np.concatenate([shapes_of(c) for c, _ in drawings]), rng)
    by_strokes = [
        [n for _, counts in drawings if min(len(counts), 5) == k for n in counts] for k in range(1, 6)
    ]
    library = replace(
        Library.untaught(),
        stroke_counts=_counted([len(counts) for _, counts in drawings]),
        substroke_counts=np.array([_counted(counts) for counts in by_strokes]),
        means=means,
        covariances=covariances,
        frequencies=frequencies,
        first=frequencies,
        transitions=np.tile(frequencies, (len(means), 1)),
        gap_sd=2.0,
    )
    # Relations are not recorded, so choose them and estimate their parameters in turn.
    sample = [drawings[i] for i in rng.permutation(len(drawings))[:1500]]
    for chosen in (sample, sample, drawings):
        programs = [explain(controls, counts, library) for controls, counts in chosen]
        library = _with_placing(library, programs)
    return _with_sequences(library, programs), programs


def _counted(counts: list[int]) -> np.ndarray:
    """Relative frequencies from 1 upwards, with a geometric tail so that no count is impossible."""
    seen = np.bincount(np.minimum(np.array(counts, int), MOST_PARTS) - 1, minlength=MOST_PARTS)
    smoothed = seen + 2 * 0.7 ** np.arange(MOST_PARTS)
    return smoothed / smoothed.sum()


def _with_placing(library: Library, programs: list[Program]) -> Library:
    relations = np.concatenate([program.relations for program in programs])
    gaps = np.concatenate([program.gaps for program in programs])
    places = np.concatenate([np.minimum(np.arange(len(program.counts)), 2) for program in programs])
    free = relations == INDEPENDENT
    maps = np.zeros((3, GRID * GRID))
    np.add.at(maps, (places[free], cells(gaps[free])), 1)
    maps = gaussian_filter(maps.reshape(3, GRID, GRID), 1.0, axes=(1, 2)).reshape(3, -1) + 0.1
    kinds = np.bincount(relations[places > 0], minlength=4) + 1
    tied = gaps[~free]
    gap_variance = ((tied**2).sum() + 40) / (tied.size + 10)  # as if ten gaps of two pixels had been seen too
    return replace(
        library,
        relations=kinds / kinds.sum(),
        positions=maps / maps.sum(axis=1, keepdims=True),
        gap_sd=float(np.sqrt(gap_variance)),
    )


def _with_sequences(library: Library, programs: list[Program]) -> Library:
    count = len(library.means)
    pairs = np.zeros((count + 1, count))  # the last row counts the primitives that begin a stroke
    for program in programs:
        before = np.roll(program.primitives, 1)
        before[program.firsts] = count
        np.add.at(pairs, (before, program.primitives), 1)
    later = pairs[:-1].sum(axis=0) + 1
    pairs[:-1] += _BACK_OFF * later / later.sum()
    pairs[-1] += _BACK_OFF * library.frequencies
    pairs /= pairs.sum(axis=1, keepdims=True)
    return replace(library, first=pairs[-1], transitions=pairs[:-1])
