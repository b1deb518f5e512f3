"""Learning how tokens vary, from pairs of people who drew the same character in the same way."""

from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
from numba import njit

from inducta import progress
from inducta.characters.model.layout import frame_of
from inducta.characters.model.library import Library
from inducta.characters.model.program import Program
from inducta.characters.model.splines import CURVE, basis, fit_spline, lengths, resample
from inducta.characters.model.tokens import SPREADS, WARPS, Effects, distinct_points, effects

_PAIRS = 2000
_ROUNDS = 25
_POINTS = 48  # on each stroke, for matching
_ALIKE = 0.4  # the largest distance between matching strokes, in units of the character's radius
_MOST_PIECES = 12
_MISMATCH = 1.0  # pixels, across a curve
_FREEDOM = 4

Pair = tuple[Effects, np.ndarray, np.ndarray]


def learn_variability(characters: list[list[Program]], library: Library, rng: np.random.Generator) -> Library:
    """The library with its token model fitted by EM. Each character is a list of people's programs.

    Where nobody drew any character as someone else did, the generic values stay.
    """
    candidates = [
        (first, second)
        for programs in characters
        for first, second in permutations(programs[:20], 2)
        if len(first.counts) == len(second.counts) and len(first.controls) <= _MOST_PIECES
    ]
    pairs = []
    for index in rng.permutation(len(candidates))[: 20 * _PAIRS]:
        program, other = candidates[index]
        if (token := as_token(program, other.strokes())) is not None:
            pairs.append(_observe(program, token, library))
            if len(pairs) == _PAIRS:
                break
    if not pairs:
        return library
    library = replace(library, warp_covariance=0.005 * np.eye(WARPS), shape_sd=0.5, drift_sd=3, start_sd=2)
    with progress.bar("Learning how people differ", _ROUNDS) as advance:
        for _ in range(_ROUNDS):
            library = _em_step(pairs, library)
            advance(1)
    return library


def learn_frames(characters: list[list[Program]], library: Library) -> Library:
    """The library with the regression of one person's frame on another's, less the wildest 2%."""
    frames = [np.array([frame_of(program.controls) for program in each]) for each in characters if each[1:]]
    if sum(map(len, frames)) < 20:
        return library
    given = np.pad(np.concatenate(frames), ((0, 0), (0, 1)), constant_values=1)
    other = np.concatenate([np.roll(each, 1, axis=0) for each in frames])
    mean = np.linalg.lstsq(given, other)[0]
    misses = other - given @ mean
    oddness = (misses**2 / (misses.var(axis=0) + 1e-9)).sum(axis=1)
    covariance = np.cov(misses[oddness <= np.quantile(oddness, 0.98)].T) + 1e-4 * np.eye(4)
    return replace(library, frame_mean=mean, frame_covariance=covariance)


def _observe(program: Program, token: np.ndarray, library: Library) -> Pair:
    """How points on the curves moved, and how each effect would move them, in units of the matching error.

    Matching is sure across a curve and unsure along it, except at a corner or a tip.
    """
    found, free = effects(program, library), distinct_points(program)
    spots = np.linspace(0, 1, 5)
    slopes = (basis(np.minimum(spots + 0.05, 1)) - basis(np.maximum(spots - 0.05, 0))) @ program.controls
    slopes /= np.linalg.norm(slopes, axis=2, keepdims=True) + 1e-9
    slopes[:, 4] = (slopes[:, 4] + np.roll(slopes[:, 0], -1, axis=0)) / 2
    slopes[program.firsts, 0] = slopes[program.firsts - 1, 4] = 0
    whitening = (np.eye(2) - 0.8 * slopes[..., None] * slopes[:, :, None]) / _MISMATCH
    both = np.concatenate([found.moves, (token - program.controls)[..., None]], axis=3)
    seen = (whitening @ np.einsum("sc,mcae->msae", basis(spots), both))[free].reshape(-1, both.shape[3])
    return found, seen[:, :-1], seen[:, -1]


