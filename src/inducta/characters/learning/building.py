"""`learn`: from pen data to a whole library."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

import numpy as np

from inducta import progress
from inducta.characters import omniglot
from inducta.characters.learning.movement import learn_hand
from inducta.characters.learning.structure import Curves, learn_structure
from inducta.characters.learning.variability import learn_frames, learn_variability
from inducta.characters.model.ink import SIZE, render
from inducta.characters.model.layout import layout_of
from inducta.characters.model.library import SHIPPED, Library
from inducta.characters.model.splines import lengths, resample, segment
from inducta.characters.pen import Drawing, pen_data
from inducta.errors import InputError
from inducta.files import PathLike
from inducta.parallel import spread

FEWEST_DRAWINGS = 20
_LONGEST = 50 * SIZE  # pixels of path in one drawing
_LAYOUTS = 500


def learn(
    source: PathLike | None = None,
    *,
    alphabets: Iterable[str] | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Library:
    """Learn a library from people's pen movements, and then the classifier's weights from their images.

    Parameters
    ----------
    source
        A folder or zip file of ``alphabet/character/drawing.txt`` in Omniglot's format, with several people's
        drawings of each character. By default, Omniglot's background set.
    alphabets
        The alphabets to learn from. By default all of a `source`, or the 21 of `omniglot.LEARNING`.
    seed, jobs
        The seed, and how many cores to use.

    Returns
    -------
    Library
        Whose `save` writes it to a file.

    References
    ----------
    Lake, Salakhutdinov & Tenenbaum (2015). Human-level concept learning through probabilistic program
    induction. Science 350, 1332-1338.

    Examples
    --------
    The model's own drawings stand in for people's here.

    >>> from inducta.characters import generate, invent
    >>> for name, ink in zip("ab", invent(count=2).images):
    ...     generate(ink, 10).write(f"pen/{name}")
    >>> learn("pen", jobs=1).alphabets
    ('pen',)
    """
    from inducta.characters.classification.training import learn_classifier

    if source is None:
        alphabets = tuple(alphabets or omniglot.LEARNING)
    drawings = pen_data(source, alphabets)
    library = learn_programs(drawings, seed=seed, jobs=jobs)
    if source is None:
        images = omniglot.background(library.alphabets)
        library = replace(library, notice=SHIPPED.with_name("omniglot-notice.txt").read_text("utf-8"))
    else:
        ink = np.array([render(drawing.strokes) for drawing in drawings])
        images = omniglot.Images.named(ink, [drawing.name for drawing in drawings])[
            np.flatnonzero(ink.any(axis=(1, 2)))
        ]
    return replace(library, classifier=learn_classifier(images, library, seed=seed, jobs=jobs))


def learn_programs(drawings: list[Drawing], *, seed: int = 0, jobs: int | None = None) -> Library:
    """The generative model's part of a library, from drawings that are sorted by name."""
    if len(drawings) < FEWEST_DRAWINGS:
        raise InputError(f"Learning needs at least {FEWEST_DRAWINGS} drawings, and found {len(drawings)}.")
    rng = np.random.default_rng(seed)
    library, programs = learn_structure(
        list(spread(_curves, drawings, jobs=jobs, label="Fitting splines")), rng
    )
    characters = [
        [program for _, program in group]
        for _, group in groupby(zip(drawings, programs, strict=True), lambda pair: pair[0].character)
    ]
    library = learn_frames(characters, learn_variability(characters, library, rng))
    with progress.bar("Learning the hand"):
        library = learn_hand([drawing.strokes for drawing in drawings], programs, library, rng)
    layouts = np.array([layout_of(programs[i].controls) for i in rng.permutation(len(programs))[:_LAYOUTS]])
    return replace(
        library, layouts=layouts, alphabets=tuple(sorted({drawing.alphabet for drawing in drawings}))
    )


def _curves(drawing: Drawing) -> Curves:
    if sum(lengths(stroke) + 10 for stroke in drawing.strokes) > _LONGEST:
        raise InputError(f"{drawing.name} is over 50 canvases long. Is it on the same scale as the others?")
    strokes = [segment(resample(stroke))[0] for stroke in drawing.strokes]
    return np.concatenate(strokes), np.array([len(stroke) for stroke in strokes])
