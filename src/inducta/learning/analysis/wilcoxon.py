"""Wilcoxon's (1945) two tests, exact with ties.

SciPy's exact distributions assume that there are no ties, and its permutation tests are too slow for tables
of them. Here tied values share their mean rank, and the distribution of a sum of those ranks is built by
convolution. Ranks are doubled to make them whole.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

MAX_EXACT_PAIRS = 200
MAX_EXACT_VALUES = 100


class Outcome(NamedTuple):
    """How many values were ranked, the sum of ranks, the two-sided p, and whether that is exact."""

    n: int
    statistic: float
    p: float
    exact: bool


def signed_rank(differences: ArrayLike) -> Outcome:
    """Test whether paired differences are symmetric about zero. Zeros and NaNs are left out.

    The statistic is the sum of the positive differences' ranks. Past `MAX_EXACT_PAIRS` differences, p comes
    from the normal approximation, corrected for ties.
    """
    values = _present(differences)
    values = values[values != 0]
    ranks = _doubled_ranks(np.abs(values))
    observed, total = int(ranks[values > 0].sum()), int(ranks.sum())
    if len(values) > MAX_EXACT_PAIRS:
        variance = np.square(ranks, dtype=float).sum() / 4
        return Outcome(len(values), observed / 2, _normal(observed - total / 2, variance), False)
    return Outcome(len(values), observed / 2, _two_sided(_chance_of_sums(ranks), observed), True)


def found_negative(differences: np.ndarray, alpha: float) -> np.ndarray:
    """For each row, whether `signed_rank` gives p < alpha with the differences below zero.

    Breaking the ties moves any sum of ranks by at most half of the ranks' total change. So the distribution
    without ties, which rows share, brackets each p, and only the rows too close to call get their own test.
    """
    values = differences.round(10)
    sizes = pd.DataFrame(np.abs(values)).where(values != 0)
    tied, untied = (sizes.rank(axis=1, method=method).fillna(0).to_numpy() for method in ("average", "first"))
    observed, slack = (tied * (values > 0)).sum(axis=1), np.abs(tied - untied).sum(axis=1) / 2
    counts = (tied > 0).sum(axis=1)
    lower = 2 * observed < tied.sum(axis=1)
    least, most = np.zeros(len(values)), np.ones(len(values))
    for count in np.unique(counts[counts <= MAX_EXACT_PAIRS]):
        rows, tail = counts == count, 2 * _chance_of_sums(np.arange(1, count + 1)).cumsum()
        least[rows] = np.r_[0, tail].take((observed - slack + 1)[rows].astype(int), mode="clip")
        most[rows] = tail.take((observed + slack)[rows].astype(int), mode="clip")
    found = lower & (most < alpha)
    unsure = lower & ~found & (least < alpha)
    found[unsure] = [signed_rank(row).p < alpha for row in values[unsure]]
    return found


def rank_sum(first: ArrayLike, second: ArrayLike) -> Outcome:
    """Test whether two independent samples come from one distribution. NaNs are left out.

    The statistic is the sum of the first sample's ranks. Past `MAX_EXACT_VALUES` values in all, p comes from
    the normal approximation, corrected for ties.
    """
    one, other = _present(first), _present(second)
    ranks = _doubled_ranks(np.concatenate([one, other]))
    size, count, observed = len(one), len(ranks), int(ranks[: len(one)].sum())
    if count > MAX_EXACT_VALUES:
        variance = size * len(other) * ranks.var() / (count - 1)
        return Outcome(count, observed / 2, _normal(observed - size * (count + 1), variance), False)
    ways = np.zeros((size + 1, ranks.sum() + 1))  # [how many ranks are taken, their sum]
    ways[0, 0] = 1
    for rank, reach in zip(np.sort(ranks), np.cumsum(np.sort(ranks)), strict=True):
        ways[1:, rank : reach + 1] += ways[:-1, : reach + 1 - rank].copy()
    return Outcome(count, observed / 2, _two_sided(ways[size] / ways[size].sum(), observed), True)


def _present(values: ArrayLike) -> np.ndarray:
    """Rounded, so that values which differ only by floating-point error are tied."""
    array = np.asarray(values, dtype=float)
    return array[~np.isnan(array)].round(10)


def _doubled_ranks(values: np.ndarray) -> np.ndarray:
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (2 * np.cumsum(counts) - counts + 1)[which]


def _chance_of_sums(ranks: np.ndarray) -> np.ndarray:
    """The chance of each sum, if each rank is counted on the toss of a coin."""
    chance, reach = np.zeros(ranks.sum() + 1), 1
    chance[0] = 0.5 ** len(ranks)
    for rank in sorted(ranks.tolist()):
        chance[rank : rank + reach] += chance[:reach].copy()
        reach += rank
    return chance


def _two_sided(chance: np.ndarray, observed: int) -> float:
    return float(min(1.0, 2 * chance[: observed + 1].sum(), 2 * chance[observed:].sum()))


def _normal(distance: float, variance: float) -> float:
    return math.erfc(abs(distance) / math.sqrt(2 * variance)) if variance else 1.0
