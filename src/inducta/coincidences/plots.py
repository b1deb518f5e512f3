"""A picture of each kind of coincidence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.binomial import log_bayes_factor
from inducta.coincidences.families import PLACES
from inducta.coincidences.spellings import MONTHS
from inducta.report import COLOURS, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BLUE, _RED, _GREY = COLOURS[0], COLOURS[1], COLOURS[6]


def plot_coin(k: int, n: int, chance: float, prior_odds: float) -> Figure:
    """The evidence and the posterior for other numbers of successes, with the observed one marked."""
    expected = n * chance
    reach = max(10 * np.sqrt(expected * (1 - chance)), 1.3 * abs(k - expected))
    counts = np.linspace(max(expected - reach, 0), min(expected + reach, n), 600)
    counts = np.union1d(counts.round(), [k])
    evidence = log_bayes_factor(counts, n, chance)
    posterior = np.exp(-np.logaddexp(0, -evidence - np.log(prior_odds)))
    figure, (left, right) = new_figure(1, 2)
    left.axhline(0, color=_GREY, linewidth=0.6)
    for panel, curve, label in (
        (left, evidence, "Log Bayes factor"),
        (right, posterior, "P(regularity | data)"),
    ):
        panel.plot(counts, curve, color=_BLUE)
        panel.plot(k, curve[counts == k], "o", color=_RED)
        panel.set(xlabel=f"Successes in {n:,} trials", ylabel=label)
    left.set_title(f"{k:,} successes observed", fontsize=10)
    right.set_ylim(-0.04, 1.04)
    right.set_title(f"Prior odds {prior_odds:.3g}", fontsize=10)
    return figure


def plot_dates(counts: np.ndarray, explained: np.ndarray, regularities: pd.DataFrame, title: str) -> Figure:
    """The dates along the year, and the sets of days that explain them best."""
    figure, (year, ranking) = new_figure(2, 1, size=(7.5, 4.8))
    best = regularities.head(5)
    days = np.flatnonzero(counts)
    width = 2.5 if len(days) < 50 else 1
    year.vlines(days, 0, counts[days], color=_GREY, linewidth=width)
    year.vlines(days, 0, explained[days], color=_RED, linewidth=width, label=best["set"][0])
    year.set_xticks([PLACES[month, 1] for month in range(1, 13)], [name[:3] for name in MONTHS], ha="left")
    year.set(xlim=(-3, 368), ylim=(0, 1.3 * counts.max()), ylabel="Dates")
    year.locator_params(axis="y", integer=True)
    year.set_title(title, fontsize=10)
    year.legend(frameon=False, loc="upper right")
    ranking.barh(best.index, best["probability"], color=[_RED] + [_BLUE] * 4, tick_label=best["set"])
    ranking.invert_yaxis()
    ranking.set_xlabel("Probability of the set, if there is a regularity")
    return figure


def plot_space(
    points: pd.DataFrame, centre: np.ndarray, covariance: np.ndarray, window: Sequence[float], title: str
) -> Figure:
    """A map of the points and the best cluster."""
    figure, panel = new_figure(size=(5.8, 5))
    draw_map(panel, points, centre, covariance, window)
    figure.colorbar(panel.collections[0], label="P(point is in the cluster)", shrink=0.75)
    panel.set(xlabel="x", ylabel="y")
    panel.set_title(title, fontsize=10)
    return figure


def draw_map(
    panel: Axes, points: pd.DataFrame, centre: np.ndarray, covariance: np.ndarray, window: Sequence[float]
) -> None:
    """The points, coloured by membership, and the ellipses that hold 50% and 95% of the Gaussian."""
    from matplotlib.colors import LinearSegmentedColormap

    x, y, membership = points.to_numpy().T
    shades = LinearSegmentedColormap.from_list("membership", ["#A0A0A0", _RED])
    size = float(np.clip(4000 / len(points), 2, 16))
    panel.scatter(
        x, y, size, membership, cmap=shades, vmin=0, vmax=1, linewidths=0, rasterized=len(points) > 2000
    )
    turn = np.linspace(0, 2 * np.pi, 200)
    outline = np.linalg.cholesky(covariance) @ [np.cos(turn), np.sin(turn)]
    for mass, style in ((0.5, "-"), (0.95, "--")):
        ellipse = centre[:, None] + np.sqrt(-2 * np.log(1 - mass)) * outline
        panel.plot(*ellipse, linestyle=style, color=_BLUE, linewidth=1)
    panel.plot(*centre, "+", color=_BLUE)
    x0, x1, y0, y1 = window
    panel.set(xlim=(x0, x1), ylim=(y0, y1))
    aspect = (y1 - y0) / (x1 - x0)
    panel.set_box_aspect(aspect if 0.2 < aspect < 5 else 1)
    panel.spines[:].set_visible(True)
