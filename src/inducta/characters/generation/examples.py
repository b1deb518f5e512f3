"""New examples of a character, from one image of it (Lake et al. 2015)."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from inducta.characters.generation.drawings import Drawings, check_count
from inducta.characters.images import Picture
from inducta.characters.model.hand import perform, run_ends
from inducta.characters.model.ink import render
from inducta.characters.model.layout import frame_of, reframe
from inducta.characters.model.library import Library
from inducta.characters.model.program import Program
from inducta.characters.model.splines import CURVE, basis, lengths
from inducta.characters.model.tokens import SEPARABLE, SPREADS, WARPS, Variation, effects
from inducta.characters.parsing.parses import Parses, parse
from inducta.files import PathLike

# A parsed program already has one person's quirks in it, and adding every difference that the library has
# seen between two people would make a sloppier drawing than anyone's. So an example varies most in the
# proportions of its parts, which leaves straight lines straight and upright ones upright. These factors on
# the learned effects were chosen on the development alphabets.
_FACTORS = {
    "drift_sd": 1.4,
    "start_sd": 0.6,
    "spot_sd": 1.4,
    "scale_sd": 1.8,
    "turn_sd": 0.2,
    "shape_sd": 0.2,
    "joint_sd": 0.5,
}
_WARP, _SEPARABLE_WARP = 0.4, 1.5
_STAY = 0.7  # the correlation between the place of an example and that of its source
_TRIES = 4  # tokens for each example, of which the one with the fewest faults is taken
_PLAUSIBLE = 25.0  # nats: a parse that is this much worse than the best has usually lost some of the ink
_CLEAR = 8.0  # pixels between two paths whose ink is plainly apart
_BATCH = 64

Strokes = list[np.ndarray]


@lru_cache(maxsize=16)
def _performer(program: Program, library: Library) -> Callable[[int, np.random.Generator], list[Strokes]]:
    """A function that draws a program so many times: each a new token, in a new frame, by a new hand."""
    found = effects(program, library)
    factors = np.r_[np.full(WARPS, _WARP), np.array([_FACTORS[name] for name in SPREADS])[found.kinds]]
    factors[SEPARABLE] = _SEPARABLE_WARP
    if library.lesion == "learning-to-learn":  # the factors too come from experience
        factors[:] = 1
    tokens = Variation(program.controls, found.moves * factors @ found.root(library))

    own = frame_of(program.controls)
    usual = np.append(own, 1) @ library.frame_mean
    usual[:2] += _STAY * (own - usual)[:2]
    root = np.linalg.cholesky(library.frame_covariance).T * np.sqrt([1 - _STAY**2, 1 - _STAY**2, 1, 1])
    faults, rests = _fault_counter(program), run_ends(program.controls, program.counts)

    def draw(count: int, rng: np.random.Generator) -> list[Strokes]:
        drawn = []
        for first in range(0, count, _BATCH):
            frames = usual + rng.standard_normal((min(_BATCH, count - first), 4)) @ root
            tried = reframe(tokens.sample(_TRIES * len(frames), rng), np.repeat(frames, _TRIES, axis=0))
            best = _TRIES * np.arange(len(frames)) + faults(tried).reshape(-1, _TRIES).argmin(axis=1)
            drawn += [perform(token, program.counts, rests, library, rng) for token in tried[best]]
        return drawn

    return draw


def _fault_counter(program: Program) -> Callable[[np.ndarray], np.ndarray]:
    """A function that counts, in each token, the pairs of points that crowd together or lose contact."""
    sizes = lengths(CURVE @ program.controls)
    spots = [np.linspace(0, 1, int(size / 5) + 2) for size in sizes]
    pieces = np.repeat(np.arange(len(sizes)), list(map(len, spots)))
    weights = (np.eye(len(sizes))[pieces, :, None] * basis(np.concatenate(spots))[:, None]).reshape(
        len(pieces), -1
    )
    points = weights @ program.controls.reshape(-1, 2) @ np.array([1, 1j])
    apart = np.abs(points[:, None] - points)
    along = (
        (np.cumsum(sizes) - sizes)[pieces]
        + np.concatenate(spots) * sizes[pieces]
        + 100 * program.owners[pieces]
    )
    first, second = np.nonzero((apart < 20) & (along[:, None] - along > np.maximum(1.5 * apart, 10)))
    before = apart[first, second, None]
    least = np.where(before > 5, np.minimum(0.8 * before, _CLEAR), 0) ** 2
    most = np.where(before < 4, _CLEAR, np.inf) ** 2

    def count(tokens: np.ndarray) -> np.ndarray:
        x, y = (weights @ tokens[..., axis].reshape(len(tokens), -1).T for axis in range(2))
        squared = (x[first] - x[second]) ** 2 + (y[first] - y[second]) ** 2
        return (squared < least).sum(axis=0) + 3 * (squared > most).sum(axis=0)  # contacts are few

    return count


def generate(
    image: Picture | Parses,
    count: int = 9,
    *,
    library: PathLike | Library | None = None,
    lesion: str | None = None,
    seed: int = 0,
) -> Drawings:
    """Draw the character in an image `count` more times, as other people might.

    Each example takes one of the image's parses, with probability proportional to 1 / rank, and performs it.

    Parameters
    ----------
    image
        A file, an array or a Pillow image; or the result of `parse`, whose library is then the default.
    count
        How many to draw.
    library, lesion
        A library or its file, if not the one shipped, and one of `LESIONS` to take from it.
    seed
        Another seed gives other drawings.

    Returns
    -------
    Drawings
        Their `images` and pen `strokes`. They show as a sheet in a notebook.

    References
    ----------
    Lake, Salakhutdinov & Tenenbaum (2015). Human-level concept learning through probabilistic program
    induction. Science 350, 1332-1338.

    Examples
    --------
    >>> from inducta.characters import render
    >>> t = render([np.array([[20, 25], [85, 25]]), np.array([[52, 25], [52, 85]])])
    >>> generate(t, 4).images.shape
    (4, 105, 105)
    """
    check_count(count)
    if not isinstance(image, Parses):
        parses = parse(image, library=library, lesion=lesion, seed=seed)
    elif library or lesion:
        parses = parse(image.ink, library=library or image.library, lesion=lesion, seed=seed)
    else:
        parses = image
    programs = [each.program for each in parses if each.score > parses[0].score - _PLAUSIBLE]
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, len(programs) + 1)
    strokes = []
    for program, share in zip(programs, rng.multinomial(count, weights / weights.sum()), strict=True):
        if share:
            strokes += _performer(program, parses.library)(share, rng)
    strokes = [strokes[i] for i in rng.permutation(count)]
    return Drawings(strokes, np.array([render(drawing) for drawing in strokes]), [parses.ink])
