"""How far k successes in n should move belief, and how far they move a conservative observer's.

Every function takes arrays with an entry for each judgement, and returns one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType

import numpy as np
from scipy.special import gammaln

from inducta import binomial, progress
from inducta.errors import InputError

MAX_THINNED = 2_000  # observations in a judgement; the exact sum has up to (n / 2 + 1)² terms


@dataclass(frozen=True)
class Evidence:
    """`k` successes in `n`, which have the rate `chance` under one hypothesis and `rate` under the other.

    Where `rate` is NaN it is unknown, with a uniform prior (Griffiths & Tenenbaum 2007).
    """

    k: np.ndarray
    n: np.ndarray
    chance: np.ndarray
    rate: np.ndarray

    def log_bayes_factor(self, share: np.ndarray | float = 1.0) -> np.ndarray:
        """L(share k, share n), the evidence against chance."""
        k, n = share * self.k, share * self.n
        known = k * np.log(self.rate / self.chance) + (n - k) * np.log((1 - self.rate) / (1 - self.chance))
        return np.where(np.isnan(self.rate), binomial.log_bayes_factor(k, n, self.chance), known)

    def thinned(
        self,
        log_prior_odds: np.ndarray,
        retention: np.ndarray,
        response: np.ndarray | None = None,
        noise: np.ndarray | None = None,
    ) -> np.ndarray:
        """The mean belief under thinning, or the log-likelihood of a `response` (Tauber et al. 2017).

        With s ~ Binomial(k, θ) successes and f ~ Binomial(n - k, θ) failures kept, the belief is
        e = sigmoid(φ + L(s, s + f)) and the response is Normal(e, noise²). Both are summed over s and f.
        """
        if self.n.max(initial=0) > MAX_THINNED:
            raise InputError(
                f"Thinning is summed exactly, for n up to {MAX_THINNED:,}; got {self.n.max():,.0f}. "
                "The plug-in and power-law models have no limit."
            )
        kernels = _kernels()
        result = np.empty(len(self.k))
        successes, failures = self.k.astype(np.int64), (self.n - self.k).astype(np.int64)
        for rows, chance, rate in self._hypotheses():
            most = int(max(successes[rows].max(), failures[rows].max(), 15))
            size = 2 ** most.bit_length()  # the next power of two, so that few tables serve every count
            common = successes[rows], failures[rows], np.exp(-log_prior_odds[rows]), retention[rows]
            tables = _tables(size, chance, rate)
            if response is None or noise is None:
                result[rows] = kernels.mean_belief(*common, *tables)
            else:
                result[rows] = kernels.log_mixture(*common, *tables, response[rows], noise[rows])
        return result

    def _hypotheses(self) -> Iterator[tuple[np.ndarray, float, float]]:
        """The rows of each different pair of hypotheses, with 0 for an unknown rate."""
        # As one complex number each, the pairs sort many times faster than as the rows of an array.
        pairs = self.chance + 1j * np.nan_to_num(self.rate)
        for pair in np.unique(pairs):
            yield np.flatnonzero(pairs == pair), pair.real, pair.imag


@lru_cache(maxsize=1)
def _kernels() -> ModuleType:
    with progress.bar("Compiling the thinning sum"):
        from inducta.beliefs import kernels

    return kernels


@lru_cache(maxsize=16)
def _tables(size: int, chance: float, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """exp(-L) for each count of successes and failures below `size`, and those counts' log factorials."""
    counts = np.arange(size, dtype=float)
    kept = Evidence(counts[:, None], counts[:, None] + counts, np.array(chance), np.array(rate or np.nan))
    return np.exp(-np.clip(kept.log_bayes_factor(), -500, 500)), gammaln(counts + 1)
