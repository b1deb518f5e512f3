"""Pictures of the magnet."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from inducta.report import COLOURS, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from inducta.perception.magnet import Magnet

_MARKED = 60  # stimuli drawn one by one


def plot_line(magnet: Magnet, stimuli: ArrayLike | None = None) -> Figure:
    """Identification, warping, displacement, and where some stimuli are heard."""
    low, high = _extent(magnet, 1.0)[0]
    marked = np.linspace(low, high, 17) if stimuli is None else _few(np.unique(np.asarray(stimuli, float)))
    x = np.linspace(min(low, marked.min()), max(high, marked.max()), 400)
    figure, ((named, warped), (joined, moved)) = new_figure(2, 2, (9, 5.6), sharex=True)
    lines = named.plot(x, magnet.identify(x))
    if len(lines) <= len(COLOURS):
        named.legend(lines, magnet.names, title="Category", frameon=False, fontsize=9)
    named.set_ylabel("P(category | stimulus)")
    for panel, values, level, label in (
        (warped, magnet.warping(x), 1, "Warping"),
        (moved, magnet.displacement(x), 0, "Percept − stimulus"),
    ):
        panel.axhline(level, color="0.7", linewidth=0.8)
        panel.plot(x, values, color="black")
        panel.set_ylabel(label)
    joined.plot([marked, magnet.percept(marked)], [1, 0], "o-", color="0.3", markersize=3, linewidth=0.8)
    joined.scatter(magnet.means, [-0.1] * len(lines), c=[line.get_color() for line in lines], marker="^")
    joined.set_yticks([0, 1], ["Percept", "Stimulus"])
    for panel in (joined, moved):
        panel.set_xlabel(magnet.dimensions[0])
    return figure


def plot_plane(magnet: Magnet, stimuli: np.ndarray | None = None) -> Figure:
    """The categories with the regions that they win, and a regular grid as it is perceived."""
    extent = _extent(magnet, 2.2)
    x, y = (np.linspace(low, high, 161) for low, high in extent)
    grid = np.stack(np.meshgrid(x, y), axis=-1)
    figure, (plain, warped) = new_figure(1, 2, (9.5, 4.6), sharex=True, sharey=True)
    colours = [COLOURS[place % (len(COLOURS) - 1)] for place in range(len(magnet.names))]
    weights = magnet.identify(grid)
    if len(colours) > 1:
        second, first = np.moveaxis(np.sort(weights, axis=-1)[..., -2:], -1, 0)
        for place in np.unique(weights.argmax(axis=-1)):
            own = weights[..., place]
            plain.contour(
                x, y, own - np.where(own == first, second, first), [0], colors="0.75", linewidths=0.6
            )
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 80)) * np.sqrt(2 * np.log(2))  # holds half of the mass
    for mean, covariance, colour in zip(magnet.means, magnet.variances, colours, strict=True):
        sizes, axes = np.linalg.eigh(covariance)
        outline = mean[:, None] + axes * np.sqrt(np.abs(sizes)) @ [circle.real, circle.imag]
        plain.plot(*outline, color=colour, linewidth=1.2)
    shade = np.log2(np.maximum(magnet.warping(grid), 1e-6))
    limit = max(np.abs(np.percentile(shade, [1, 99])).max(), 0.01)
    image = warped.imshow(
        shade,
        "RdBu_r",
        extent=extent.ravel(),
        origin="lower",
        aspect="auto",
        vmin=-limit,
        vmax=limit,
        alpha=0.75,
    )
    figure.colorbar(image, ax=warped, label="log₂ warping (blue shrinks, red stretches)")
    heard = magnet.percept(grid)
    for lines in (heard[::5], heard[:, ::5].swapaxes(0, 1)):
        broken = np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        warped.plot(*broken.reshape(-1, 2).T, color="0.2", linewidth=0.4)
    if stimuli is not None:
        points = _few(stimuli)
        plain.plot(*points.T, ".", color="black")
        plain.quiver(
            *points.T, *magnet.displacement(points).T, angles="xy", scale_units="xy", scale=1, width=0.004
        )
    for panel, title in ((plain, "Categories and boundaries"), (warped, "A regular grid, as perceived")):
        _name_categories(panel, magnet, colours)
        panel.set(title=title, xlabel=magnet.dimensions[0])
    plain.set_ylabel(magnet.dimensions[1])
    return figure


def plot_matrices(matrices: dict[str, pd.DataFrame], label: str, columns: int = 2) -> Figure:
    """Titled matrices of probabilities, on one scale; their axes are named as the frames' are."""
    rows = -(-len(matrices) // columns)
    figure, axes = new_figure(rows, columns, (4.3 * columns, 3.6 * rows), squeeze=False)
    for panel, (title, matrix) in zip(axes.flat, matrices.items(), strict=True):
        image = panel.imshow(matrix, "Greys", vmin=0, vmax=1)
        panel.set(title=title, xlabel=matrix.columns.name, ylabel=matrix.index.name)
        if len(matrix) <= 40:
            panel.set_xticks(range(matrix.shape[1]), matrix.columns, fontsize=8)
            panel.set_yticks(range(len(matrix)), matrix.index, fontsize=8)
        figure.colorbar(image, ax=panel, label=label, shrink=0.8)
    return figure


def _name_categories(panel: Axes, magnet: Magnet, colours: list[str]) -> None:
    box = {"facecolor": "white", "alpha": 0.8, "edgecolor": "none", "pad": 1}
    for name, mean, colour in zip(magnet.names[:_MARKED], magnet.means, colours, strict=False):
        panel.text(
            mean[0],
            mean[1],
            name,
            color=colour,
            ha="center",
            va="center",
            weight="bold",
            fontsize=9,
            bbox=box,
        )


def _extent(magnet: Magnet, spreads: float) -> np.ndarray:
    """For each dimension, the range that holds every category's mean, give or take so many spreads."""
    reach = spreads * np.sqrt((magnet.variances + magnet.noise).diagonal(axis1=1, axis2=2))
    return np.column_stack([(magnet.means - reach).min(axis=0), (magnet.means + reach).max(axis=0)])


def _few(stimuli: np.ndarray) -> np.ndarray:
    return stimuli[:: -(-len(stimuli) // _MARKED)]
