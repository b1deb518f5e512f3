"""Figures of the tables in `summaries`: means over people, with a standard error each way."""

from __future__ import annotations

from itertools import cycle
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.fitting.averages import REACHED
from inducta.learning.analysis.plots import GREY, panel_grid
from inducta.report import COLOURS
from inducta.report.categories import label_categories

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_SERIES = MAX_PANELS = 9
MAX_CATEGORIES = 24
_COLOURS = (*COLOURS, "#882255")


def is_crowded(table: pd.DataFrame, x: str, series: str, panel: str | None) -> bool:
    """Whether a figure leaves out a part of its table."""
    categories = 0 if pd.api.types.is_numeric_dtype(table[x]) else table[x].nunique()
    panels = table[panel].nunique() if panel else 1
    return categories > MAX_CATEGORIES or table[series].nunique() > MAX_SERIES or panels > MAX_PANELS


def plot_means(table: pd.DataFrame, x: str, series: str, panel: str | None, across: str, up: str) -> Figure:
    """Curves if column `x` holds numbers, and otherwise bars.

    Parameters
    ----------
    series, panel
        The columns whose values each get a colour, and a panel.
    across, up
        The axes' labels. Without `up`, each panel has a scale of its own and its title as the label.
    """
    colours = dict(zip(table[series].unique()[:MAX_SERIES], cycle(_COLOURS)))
    table = table[table[series].isin(colours)]
    parts = list(table.groupby(panel, sort=False, observed=True))[:MAX_PANELS] if panel else [("", table)]
    columns = 2 if len(parts) == 4 else 3
    figure, panels = panel_grid(len(parts), columns, sharey=bool(up))
    for place, (axes, (title, part)) in enumerate(zip(panels, parts, strict=True)):
        (_curves if pd.api.types.is_numeric_dtype(table[x]) else _bars)(axes, part, x, series, colours)
        axes.set_xlabel(across.capitalize())
        if not up or place % columns == 0:
            axes.set_ylabel(fill((up or str(title)).capitalize(), 28))
        if up and len(parts) > 1:
            axes.set_title(fill(str(title), 36), fontsize=10)
    _legend(figure, panels, series, list(colours))
    return figure


def _curves(axes: Axes, table: pd.DataFrame, x: str, series: str, colours: dict[str, str]) -> None:
    for name, line in table.groupby(series, sort=False, observed=True):
        line = line[line["participants"] >= REACHED * line["participants"].max()] if x != "block" else line
        mean, error, colour = line["mean"], line["se"].fillna(0), colours[name]
        axes.fill_between(line[x], mean - error, mean + error, color=colour, alpha=0.2, linewidth=0)
        axes.plot(line[x], mean, ".-" if len(line) <= 25 else "-", color=colour, linewidth=1.4, label=name)
    if x == "lag":
        axes.axvline(-0.5, color=GREY, linestyle=":", linewidth=1)
    axes.locator_params("x", integer=True, nbins=7)


def _bars(axes: Axes, table: pd.DataFrame, x: str, series: str, colours: dict[str, str]) -> None:
    names = pd.Index(table[x].unique()[:MAX_CATEGORIES])
    present = [name for name in colours if (table[series] == name).any()]
    width = min(0.8 / len(present), 0.5)
    for place, name in enumerate(present):
        bars = table[(table[series] == name) & table[x].isin(names)]
        across = names.get_indexer(bars[x]) + (place - (len(present) - 1) / 2) * width
        axes.bar(across, bars["mean"], 0.92 * width, color=colours[name], label=name)
        error = np.nan_to_num(bars["se"])
        axes.vlines(across, bars["mean"] - error, bars["mean"] + error, color="black", linewidth=1)
    label_categories(axes, list(names))


def _legend(figure: Figure, panels: Sequence[Axes], series: str, names: list[str]) -> None:
    if len(names) < 2:
        return
    handles = {
        label: handle
        for axes in panels
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    width, height = figure.get_size_inches()
    figure.set_size_inches(min(9.5, width + 1.5), height)
    figure.set_layout_engine("constrained")
    figure.legend(
        handles.values(),
        [fill(label, 28) for label in handles],
        title=None if series in ("condition", "measure") else series,
        loc="outside right upper",
        frameon=False,
        fontsize=8.5,
    )
