"""The spatial Bayes factor, by importance sampling from an adaptive mixture of Student t distributions.

The mixture starts with a component on each mode and a few as broad as the prior. It is refitted to its own
weighted draws (Cappé, Douc, Guillin, Marin & Robert 2008), and gains components where the weights are largest
(Raftery & Bao 2010). The estimate comes only from draws made after the last refit.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import lgamma

import numpy as np

from inducta.coincidences.cluster import Array, ClusterModel
from inducta.coincidences.modes import Modes

TARGET_ERROR = 0.009

_FREEDOM = 4  # `Mixture.kernels` multiplies out the power (4 + 6) / 2
_LOG_T_CONSTANT = lgamma(_FREEDOM / 2 + 3) - lgamma(_FREEDOM / 2) - 3 * np.log(_FREEDOM * np.pi)
_PRIOR_CENTRE = np.array([0, 0, 0, 1.85, 0, 1.55])
_PRIOR_SCALE = np.array([0.6, 2.7, 2.7, 0.6, 0.85, 0.6])
_LOOSER, _VAGUER = np.array([[1, 1, 1, 0.7, 0.7, 0.7], [1.3, 2.5, 2.5, 1, 1, 1]])
_DEFENSIVE_SHARE = 0.15
_FIRST_BATCH, _LARGEST_BATCH, _ROUNDS = 1000, 16_000, 12
_FEWEST_DRAWS, _DRAWS_IN_CACHE = 4000, 1000
_NEW_COMPONENTS = 4
_PSEUDO_DRAWS = 25  # how strongly a refitted component holds to its old shape
_ROWS, _COLUMNS = np.triu_indices(7)


@dataclass(frozen=True)
class Mixture:
    """Student t components: their weights, centres (rows) and scale matrices."""

    weights: Array
    centres: Array
    scales: Array

    def blend(self, other: "Mixture", share: float) -> "Mixture":
        return Mixture(
            np.concatenate([self.weights * (1 - share), other.weights * share]),
            np.concatenate([self.centres, other.centres]),
            np.concatenate([self.scales, other.scales]),
        )

    @cached_property
    def roots(self) -> np.ndarray:
        return np.linalg.cholesky(self.scales)

    @cached_property
    def heights(self) -> Array:
        """Each component's density at its centre."""
        return np.exp(_LOG_T_CONSTANT) / self.roots.diagonal(0, 1, 2).prod(axis=1)

    @cached_property
    def _forms(self) -> Array:
        """The coefficients of 1 + distance² / freedom in the monomials of `_products`."""
        whiten = np.linalg.inv(self.roots)
        affine = np.concatenate([-whiten @ self.centres[..., None], whiten], axis=2)
        forms = (affine.mT @ affine)[:, _ROWS, _COLUMNS] * np.where(_ROWS == _COLUMNS, 1, 2) / _FREEDOM
        forms[:, 0] += 1
        return forms

    def kernels(self, products: Array) -> tuple[Array, Array]:
        """Each component's (row's) density at each draw over its height, and the fifth root of that."""
        nearness = 1 / (self._forms @ products).astype(np.float32)
        kernels = nearness * nearness
        kernels *= kernels
        kernels *= nearness
        return kernels, nearness


@dataclass(frozen=True)
class Batch:
    """Draws (columns), their log importance weights, and how many came from each component in turn."""

    states: Array
    log_weights: Array
    counts: Array


def _products(states: Array) -> Array:
    """The 28 monomials of degree at most 2, in which distances and moments are both linear."""
    padded = np.vstack([np.ones(states.shape[1]), states])
    return np.concatenate([padded[row] * padded[row:] for row in range(7)])


