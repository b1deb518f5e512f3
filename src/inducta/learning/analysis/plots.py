"""The paper's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.learning.analysis.blocks import EVERYONE
from inducta.learning.analysis.comparisons import conditions_of, quartiles, ranked
from inducta.learning.analysis.courses import KINDS, smoothed
from inducta.learning.analysis.endings import COMPLETE
from inducta.report import COLOURS, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE, RED, GREY = COLOURS[0], COLOURS[1], COLOURS[6]
MAX_DOTS = 60
MAX_BOXES = 24
MAX_PANELS = 8


def boxes(
    axes: Axes,
    samples: Mapping[str, np.ndarray],
    rng: np.random.Generator,
    limits: tuple[float, float] = (0, np.inf),
) -> None:
    """For each sample, its median, its quartiles and a dot for each value, or for `MAX_DOTS` of them.

    Values beyond the `limits` have no dot, and a median or quartile there is drawn at the limit.
    """
    samples = {name: values[~np.isnan(values)] for name, values in list(samples.items())[:MAX_BOXES]}
    filled = {place: values for place, values in enumerate(samples.values()) if len(values)}
    if filled:
        places = np.array(list(filled))
        low, middle, high = np.clip([quartiles(values) for values in filled.values()], *limits).T
        axes.vlines(places, low, high, color=BLUE, alpha=0.2, linewidth=min(26, 150 / len(samples)))
        axes.hlines(middle, places - 0.3, places + 0.3, color=BLUE, linewidth=2)
        dots = [
            rng.permutation(values[values == values.clip(*limits)])[:MAX_DOTS] for values in filled.values()
        ]
        across = np.repeat(places, list(map(len, dots)))
        axes.plot(
            across + rng.uniform(-0.16, 0.16, len(across)),
            np.concatenate(dots),
            ".",
            color="#333",
            markersize=3.5,
            alpha=0.6,
        )
    if len(samples) > 7:
        axes.set_xticks(
            range(len(samples)), [name[:24] for name in samples], rotation=60, ha="right", fontsize=8
        )
    else:
        labels = [fill(name[:40], 10, break_long_words=False) for name in samples]
        axes.set_xticks(range(len(samples)), labels, fontsize=8.5)
    margin = 0.6 if len(samples) > 2 else 1
    axes.set_xlim(-margin, len(samples) - 1 + margin)


def log_scale(axes: Axes) -> None:
    """A logarithmic y axis with plain numbers, for what has been plotted."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

    axes.set_yscale("log")
    low, high = axes.get_ylim()
    ticks = LogLocator(subs=(1, 2, 5) if high > 10 * low else (1, 1.5, 2, 3, 5, 7))
    axes.yaxis.set_major_locator(ticks if high > 3 * low else MaxNLocator(6, steps=[1, 2, 5]))
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter("{x:g}")


def _by_condition(blocks: pd.DataFrame, measure: str) -> dict[str, np.ndarray]:
    values = ranked(blocks, measure)
    samples = {name: sample.to_numpy() for name, sample in values.groupby(blocks["condition"])}
    return {name: samples[name] for name in conditions_of(blocks)}


