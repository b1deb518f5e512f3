"""Finding every cluster that could matter: from the peaks of a scan, a few EM steps, then Newton's method.

Nothing here is random, so no seed can miss a cluster that another finds.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from inducta.coincidences.cluster import AREA, HALF, Array, ClusterModel, to_states
from inducta.coincidences.scan import scan

_EM_STEPS, _NEWTON_STEPS = 8, 80
_STEP_LENGTHS = np.array([0, 0.003, 0.03, 0.15, 0.5, 1, 2])
# A mode this many log units below the best adds nothing to the Bayes factor.
_IRRELEVANT = 15.0

_AXES = np.eye(6)
_FIRST, _SECOND = np.array(list(combinations(range(6), 2))).T
_ARMS = np.vstack([_AXES, _AXES[_FIRST] + _AXES[_SECOND]])
_STENCIL = np.vstack([np.zeros(6), _ARMS, -_ARMS])


@dataclass(frozen=True)
class Modes:
    """Local maxima (rows of `states`) with their Laplace approximations, the most massive first."""

    states: Array
    covariances: Array
    log_masses: Array


def find_modes(model: ClusterModel) -> Modes:
    return climb(model, _expectation_maximisation(model, scan(model.points)))


def _expectation_maximisation(model: ClusterModel, candidates: Array) -> Array:
    """The states (rows) that EM reaches under the untruncated model, which has closed-form steps."""
    n = len(model.points)
    share, x, y, xx, xy, yy = candidates
    for _ in range(_EM_STEPS):
        determinant = xx * yy - xy**2
        a, b, c = yy / determinant, -xy / determinant, xx / determinant
        along_x, along_y = a * x + b * y, b * x + c * y
        height = np.log(share / (1 - share) * (AREA / (2 * np.pi)) / np.sqrt(determinant))
        slopes = np.array([height - (along_x * x + along_y * y) / 2, along_x, along_y, a / -2, -b, c / -2])
        members, sx, sy, sxx, sxy, syy = model.features @ model.memberships(slopes).T
        share, x, y = (members + 0.5) / (n + 1), sx / members, sy / members
        xx, xy, yy = np.array([1 + sxx - sx * x, sxy - sx * y, 1 + syy - sy * y]) / (members + 3)
    states = to_states(share, np.array([x, y]), xx, xy, yy).T
    # Complete data would pin a state down about this well; nearer starts than that are one.
    sharpness = np.ones_like(states)
    sharpness[:, 1:3] = 1 / np.sqrt([xx, yy]).T
    sharpness[:, 3:] = 1 / np.sqrt(1 / xx + 1 / yy)[:, None]
    sharpness *= np.sqrt(members + 1)[:, None]
    return states[_distinct(states, sharpness[:, :, None] ** 2 * _AXES)]


def _distinct(states: Array, precisions: Array) -> NDArray[np.bool]:
    """Which states are more than one standard deviation from all before them."""
    gaps = states - states[:, None]
    near = ((gaps @ precisions) * gaps).sum(axis=2) < 1
    return ~np.triu(near, 1).any(axis=0)


def _from_angles(states: Array) -> tuple[Array, Array]:
    """States (as columns) from rows whose centre is 5 (sin v, sin w), and the log Jacobian of that change.

    The climb is in these angles, in which a cluster against an edge still has a smooth peak.
    """
    columns = states.reshape(-1, 6).T.copy()
    slope = HALF * np.cos(np.minimum(np.abs(columns[1:3]), np.pi / 2))
    columns[1:3] = HALF * np.sin(columns[1:3])
    return columns, np.log(slope.prod(axis=0))


def _derivatives(model: ClusterModel, states: Array) -> tuple[Array, Array]:
    """The gradient and Hessian of the log density at each state.

    The sums over points are exact. Finite differences are taken only of the base and the slopes, whose cost
    does not grow with the number of points.
    """
    steps = 1e-3 * np.abs(states)
    steps[:, :3] = np.minimum(1e-3, 0.03 * (np.pi / 2 - np.abs(states[:, :3])))
    steps[:, 4] = 1e-3 * np.hypot(states[:, 4], states[:, 5])
    nearby, log_jacobian = _from_angles(states[:, None] + _STENCIL * steps[:, None])
    base, slopes = model.terms(nearby)
    base, slopes = (base + log_jacobian).reshape(len(states), -1), slopes.T.reshape(len(states), -1, 6)
    inside = model.memberships(slopes[:, 0].T)
    totals = inside @ model.features.T
    change = base - base[:, :1] + ((slopes - slopes[:, :1]) @ totals[:, :, None])[..., 0]
    ahead, behind = np.split(change[:, 1:], 2, axis=1)
    bend = ahead + behind
    hessian = bend[:, :6, None] * _AXES
    mixed = (bend[:, 6:] - bend[:, _FIRST] - bend[:, _SECOND]) / 2
    hessian[:, _FIRST, _SECOND] = hessian[:, _SECOND, _FIRST] = mixed
    jacobian = (slopes[:, 1:7] - slopes[:, 1 + len(_ARMS) : 7 + len(_ARMS)]) / 2
    products = (model.features[:, None] * model.features).reshape(36, -1)
    doubt = ((inside * (1 - inside)) @ products.T).reshape(-1, 6, 6)
    hessian += jacobian @ doubt @ jacobian.mT
    return (ahead - behind)[:, :6] / (2 * steps), hessian / (steps[:, None] * steps[:, :, None])


def climb(model: ClusterModel, starts: Array) -> Modes:
    """The distinct modes that Newton's method reaches from `starts` (rows), less the irrelevant ones."""
    states, heights = starts.copy(), np.empty(len(starts))
    states[:, 1:3] = np.arcsin(np.clip(states[:, 1:3] / HALF, -0.999, 0.999))
    precisions = np.empty((len(starts), 6, 6))
    active = np.arange(len(starts))
    for _ in range(_NEWTON_STEPS):
        gradient, hessian = _derivatives(model, states[active])
        curvatures, axes = np.linalg.eigh(-hessian)
        # Taking absolute values turns a saddle's step uphill; the floor is about the prior's curvature.
        precisions[active] = (axes * np.maximum(np.abs(curvatures), 1)[:, None]) @ axes.mT
        step = np.linalg.solve(precisions[active], gradient[..., None])[..., 0]
        tried = states[active, None] + _STEP_LENGTHS[:, None] * step[:, None]
        columns, log_jacobian = _from_angles(tried)
        values = (model.log_density(columns) + log_jacobian).reshape(len(active), -1)
        states[active] = tried[np.arange(len(active)), values.argmax(axis=1)]
        heights[active] = values.max(axis=1)
        gain, promise = heights[active] - values[:, 0], (step * gradient).sum(axis=1)
        hopeful = heights[active] + 30 * promise > heights.max() - 2 * _IRRELEVANT
        active = active[hopeful & (promise > 0.5) & (gain > 0.01)]
        if not len(active):
            break
    masses = heights + 3 * np.log(2 * np.pi) - np.linalg.slogdet(precisions)[1] / 2
    order = np.argsort(-heights, kind="stable")
    # Modes strung along a flat ridge are kept apart, if their centres are half a unit apart.
    order = order[_distinct(states[order], precisions[order] + np.diag([0, 100, 100, 0, 0, 0]))]
    order = order[np.argsort(-masses[order], kind="stable")]
    order = order[masses[order] > masses[order[0]] - _IRRELEVANT]
    stretch = np.ones((len(order), 1, 6))
    stretch[:, 0, 1:3] = HALF * np.cos(states[order, 1:3])
    covariances = np.linalg.inv(precisions[order]) * stretch * stretch.mT
    return Modes(_from_angles(states[order])[0].T, covariances, masses[order])
