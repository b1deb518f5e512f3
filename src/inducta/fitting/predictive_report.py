"""The posterior predictive plot, and its place in the report of a fit."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import pandas as pd

from inducta.errors import InputError
from inducta.fitting.estimates import Estimates
from inducta.fitting.plots import panel_grid
from inducta.fitting.predictive import PEOPLE
from inducta.report import COLOURS, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PANELS = 16


def predictive_sections(parts: Sequence[Estimates], predictive: pd.DataFrame) -> list[Section]:
    """What a report says of the `predictive_table` of these parts: nothing, if the models have no curves."""
    if predictive.empty:
        return []
    section = Section("Do the models behave like the people?")
    section.figure(
        "predictive",
        plot_predictive(predictive),
        "Points are people's means, with standard errors. Lines are means of experiments simulated from "
        "each person's posterior, and bands hold 90% of such experiments.",
    )
    section.table("predictive", predictive, show=False)
    return [section]


def plot_predictive(predictive: pd.DataFrame) -> Figure:
    if predictive.empty:
        raise InputError("These models have no curves to plot.")
    x, y = predictive.columns[2:4]
    models = [source for source in predictive["source"].unique() if source != PEOPLE]
    colours = dict(zip(models, cycle(COLOURS)))
    titles = predictive["panel"].unique()[:MAX_PANELS]
    figure, panels = panel_grid(len(titles), 3 if len(titles) <= 9 else 4, sharey=True)
    handles = {}
    for title, panel in zip(titles, panels, strict=True):
        for source, rows in predictive[predictive["panel"] == title].groupby("source", sort=False):
            if source == PEOPLE:
                panel.vlines(rows[x], rows["lower"], rows["upper"], color="black", linewidth=0.8, zorder=3)
                (handles[source],) = panel.plot(rows[x], rows[y], "o", color="black", markersize=3, zorder=3)
            else:
                colour = colours[source]
                panel.fill_between(
                    rows[x], rows["lower"], rows["upper"], color=colour, alpha=0.2, linewidth=0
                )
                (handles[source],) = panel.plot(rows[x], rows[y], color=colour, linewidth=1.4)
        panel.set_title(title, fontsize=10)
        panel.locator_params(axis="x", nbins=5, integer=True)
    figure.supxlabel(x, fontsize=10)
    figure.supylabel(y, fontsize=10)
    figure.set_layout_engine("constrained")
    figure.legend(
        handles.values(), handles, loc="outside upper center", ncols=min(len(handles), 4), frameon=False
    )
    return figure