def panel_grid(count: int, columns: int, **options: object) -> tuple[Figure, Sequence[Axes]]:
    columns = min(count, columns)
    rows = -(-count // columns)
    size = (9.5 if columns > 1 else 6, 0.5 + 2.7 * rows)
    figure, grid = new_figure(rows, columns, size, squeeze=False, **options)
    for spare in grid.flat[count:]:
        spare.remove()
    return figure, grid.flat[:count]


def plot_blocks(blocks: pd.DataFrame, measure: str, label: str, seed: int = 0) -> Figure:
    """A measure in each condition, with a panel for each group (the paper's Figs 2 and 8A, B)."""
    rng = np.random.default_rng(seed)
    groups = list(blocks.groupby("group"))[:MAX_PANELS]
    figure, panels = panel_grid(len(groups), 2, sharey=True)
    for axes, (group, own) in zip(panels, groups, strict=True):
        samples = _by_condition(own, measure)
        boxes(axes, samples, rng, (0, blocks[measure].max()))
        open_ended = own[own["status"] != COMPLETE].head(10 * MAX_DOTS)
        if len(open_ended):
            places = open_ended["condition"].map({name: place for place, name in enumerate(samples)})
            jitter = rng.uniform(-0.16, 0.16, len(places))
            axes.plot(places + jitter, open_ended[measure], "^", color=RED, fillstyle="none")
        people = own["participant"].nunique()
        axes.set_title(
            f"{'Everyone' if group == EVERYONE else f'Group {group}'} (n = {people:,})", fontsize=10
        )
    panels[0].set_ylabel(label)
    if blocks[measure].min() > 0 and blocks[measure].max() > 6 * blocks[measure].median():
        log_scale(panels[0])
    else:
        panels[0].set_ylim(bottom=0)
    return figure


def plot_ratios(ratios: pd.DataFrame, label: str, seed: int = 0) -> Figure:
    """The facilitation ratios (the paper's Figs 3 and 8C, D)."""
    samples = {
        str(name): own.fillna(1).to_numpy(float)
        for name, own in ratios.groupby("comparison", sort=False)["ratio"]
    }
    figure, axes = new_figure(size=(min(9.5, 2.6 + 1.2 * len(samples)), 3.2))
    axes.axhline(1, color=GREY, linestyle=":", linewidth=1)
    capped = np.isinf(ratios["numerator"]) | np.isinf(ratios["denominator"])
    measured = np.append(ratios["ratio"][~capped & np.isfinite(ratios["ratio"])], 1)
    limits = measured.min() / 1.5, measured.max() * 1.5
    rng = np.random.default_rng(seed)
    boxes(axes, samples, rng, limits)
    for marker, beyond, limit in (
        ("v", capped & (ratios["ratio"] == 0), limits[0]),
        ("^", np.isinf(ratios["ratio"]), limits[1]),
    ):
        places = pd.Index(list(samples)).get_indexer(ratios["comparison"][beyond])
        axes.plot(
            places + rng.uniform(-0.16, 0.16, len(places)),
            np.full(len(places), limit),
            marker,
            color=RED,
            fillstyle="none",
        )
    if len(samples) <= 7:
        axes.set_xticks(range(len(samples)), [name.replace(" / ", "\n/ ") for name in samples])
    if measured.min() > 0:
        log_scale(axes)
    axes.set_ylabel(label)
    return figure


def plot_curves(curves: pd.DataFrame, who: str = "participants") -> Figure:
    """Learning curves beside the ideal observer's (the paper's Fig. 6)."""
    step = "trial" if "trial" in curves else "presentation"
    groups = list(curves.groupby("panel", sort=False))[:MAX_PANELS]
    figure, panels = panel_grid(len(groups), 3 if len(groups) in (3, 5, 6) else 4, sharey=True)
    for axes, (title, panel) in zip(panels, groups, strict=True):
        for colour, (name, curve) in zip(COLOURS, panel.groupby("curve", sort=False), strict=False):
            # Without the blocks that have ended, the tail would show only the slowest learners.
            share = 0.5 if step == "trial" and not curve["ended"].any() else 0.1
            shown = curve[curve["n"] >= share * curve["n"].max()]
            for column, style in (("people", "-"), ("ideal", "--")):
                line = shown.dropna(subset=column)
                values = smoothed(line[column].to_numpy()) if step == "trial" else line[column]
                label = name if column == "people" and name != title else None
                axes.plot(line[step], np.clip(values, 0, 1), style, color=colour, linewidth=1.4, label=label)
        axes.set_title(str(title), fontsize=10)
        axes.set_xlabel(step.capitalize())
        axes.locator_params("x", integer=True, nbins=5)
    panels[0].plot([], [], "-", color=GREY, label=who)
    if curves["ideal"].notna().any():
        panels[0].plot([], [], "--", color=GREY, label="ideal observer")
    for axes in panels:
        if axes.get_legend_handles_labels()[0]:
            axes.legend(frameon=False, fontsize=8, loc="lower right")
    panels[0].set(ylabel="Probability of a right answer", ylim=(0, 1.03))
    return figure


def plot_errors(blocks: pd.DataFrame, course: pd.DataFrame, seed: int = 0) -> Figure:
    """Both kinds of error: how many, when, and how many fit the previous structure (the paper's Fig. 7)."""
    rng = np.random.default_rng(seed)
    course = course[course["n"] >= course["n"].max() / 10]
    window = int(np.clip(len(course) // 5, 1, 50))
    sums = course.rolling(window, center=True, min_periods=1).sum()
    rows = 3 if course["errors_after"].any() else 2
    figure, grid = new_figure(rows, 2, (9.5, 2.5 * rows), sharey="row")
    for panels, kind in zip(grid.T, KINDS[1:], strict=True):
        name = kind.replace("_", " ")
        boxes(panels[0], _by_condition(blocks, kind), rng)
        panels[0].set_title(name.capitalize(), fontsize=10)
        for column, colour, label in (("errors", RED, "all errors"), (kind, BLUE, name)):
            panels[1].plot(course["trial"], sums[column] / sums["n"], color=colour, label=label)
            if rows == 3:
                share = sums[f"{column}_fitting"] / sums[f"{column}_after"].where(lambda count: count >= 5)
                panels[2].plot(course["trial"], share, color=colour)
        panels[1].legend(frameon=False, fontsize=8)
        panels[-1].set_xlabel("Trial")
        panels[-1].set_xlim(panels[1].get_xlim())
    for axes, label in zip(
        grid[:, 0],
        ("Errors in a block", "Probability of an error", "Share that fits the\nprevious structure"),
        strict=False,
    ):
        top = max(axes.get_ylim()[1], 1 if axes is grid[0, 0] else 0.05)
        axes.set(ylabel=label, ylim=(-0.03 * top, top))
    return figure
