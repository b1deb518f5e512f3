"""Estimating what options paid over time, from the outcomes of the ones that were chosen."""

from itertools import product

import numpy as np

_FADINGS = (1.0, 0.985, 0.96, 0.92, 0.85, 0.75)  # the weight of an outcome, for each trial that it is away
_PRIOR_WEIGHTS = (0.05, 0.3, 2.0)  # of the mean of all outcomes
_CLEARLY = 2  # standard errors, by which changing payoffs must predict better than steady ones


def smoothed_means(
    series: np.ndarray, option: np.ndarray, outcome: np.ndarray, options: int
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Each option's mean outcome round each row, among the rows of its `series`.

    Nearer outcomes count for more. How much more, if at all, is chosen by how well the other rows then
    predict each outcome.

    Returns
    -------
    means, tried
        [row, option]: the estimate, and whether the option has any outcome in the row's series.
    changing
        Whether the payoffs seem to change.
    """
    order = np.argsort(series, kind="stable")
    rows = np.flatnonzero(~np.isnan(outcome[order]))
    taken, usual = option[order][rows], np.nanmean(outcome)
    gains = outcome[order][rows] - usual
    seen = np.zeros((len(order), options, 2))  # a count, and a sum
    seen[rows, taken, 0], seen[rows, taken, 1] = 1, gains

    errors = {}
    for fading in _FADINGS:
        count, total = _others(seen, series[order], fading)[rows, taken].T
        for weight in _PRIOR_WEIGHTS:
            errors[fading, weight] = (gains - total / (count + weight)) ** 2
    best, steady = (
        min(product(fadings, _PRIOR_WEIGHTS), key=lambda pair: errors[pair].sum())
        for fadings in (_FADINGS, [1.0])
    )
    lead = errors[steady] - errors[best]
    fading, weight = best if lead.mean() > _CLEARLY * lead.std() / np.sqrt(len(lead)) else steady

    around = (seen + _others(seen, series[order], fading))[np.argsort(order)]
    tried = np.zeros((series.max() + 1, options), bool)
    tried[series[order][rows], taken] = True
    return usual + around[..., 1] / (around[..., 0] + weight), tried[series], fading < 1


def _others(values: np.ndarray, series: np.ndarray, fading: float) -> np.ndarray:
    """For each row, the faded sum of the other rows of its series, whose rows lie together."""
    return _earlier(values, series, fading) + _earlier(values[::-1], series[::-1], fading)[::-1]


def _earlier(values: np.ndarray, series: np.ndarray, fading: float) -> np.ndarray:
    """All the series are advanced together, a row at a time."""
    sums, goes_on = np.zeros_like(values), np.append(series[1:] == series[:-1], False)
    rows = np.flatnonzero(np.append(True, ~goes_on[:-1]))
    while len(rows := rows[goes_on[rows]]):
        sums[rows + 1] = fading * (sums[rows] + values[rows])
        rows = rows + 1
    return sums
