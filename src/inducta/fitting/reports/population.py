"""What a report says of a hierarchical fit."""

from __future__ import annotations

from collections.abc import Mapping
from textwrap import fill
from typing import TYPE_CHECKING, Any

import pandas as pd

from inducta.errors import counted
from inducta.fitting.plots import panel_grid
from inducta.fitting.population.results import Tables
from inducta.report import COLOURS, Section, Verdict, cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 24
MOST_NAMED, MOST_VERDICTS = 4, 12


def population_sections(tables: Tables, by: str | None) -> list[Section]:
    groups, diagnostics = Section("Groups"), tables.diagnostics
    means = tables.groups.query("statistic == 'mean'").drop(columns="statistic")
    for sentence in tables.unconverged:
        groups.caution(sentence)
    if not by:
        for model, own in means.groupby("model", sort=False):
            listed = ", ".join(f"{row['parameter']} {_interval(row)}" for row in own.to_dict("records"))
            groups.finding(f"The group means of {model}, with 95% credible intervals, are {listed}.")
    contrasts = [
        (f"{row['parameter']} of {row['model']} differs between {by} {row['a']} and {row['b']}", row)
        for row in tables.contrasts.to_dict("records")
    ]
    _judge(groups, contrasts, "difference", converged=not tables.unconverged)
    groups.table("", means, "Group means, with 95% credible intervals.")
    groups.table("groups", tables.groups, "The means, medians and standard deviations.", show=False)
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
    groups.table("diagnostics", diagnostics, "The same for each quantity.", show=False)
    if tables.effects.empty:
        return [groups]
    effects = Section("Effects")
    claims = [
        (
            f"{row['parameter']} of {row['model']} depends on {row['term']}"
            + (f" in {by} {row[by]}" if by else ""),
            row,
        )
        for row in tables.effects.to_dict("records")
    ]
    _judge(effects, claims, "effect", converged=not tables.unconverged)
    caption = "Medians and 95% intervals. A point is filled where its interval excludes zero."
    if tables.effects["term"].nunique() > MOST_PANELS:
        caption += f" Only the first {MOST_PANELS} terms are drawn."
    effects.figure("effects", plot_effects(tables.effects, by), caption)
    effects.table(
        "effects",
        tables.effects,
        "The change in a parameter, on the probit scale, for each unit of a term. Where a term varies within "
        "people, slope_sd says how much their own effects differ.",
    )
    return [effects, groups]


def _interval(row: Mapping[Any, Any]) -> str:
    return f"{cell(row['estimate'])} ({cell(row['lower'])} to {cell(row['upper'])})"


def _judge(section: Section, claims: list[tuple[str, Any]], what: str, converged: bool) -> None:
    """Findings and verdicts on claims that a quantity is not zero. Each comes with its row of a table."""
    if not claims:
        return
    clear = [(claim, row) for claim, row in claims if converged and row["lower"] * row["upper"] > 0]
    unclear = [(claim, row) for claim, row in claims if not (converged and row["lower"] * row["upper"] > 0)]
    named = "".join(f" The parameter {claim}: {what} {_interval(row)}." for claim, row in clear[:MOST_NAMED])
    rest = " The rest are undecided." if clear and unclear else ""
    if converged:
        tested = counted(len(claims), what)
        section.finding(
            f"Of {tested}, the 95% credible interval excludes zero for {len(clear)}.{named}{rest}"
        )
    else:
        section.finding(f"The sampler did not converge, so every {what} is undecided.")
    if clear and len(claims) > 1:
        section.caution(
            f"{len(claims)} {what}s were looked at, with no correction for their number. If none were real, "
            f"up to about {0.05 * len(claims):.2g} would be expected to exclude zero by chance."
        )
    threshold = "a 95% credible interval that excludes zero, from a sampler that converged"
    verdicts = [
        Verdict(f"{claim}.", f"{what} {_interval(row)}", threshold, holds)
        for holds, rows in ((True, clear), (None, unclear))
        for claim, row in rows
    ]
    caption = f"Undecided does not mean that there is no {what}."
    if len(verdicts) > MOST_VERDICTS:
        caption += f" The table has the other {len(verdicts) - MOST_VERDICTS}."
    section.verdicts("", verdicts[:MOST_VERDICTS], caption)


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
        panel.set(title=fill(term, 24), ylim=(len(labels) - 0.5, -0.5))
        panel.set_yticks(range(len(labels)), labels)
        panel.locator_params(axis="x", nbins=4)
    figure.supxlabel("effect on the probit scale", fontsize=10)
    return figure
