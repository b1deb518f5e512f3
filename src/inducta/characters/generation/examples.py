"""New examples of a character, from one image of it (Lake et al. 2015)."""

from collections.abc import Callable

import numpy as np

from inducta.characters.generation.drawings import Drawings, check_count
from inducta.characters.images import Picture
from inducta.characters.model.hand import perform, run_ends
from inducta.characters.model.ink import render
from inducta.characters.model.layout import frame_of, reframe
from inducta.characters.model.library import Library
from inducta.characters.model.program import Program
from inducta.characters.model.splines import CURVE, basis, lengths
from inducta.characters.model.tokens import SEPARABLE, Variation, effects
from inducta.characters.parsing.parses import Parses, parse
from inducta.files import PathLike

# The library knows how far two people's drawings lie apart. A parsed program already has one person's quirks
# in it, and all of that difference on top would make a sloppier drawing than anyone's. So an example takes a
# share: more of the warps that only change proportions, which leave upright lines upright.
_SHARE, _PROPORTIONS = 0.7, 1.3
_STAY = 0.7  # the correlation between the place of an example and that of its source
_TRIES = 4  # tokens for each example, of which the first whose parts do not collide is taken
_PLAUSIBLE = 25.0  # nats: a parse that is this much worse than the best has usually lost some of the ink
_BATCH = 64


def _tokens(program: Program, count: int, library: Library, rng: np.random.Generator) -> np.ndarray:
    """Tokens of a program, (count, m, 5, 2), each in a frame of its own."""
    found = effects(program, library)
    shares = np.full(found.moves.shape[-1], _SHARE)
    shares[SEPARABLE] = _PROPORTIONS
    tokens = Variation(
        program.controls + found.moves @ found.means(library), found.moves * shares @ found.root(library)
    )

    own = frame_of(program.controls)
    usual = np.append(own, 1) @ library.frame_mean
    usual[:2] += _STAY * (own - usual)[:2]
    noise = rng.standard_normal((count, 4)) @ np.linalg.cholesky(library.frame_covariance).T
    frames = usual + noise * np.sqrt([1 - _STAY**2, 1 - _STAY**2, 1, 1])

    collisions = _collision_counter(program)
    chosen = []
    for first in range(0, count, _BATCH):
        batch = np.repeat(frames[first : first + _BATCH], _TRIES, axis=0)
        tried = reframe(tokens.sample(len(batch), rng), batch)
        best = collisions(tried).reshape(-1, _TRIES).argmin(axis=1)
        chosen.append(tried[_TRIES * np.arange(len(best)) + best])
    return np.concatenate(chosen)


def _collision_counter(program: Program) -> Callable[[np.ndarray], np.ndarray]:
    """A function that counts, in each token, the points whose ink has come to touch and did not before."""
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
    first, second = np.nonzero((apart > 7) & (apart < 18) & (along[:, None] - along > 1.5 * apart))

    def count(tokens: np.ndarray) -> np.ndarray:
        x, y = (weights @ tokens[..., axis].reshape(len(tokens), -1).T for axis in range(2))
        return ((x[first] - x[second]) ** 2 + (y[first] - y[second]) ** 2 < 6.0**2).sum(axis=0)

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
    `image` may be the result of `parse`, whose library is then used unless another is named.
    """
    check_count(count)
    if isinstance(image, Parses) and library is None and lesion is None:
        parses = image
    else:
        parses = parse(
            image.ink if isinstance(image, Parses) else image, library=library, lesion=lesion, seed=seed
        )
    programs = [each.program for each in parses if each.score > parses[0].score - _PLAUSIBLE]
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, len(programs) + 1)
    strokes = []
    for program, share in zip(programs, rng.multinomial(count, weights / weights.sum()), strict=True):
        if share:
            rests = run_ends(program.controls, program.counts)
            tokens = _tokens(program, share, parses.library, rng)
            strokes += [perform(token, program.counts, rests, parses.library, rng) for token in tokens]
    strokes = [strokes[i] for i in rng.permutation(count)]
    return Drawings(strokes, np.array([render(drawing) for drawing in strokes]), [parses.ink])
