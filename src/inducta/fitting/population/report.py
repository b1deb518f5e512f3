"""What a report says of a hierarchical fit."""

from __future__ import annotations

from textwrap import fill
from typing import TYPE_CHECKING

import pandas as pd

from inducta.fitting.plots import panel_grid
from inducta.fitting.population.results import Tables
from inducta.report import COLOURS, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 24


def population_sections(tables: Tables, by: str | None) -> list[Section]:
    groups, diagnostics = Section("Groups"), tables.diagnostics
    groups.table("", tables.groups.query("statistic == 'mean'"), "Group means, with 95% intervals.")
    groups.table("groups", tables.groups, show=False)
    for name, table, caption in [
        ("contrasts", tables.contrasts, "Differences between the means, a minus b."),
        (
            "reliability",
            tables.reliability,
            f"The correlation of people's true values between {by} a and {by} b.",
        ),
        ("correlations", tables.correlations, "The correlation of people's true values of two parameters."),
    ]:
        if len(table):
            groups.table(name, table, caption)
    groups.text(
        f"Every group quantity has at least {diagnostics['effective_draws'].min():.0f} effective draws, "
        f"and an R-hat of at most {diagnostics['r_hat'].max():.3f}."
    )
    groups.table("diagnostics", diagnostics, show=False)
    if tables.effects.empty:
        return [groups]
    effects = Section("Effects")
    caption = "Medians and 95% intervals. A point is filled where its interval excludes zero."
    crowded = f" Only the first {MOST_PANELS} terms are drawn." * (
        tables.effects["term"].nunique() > MOST_PANELS
    )
    effects.figure("effects", plot_effects(tables.effects, by), caption + crowded)
    effects.table(
        "effects",
        tables.effects,
        "The change in a parameter, on the probit scale, for each unit of a term. Where a term varies within "
        "people, slope_sd says how much their own effects differ.",
    )
    return [effects, groups]


def plot_effects(effects: pd.DataFrame, by: str | None = None) -> Figure:
    """A forest plot, with a panel for each term, since each has units of its own."""
    label = effects["parameter"]
    if effects["model"].nunique() > 1:
        label = effects["model"] + ": " + label
    if by:
        label = label + f", {by} " + effects[by]
    row, labels = pd.factorize(label)
    terms = list(effects.assign(_row=row).groupby("term", sort=False))[:MOST_PANELS]
    figure, panels = panel_grid(len(terms), 3, sharey=True)
    figure.set_figheight(-(-len(terms) // 3) * (1.2 + 0.3 * len(labels)))
    for (term, rows), panel in zip(terms, panels, strict=True):
        panel.axvline(0, color="0.6", linewidth=1)
        panel.hlines(rows["_row"], rows["lower"], rows["upper"], color=COLOURS[0])
        fills = [COLOURS[0] if clear else "white" for clear in rows["lower"] * rows["upper"] > 0]
        panel.scatter(rows["estimate"], rows["_row"], c=fills, edgecolors=COLOURS[0], zorder=3)
        panel.set(title=fill(term, 24), xlabel="effect on the probit scale", ylim=(len(labels) - 0.5, -0.5))
        panel.set_yticks(range(len(labels)), labels)
        panel.locator_params(axis="x", nbins=4)
    return figure
