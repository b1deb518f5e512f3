"""The house style of every plot. No global Matplotlib setting is touched."""

from __future__ import annotations

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inducta.errors import InputError
from inducta.files import PathLike, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.legend import Legend

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#6B6B6B", "#000000")


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, as `matplotlib.pyplot.subplots` gives them. `size` is in inches."""
    from inducta.report.canvas import HouseFigure

    figure = HouseFigure(figsize=size or (min(9.5, 1.6 + 3.4 * columns), 0.6 + 2.7 * rows), layout="tight")
    axes = figure.subplots(rows, columns, **options)
    for panel in figure.axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_prop_cycle(color=COLOURS)
        panel.tick_params(labelsize=9)
    return figure, axes


def legend_above(figure: Figure, handles: Iterable[Any], labels: Iterable[str], ncols: int) -> Legend:
    """A legend for the whole figure, with room kept for it above the panels."""
    texts = list(labels)
    lines = sum(text.count("\n") + 1 for text in texts)
    room = 0.05 + 0.2 * -(-lines // ncols)  # inches
    figure.set_layout_engine("tight", rect=(0, 0, 1, 1 - room / figure.get_figheight()))
    return figure.legend(handles, texts, loc="upper center", ncols=ncols, frameon=False, fontsize=9)


def picture_format(path: PathLike) -> str:
    """The format that a file's ending names."""
    from matplotlib.backend_bases import FigureCanvasBase

    ending = Path(path).suffix[1:].lower()
    if ending not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"{path}: a figure's file must end in .png, .svg, .pdf or another picture format.")
    return ending


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure in the format that the file's ending names."""
    picture = BytesIO()  # Matplotlib's PDF writer breaks down on a full disk.
    figure.savefig(picture, format=picture_format(path), dpi=150)
    with replacing(path) as scratch:
        scratch.write_bytes(picture.getvalue())
