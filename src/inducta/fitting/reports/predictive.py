"""The posterior predictive plots, and their place in the report of a fit."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta.errors import InputError, unknown
from inducta.fitting.misfit import misses, worst_gaps
from inducta.fitting.plots import panel_grid
from inducta.fitting.predictive import PEOPLE, Checks
from inducta.report import COLOURS, Section
from inducta.report.categories import label_categories
from inducta.report.figures import legend_above

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_PANELS = 24
MAX_CATEGORIES = 24


def check_sections(checks: Checks) -> list[Section]:
    """What a report says of its predictive checks: nothing, if the models have no curves."""
    section = Section("Do the models behave like the people?")
    for obstacle in checks.obstacles:
        section.caution(
            f"The fit is not checked, since no twins of these people can be simulated. {obstacle}"
        )
    for sentence in misses(checks):
        section.caution(sentence)
    if checks.tables:
        section.text(
            "Black points are people's means, with standard errors. Each model repeated the experiment with "
            "a twin of each person, drawn from that person's posterior. Its colour shows the mean of such "
            "experiments, and the band that holds 90% of them."
        )
    for replay in checks.replays:
        section.text(replay)
    for place, (statistic, table) in enumerate(checks.tables.items()):
        name = f"predictive-{statistic}" if place else "predictive"
        section.figure(name, plot_predictive(table), _caption(table))
        section.verdicts("", [gap.verdict for gap in worst_gaps(table)])
        section.table(name, table, "The figure's numbers.", show=False)
    return [section] if section.parts else []


def _caption(table: pd.DataFrame) -> str:
    x, y = table.columns[2:4]
    crowded = table["panel"].nunique() > MAX_PANELS or len(_categories(table[x])) > MAX_CATEGORIES
    caption = f"{y[:1].upper()}{y[1:]}, by {x}."
    return f"{caption} Only the first part of the table is drawn." if crowded else caption


def plot_check(checks: Checks, statistic: str | None = None) -> Figure:
    """The plot of one statistic, by default the main one."""
    if not checks.tables:
        raise InputError(" ".join(checks.obstacles) or "These models have no curves to plot.")
    if statistic is not None and statistic not in checks.tables:
        raise unknown("statistic", statistic, checks.tables)
    return plot_predictive(checks.main if statistic is None else checks.tables[statistic])


def plot_predictive(predictive: pd.DataFrame) -> Figure:
    x, y = predictive.columns[2:4]
    models = [source for source in predictive["source"].unique() if source != PEOPLE]
    colours = dict(zip(models, cycle(COLOURS)))
    titles = predictive["panel"].unique()[:MAX_PANELS]
    figure, panels = panel_grid(len(titles), _across(titles), sharey=True)
    if len(titles) <= 2:
        figure.set_size_inches(7 if len(titles) == 1 else 9.5, 3.6)
    handles: dict[str, Any] = {}
    for title, panel in zip(titles, panels, strict=True):
        rows = predictive[predictive["panel"] == title]
        handles |= (_draw_categories if _categories(rows[x]) else _draw_curves)(panel, rows, colours)
        panel.set_title(fill(title, 36), fontsize=10, y=1)
    figure.supxlabel(x, fontsize=10)
    figure.supylabel(y, fontsize=10)
    legend_above(figure, handles.values(), handles, min(len(handles), 4))
    return figure


def _across(titles: Sequence[str]) -> int:
    """How many panels stand in a row. Where titles end in three ways, as quantiles do, each has a column."""
    endings = {title.rpartition(", ")[2] for title in titles}
    return 3 if len(titles) <= 9 or len(endings) == 3 else 4


def _categories(x: pd.Series) -> list[str]:
    return [] if pd.api.types.is_numeric_dtype(x) else x.unique().tolist()


def _draw_people(panel: Axes, across: Any, rows: pd.DataFrame, size: float) -> Any:
    panel.vlines(across, rows["lower"], rows["upper"], color="black", linewidth=0.8, zorder=3)
    return panel.plot(across, rows.iloc[:, 3], "o", color="black", markersize=size, zorder=3)[0]


def _draw_curves(panel: Axes, table: pd.DataFrame, colours: dict[str, str]) -> dict[str, Any]:
    handles = {}
    for source, rows in table.groupby("source", sort=False):
        x, y = rows.iloc[:, 2], rows.iloc[:, 3]
        if source == PEOPLE:
            handles[source] = _draw_people(panel, x, rows, 3)
        else:
            panel.fill_between(x, rows["lower"], rows["upper"], color=colours[source], alpha=0.2, linewidth=0)
            (handles[source],) = panel.plot(x, y, color=colours[source], linewidth=1.4)
    panel.locator_params(axis="x", nbins=6, integer=True)
    return handles


def _draw_categories(panel: Axes, table: pd.DataFrame, colours: dict[str, str]) -> dict[str, Any]:
    """The sources stand side by side in each category."""
    names = _categories(table.iloc[:, 2])[:MAX_CATEGORIES]
    table = table[table.iloc[:, 2].isin(names)]
    sources = [PEOPLE, *colours]
    shifts = (np.arange(len(sources)) - len(colours) / 2) * min(0.15, 0.6 / len(sources))
    handles = {}
    for source, rows in table.groupby("source", sort=False):
        across = pd.Index(names).get_indexer(rows.iloc[:, 2]) + shifts[sources.index(source)]
        if source == PEOPLE:
            handles[source] = _draw_people(panel, across, rows, 4.5)
        else:
            colour = colours[source]
            panel.vlines(across, rows["lower"], rows["upper"], color=colour, alpha=0.3, linewidth=6)
            (handles[source],) = panel.plot(across, rows.iloc[:, 3], "D", color=colour, markersize=4)
    label_categories(panel, names)
    return handles
