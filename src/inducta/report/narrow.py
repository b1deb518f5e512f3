"""A figure laid out again for a phone: the same panels and type, in fewer columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from textwrap import fill
from typing import TYPE_CHECKING, Any

from inducta.report.figures import legend_above

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.legend import Legend
    from matplotlib.text import Text

WIDTH = 4.2  # inches. On a screen of 390 pixels, type of 8 points is then over 9 pixels high.
SMALL_PANEL = 2.3  # inches. Two such panels stay side by side.
LETTERS_AN_INCH = 11


@contextmanager
def narrowed(figure: Figure) -> Iterator[None]:
    """Inside this block the figure is `WIDTH` wide. Afterwards it is as it was."""
    with ExitStack() as undo:
        across = _restack(figure, undo)
        for text in figure.texts:
            if not text.get_rotation():
                _wrap(text, WIDTH, undo)
        for panel in figure.axes:
            for text in (panel.title, panel.xaxis.label):
                _wrap(text, (WIDTH - 0.6) / across, undo)
            _slant_crowded_labels(panel, (WIDTH - 0.8) / across, undo)
            _move_outer_legend(panel, undo)
        _fold_legends(figure, undo)
        yield


def _change(undo: ExitStack, setter: Callable[[Any], object], old: Any, new: Any) -> None:
    setter(new)
    undo.callback(setter, old)


def _restack(figure: Figure, undo: ExitStack) -> int:
    """Put the panels in one column, or in two if they are small; return which."""
    cells = defaultdict(list)  # A cell holds a panel, with any twin or colour bar.
    for panel in figure.axes:
        if place := panel.get_subplotspec():
            cells[place.get_topmost_subplotspec()].append((panel, place))
    width, height = figure.get_size_inches()
    rows, columns = next(iter(cells)).get_geometry()[:2] if cells else (1, 1)
    across = min(columns, 2 if width / columns < SMALL_PANEL else 1)
    if across == columns:
        _change(undo, figure.set_size_inches, (width, height), (WIDTH, height))
        return across
    down = -(-len(cells) // across)
    grid = figure.add_gridspec(down, across)
    _change(undo, figure.set_size_inches, (width, height), (WIDTH, 0.4 + 0.85 * down * height / rows))
    for index, (cell, panels) in enumerate(sorted(cells.items(), key=lambda item: item[0].num1)):
        inner = None
        for panel, place in panels:
            if place == cell:
                _change(undo, panel.set_subplotspec, place, grid[index])
            else:
                old = place.get_gridspec()
                ratios: dict[str, Any] = {
                    "width_ratios": old.get_width_ratios(),
                    "height_ratios": old.get_height_ratios(),
                }
                inner = inner or grid[index].subgridspec(*old.get_geometry(), **ratios)
                _change(undo, panel.set_subplotspec, place, inner[place.num1 : place.num2 + 1])
            if index % across == 0 and _shares_hidden_labels(panel):
                panel.tick_params(labelleft=True)
                undo.callback(panel.tick_params, labelleft=False)
    return across


def _shares_hidden_labels(panel: Axes) -> bool:
    shared = len(panel.get_shared_y_axes().get_siblings(panel)) > 1
    return shared and not panel.yaxis.get_major_ticks(1)[0].label1.get_visible()


def _wrap(text: Text, inches: float, undo: ExitStack) -> None:
    lines = [fill(line, int(inches * LETTERS_AN_INCH)) for line in text.get_text().split("\n")]
    _change(undo, text.set_text, text.get_text(), "\n".join(lines))


def _slant_crowded_labels(panel: Axes, inches: float, undo: ExitStack) -> None:
    """Turn the names of categories upright if they would run into each other."""
    from matplotlib.ticker import FixedLocator

    if not isinstance(panel.xaxis.get_major_locator(), FixedLocator):
        return
    labels = panel.get_xticklabels()
    letters = [max(map(len, label.get_text().split("\n"))) for label in labels]
    if any((a + b) / 2 * len(labels) > 1.25 * inches * LETTERS_AN_INCH for a, b in pairwise(letters)):
        for label in labels:
            _change(undo, label.set_rotation, label.get_rotation(), label.get_rotation() or 90)


def _move_outer_legend(panel: Axes, undo: ExitStack) -> None:
    """A legend beside the panel goes under it."""
    from matplotlib.legend import Legend

    legend = panel.get_legend()
    if legend and legend.get_bbox_to_anchor().bounds != panel.bbox.bounds:
        _change(undo, legend.set_visible, True, False)
        place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.45, 0), "borderaxespad": 4.5}
        moved = panel.add_artist(Legend(panel, **_in_two_columns(legend), **place, frameon=False, fontsize=9))
        moved.set_clip_on(False)
        undo.callback(moved.remove)


def _fold_legends(figure: Figure, undo: ExitStack) -> None:
    """The figure's own legends go above the panels."""
    for legend in list(figure.legends):
        undo.callback(figure.set_layout_engine, figure.get_layout_engine())
        figure.legends.remove(legend)
        undo.callback(figure.legends.append, legend)
        undo.callback(legend_above(figure, **_in_two_columns(legend)).remove)


def _in_two_columns(legend: Legend) -> dict[str, Any]:
    """The keywords of a legend with the same entries: in one column, if two would not fit."""
    labels = [fill(text.get_text(), 45) for text in legend.get_texts()]
    columns = 2 if max(map(len, labels), default=0) <= 18 else 1
    return {"handles": legend.legend_handles, "labels": labels, "ncols": columns}
