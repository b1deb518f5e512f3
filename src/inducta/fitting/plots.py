"""Figures of fits, comparisons, recovery and power, each drawn from the table of the same name."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta.fitting.comparison import CRITERIA, TITLES, by_person
from inducta.report import COLOURS, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def panel_grid(count: int, most_across: int = 4, **options: Any) -> tuple[Figure, list[Any]]:
    """A figure with `count` panels in even rows, whose axes the figure labels as a whole."""
    rows = -(-count // most_across)
    columns = -(-count // rows)
    size = (min(9.5, 1.5 + 2.8 * columns), 0.7 + 2.3 * rows)
    figure, axes = new_figure(rows, columns, size, squeeze=False, **options)
    for spare in axes.flat[count:]:
        spare.remove()
    for panel in figure.axes:  # Finding places for the empty labels would take a quarter of the drawing.
        panel.xaxis.set_label_coords(0.5, -0.15)
        panel.yaxis.set_label_coords(-0.15, 0.5)
    return figure, list(axes.flat[:count])


def plot_comparison(scores: pd.DataFrame, comparison: pd.DataFrame) -> Figure:
    """Each person's support for each model against the leading one, and the models' frequencies."""
    models, basis = comparison["model"].tolist(), comparison["selected_by"].iloc[0]
    support = CRITERIA[basis] * by_person(scores)[basis]
    figure, (left, right) = new_figure(1, 2, (9.5, 1.5 + 0.5 * len(models)), sharey=True, width_ratios=(2, 1))
    colours = dict(zip(scores["model"].unique(), cycle(COLOURS)))
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(support))
    for row, model in enumerate(models[1:], start=1):
        left.plot(support[model] - support[models[0]], row + jitter, ".", color=colours[model], alpha=0.6)
    left.axvline(0, color=colours[models[0]])
    left.set_yticks(range(len(models)), models)
    left.set_ylim(len(models) - 0.5, -0.5)
    left.set_xlabel(f"log Bayes factor against {models[0]}, for each person")
    right.barh(range(len(models)), comparison["frequency"], 0.6, color=[colours[model] for model in models])
    right.set(xlim=(0, 1), xlabel="estimated share of people")
    return figure


def plot_estimates(intervals: pd.DataFrame, by: str | None = None) -> Figure:
    """One model's estimates and intervals, in order of estimate within each group or condition."""
    level, levels = pd.factorize(intervals[by]) if by else (0, [])
    parameters = intervals.assign(_level=level).groupby("parameter", sort=False)
    figure, panels = panel_grid(parameters.ngroups, 4 if len(levels) <= 3 else 2)
    for (name, rows), panel in zip(parameters, panels, strict=True):
        rows = rows.sort_values("estimate")
        within = rows.groupby("_level")["estimate"]
        share = (within.cumcount() + 0.5) / within.transform("size")
        place = rows["_level"] + 0.8 * (share - 0.5)
        panel.vlines(place, rows["lower"], rows["upper"], color=COLOURS[0], alpha=0.35, linewidth=1)
        for flagged, colour in ((False, COLOURS[0]), (True, COLOURS[1])):
            shown = rows["unidentified"] == flagged
            panel.plot(place[shown], rows["estimate"][shown], ".", color=colour, markersize=4)
        panel.set_title(name, fontsize=10, y=1)
        crowded = sum(len(label) + 1 for label in levels) > 24
        panel.set_xticks(range(len(levels)), levels, rotation=90 if crowded else 0, fontsize=8)
        panel.set_xlim(-0.5, max(len(levels), 1) - 0.5)
    order = "participants, in order of estimate"
    figure.supxlabel(f"{order} within each {by}" if by else order, fontsize=10)
    return figure


def plot_recovery(table: pd.DataFrame, parameters: pd.DataFrame) -> Figure:
    """One model's estimates against the true values."""
    figure, panels = panel_grid(len(parameters))
    for name, r, panel in zip(parameters["parameter"], parameters["r"], panels, strict=True):
        rows = table[table["parameter"] == name]
        panel.plot(rows["true"], rows["estimate"], ".", alpha=0.6)
        panel.axline((rows["true"].mean(),) * 2, slope=1, color="grey", linewidth=0.8)
        panel.set_title(f"{name}, r = {r:.2f}", fontsize=10)
    figure.supxlabel("true value", fontsize=10)
    figure.supylabel("estimate", fontsize=10)
    return figure


def plot_confusion(confusion: pd.DataFrame, criteria: list[str]) -> Figure:
    models = confusion["simulated"].unique()
    size = (2 + 2.5 * len(criteria), 2.6 + 0.3 * len(models))
    figure, (panels,) = new_figure(1, len(criteria), size, sharey=True, squeeze=False)
    for criterion, panel in zip(criteria, panels, strict=True):
        shares = confusion[criterion].to_numpy().reshape(len(models), len(models))
        panel.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            ink = "white" if share > 0.55 else "black"
            panel.text(
                column + 0.5, row + 0.5, f"{share:.2f}", ha="center", va="center", color=ink, fontsize=9
            )
        panel.set_xticks(np.arange(len(models)) + 0.5, models, rotation=30, ha="right")
        panel.set_title(f"chosen by {TITLES[criterion]}", fontsize=10)
    panels[0].set_yticks(np.arange(len(models)) + 0.5, models)
    panels[0].set(ylim=(len(models), 0), ylabel="simulated")
    return figure


def plot_power(table: pd.DataFrame, target: float) -> Figure:
    figure, panel = new_figure(size=(7, 3.8))
    for effect, rows in table.groupby("effect", sort=False):
        (line,) = panel.plot(rows["participants"], rows["power"], ".-", label=effect)
        panel.fill_between(
            rows["participants"],
            rows["lower"],
            rows["upper"],
            color=line.get_color(),
            alpha=0.15,
            linewidth=0,
        )
    panel.axhline(target, color="grey", linewidth=0.8, linestyle="--")
    panel.set(xscale="log", xlabel="participants", ylabel="power", ylim=(0, 1.02))
    least, most = table["participants"].agg(["min", "max"])
    ticks = [least, *(n for n in (5, 10, 20, 50, 100, 200, 500, 1000) if 1.2 * least < n < most / 1.2), most]
    panel.set_xticks(ticks, map(str, ticks))
    panel.minorticks_off()
    panel.legend(frameon=False, fontsize=8)
    return figure
