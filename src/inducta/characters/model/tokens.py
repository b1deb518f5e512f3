"""Tokens, P(θ | ψ): the control points that another hand would use for the same program.

A token is its program plus a sum of Gaussian effects, each of which moves the control points linearly:

- a warp of the whole character: a shift, an affine map and smooth bends;
- for each stroke, a move of its start: free if it is independent, and otherwise following its anchor;
- for each sub-stroke, a change of scale, a turn, a change of shape within its primitive, and a moved end.

So a token is Gaussian, with a density in closed form. A program that was parsed from one drawing keeps that
drawing's quirks, so the warp leans towards a usual size and place, and each shape towards its primitive.
"""

from dataclasses import dataclass

import numpy as np

from inducta.characters.model.ink import SIZE
from inducta.characters.model.library import Library
from inducta.characters.model.program import ALONG, INDEPENDENT, Program, shapes_of
from inducta.characters.model.splines import CURVE, basis, lengths

WARPS = 20  # ten fields of displacement, in each of two directions
SEPARABLE = [3, 6, 15, 19]  # the bends that move x by a function of x alone, or y by one of y
SPREADS = ("drift_sd", "start_sd", "spot_sd", "scale_sd", "turn_sd", "shape_sd", "joint_sd")
_END_FIRST = np.array([6, 7, 0, 1, 2, 3, 4, 5])
_RAMP = np.array([0, 1, 3, 5, 6]) / 6  # the control points of a steady rise from 0 to 1
_RETRACING = 3.0
_TOUCHING = 4.5  # pixels between two pen paths whose ink just meets


@dataclass(frozen=True, eq=False)
class Effects:
    """The ways in which a program can vary, before the library says by how much.

    Attributes
    ----------
    moves : ndarray, (m, 5, 2, effects)
        What one unit of each effect does to the control points. The first `WARPS` effects are the warp's.
    kinds : ndarray
        For each of the rest, its index into `SPREADS`.
    pose : ndarray, (5,)
        1, the character's centre and the logarithms of its width and height, on which the mean warp depends.
    homeward : ndarray
        For each of the rest, the amount that would take a shape to its primitive's mean.
    """

    moves: np.ndarray
    kinds: np.ndarray
    pose: np.ndarray
    homeward: np.ndarray

    def means(self, library: Library) -> np.ndarray:
        return np.concatenate([self.pose @ library.warp_mean, library.shape_pull * self.homeward])

    def root(self, library: Library) -> np.ndarray:
        """A square root of the effects' covariance."""
        spreads = np.array([getattr(library, name) for name in SPREADS])
        root = np.diag(np.concatenate([np.zeros(WARPS), spreads[self.kinds]]))
        root[:WARPS, :WARPS] = np.linalg.cholesky(library.warp_covariance)
        return root


@dataclass(frozen=True, eq=False)
class Variation:
    """A token's control points are ``mean + loadings @ z``, (m, 5, 2), for standard normal z."""

    mean: np.ndarray
    loadings: np.ndarray

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The control points, (count, m, 5, 2), of some tokens."""
        flat = self.loadings.reshape(self.mean.size, -1)
        return self.mean + (rng.standard_normal((count, flat.shape[1])) @ flat.T).reshape(count, -1, 5, 2)


def variation(program: Program, library: Library) -> Variation:
    """The distribution of a program's tokens."""
    found = effects(program, library)
    return Variation(program.controls + found.moves @ found.means(library), found.moves @ found.root(library))


def sample_token(program: Program, library: Library, seed: int | np.random.Generator = 0) -> np.ndarray:
    """The control points, (m, 5, 2), of one performance of a program.

    Parameters
    ----------
    program
        From `sample_program`, or from a parse.
    library
        What `load_library` gives.
    seed
        Another seed gives another performance.

    Returns
    -------
    ndarray
        Five points for each of the m sub-strokes. `program.strokes(token)` gives their pen paths.

    Examples
    --------
    >>> from inducta.characters import load_library, sample_program
    >>> library = load_library()
    >>> program = sample_program(library, seed=3)
    >>> sample_token(program, library).shape == program.controls.shape
    True
    """
    return variation(program, library).sample(1, np.random.default_rng(seed))[0]


