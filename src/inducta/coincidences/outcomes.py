"""Coincidences in binary outcomes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from inducta.binomial import log_bayes_factor
from inducta.coincidences.evidence import Coincidence, check_prior_odds
from inducta.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_TRIALS = 10**11  # Past this, rounding reaches the third decimal of the log Bayes factor.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CoinCoincidence(Coincidence):
    """The result of `coin`."""

    k: int
    chance: float

    @property
    def rate(self) -> float:
        """The posterior mean of the success rate, if it is not chance."""
        return (self.k + 1) / (self.n + 2)

    @property
    def regularity(self) -> str:
        return f"a success rate of {self.rate:.4g}, where chance is {self.chance:.4g}"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"k": self.k, "chance": self.chance, "rate": self.rate}

    def plot(self) -> Figure:
        from inducta.coincidences.plots import plot_coin

        return plot_coin(self)


def coin(k: int, n: int, *, chance: float = 0.5, prior_odds: float = 1.0) -> CoinCoincidence:
    """Weigh `k` successes in `n` trials: a rate of `chance`, or an unknown rate, uniform on (0, 1)?

    The Bayes factor is exact: Beta(k + 1, n - k + 1) / (chance^k (1 - chance)^(n - k)).
    """
    check_prior_odds(prior_odds)
    for name, count in (("k", k), ("n", n)):
        if not 0 <= count <= MAX_TRIALS or count % 1:
            raise InputError(f"{name} must be a whole number from 0 to {MAX_TRIALS:,}; got {count}.")
    if k > n:
        raise InputError(f"k = {k} is above n = {n}: there cannot be more successes than trials.")
    if not 0 < chance < 1:
        raise InputError(f"The chance rate must be above 0 and below 1; got {chance:g}.")
    evidence = float(log_bayes_factor(k, n, chance))
    return CoinCoincidence(
        log_bayes_factor=evidence, prior_odds=prior_odds, n=int(n), k=int(k), chance=chance
    )
