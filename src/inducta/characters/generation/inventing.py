"""New characters, in the style of an alphabet or of none (Lake et al. 2015).

Stroke counts, strokes, sub-strokes and placings each get a Dirichlet process whose base is the library's
prior and whose observations are the parsed examples: an item is reused in proportion to how often it was
seen, or drawn afresh in proportion to α. Of many such programs, the one whose layout and directions of line
are most like the examples' is drawn.
"""

from collections.abc import Iterable
from os import PathLike as OsPath
from pathlib import Path

import numpy as np

from inducta.characters.generation.drawings import Drawings, check_count
from inducta.characters.images import Picture, pictures_in, read_image
from inducta.characters.model.hand import perform, run_ends
from inducta.characters.model.ink import SIZE, render
from inducta.characters.model.layout import frame_of, is_blot, layout_of, reframe
from inducta.characters.model.library import Library, load_library
from inducta.characters.model.prior import Draft, Stroke, draw, sample_position, sample_stroke
from inducta.characters.model.program import INDEPENDENT, Program, shapes_of
from inducta.characters.model.splines import CURVE, resample
from inducta.characters.parsing.search import parse_ink
from inducta.errors import InputError
from inducta.files import PathLike
from inducta.parallel import spread

MOST_EXAMPLES = 500
_CONCENTRATION = 0.5  # α
_GROUPED = 0.6  # the chance of starting from several strokes of one example, as they stand there
_CANDIDATES = 80
_SERIES = 25  # inventions that are kept distinct from one another
_STYLE = 80.0  # the weight of unlikeness to the nearest three examples, beside the layout's squared misfit
_REGIONS = (np.array([-22, 0, 22]) + np.array([[-22j], [0], [22j]])).ravel()
_NOVELTY = 0.17  # the least distance from any example, in units of a character's radius
# How much a difference matters in each number of a layout, after the centre.
_TOLERANCE = np.array([0.2, 0.2, 0.2, 0.025, 0.04, 0.3])