def score_token(controls: np.ndarray, program: Program, library: Library) -> float:
    """log P(token | program), a density over the token's distinct control points.

    Parameters
    ----------
    controls
        The token, as `sample_token` gives it.
    program, library
        The character, and what `load_library` gives.

    Returns
    -------
    float

    Examples
    --------
    >>> from inducta.characters import load_library, sample_program
    >>> library = load_library()
    >>> program = sample_program(library, seed=3)
    >>> token = sample_token(program, library)
    >>> score_token(token, program, library) < score_token(program.controls, program, library)
    True
    """
    found, free = variation(program, library), distinct_points(program)
    loadings = found.loadings[free].reshape(2 * free.sum(), -1)
    root = np.linalg.cholesky(loadings @ loadings.T)
    z = np.linalg.solve(root, (controls - found.mean)[free].ravel())
    return float(-0.5 * z @ z - np.log(np.diag(root) * np.sqrt(2 * np.pi)).sum())


def distinct_points(program: Program) -> np.ndarray:
    """A mask, (m, 5), that leaves out the copy of each point that two sub-strokes share."""
    mask = np.ones((len(program.controls), 5), bool)
    mask[:, 0] = False
    mask[program.firsts, 0] = True
    return mask


def effects(program: Program, library: Library) -> Effects:
    """Every effect on a program."""
    controls, pieces, strokes = program.controls, len(program.controls), len(program.counts)
    curves = CURVE @ controls
    shares = np.repeat(lengths(curves) + 2, len(CURVE))
    centre = shares @ curves.reshape(-1, 2) / shares.sum()
    spread = np.sqrt(shares @ (curves.reshape(-1, 2) - centre) ** 2 / shares.sum() + 4)
    pose = np.concatenate([[1], (centre - SIZE / 2) / 20, np.log(spread / 15)])

    # Each sub-stroke has ten effects and each stroke three. First each moves only what is its own.
    # With the end's coordinates first, the rest of the Cholesky factor varies a shape between fixed ends.
    roots = np.linalg.cholesky(library.covariances[program.primitives][:, _END_FIRST[:, None], _END_FIRST])
    offsets = controls - controls[:, :1]
    own = np.zeros((pieces, 5, 2, 10))
    own[..., 0], own[..., 1] = offsets, offsets[..., ::-1] * [-1, 1]
    own[:, 1:4, :, 2:8] = roots[:, 2:, 2:].reshape(pieces, 3, 2, 6)
    reach = np.sqrt(lengths(curves) + 1)
    reach = np.minimum(reach, np.where(np.diff(program.owners, append=-1), np.inf, np.roll(reach, -1)))
    own[..., 8:] = reach[:, None, None, None] * _RAMP[:, None, None] * np.eye(2)
    own[..., 2:] *= np.clip(lengths(curves) / 12, 0.05, 1)[:, None, None, None]  # a dot stays a dot
    moves = np.zeros((pieces, 5, 2, WARPS + 10 * pieces + 3 * strokes))
    moves[..., :WARPS] = _warps(controls - centre, float(np.hypot(*spread)))
    anchors = basis(program.spots)
    slides = (basis(np.minimum(program.spots + 0.05, 1)) - basis(np.maximum(program.spots - 0.05, 0))) / 0.1
    for piece, stroke in enumerate(program.owners):
        mine, first = WARPS + 10 * piece, WARPS + 10 * pieces + 3 * stroke
        moves[piece, :, :, mine : mine + 10] = own[piece]
        if piece > program.firsts[stroke]:
            moves[piece, :, :, WARPS:] += moves[piece - 1, 4, :, WARPS:]
            moves[piece, :, :, mine - 2 : mine] *= 1 - _RAMP[:, None, None]  # a moved joint is made up for
            continue
        moves[piece, :, :, first : first + 2] = np.eye(2)
        if (parent := program.parents[stroke]) >= 0:
            moves[piece, :, :, WARPS:] += np.tensordot(anchors[stroke], moves[parent, :, :, WARPS:], 1)
        if program.relations[stroke] == ALONG:
            moves[piece, :, :, first + 2] = slides[stroke] @ controls[parent]

    tied = (program.relations != INDEPENDENT).astype(int)
    within = np.tile([3, 4, 5, 5, 5, 5, 5, 5, 6, 6], pieces)
    kinds = np.concatenate([within, np.c_[tied, tied, np.full(strokes, 2)].ravel()])
    moves[..., WARPS:] -= _contact_correction(moves[..., WARPS:], curves, program) * (kinds != 1)
    away = (shapes_of(controls) - library.means[program.primitives])[:, _END_FIRST, None]
    home = np.pad(-np.linalg.solve(roots, away)[:, 2:, 0], ((0, 0), (2, 2)))
    return Effects(moves, kinds, pose, np.concatenate([home.ravel(), np.zeros(3 * strokes)]))


