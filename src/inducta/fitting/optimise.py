"""A bounded quasi-Newton method that steps many small problems at once.

Every round asks for one batch of values: each unfinished problem's trial point and its forward
differences. A step minimises a damped BFGS model (Nocedal & Wright 2006, section 18.3) within the bounds
and a trust region. No problem's path depends on the others.
"""

from collections.abc import Callable

import numpy as np

# The search runs on z = logit of the unit interval widened by MARGIN at each end. That is logarithmic
# near a bound, where rates and lapses matter by their ratio, yet reaches the bound at z = ±LIMIT.
MARGIN = 0.02
LIMIT = float(np.log1p(1 / MARGIN))
DIFFERENCE = 1e-6
TOLERANCE = 1e-6  # in nats
MAX_ROUNDS = 300

Objective = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _to_unit(z: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.clip(np.tanh(z / 2) * (1 + 2 * MARGIN) * (1 + 1e-15), -1, 1)


def _from_unit(unit: np.ndarray) -> np.ndarray:
    return np.where(unit % 1 == 0, (2 * unit - 1) * LIMIT, np.log((unit + MARGIN) / (1 + MARGIN - unit)))


def to_bounds(uniform: np.ndarray) -> np.ndarray:
    """Uniform points of the cube made uniform on the search's own scale, with a fifth of them on a bound."""
    return _to_unit((2 * uniform - 1) * 1.25 * LIMIT)


def maximise(objective: Objective, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Climb from each row of `starts` to a local maximum in the unit cube.

    Parameters
    ----------
    objective
        Given problems' indices, ascending, and points of shape (problems, k, dimensions), returns their
        values, of shape (problems, k). A value may be minus infinity.

    Returns
    -------
    The points reached, their values, and whether each search converged.
    """
    count, size = starts.shape
    live = np.arange(count)
    z = _from_unit(starts)
    cost, slope = _probe(objective, live, z)
    reached, costs, converged = z.copy(), cost.copy(), np.ones(count, dtype=bool)
    curvature = np.eye(size) * np.maximum(np.abs(slope), 1.0)[:, None, :]
    radius = np.ones(count)
    gain = np.where(np.isfinite(cost), np.inf, 0.0)
    for _ in range(MAX_ROUNDS if size else 0):
        step, promised = _step(z, slope, curvature, radius)
        going = (np.maximum(promised, gain / 10_000) > TOLERANCE) & (promised > 0) & (radius > 1e-9)
        if not going.all():
            reached[live], costs[live] = z, cost
            live, z, cost, slope, curvature, radius, step, promised = (
                array[going] for array in (live, z, cost, slope, curvature, radius, step, promised)
            )
            if not len(live):
                break
        trial = np.clip(z + step, -LIMIT, LIMIT)
        trial_cost, trial_slope = _probe(objective, live, trial)
        gain = cost - trial_cost
        better = gain > 0
        informative = gain > -10 * promised  # a wild overshoot says little about the curvature here
        curvature = _update(curvature, step, trial_slope - slope, informative)
        length = np.abs(step).max(axis=1)
        grown = np.where(gain > 0.5 * promised, np.clip(2.5 * length, radius, 4.0), radius)
        radius = np.where(gain > 0.1 * promised, grown, length * np.where(informative, 0.5, 0.2))
        z = np.where(better[:, None], trial, z)
        slope = np.where(better[:, None], trial_slope, slope)
        cost = np.where(better, trial_cost, cost)
        gain = np.maximum(gain, 0.0)
    else:
        reached[live], costs[live], converged[live] = z, cost, not size
    return _to_unit(reached), -costs, converged


def _probe(objective: Objective, problems: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Minus the objective, and its gradient by differences that point into the cube."""
    size = z.shape[1]
    difference = np.where(z > 0, -DIFFERENCE, DIFFERENCE)
    points = np.where(
        np.eye(size + 1, size, -1, dtype=bool), _to_unit(z + difference)[:, None], _to_unit(z)[:, None]
    )
    values = objective(problems, points)
    with np.errstate(invalid="ignore"):
        slope = (values[:, :1] - values[:, 1:]) / difference
    return -values[:, 0], np.where(np.isfinite(slope), slope, 0.0)


def _times(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    return np.einsum("nij,nj->ni", matrix, vector)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ni,ni->n", a, b)


def _step(
    z: np.ndarray, slope: np.ndarray, curvature: np.ndarray, radius: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A step that lowers the quadratic model within the bounds and the trust region, and by how much.

    It heads for the model's minimum; a coordinate that meets a wall stays there while the rest go on.
    """
    low, high = np.maximum(-LIMIT - z, -radius[:, None]), np.minimum(LIMIT - z, radius[:, None])
    free = ~(((low >= 0) & (slope > 0)) | ((high <= 0) & (slope < 0)))
    identity = np.eye(z.shape[1])
    step = np.zeros_like(z)
    rows = np.arange(len(z))
    for _ in range(z.shape[1]):
        loose, matrix, so_far = free[rows], curvature[rows], step[rows]
        downhill = -(slope[rows] + _times(matrix, so_far)) * loose
        matrix = matrix * (loose[:, :, None] & loose[:, None, :]) * (1 + 1e-10 * identity)
        move = np.linalg.solve(matrix + identity * (1e-12 + ~loose[:, None, :]), downhill[..., None])[..., 0]
        room = np.where(move > 0, high[rows], low[rows]) - so_far
        reach = np.divide(room, move, out=np.full_like(move, np.inf), where=move != 0)
        fraction = np.minimum(reach.min(axis=1, keepdims=True), 1.0)
        step[rows] = so_far + fraction * move
        free[rows] = loose & (reach > fraction)
        rows = rows[fraction[:, 0] < 1]
        if not len(rows):
            break
    step = np.where(free | (step == 0), step, np.where(step > 0, high, low))  # exactly onto the walls
    return step, -_dot(step, slope + 0.5 * _times(curvature, step))


def _update(curvature: np.ndarray, step: np.ndarray, change: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Powell's damped BFGS update, which keeps the model convex."""
    expected = _times(curvature, step)
    modelled, seen = np.maximum(_dot(step, expected), 1e-100), _dot(step, change)
    share = 0.8 * modelled / np.maximum(modelled - seen, 0.8 * modelled)
    change = expected + share[:, None] * (change - expected)
    added = change * np.sqrt(wanted / np.maximum(seen, 0.2 * modelled))[:, None]
    removed = expected * np.sqrt(wanted / modelled)[:, None]
    return curvature + added[:, :, None] * added[:, None, :] - removed[:, :, None] * removed[:, None, :]
