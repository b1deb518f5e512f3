"""The prior over programs, P(ψ): scoring one, sampling one, and finding the one behind given curves.

P(ψ) = P(κ) Π_i P(n_i | κ) P(z_i) Π_j N(shape_ij; μ_z, Σ_z) P(relation_i) P(start_i | relation_i)
"""

import numpy as np

from inducta.characters.model.ink import SIZE
from inducta.characters.model.library import GRID, MOST_PARTS, Library, quadratic_terms
from inducta.characters.model.program import ALONG, END, INDEPENDENT, START, Program, chain, shapes_of
from inducta.characters.model.splines import CURVE, SPOTS, basis, lengths

Stroke = tuple[np.ndarray, np.ndarray]  # primitives and shapes


def cells(points: np.ndarray) -> np.ndarray:
    """The cell of the library's grid in which each point lies."""
    column, row = np.clip(points * (GRID / SIZE), 0, GRID - 1).astype(int).T
    return row * GRID + column


def score_counts(counts: np.ndarray, library: Library) -> float:
    """log P(κ) + Σ log P(n | κ)."""
    strokes = min(len(counts), MOST_PARTS)
    within = library.substroke_counts[min(strokes, 5) - 1, np.minimum(counts, MOST_PARTS) - 1]
    return np.log(library.stroke_counts[strokes - 1]) + np.log(within).sum()


