"""Clustering sub-strokes into primitives: a mixture of Gaussians, fitted by EM."""

import numpy as np

from inducta import progress
from inducta.characters.model.library import gaussian_weights, quadratic_terms

_ROUNDS = 30
_MOST_PRIMITIVES = 300
_MEMBERS = 120  # sub-strokes for each primitive, on average, where there are too few for the most
_FLOOR = 0.5  # square pixels added to each variance: a mouse reports whole pixels
_BORROWED = 4.0  # each covariance is shrunk towards the average one, by this many observations
_BATCH = 4096


def cluster(shapes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The means, covariances and frequencies of the primitives behind `shapes`, (n, 8)."""
    count = int(np.clip(len(shapes) // _MEMBERS, 1, _MOST_PRIMITIVES))
    means = shapes[rng.choice(len(shapes), count, replace=False)]
    covariances, frequencies = np.tile(25 * np.eye(8), (count, 1, 1)), np.full(count, 1 / count)
    terms = quadratic_terms(shapes)
    with progress.bar("Learning primitives", _ROUNDS) as advance:
        for _ in range(_ROUNDS):
            weights = gaussian_weights(means, covariances)
            weights[0] += np.log(frequencies)
            sums = np.zeros((len(means), terms.shape[1]))
            for first in range(0, len(terms), _BATCH):
                scores = terms[first : first + _BATCH] @ weights
                shares = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -40), dtype=np.float32)
                sums += shares.T @ (terms[first : first + _BATCH] / shares.sum(axis=1, keepdims=True))
            means, covariances, frequencies = _estimate(sums[sums[:, 0] >= min(5, sums[:, 0].max())])
            advance(1)
    return means, covariances, frequencies


def _estimate(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The M step, from each primitive's weighted sums of `quadratic_terms`."""
    moments = np.zeros((len(sums), 9, 9))
    rows, columns = np.triu_indices(9)
    moments[:, rows, columns] = moments[:, columns, rows] = sums
    members = moments[:, :1, :1]
    means = moments[:, 0, 1:] / members[:, 0]
    scatter = moments[:, 1:, 1:] - members * means[:, :, None] * means[:, None]
    typical = np.median(np.trace(scatter / members, axis1=1, axis2=2)) / 8 * np.eye(8)
    covariances = (scatter + _BORROWED * typical) / (members + _BORROWED) + _FLOOR * np.eye(8)
    return means, covariances, members.ravel() / members.sum()
