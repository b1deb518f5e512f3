"""New examples of a character, from one image of it (Lake et al. 2015)."""

import numpy as np

from inducta.characters.generation.drawings import Drawings, check_count
from inducta.characters.images import Picture
from inducta.characters.model.hand import perform, run_ends
from inducta.characters.model.ink import render
from inducta.characters.model.layout import frame_of, reframe
from inducta.characters.model.library import Library
from inducta.characters.model.program import Program
from inducta.characters.model.tokens import Variation, variation
from inducta.characters.parsing.parses import Parses, parse
from inducta.files import PathLike

# The library knows how far two people's drawings lie apart. Half of that variance is each one's own, and a
# parsed program already has one half in it, so a new example takes the other.
_OWN_SHARE = np.sqrt(0.5)
_PLAUSIBLE = 25.0  # nats: a parse that is this much worse than the best has usually lost some of the ink


class Performer:
    """Draws one program again and again: a token, in a new frame, by a new hand."""

    def __init__(self, program: Program, library: Library) -> None:
        self._program, self._library = program, library
        whole = variation(program, library)
        self._tokens = Variation(whole.mean, whole.loadings * _OWN_SHARE)
        self._frame = np.append(frame_of(program.controls), 1) @ library.frame_mean
        self._root = np.linalg.cholesky(library.frame_covariance)
        self._rests = run_ends(program.controls, program.counts)

    def draw(self, rng: np.random.Generator) -> list[np.ndarray]:
        controls = reframe(self._tokens.sample(rng), self._frame + self._root @ rng.standard_normal(4))
        return perform(controls, self._program.counts, self._rests, self._library, rng)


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
    performers = [Performer(program, parses.library) for program in programs]
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, len(programs) + 1)
    strokes = [performers[i].draw(rng) for i in rng.choice(len(programs), count, p=weights / weights.sum())]
    return Drawings(strokes, np.array([render(drawing) for drawing in strokes]), [parses.ink])
