"""The 95% intervals by which claims are judged. Where there is too little for one, its ends are NaN."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

Interval = tuple[float, float]
Z = 1.96  # 95% of a normal distribution lies within this many standard deviations
FEW_PEOPLE = 10  # With fewer, a report cautions against conclusions about people in general.
_RESAMPLES = 2000
_NEARLY_ONE = 1 - 1e-12


def of_mean(values: ArrayLike) -> Interval:
    """Student's interval."""
    sample = np.asarray(values, dtype=float)
    if len(sample) < 2 or not np.isfinite(sample).all():
        return np.nan, np.nan
    half = special.stdtrit(len(sample) - 1, 0.975) * sample.std(ddof=1) / np.sqrt(len(sample))
    return sample.mean() - half, sample.mean() + half


def of_share(successes: int, trials: int) -> Interval:
    """Clopper and Pearson's interval."""
    failures = trials - successes
    low = special.betaincinv(successes, failures + 1, 0.025) if successes else 0.0
    high = special.betaincinv(successes + 1, failures, 0.975) if failures else 1.0
    return low, high


def of_correlation(x: ArrayLike, y: ArrayLike) -> Interval:
    """Fisher's interval."""
    if np.size(x) <= 3 or not (np.ptp(x) and np.ptp(y)):
        return np.nan, np.nan
    r = np.clip(np.corrcoef(np.array([x, y]))[0, 1], -_NEARLY_ONE, _NEARLY_ONE)
    z, half = np.arctanh(r), Z / np.sqrt(np.size(x) - 3)
    return np.tanh(z - half), np.tanh(z + half)


def resampled(statistic: Callable[..., float], *columns: ArrayLike, seed: int) -> Interval:
    """The percentile bootstrap, in which the columns' rows are drawn together."""
    table = np.array(columns)
    draws = np.random.default_rng(seed).integers(table.shape[1], size=(_RESAMPLES, table.shape[1]))
    low, high = np.quantile([statistic(*table[:, rows]) for rows in draws], [0.025, 0.975])
    return low, high
