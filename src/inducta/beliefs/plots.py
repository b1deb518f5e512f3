"""Pictures of beliefs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from inducta.beliefs.models import axis
from inducta.report import COLOURS, new_figure
from inducta.strings import STRING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BARS, _PEOPLE = 20, 30


def _short(name: str) -> str:
    return name if len(name) <= 30 else name[:29] + "…"


def grid_of(names: Sequence[str]) -> pd.Series | None:
    """The hypotheses as values of one quantity, if they are many and read like "0.3" or "rate = 0.3"."""
    if len(names) <= len(COLOURS):
        return None
    parts = pd.Series(names, dtype=STRING).str.extract(r"^(\D*?)(-?\d*[.,]?\d+(?:[eE][-+]?\d+)?)(%?)$")
    if parts[1].hasnans or len(parts[[0, 2]].drop_duplicates()) > 1:
        return None
    values, (word, _, unit) = parts[1].str.replace(",", ".").astype(float), parts.iloc[0]
    if word and "=" not in word and not unit and (values % 1 == 0).all():  # "urn 1", "urn 2" are only names.
        return None
    return values.rename(f"{word.strip(' =_:') or 'Hypothesis'}{' (%)' if unit else ''}").sort_values()


def plot_grid(hypotheses: pd.DataFrame, grid: pd.Series) -> Figure:
    """Prior, likelihood and posterior as curves, from `Beliefs.table`."""
    table = hypotheses.loc[grid.index]
    likelihood = np.exp(table["log_likelihood"] - table["log_likelihood"].max())
    curves = {"Prior": table["prior"], "× Relative likelihood": likelihood, "∝ Posterior": table["posterior"]}
    figure, axes = new_figure(1, 3, size=(9, 3), sharex=True)
    for panel, (name, values), colour in zip(axes, curves.items(), COLOURS, strict=False):
        panel.plot(grid, values, color=colour, marker="o" if len(grid) < 30 else "", markersize=4)
        panel.fill_between(grid, values, color=colour, alpha=0.2, linewidth=0)
        panel.set(title=name, xlabel=_short(str(grid.name)), ylim=(0, 1.15 * values.max()))
    axes[0].set(ylabel="Probability", ylim=(0, 1.15 * table[["prior", "posterior"]].max(axis=None)))
    axes[2].set(ylim=axes[0].get_ylim(), title=f"∝ Posterior (mode {grid[table['posterior'].idxmax()]:.4g})")
    return figure


def plot_update(hypotheses: pd.DataFrame) -> Figure:
    """Prior, likelihood and posterior as bars, from `Beliefs.table`."""
    table = hypotheses.nlargest(_BARS, "log_posterior").sort_index()
    logs, title = table["log_likelihood"], "× Likelihood"
    if not -20 < logs.max() < 20:
        logs, title = logs - logs.max(), "× Relative likelihood"
    bars = {"Prior": table["prior"], title: np.exp(logs), "∝ Posterior": table["posterior"]}
    figure, axes = new_figure(1, 3, size=(9, 1.3 + 0.35 * len(table)), sharey=True)
    for panel, (name, values), colour in zip(axes, bars.items(), COLOURS, strict=False):
        panel.bar_label(
            panel.barh(range(len(table)), values, color=colour), fmt="%.3g", padding=3, fontsize=9
        )
        panel.set(title=name, xlim=(0, 1.3 * values.max() or 1))
    axes[0].set_yticks(range(len(table)), map(_short, table["hypothesis"]))
    axes[0].invert_yaxis()
    if len(table) < len(hypotheses):
        axes[0].set_ylabel(f"The likeliest {len(table)} of {len(hypotheses):,}")
    return figure


def plot_history(history: pd.DataFrame) -> Figure:
    """The posterior as observations arrive, from `Beliefs.history`."""
    hypotheses = history.columns
    # Those that lead at the end, and those that once led. A share of many may peak early and mean nothing.
    last, peak = history.iloc[-1].to_numpy(), history.max().to_numpy()
    merit = last + np.where(peak > 0.25, peak, 0)
    merit[last.argmax()] = np.inf
    leaders = np.argsort(-merit, kind="stable")[: len(COLOURS)]
    history = history.iloc[:, np.sort(leaders)]
    some = len(history.columns) < len(hypotheses)
    title = f"{len(history.columns)} of {len(hypotheses):,}" if some else None
    figure, panel = new_figure(size=(7, 3.4))
    lines = panel.plot(
        history.index, history.to_numpy(), marker="o" if len(history) < 30 else "", markersize=4
    )
    panel.legend(
        lines,
        map(_short, history.columns),
        title=title,
        frameon=False,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
    )
    top = history.max(axis=None) if some else 1
    panel.set(xlabel="Observations", ylabel="Posterior probability", ylim=(-0.03 * top, 1.03 * top))
    panel.xaxis.get_major_locator().set_params(integer=True)
    return figure


def plot_observers(k: ArrayLike, beliefs: Mapping[str, ArrayLike], n: int = 100) -> Figure:
    """Draw observers' beliefs against the number of successes.

    Parameters
    ----------
    k, n
        The numbers of successes, and the number of observations.
    beliefs
        For each curve's name, the belief at each `k`, as `predict` gives it.

    Returns
    -------
    Figure

    Examples
    --------
    >>> from inducta.beliefs import predict
    >>> k = range(45, 101)
    >>> plot_observers(k, {"optimal": predict("optimal", k)}).axes[0].get_xlabel()
    'Successes in 100'
    """
    figure, panel = new_figure(size=(7.5, 3.5))
    order = np.argsort(k)
    for name, values in beliefs.items():
        marker = "o" if len(order) < 15 else ""
        panel.plot(np.asarray(k)[order], np.asarray(values)[order], label=name, marker=marker, markersize=4)
    panel.set(xlabel=f"Successes in {n}", ylabel="Belief in an effect", ylim=(-0.03, 1.03))
    panel.legend(frameon=False, fontsize=9, loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def plot_people(table: pd.DataFrame) -> Figure:
    """Each person's judgements and fitted curves, from `FittedCurves.table`."""
    x = axis(table)
    people, models = table["participant"].unique()[:_PEOPLE], table["model"].unique()
    table = table.assign(x=x)[table["participant"].isin(people)]
    columns = min(6, len(people))
    rows = -(-len(people) // columns)
    figure, axes = new_figure(rows, columns, (max(5, 1.6 * columns), 1.3 + 1.35 * rows), squeeze=False)
    lines = {}
    for panel, (name, own) in zip(axes.flat, table.groupby("participant", sort=False), strict=False):
        for place, model in enumerate(models):
            curve = own[own["model"] == model].groupby("x")["belief"].mean()
            (lines[model],) = panel.plot(curve.index, curve.to_numpy(), color=COLOURS[place % len(COLOURS)])
        dots = own.drop_duplicates(["x", "response"])
        panel.plot(dots["x"], dots["response"], "o", color="black", markersize=3)
        panel.set_title(_short(str(name)), fontsize=9, y=1, pad=2)
        margin = 0.05 * np.ptp(x) or 1
        panel.set(xlim=(x.min() - margin, x.max() + margin), ylim=(-0.07, 1.07), yticks=[0, 1])
    for panel in axes.flat[len(people) :]:
        panel.remove()
    figure.supxlabel(x.name, fontsize=10)
    figure.supylabel("Judged probability", fontsize=10)
    figure.suptitle(" ")  # keeps room for the legend
    figure.legend(lines.values(), lines, loc="upper center", ncols=5, frameon=False, fontsize=9)
    return figure