def score_strokes(
    controls: np.ndarray, counts: np.ndarray, library: Library, primitives: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each stroke's log P(primitives, shapes), and the primitives: if not given, each the most probable."""
    densities = quadratic_terms(shapes_of(controls)) @ library.quadratics
    if primitives is None:
        primitives = (densities + np.log(library.frequencies)).argmax(axis=1)
    firsts = np.cumsum(counts) - counts
    steps = library.transitions[primitives[np.arange(-1, len(primitives) - 1)], primitives]
    steps[firsts] = library.first[primitives[firsts]]
    pieces = np.log(steps) + densities[np.arange(len(primitives)), primitives]
    return np.add.reduceat(pieces, firsts), primitives


def score_positions(points: np.ndarray, library: Library) -> np.ndarray:
    """The log density, (3, points), of beginning the first, second or a later stroke freely at each point."""
    densities = np.log(library.positions[:, cells(points)] * (GRID / SIZE) ** 2)
    densities[1:] += np.log(library.relations[INDEPENDENT])
    return densities


def _score_gaps(squared: np.ndarray, library: Library) -> np.ndarray:
    return -0.5 * squared / library.gap_sd**2 - np.log(2 * np.pi * library.gap_sd**2)


def _score_sites(curves: np.ndarray, counts: np.ndarray, library: Library) -> np.ndarray:
    """The log chance that a stroke which begins along a parent begins near a given point of each sub-stroke.

    The spot is uniform, and Laplace's method integrates it out.
    """
    reach = np.sqrt(2 * np.pi) * library.gap_sd
    return np.log(reach / np.maximum(lengths(curves), reach) / np.repeat(counts, counts))


def score_ties(
    points: np.ndarray, controls: np.ndarray, counts: np.ndarray, library: Library
) -> tuple[np.ndarray, np.ndarray]:
    """How well each point is explained as the start of a stroke tied to each sub-stroke.

    Returns
    -------
    scores : ndarray, (4, points, sub-strokes)
        The log density under each relation, given the parent stroke; -inf where it does not apply.
    spots : ndarray, (points, sub-strokes)
        The nearest spot.
    """
    curves = CURVE @ controls
    x, y = points[:, 0, None, None] - curves[..., 0], points[:, 1, None, None] - curves[..., 1]
    squared = x * x + y * y
    lasts = np.cumsum(counts) - 1
    firsts = lasts + 1 - counts
    scores = np.full((4, *squared.shape[:2]), -np.inf)
    scores[START][:, firsts] = _score_gaps(squared[:, firsts, 0], library)
    scores[END][:, lasts] = _score_gaps(squared[:, lasts, -1], library)
    scores[ALONG] = _score_gaps(squared.min(axis=2), library) + _score_sites(curves, counts, library)
    return scores + np.log(library.relations)[:, None, None], SPOTS[squared.argmin(axis=2)]


def explain(controls: np.ndarray, counts: np.ndarray, library: Library) -> Program:
    """The program that draws these curves in this order, with the most probable primitives and relations."""
    strokes = np.arange(len(counts))
    starts = controls[np.cumsum(counts) - counts, 0]
    scores, nearest = score_ties(starts, controls, counts, library)
    scores -= np.log(np.maximum(strokes, 1))[:, None]
    scores[:, np.repeat(strokes, counts) >= strokes[:, None]] = -np.inf
    scores[INDEPENDENT, :, 0] = score_positions(starts, library)[np.minimum(strokes, 2), strokes]
    relations, parents = np.divmod(scores.swapaxes(0, 1).reshape(len(counts), -1).argmax(1), len(controls))
    spots = np.where(relations == ALONG, nearest[strokes, parents], relations == END)
    parents[relations == INDEPENDENT] = -1
    return Program(controls, counts, score_strokes(controls, counts, library)[1], relations, parents, spots)


def score_program(program: Program, library: Library) -> float:
    """log P(program), a density over control points in pixels.

    Parameters
    ----------
    program
        From `sample_program`, or from a parse.
    library
        What `load_library` gives.

    Returns
    -------
    float

    Examples
    --------
    >>> from inducta.characters import load_library
    >>> library = load_library()
    >>> score_program(sample_program(library, seed=3), library) < 0
    True
    """
    controls, counts = program.controls, program.counts
    strokes = np.arange(len(counts))
    free = score_positions(controls[program.firsts, 0], library)[np.minimum(strokes, 2), strokes]
    attachment = np.log(library.relations[program.relations] / np.maximum(strokes, 1))
    gap = _score_gaps((program.gaps**2).sum(axis=1), library)
    sites = _score_sites(CURVE @ controls, counts, library)[program.parents]
    tied = attachment + gap + np.where(program.relations == ALONG, sites, 0)
    placing = np.where(program.relations == INDEPENDENT, free, tied).sum()
    drawing = score_strokes(controls, counts, library, program.primitives)[0].sum()
    return float(score_counts(counts, library) + drawing + placing)


def draw(probabilities: np.ndarray, rng: np.random.Generator) -> int:
    """An index, with probability proportional to its entry."""
    totals = np.cumsum(probabilities)
    return int(np.searchsorted(totals, rng.random() * totals[-1]))


def sample_stroke(strokes: int, library: Library, rng: np.random.Generator) -> Stroke:
    """The primitives and shapes of one stroke in a character of so many `strokes`."""
    primitives = [draw(library.first, rng)]
    for _ in range(draw(library.substroke_counts[min(strokes, 5) - 1], rng)):
        primitives.append(draw(library.transitions[primitives[-1]], rng))
    noise = np.linalg.cholesky(library.covariances[primitives]) @ rng.normal(size=(len(primitives), 8, 1))
    return np.array(primitives), library.means[primitives] + noise[..., 0]


def sample_position(stroke: int, library: Library, rng: np.random.Generator) -> np.ndarray:
    """Where an independent stroke, numbered from 0, begins."""
    row, column = divmod(draw(library.positions[min(stroke, 2)], rng), GRID)
    return (np.array([column, row]) + rng.random(2)) * SIZE / GRID


class Draft:
    """A program that is being built, stroke by stroke."""

    def __init__(self, library: Library, rng: np.random.Generator) -> None:
        self.library, self.rng = library, rng
        self.strokes: list[np.ndarray] = []
        self._rest: list[tuple[np.ndarray, int, int, float]] = []

    def add(
        self,
        parts: Stroke,
        relation: int,
        position: np.ndarray,
        spot: float | None = None,
    ) -> None:
        """Add a stroke: at `position` if it is independent, and otherwise tied to a random earlier one."""
        primitives, shapes = parts
        parent, start = -1, position
        if relation == INDEPENDENT or not self.strokes:
            relation, spot = INDEPENDENT, 0.0
        else:
            stroke = self.rng.integers(len(self.strokes))
            pieces = self.strokes[stroke]
            if relation == ALONG:
                piece, spot = int(self.rng.integers(len(pieces))), self.rng.random() if spot is None else spot
            else:
                piece, spot = (0, 0.0) if relation == START else (len(pieces) - 1, 1.0)
            parent = sum(map(len, self.strokes[:stroke])) + piece
            start = basis(spot)[0] @ pieces[piece] + self.rng.normal(0, self.library.gap_sd, 2)
        self.strokes.append(chain(start, shapes))
        self._rest.append((primitives, relation, parent, spot))

    def program(self) -> Program:
        primitives, *placing = zip(*self._rest, strict=True)
        counts = np.array([len(stroke) for stroke in self.strokes])
        return Program(
            np.concatenate(self.strokes), counts, np.concatenate(primitives), *map(np.array, placing)
        )


def sample_program(library: Library, seed: int | np.random.Generator = 0) -> Program:
    """A program from the prior. Like the paper's, it may run off the canvas; `invent` never does.

    Parameters
    ----------
    library
        What `load_library` gives.
    seed
        Another seed gives another character.

    Returns
    -------
    Program
        Whose `strokes()` are its pen paths, of (column, row) points.

    Examples
    --------
    >>> from inducta.characters import load_library
    >>> sample_program(load_library(), seed=3).strokes()[0].shape[1]
    2
    """
    rng = np.random.default_rng(seed)
    draft = Draft(library, rng)
    strokes = draw(library.stroke_counts, rng) + 1
    for stroke in range(strokes):
        position = sample_position(stroke, library, rng)
        draft.add(sample_stroke(strokes, library, rng), draw(library.relations, rng), position)
    return draft.program()
