"""The thinning model's double sum, compiled. `against[s, f]` is exp(-L) and `odds` is exp(-φ)."""

import numpy as np
from numba import njit

_NEVER = -1e30  # stands in for log 0, so that 0 times it is 0
_NEGLIGIBLE = 34.0  # a term this many nats below the largest is lost in rounding
_LANES = 16  # inner loops run over a multiple of this, so that the compiler can use vectors throughout
_FAST = {"reassoc", "contract", "nnan", "nsz"}
_COMMON = "i8[::1], i8[::1], f8[::1], f8[::1], f8[:, ::1], f8[::1]"


@njit(cache=True, nogil=True)
def _log_binomial(count: int, rate: float, log_factorials: np.ndarray, logs: np.ndarray) -> int:
    """Fill `logs` with the log-probability of keeping 0, 1, ... of `count`; return the likeliest number."""
    keep = np.log(rate) if rate > 0 else _NEVER
    lose = np.log1p(-rate) if rate < 1 else _NEVER
    for kept in range(count + 1):
        ways = log_factorials[count] - log_factorials[kept] - log_factorials[count - kept]
        logs[kept] = ways + kept * keep + (count - kept) * lose
    logs[count + 1 :] = _NEVER
    return min(count, int((count + 1) * rate))


@njit(inline="always")
def _exp(x: float) -> float:
    """exp(x) to 1e-13 for x near 0, as exp(x / 256) ** 256. A call to the library's would not vectorise."""
    y = max(x, -2 * _NEGLIGIBLE) * (1 / 256)
    y = 1 + y * (
        1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y * (1 / 720 + y * (1 / 5040))))))
    )
    for _ in range(8):
        y *= y
    return y


@njit(f"f8[::1]({_COMMON})", cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
def mean_belief(
    successes: np.ndarray,
    failures: np.ndarray,
    odds: np.ndarray,
    retention: np.ndarray,
    against: np.ndarray,
    log_factorials: np.ndarray,
) -> np.ndarray:
    means = np.empty(len(odds))
    of_s, of_f = np.empty(len(against)), np.empty(len(against))
    for row in range(len(odds)):
        _log_binomial(successes[row], retention[row], log_factorials, of_s)
        _log_binomial(failures[row], retention[row], log_factorials, of_f)
        width, prior, total = failures[row] // _LANES * _LANES + _LANES, odds[row], 0.0
        for f in range(width):
            of_f[f] = np.exp(of_f[f])
        for s in range(successes[row] + 1):
            if of_s[s] > -_NEGLIGIBLE:
                inner = 0.0
                for f in range(width):
                    inner += of_f[f] / (1 + prior * against[s, f])
                total += np.exp(of_s[s]) * inner
        means[row] = min(total, 1.0)
    return means


@njit(f"f8[::1]({_COMMON}, f8[::1], f8[::1])", cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
def log_mixture(
    successes: np.ndarray,
    failures: np.ndarray,
    odds: np.ndarray,
    retention: np.ndarray,
    against: np.ndarray,
    log_factorials: np.ndarray,
    response: np.ndarray,
    noise: np.ndarray,
) -> np.ndarray:
    logs = np.empty(len(odds))
    of_s, of_f, terms = np.empty(len(against)), np.empty(len(against)), np.empty(len(against))
    for row in range(len(odds)):
        usual_s = _log_binomial(successes[row], retention[row], log_factorials, of_s)
        usual_f = _log_binomial(failures[row], retention[row], log_factorials, of_f)
        width = failures[row] // _LANES * _LANES + _LANES
        prior, answer, scale = odds[row], response[row], 0.5 / noise[row] ** 2
        miss = answer - 1 / (1 + prior * against[usual_s, usual_f])
        top, total = of_s[usual_s] + of_f[usual_f] - scale * miss * miss, 0.0
        for s in range(successes[row] + 1):
            weight, above, counting = of_s[s], 0, 0
            if weight < top - _NEGLIGIBLE:
                continue
            for f in range(width):
                miss = answer - 1 / (1 + prior * against[s, f])
                terms[f] = term = weight + of_f[f] - scale * miss * miss
                above += term > top + 4
                counting += term > top - _NEGLIGIBLE
            if above:
                highest = terms[:width].max()
                top, total = highest, total * np.exp(top - highest)
            if counting:
                for f in range(width):
                    total += _exp(terms[f] - top)
        logs[row] = top + np.log(total / noise[row]) - 0.5 * np.log(2 * np.pi)
    return logs