class Alphabet:
    """The prior over programs, once some characters of an alphabet have been seen."""

    def __init__(self, programs: list[Program], library: Library) -> None:
        self.library = library
        self._counts = [len(program.counts) for program in programs]
        self._strokes: list[Stroke] = []
        self._placings: list[list[tuple[int, np.ndarray, float]]] = []
        for program in programs:
            parts = (
                np.split(each, program.firsts[1:])
                for each in (program.primitives, shapes_of(program.controls))
            )
            self._strokes += zip(*parts, strict=True)
            starts = program.controls[program.firsts, 0]
            self._placings.append(list(zip(program.relations, starts, program.spots, strict=True)))
        self._firsts = np.cumsum([0, *self._counts])
        self._outlines = [_outline(program.strokes()) for program in programs]
        self._styles = [_style(program.controls) for program in programs]
        self._layouts = np.array([layout_of(program.controls) for program in programs]).reshape(-1, 8)

    def sample_program(self, rng: np.random.Generator, concentration: float = _CONCENTRATION) -> Program:
        """A program that may reuse the examples' parts."""

        def reused(seen: int) -> bool:
            return rng.random() * (seen + concentration) < seen

        library, draft, known = self.library, Draft(self.library, rng), len(self._counts)
        count = rng.choice(self._counts) if reused(known) else draw(library.stroke_counts, rng) + 1
        unused = list(rng.permutation(len(self._strokes)))
        if count > 1 and count in self._counts and rng.random() < _GROUPED:
            example = rng.choice(np.flatnonzero(np.equal(self._counts, count)))
            for i in np.sort(rng.permutation(count)[: rng.integers((count + 1) // 2, count)]):
                unused.remove(index := self._firsts[example] + i)
                draft.add(self._strokes[index], INDEPENDENT, self._placings[example][i][1])
        for place in range(len(draft.strokes), count):
            if unused and reused(len(self._strokes)):
                index = unused.pop()
                example = np.searchsorted(self._firsts, index, "right") - 1
                relation, position, spot = self._placings[example][index - self._firsts[example]]
                stroke = self._strokes[index]
                if library.lesion != "compositionality" and rng.random() < 1 / count**2:
                    stroke = self._spliced(stroke, rng)
                if place and index == self._firsts[example]:  # it came first, so its relation says nothing
                    relation = rng.choice(
                        [r for placings in self._placings for r, _, _ in placings[1:]] or [INDEPENDENT]
                    )
                    spot = rng.random()
                draft.add(stroke, relation, position, spot)
            else:
                position = sample_position(place, library, rng)
                draft.add(sample_stroke(count, library, rng), draw(library.relations, rng), position)
        return draft.program()

    def _spliced(self, stroke: Stroke, rng: np.random.Generator) -> Stroke:
        """The first sub-strokes of a stroke, and then the last ones of another."""
        other = self._strokes[rng.integers(len(self._strokes))]
        head, tail = rng.integers(1, max(len(stroke[0]), 2)), rng.integers(len(other[0]))
        return np.r_[stroke[0][:head], other[0][tail:]], np.r_[stroke[1][:head], other[1][tail:]]

    def invent(self, count: int, rng: np.random.Generator) -> list[list[np.ndarray]]:
        """The pen paths of characters that copy neither an example nor one another."""
        made: list[list[np.ndarray]] = []
        taken = list(self._outlines)
        for _ in range(count):
            made.append(self._invent_one(taken, rng))
            taken.append(_outline(made[-1]))
        return made

    def _invent_one(self, taken: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
        """A character that is on the canvas, is no blot and has none of these outlines."""
        layouts = self._layouts if len(self._layouts) else self.library.layouts
        for attempt in range(200):
            # Parts that overlap by chance look worse than parts that overlap by design, so aim lower.
            target = layouts[rng.integers(len(layouts))] * [1, 1, 1, 1, 1, 0.8, 0.8, 1]
            candidates = []
            for _ in range(_CANDIDATES):
                program = self.sample_program(rng, _CONCENTRATION * 2.0**attempt)
                size = frame_of(program.controls)[2:]
                growth = np.clip((target[2:4] - size).mean() if attempt < 5 else 4 - size.max(), -0.3, 0.3)
                controls = reframe(program.controls, np.r_[target[:2], size + growth])
                misfit = (((layout_of(controls) - target)[2:] / _TOLERANCE) ** 2).sum()
                if self._styles:
                    misfit += _STYLE * (1 - np.sort(self._styles @ _style(controls))[-3:].mean())
                candidates.append((misfit, controls, program.counts))
            for _, controls, counts in sorted(candidates, key=lambda each: each[0]):
                strokes = perform(controls, counts, run_ends(controls, counts), self.library, rng)
                inside = np.abs(np.concatenate(strokes) - (SIZE - 1) / 2).max() < SIZE / 2 - 4
                if inside and _is_new(_outline(strokes), taken) and not is_blot(render(strokes)):
                    return strokes
        raise InputError("This library draws nothing but blots. Learn it from more drawings.")


def _style(controls: np.ndarray) -> np.ndarray:
    """A unit vector: how much line runs each of six ways, in each of nine regions around the middle."""
    curves = (CURVE[::2] @ controls - frame_of(controls)[:2]) @ np.array([1, 1j])
    steps, places = np.diff(curves).ravel(), curves[:, 1:].ravel()
    ways = np.exp(4 * np.cos(2 * np.angle(steps)[:, None] - np.arange(6) * np.pi / 3))
    regions = np.exp(-0.5 * np.abs((places[:, None] - _REGIONS) / 11) ** 2)
    amounts = (regions.T * (np.abs(steps) + 0.01) @ ways).ravel()
    return amounts / np.linalg.norm(amounts)


def _is_new(points: np.ndarray, taken: list[np.ndarray]) -> bool:
    gaps = (np.abs(points[:, None] - outline) for outline in taken)
    return all(max(gap.min(axis=0).mean(), gap.min(axis=1).mean()) > _NOVELTY for gap in gaps)


def _outline(strokes: list[np.ndarray]) -> np.ndarray:
    """A drawing's points as complex numbers, with its place, size and proportions taken out."""
    points = np.concatenate([resample(stroke, 3.0) for stroke in strokes])
    return (points - points.mean(axis=0)) / np.sqrt(2 * points.var(axis=0) + 50) @ np.array([1, 1j])


def invent(
    examples: PathLike | Iterable[Picture] | None = None,
    count: int = 9,
    *,
    library: PathLike | Library | None = None,
    lesion: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
) -> Drawings:
    """Invent new characters, in the style of an alphabet or of none.

    Parameters
    ----------
    examples
        Images of one alphabet's characters, or folders of them. With none, the prior alone is used.
    count
        How many to invent.
    library, lesion
        A library or its file, if not the one shipped, and one of `LESIONS` to take from it.
    seed, jobs
        The seed, and how many cores to use.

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
    >>> invent(count=2)
    <2 drawings>
    """
    check_count(count)
    loaded = load_library(library, lesion)
    inks = [] if examples is None else [read_image(picture) for picture in _pictures(examples)]
    programs = spread(
        lambda ink: parse_ink(ink, loaded, 3, seed)[0].program, inks, jobs=jobs, label="Parsing"
    )
    alphabet = Alphabet(list(programs), loaded)
    sizes = [min(_SERIES, count - first) for first in range(0, count, _SERIES)]
    items = [
        (alphabet, *each) for each in zip(sizes, np.random.default_rng(seed).spawn(len(sizes)), strict=True)
    ]
    series = spread(_series, items, jobs=jobs if len(items) > 4 else 1, processes=True, label="Inventing")
    strokes = [drawing for each in series for drawing in each]
    return Drawings(strokes, np.array([render(drawing) for drawing in strokes]), inks)


def _series(item: tuple[Alphabet, int, np.random.Generator]) -> list[list[np.ndarray]]:
    return Alphabet.invent(*item)


def _pictures(examples: PathLike | Iterable[Picture]) -> list[Picture]:
    pictures: list[Picture] = []
    for example in [examples] if isinstance(examples, str | OsPath) else examples:
        if isinstance(example, str | OsPath) and Path(example).is_dir():
            # An alphabet of Omniglot's has a folder for each character, and one drawing of each will do.
            within = [pictures_in(folder) for folder in sorted(Path(example).iterdir()) if folder.is_dir()]
            if not (found := pictures_in(example) or [files[0] for files in within if files]):
                raise InputError(f"{example} holds no images.")
            pictures += found
        else:
            pictures.append(example)
    if len(pictures) > MOST_EXAMPLES:
        raise InputError(f"There are {len(pictures):,} examples, and the limit is {MOST_EXAMPLES}.")
    return pictures
