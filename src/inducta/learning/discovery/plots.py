"""Plots of the rules that a learner entertained."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta.report import COLOURS, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OTHER_RULES = "other rules"
_PALETTE = (*COLOURS[:6], "#332288", "#999933", "#882255")  # The last three are from Paul Tol's muted scheme.
_GREY, _PALE = "#9A9A9A", "#E8E8E8"
_VISIBLE = 0.15  # A rule that never has this probability is drawn among the others.
_MOST_NAMED = 25  # people on an axis
_WIDTH = 9.0  # inches


def colours_of(rules: Sequence[str], usual: Mapping[str, str] | None = None) -> dict[str, str]:
    """A colour for each of the first rules: its `usual` one, or else one that none of these has."""
    rules, usual = rules[: len(_PALETTE)], usual or {}
    taken = {usual[rule] for rule in rules if rule in usual}
    free = [colour for colour in _PALETTE if colour not in taken]
    free.sort(key=lambda colour: colour in usual.values())
    return {rule: usual.get(rule) or free.pop(0) for rule in rules}


def plot_course(
    probabilities: pd.DataFrame,
    trials: pd.DataFrame,
    vague: Sequence[str],
    usual_colours: Mapping[str, str],
    title: str,
) -> Figure:
    """One person's `probabilities`, stacked, with a mark where a rule took hold."""
    visible = probabilities.loc[:, probabilities.max() >= _VISIBLE].fillna(0)
    held = trials.loc[trials["rule_held"] == 1, "rule"].astype(object)
    by_mass = visible.sum().sort_values(ascending=False).index
    ranked = dict.fromkeys([*held.value_counts().index, *by_mass])
    colours = colours_of([rule for rule in ranked if rule not in vague], usual_colours)
    colours |= {rule: _PALE for rule in by_mass if rule in vague}
    layers = visible[list(colours)]
    if (rest := 1 - layers.sum(axis=1)).max() > 0.01:
        layers, colours = layers.assign(**{OTHER_RULES: rest}), colours | {OTHER_RULES: _GREY}

    figure, axes = _figure_with_legend(colours, height=2.5)
    edges, floor = np.arange(len(layers) + 1) + 0.5, np.zeros(len(layers))
    for rule, colour in colours.items():
        ceiling = floor + layers[rule].to_numpy()
        axes.stairs(ceiling, edges, baseline=floor, fill=True, color=colour, linewidth=0, rasterized=True)
        floor = ceiling
    new_blocks = np.flatnonzero(np.diff(pd.factorize(trials["block"])[0])) + 1
    axes.vlines(edges[new_blocks], 0, 1, color="black", linewidth=0.6)
    onsets = np.flatnonzero(trials["rule_onset"])
    marks = [colours.get(rule, _GREY) for rule in trials["rule"].iloc[onsets]]
    axes.scatter(onsets + 1, np.full(len(onsets), 1.05), marker="v", s=30, color=marks, clip_on=False)
    axes.set(xlim=(edges[0], edges[-1]), ylim=(0, 1), ylabel="probability")
    axes.set_xlabel(_trial_label(trials))
    axes.set_title(title, loc="left", fontsize=10, pad=14)
    return figure


def plot_everyone(trials: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    """A row for each person, coloured by the rule that held. Those who held one longest are at the top."""
    from matplotlib.colors import ListedColormap

    person, names = pd.factorize(trials["participant"])
    place = trials.groupby(person).cumcount().to_numpy()
    held = trials["rule_held"].to_numpy() == 1
    shade = pd.Index(list(colours)).get_indexer(trials["rule"])
    unnamed = held & (shade < 0)
    palette = [*colours.values(), _GREY, _PALE]
    picture = np.full((len(names), place.max() + 1), np.nan)
    picture[person, place] = np.select([~held, unnamed], [len(colours) + 1, len(colours)], shade)
    order = np.argsort(-np.bincount(person, held), kind="stable")

    legend = {**colours, **({OTHER_RULES: _GREY} if unnamed.any() else {}), "no rule holds": _PALE}
    figure, axes = _figure_with_legend(legend, height=min(4.5, 1.4 + 0.14 * len(names)))
    extent = (0.5, picture.shape[1] + 0.5, len(names) + 0.5, 0.5)
    shades = {"cmap": ListedColormap(palette), "vmin": -0.5, "vmax": len(palette) - 0.5}
    axes.imshow(picture[order], aspect="auto", interpolation="nearest", extent=extent, **shades)
    axes.set(xlabel=_trial_label(trials), ylabel="participant")
    if len(names) <= _MOST_NAMED:
        axes.set_yticks(np.arange(len(names)) + 1, [str(name) for name in names[order]], fontsize=8)
    else:
        axes.set_ylabel("participants, in order")
    return figure


def _trial_label(trials: pd.DataFrame) -> str:
    return "trial, counted over all blocks" if trials["block"].nunique() > 1 else "trial"


def _figure_with_legend(colours: Mapping[str, str], height: float) -> tuple[Figure, Any]:
    """Axes of this height in inches, and room below them for the rules' words."""
    from matplotlib.patches import Patch

    columns = 3 if max(map(len, colours), default=0) <= 36 else 2
    labels = [fill(rule, 120 // columns) for rule in colours]
    lines = [label.count("\n") + 1 for label in labels]
    below = 0.15 + 0.2 * max(part.sum() for part in np.array_split(lines, columns))
    figure, (axes, foot) = new_figure(2, size=(_WIDTH, height + below), height_ratios=[height, below])
    handles = [Patch(color=colour) for colour in colours.values()]
    foot.legend(handles, labels, loc="center", ncols=columns, frameon=False, fontsize=9).set_in_layout(False)
    foot.set_axis_off()
    return figure, axes
