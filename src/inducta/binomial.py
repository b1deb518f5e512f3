"""The Bayes factor for binary outcomes, which the coincidence and conservatism models share."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def log_bayes_factor(k: ArrayLike, n: ArrayLike, chance: ArrayLike = 0.5) -> NDArray[np.float64]:
    """Log evidence that `k` successes in `n` trials come from an unknown rate, and not from `chance`.

    With a uniform prior on the unknown rate (Griffiths & Tenenbaum 2007),

        L = log Beta(k + 1, n - k + 1) - k log(chance) - (n - k) log(1 - chance).

    The arguments broadcast and are not checked: 0 <= k <= n and 0 < chance < 1.
    """
    from scipy.special import betaln

    successes = np.asarray(k, dtype=float)
    failures = np.asarray(n, dtype=float) - successes
    rate = np.asarray(chance, dtype=float)
    return betaln(successes + 1, failures + 1) - successes * np.log(rate) - failures * np.log1p(-rate)