def _warps(points: np.ndarray, radius: float) -> np.ndarray:
    """The warp's effects on centred points. The bends are the quadratic and cubic terms, levelled off."""
    x, y = np.tanh(points[..., 0] / (1.5 * radius)) * 1.5, np.tanh(points[..., 1] / (1.5 * radius)) * 1.5
    bends = [
        x * x - 0.4,
        x * y,
        y * y - 0.4,
        x**3 - 0.8 * x,
        (x * x - 0.4) * y,
        x * (y * y - 0.4),
        y**3 - 0.8 * y,
    ]
    fields = np.stack([np.full_like(x, 20), points[..., 0], points[..., 1], *(radius * np.array(bends))], -1)
    return (np.eye(2)[:, :, None] * fields[:, :, None, None]).reshape(*points.shape, WARPS)


def _contact_correction(moves: np.ndarray, curves: np.ndarray, program: Program) -> np.ndarray:
    """The part of each effect that would pull apart ink that touches, at a tip or where it retraces."""
    points = curves.reshape(-1, 2)
    owners = np.repeat(program.owners, len(CURVE))
    travelled = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
    free_starts = program.firsts[program.relations == INDEPENDENT] * len(CURVE)
    ends = np.concatenate([free_starts, np.cumsum(program.counts) * len(CURVE) - 1])
    middles = (np.arange(len(curves))[:, None] * len(CURVE) + [6, 16, 26]).ravel()
    probes = np.concatenate([ends, middles])
    distances = np.abs((points @ [1, 1j])[probes, None] - points @ [1, 1j])
    near = np.abs(travelled[probes, None] - travelled) < np.where(np.isin(probes, ends), 15, 8)[:, None]
    distances[(owners[probes, None] == owners) & near] = np.inf
    touching = distances.min(axis=1) < np.where(np.isin(probes, ends), _TOUCHING, _RETRACING)
    if not touching.any():
        return np.zeros_like(moves)
    gaps = np.zeros((touching.sum(), len(curves), 5))
    for sign, at in ((1, probes[touching]), (-1, distances.argmin(axis=1)[touching])):
        gaps[np.arange(len(at)), at // len(CURVE)] += sign * CURVE[at % len(CURVE)]
    gaps = gaps.reshape(len(gaps), -1)
    # Spread the correction as a random walk along each stroke would: by regression on the gaps.
    strokes = np.repeat(program.owners, 5)
    along = travelled.reshape(len(curves), -1)[:, :: (len(CURVE) - 1) // 4].ravel()
    kernel = (strokes[:, None] == strokes) * np.exp(-0.5 * ((along[:, None] - along) / 40) ** 2)
    gain = kernel @ gaps.T @ np.linalg.inv(gaps @ kernel @ gaps.T + 0.15 * np.eye(len(gaps)))
    return (gain @ (gaps @ moves.reshape(len(strokes), -1))).reshape(moves.shape)