def _em_step(pairs: list[Pair], library: Library) -> Library:
    """One round of EM. The pairs are weighted as under Student's t, so that mismatched ones count little."""
    amounts, doubts, trust = [], [], np.zeros(len(pairs))
    scatter = library.warp_covariance.copy()  # the last estimates count as one more observation
    for i, (found, moves, change) in enumerate(pairs):
        prior, root = found.means(library), found.root(library)
        loadings, surprise = moves @ root, change - moves @ prior
        reach = loadings @ root.T
        precision = np.linalg.inv(loadings @ loadings.T + np.eye(len(moves)))
        gain = precision @ reach
        amounts.append(prior + surprise @ gain)
        doubts.append(np.diag(root)[WARPS:] ** 2 - (reach * gain).sum(axis=0)[WARPS:])
        scatter += library.warp_covariance - reach[:, :WARPS].T @ gain[:, :WARPS]
        trust[i] = (_FREEDOM + len(moves)) / (_FREEDOM + surprise @ precision @ surprise)
    trust /= trust.mean()

    poses, warps = np.array([found.pose for found, _, _ in pairs]), np.array([a[:WARPS] for a in amounts])
    warp_mean = np.linalg.solve(poses.T * trust @ poses + np.eye(5), poses.T * trust @ warps)
    rest = warps - poses @ warp_mean
    covariance = ((scatter + scatter.T) / 2 + rest.T * trust @ rest) / (len(pairs) + 1)

    kinds = np.concatenate([found.kinds for found, _, _ in pairs])
    homeward = np.concatenate([found.homeward for found, _, _ in pairs])
    local, trust = np.concatenate([a[WARPS:] for a in amounts]), np.repeat(trust, list(map(len, doubts)))
    pull = trust * local @ homeward / (trust * homeward @ homeward + 1)
    squares = trust * (local - pull * homeward) ** 2 + np.concatenate(doubts)
    spreads = {
        name: np.sqrt(np.append(squares[kinds == kind], getattr(library, name) ** 2).mean())
        for kind, name in enumerate(SPREADS)
    }
    return replace(library, warp_mean=warp_mean, warp_covariance=covariance, shape_pull=pull, **spreads)


def as_token(program: Program, strokes: list[np.ndarray]) -> np.ndarray | None:
    """Another person's strokes as control points of `program`, or None if they drew it another way."""
    paths = program.strokes()
    ours, theirs = (np.array([resample(path, count=_POINTS) for path in both]) for both in (paths, strokes))
    shares = np.repeat([len(path) + 5.0 for path in paths], _POINTS)
    shares /= shares.sum()

    def standard(points: np.ndarray) -> np.ndarray:
        centred = points - shares @ points.reshape(-1, 2)
        return centred / np.sqrt(2 * shares @ centred.reshape(-1, 2) ** 2 + 50)

    ours_standard, theirs_standard = standard(ours), standard(theirs)
    if ((ours_standard - theirs_standard) ** 2).sum(axis=2).mean(axis=1).max() > _ALIKE**2:
        return None
    token = []
    for i, pieces in enumerate(np.split(program.controls, program.firsts[1:])):
        a, b = (np.c_[path, 0.3 * _headings(path)] for path in (ours_standard[i], theirs_standard[i]))
        matches = _align(np.linalg.norm(a[:, None] - b, axis=2))
        travelled = np.cumsum(lengths(CURVE @ pieces) + 1e-9)
        joints = np.interp(travelled[:-1] / travelled[-1] * (_POINTS - 1), np.arange(_POINTS), matches)
        cuts = np.round(np.r_[0, joints / (_POINTS - 1), 1] * (len(strokes[i]) - 1)).astype(int)
        token += [fit_spline(strokes[i][first : last + 1]) for first, last in pairwise(cuts)]
    return np.array(token)


def _headings(path: np.ndarray) -> np.ndarray:
    steps = np.gradient(path, axis=0)
    return steps / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-9)


@njit(cache=True, nogil=True)
def _align(costs: np.ndarray) -> np.ndarray:
    """Dynamic time warping: for each row, the mean of the columns that it is matched with."""
    size = len(costs)
    total = np.full((size + 1, size + 1), np.inf)
    total[0, 0] = 0
    for i in range(size):
        for j in range(size):
            in_step, out_of_step = total[i, j], min(total[i, j + 1], total[i + 1, j]) + 0.05
            total[i + 1, j + 1] = costs[i, j] + min(in_step, out_of_step)
    matches, counts = np.zeros(size), np.zeros(size)
    i = j = size - 1
    while i >= 0 and j >= 0:
        counts[i] += 1
        matches[i] += (j - matches[i]) / counts[i]
        if total[i, j] <= min(total[i, j + 1], total[i + 1, j]) + 0.05:
            i, j = i - 1, j - 1
        elif total[i, j + 1] < total[i + 1, j]:
            i -= 1
        else:
            j -= 1
    return matches
