"""Coincidences in space."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from inducta import progress
from inducta.coincidences.cluster import HALF, Array, ClusterModel, from_state
from inducta.coincidences.modes import find_modes
from inducta.coincidences.sampler import TARGET_ERROR, integrate
from inducta.coincidences.verdicts import Coincidence, check_prior_odds
from inducta.errors import InputError
from inducta.files import PathLike
from inducta.tables import Table, read_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_POINTS = 50_000

# Places are rounded to a ten-millionth of the window, so that other units give the very same numbers.
_GRAIN = 2.0**-20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SpaceCoincidence(Coincidence):
    """The result of `space`. The cluster is the posterior's most massive mode, in the data's own units.

    Attributes
    ----------
    monte_carlo_error
        The standard error of `log_bayes_factor`.
    share, centre, covariance
        The cluster's share of the points, and its Gaussian before any truncation.
    points
        `x`, `y` and `p_cluster`, the probability that the point belongs to that cluster.
    """

    monte_carlo_error: float
    truncated: bool
    window: tuple[float, ...]
    share: float
    centre: Array
    covariance: Array
    points: pd.DataFrame

    @property
    def regularity(self) -> str:
        sds = np.sqrt(self.covariance.diagonal())
        decimals = np.maximum(2 - np.floor(np.log10(sds)), 0).astype(int)
        x, y = (f"{value:.{places}f}" for value, places in zip(self.centre, decimals, strict=True))
        spread = f"SDs {sds[0]:.3g} and {sds[1]:.3g}"
        return f"a cluster of {self.share:.1%} of the points at ({x}, {y}), with {spread}"

    def to_dict(self) -> dict[str, Any]:
        cluster = {
            "share": self.share,
            "centre": self.centre.tolist(),
            "covariance": self.covariance.tolist(),
        }
        settings = {"truncated": self.truncated, "window": self.window}
        return (
            super().to_dict() | {"monte_carlo_error": self.monte_carlo_error, "cluster": cluster} | settings
        )

    def _rows(self) -> dict[str, str]:
        rows = super()._rows()
        rows["Log Bayes factor"] += f" (Monte Carlo error {self.monte_carlo_error:.3f})"
        return rows

    def plot(self) -> Figure:
        from inducta.coincidences.plots import plot_space

        title = f"Log Bayes factor {self.log_bayes_factor:.2f} ± {self.monte_carlo_error:.2f}: {self.verdict}"
        return plot_space(self.points, self.centre, self.covariance, self.window, title)


def space(
    points: PathLike | pd.DataFrame | ArrayLike,
    window: Sequence[float],
    *,
    x: str = "x",
    y: str = "y",
    truncated: bool = True,
    prior_odds: float = 1.0,
    seed: int = 0,
    jobs: int | None = None,
    encoding: str | None = None,
) -> SpaceCoincidence:
    """Weigh points: uniform in the window, or with a share of them in one Gaussian cluster?

    Each axis is rescaled so that the window is [-5, 5]². `inducta.coincidences.cluster` states the model.

    Parameters
    ----------
    points
        A file or frame with the columns named by `x` and `y`, or an array with two columns.
    window
        (x0, x1, y0, y1): where points could have been seen, chosen without looking at where they fell.
    truncated
        Whether the Gaussian is normalised within the window. If not, a cluster near an edge loses mass.
    prior_odds
        The odds of a cluster against chance, before the data.
    seed, jobs
        The sampler's seed, and how many cores it may use.
    encoding
        That of text files, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    SpaceCoincidence
        With `log_bayes_factor` and its `monte_carlo_error`, `verdict`, `plot()` and the best cluster.

    References
    ----------
    Griffiths & Tenenbaum (2007). From mere coincidences to meaningful discoveries. Cognition 103, 180-226.

    Examples
    --------
    >>> hits = [(3, 3), (3.5, 2.5), (2.5, 3.2), (3.1, 3.8), (-4, 1), (0, -3)]
    >>> space(hits, window=(-5, 5, -5, 5)).centre.round()
    array([3., 3.])
    """
    check_prior_odds(prior_odds)
    low, high = _corners(window)
    table, places = _places(points, x, y, encoding)
    sides = high - low
    standard = np.rint(((places - low) / sides - 0.5) * (2 * HALF / _GRAIN)) * _GRAIN
    outside = (np.abs(standard) > HALF).any(axis=1)
    if outside.any():
        first = places[outside.argmax()]
        raise table.error(
            table.frame.index[outside.argmax()],
            f"The point ({first[0]:.10g}, {first[1]:.10g}) is outside the window, in which "
            f"x is {low[0]:.10g} to {high[0]:.10g} and y is {low[1]:.10g} to {high[1]:.10g}. "
            f"Points outside: {outside.sum()}.",
        )
    order = np.lexsort(standard.T)
    model = ClusterModel(standard[order], truncated, jobs)
    with progress.bar("Weighing clusters"):
        modes = find_modes(model)
        evidence, error = integrate(model, modes, np.random.default_rng(seed))
    share, centre, covariance = from_state(modes.states[0])
    _, best_slopes = model.terms(modes.states[:1].T)
    membership = np.empty(len(places))
    membership[order] = model.memberships(best_slopes)[0]
    unit = sides / (2 * HALF)
    unsettled = ["The sampler did not settle; compare a few seeds."] if error > TARGET_ERROR else []
    return SpaceCoincidence(
        log_bayes_factor=evidence,
        prior_odds=prior_odds,
        n=len(places),
        notes=(*table.notes, *unsettled),
        monte_carlo_error=error,
        truncated=truncated,
        window=tuple(np.c_[low, high].ravel().tolist()),
        share=share,
        centre=low + (centre + HALF) * unit,
        covariance=covariance * unit * unit[:, None],
        points=pd.DataFrame({"x": places[:, 0], "y": places[:, 1], "p_cluster": membership}),
    )


def _corners(window: Sequence[float]) -> tuple[Array, Array]:
    bounds = np.asarray(window, dtype=float).ravel()
    if len(bounds) != 4 or not (np.abs(bounds) < 1e100).all() or (np.diff(bounds)[::2] < 1e-100).any():
        raise InputError(
            f"The window must be four finite numbers X0 X1 Y0 Y1, with X0 < X1 and Y0 < Y1; got {window}."
        )
    return bounds[::2], bounds[1::2]


def _places(source: Any, x: str, y: str, encoding: str | None) -> tuple[Table, Array]:
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        source = pd.DataFrame(source) if len(source) else pd.DataFrame(columns=[x, y])
        if source.shape[1] != 2:
            raise InputError(f"The points need two columns, x and y; they have {source.shape[1]}.")
        source.columns = [x, y]
    table = read_table(source, expect=(x, y), encoding=encoding)
    if not 0 < len(table.frame) <= MAX_POINTS:
        raise table.error(None, f"There are {len(table.frame):,} points; there can be 1 to {MAX_POINTS:,}.")
    return table, np.c_[table.numbers(x), table.numbers(y)]