def _draw(model: ClusterModel, mixture: Mixture, size: int, rng: np.random.Generator) -> Batch:
    """About `size` draws, stratified: each component gives its share, and at least two."""
    counts = np.maximum(np.rint(mixture.weights * size), 2).astype(int)
    total = counts.sum()
    noise = rng.standard_normal((6, total)) * np.sqrt(_FREEDOM / rng.chisquare(_FREEDOM, total))
    blocks = zip(mixture.roots, np.cumsum(counts), counts, strict=True)
    states = np.hstack([root @ noise[:, end - count : end] for root, end, count in blocks])
    states += np.repeat(mixture.centres.T, counts, axis=1)
    heights = (counts / total * mixture.heights).astype(np.float32)
    pieces = np.array_split(states, 1 + total // _DRAWS_IN_CACHE, axis=1)
    proposal = np.concatenate([heights @ mixture.kernels(_products(piece))[0] for piece in pieces]) + 1e-37
    return Batch(states, model.log_density(states) - np.log(proposal), counts)


def _joined(batches: list[Batch]) -> Batch:
    return Batch(
        np.hstack([batch.states for batch in batches]),
        np.hstack([batch.log_weights for batch in batches]),
        np.hstack([batch.counts for batch in batches]),
    )


def _estimate(batches: list[Batch]) -> tuple[float, float]:
    """The log of the mean weight, and its standard error from the variance within each stratum."""
    log_weights = np.concatenate([batch.log_weights for batch in batches])
    counts = np.concatenate([batch.counts for batch in batches])
    weights = np.exp(log_weights - log_weights.max())
    sums, squares = np.add.reduceat([weights, weights**2], np.cumsum(counts) - counts, axis=1)
    variance = ((squares * counts - sums**2) / (counts - 1)).sum()
    return float(log_weights.max() + np.log(weights.mean())), float(np.sqrt(variance) / weights.sum())


def _refit(mixture: Mixture, batch: Batch) -> Mixture:
    """Add components at the heaviest draws, then take weighted EM steps."""
    weights = np.exp(batch.log_weights - batch.log_weights.max())
    order = np.argsort(-weights)
    heaviest = order[:_NEW_COMPONENTS]
    # Capping the largest weights keeps a few draws from taking over the fit.
    weights = np.minimum(weights, weights[order[_NEW_COMPONENTS]]) + 1e-100
    weights /= weights.sum()
    weighty = weights > 0.02 / len(weights)
    products, weights = _products(batch.states[:, weighty]), weights[weighty]
    nearest = (
        mixture.kernels(_products(batch.states[:, heaviest]))[0].T * mixture.weights * mixture.heights
    ).argmax(axis=1)
    even = np.full(_NEW_COMPONENTS, 1 / _NEW_COMPONENTS)
    start = mixture.blend(Mixture(even, batch.states.T[heaviest], 0.7 * mixture.scales[nearest]), 0.1)
    anchors = np.concatenate([np.ones((len(start.weights), 1)), start.centres], axis=1)
    old_moments = anchors[:, :, None] * anchors[:, None]
    old_moments[:, 1:, 1:] += start.scales
    fitted = start
    for _ in range(2):
        kernels, nearness = fitted.kernels(products)
        parts = kernels * (fitted.weights * fitted.heights)[:, None]
        parts *= weights / (parts.sum(axis=0) + 1e-200)
        shares = parts.sum(axis=1) + 1e-100
        effective = shares / (parts @ weights / shares + 1e-100)
        trust = (effective / (effective + _PSEUDO_DRAWS))[:, None, None]
        moments = np.empty_like(old_moments)
        moments[:, _ROWS, _COLUMNS] = moments[:, _COLUMNS, _ROWS] = (parts * nearness) @ products.T
        moments = trust * moments / (moments[:, :1, :1] + 1e-200) + (1 - trust) * old_moments
        centres = moments[:, 0, 1:]
        fitted = Mixture(shares, centres, moments[:, 1:, 1:] - centres[:, :, None] * centres[:, None])
    weights = 0.9 * fitted.weights + 0.1 * start.weights
    return Mixture(weights, fitted.centres, fitted.scales)


def _broad(n: int) -> Mixture:
    """Roughly the prior: with a share near 1/n in each quarter of the window, near 1/√n, and of any size."""
    centres, sds = np.tile(_PRIOR_CENTRE, (6, 1)), np.tile(_PRIOR_SCALE, (6, 1))
    angles = 2 * np.arcsin(np.sqrt([1 / (n + 2)] * 4 + [0.5 / np.sqrt(n + 1)]))
    centres[:5, 0], sds[:5, 0] = angles - np.pi / 2, angles / 2
    centres[:4, 1:3], sds[:4, 1:3] = list(product((-2.5, 2.5), repeat=2)), 1.5
    return Mixture(np.array([0.16] * 4 + [0.3, 0.06]), centres, sds[:, None] ** 2 * np.eye(6))


def _first_mixtures(n: int, modes: Modes) -> tuple[Mixture, Mixture]:
    """The mixture that adapts, and the defensive one that stays as it is and keeps the weights in check."""
    masses = np.exp(modes.log_masses - modes.log_masses[0])
    # Clusters too faint to be modes bring a Bayes factor of the order of 1/√n.
    faint = np.exp(min(-np.log(n) / 2 - modes.log_masses[0], 50))
    share = faint / (faint + masses.sum())
    peaks = Mixture(np.sqrt(masses) / np.sqrt(masses).sum(), modes.states, modes.covariances)
    major = max(1, np.count_nonzero(masses > 0.05 * max(1, faint)))
    wide = Mixture(masses[:major] / masses[:major].sum(), peaks.centres[:major], 2 * peaks.scales[:major])
    # A looser cluster has a less certain centre: a funnel, which the curvature at the mode does not show.
    loose = Mixture(wide.weights, wide.centres * _LOOSER, peaks.scales[:major] * _VAGUER * _VAGUER[:, None])
    adaptive, broad = peaks.blend(loose, 0.2), _broad(n)
    if share > 1e-4:
        adaptive = adaptive.blend(broad, min(share, 0.7))
    return adaptive, wide.blend(loose, 0.5).blend(broad, max(share, 0.2))


def integrate(model: ClusterModel, modes: Modes, rng: np.random.Generator) -> tuple[float, float]:
    """The log Bayes factor and its standard error, which is at most `TARGET_ERROR` unless rounds run out."""
    adaptive, defensive = _first_mixtures(len(model.points), modes)
    size = _FIRST_BATCH + 20 * len(modes.states)
    batch = _draw(model, adaptive.blend(defensive, _DEFENSIVE_SHARE), size, rng)
    for _ in range(_ROUNDS):
        adaptive = _refit(adaptive, batch)
        proposal = adaptive.blend(defensive, _DEFENSIVE_SHARE)
        size = min(2 * size, _LARGEST_BATCH)
        batches = [_draw(model, proposal, size, rng)]
        # Go on with this proposal as long as that looks cheaper than improving it.
        while True:
            estimate, error = _estimate(batches)
            drawn = sum(len(batch.log_weights) for batch in batches)
            needed = drawn * (error / TARGET_ERROR) ** 2
            if max(needed, _FEWEST_DRAWS) <= drawn:
                return estimate, error
            if needed > 8 * size:
                break
            more = np.clip(max(1.05 * needed, _FEWEST_DRAWS) - drawn, _FIRST_BATCH, size)
            batches.append(_draw(model, proposal, int(more), rng))
        batch = _joined(batches)
    return estimate, error
