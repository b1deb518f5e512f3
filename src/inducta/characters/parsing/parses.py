"""`parse`: a user's image to its best programs, as a table, as JSON and as a picture."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from inducta import progress
from inducta.characters.images import Picture, read_image
from inducta.characters.model.library import Library, load_library
from inducta.characters.model.program import RELATIONS, Parse, Program
from inducta.characters.parsing.search import parse_ink
from inducta.errors import InputError
from inducta.files import PathLike, replacing_in

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMAT = 1
MOST_PARSES = 50


@dataclass(frozen=True, eq=False, repr=False)
class Parses:
    """An image's ink and its parses, best first. Index it, or loop over it, for each `Parse`."""

    ink: np.ndarray
    parses: list[Parse]
    library: Library

    def __len__(self) -> int:
        return len(self.parses)

    def __getitem__(self, rank: int) -> Parse:
        return self.parses[rank]

    def __iter__(self) -> Iterator[Parse]:
        return iter(self.parses)

    def __repr__(self) -> str:
        return "\n".join(
            f"{rank}. score {each.score:.1f}, probability {probability:.2f}; sub-strokes by stroke: "
            + ", ".join(
                f"{count} ({RELATIONS[relation]})"
                for count, relation in zip(each.program.counts, each.program.relations, strict=True)
            )
            for rank, (each, probability) in enumerate(zip(self, self.probabilities, strict=True), 1)
        )

    def _repr_png_(self) -> bytes:
        return self.figure()._repr_png_()  # type: ignore[attr-defined]

    @property
    def probabilities(self) -> np.ndarray:
        """Each parse's share of the posterior probability that they have between them."""
        weights = np.exp([each.score - self[0].score for each in self])
        return weights / weights.sum()

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {
                "rank": rank,
                "score": each.score,
                "log_prior": each.log_prior,
                "log_likelihood": each.log_likelihood,
                "probability": float(probability),
                "n_strokes": len(each.program.counts),
                "n_substrokes": len(each.program.controls),
            }
            for rank, (each, probability) in enumerate(zip(self, self.probabilities, strict=True), 1)
        ]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each parse, with its scores (natural logarithms) and its size."""
        import pandas as pd

        return pd.DataFrame(self._rows())

    def to_dict(self) -> dict[str, Any]:
        """The parses as plain data, with points as [column, row] on the 105 × 105 canvas."""
        parses = [row | each.program.to_dict() for row, each in zip(self._rows(), self, strict=True)]
        return {"format": FORMAT, "parses": parses}

    def figure(self) -> Figure:
        """Each parse over the ink: strokes are numbered where they begin, and end in an arrow."""
        from inducta.report.figures import new_figure

        rows, columns = -(-len(self) // 5), min(len(self), 5)
        figure, axes = new_figure(rows, columns, size=(1.9 * columns, 2.3 * rows), squeeze=False)
        for panel in axes.flat[len(self) :]:
            panel.set_axis_off()
        for panel, each in zip(axes.flat, self, strict=False):
            plot_program(panel, each.program, self.ink)
            panel.set_title(f"score {each.score:.0f}", fontsize=10)
        return figure

    def write(self, folder: PathLike) -> None:
        """Write parses.json and parses.png."""
        with replacing_in(folder, "parses") as scratch:
            (scratch / "parses.json").write_text(json.dumps(self.to_dict()), "utf-8")
            self.figure().savefig(scratch / "parses.png", dpi=150)


def plot_program(panel: Axes, program: Program, ink: np.ndarray) -> None:
    """Draw a program's strokes over its ink, with a dot between sub-strokes."""
    from inducta.report.figures import COLOURS

    panel.imshow(ink, cmap="Greys", vmin=0, vmax=4.5, interpolation="nearest")
    panel.set(xticks=[], yticks=[])
    panel.spines[:].set(visible=True, color="0.8")
    for number, (path, colour) in enumerate(zip(program.strokes(), cycle(COLOURS)), 1):
        panel.plot(*path.T, color=colour, linewidth=1.6)
        if len(path) > 8:
            arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0, "mutation_scale": 13}
            panel.annotate("", tuple(path[-1]), tuple(path[-4]), arrowprops=arrow)
        badge = {"boxstyle": "circle,pad=0.15", "color": colour}
        panel.annotate(
            str(number), tuple(path[0]), color="white", fontsize=8, ha="center", va="center", bbox=badge
        )
    panel.plot(*np.delete(program.controls[:, 0], program.firsts, axis=0).T, "k.", markersize=4)


def parse(
    image: Picture,
    *,
    keep: int = 5,
    library: PathLike | Library | None = None,
    lesion: str | None = None,
    seed: int = 0,
) -> Parses:
    """Find the programs that most probably drew an image.

    Parameters
    ----------
    image
        A file, an array or a Pillow image of one character.
    keep
        How many programs to return, at most.
    library, lesion
        A library or its file, if not the one shipped, and one of `LESIONS` to take from it.
    seed
        That of the random walks over the ink.

    Returns
    -------
    Parses
        The best first. They show as a picture in a notebook.

    References
    ----------
    Lake, Salakhutdinov & Tenenbaum (2015). Human-level concept learning through probabilistic program
    induction. Science 350, 1332-1338.

    Examples
    --------
    >>> from inducta.characters import render
    >>> t = render([np.array([[20, 25], [85, 25]]), np.array([[52, 25], [52, 85]])])
    >>> len(parse(t)[0].program.strokes())
    2
    """
    if not 1 <= keep <= MOST_PARSES:
        raise InputError(f"keep must be from 1 to {MOST_PARSES}; got {keep}.")
    loaded, ink = load_library(library, lesion), read_image(image)
    with progress.bar("Parsing (the first run also compiles)"):
        return Parses(ink, parse_ink(ink, loaded, keep, seed), loaded)
