"""Coincidences in binary outcomes."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from inducta.binomial import log_bayes_factor
from inducta.coincidences.verdicts import Coincidence, check_prior_odds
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

        return plot_coin(self.k, self.n, self.chance, self.prior_odds)


def coin(
    k: int | str, n: int | None = None, *, chance: float = 0.5, prior_odds: float = 1.0
) -> CoinCoincidence:
    """Weigh `k` successes in `n` trials: a rate of `chance`, or an unknown rate, uniform on (0, 1)?

    The Bayes factor is exact: Beta(k + 1, n - k + 1) / (chance^k (1 - chance)^(n - k)).

    Parameters
    ----------
    k, n
        The numbers of successes and of trials. Or `k` alone is the flips themselves, such as "HHTHT", in
        which a head is a success.
    chance
        The rate of successes if nothing but chance is at work.
    prior_odds
        The odds of a regularity against chance, before the data.

    Returns
    -------
    CoinCoincidence
        With `log_bayes_factor`, `posterior`, `verdict` and `plot()`.

    References
    ----------
    Griffiths & Tenenbaum (2007). From mere coincidences to meaningful discoveries. Cognition 103, 180-226.

    Examples
    --------
    >>> coin(10, 10, prior_odds=0.01).verdict
    'suspicious coincidence'
    >>> round(coin("HHTHT").log_bayes_factor, 2)
    -0.63
    """
    check_prior_odds(prior_odds)
    notes: tuple[str, ...] = ()
    if isinstance(k, str) and n is None:
        k, n = _count_heads(k)
        notes = (f"Heads: {k:,} of {n:,}. The model weighs that count, and not the order of the flips.",)
    elif isinstance(k, str) or n is None:
        raise InputError("Give the successes and the trials, such as 7 and 10, or the flips, such as HHTHT.")
    for name, count in (("k", k), ("n", n)):
        if not 0 <= count <= MAX_TRIALS or count % 1:
            raise InputError(f"{name} must be a whole number from 0 to {MAX_TRIALS:,}; got {count}.")
    if k > n:
        raise InputError(f"k = {k} is above n = {n}: there cannot be more successes than trials.")
    if not 0 < chance < 1:
        raise InputError(f"The chance rate must be above 0 and below 1; got {chance:g}.")
    evidence = float(log_bayes_factor(k, n, chance))
    return CoinCoincidence(
        log_bayes_factor=evidence, prior_odds=prior_odds, n=int(n), notes=notes, k=int(k), chance=chance
    )


def _count_heads(text: str) -> tuple[int, int]:
    """The numbers of heads and of flips in H's and T's, which spaces, commas or hyphens may separate."""
    flips = re.sub(r"[\s,-]", "", text).upper()
    if not re.fullmatch("[HT]+", flips):
        raise InputError(
            f"{text[:60]!r} is neither flips written as H and T, such as HHTHT, nor two whole numbers, the "
            "successes and the trials."
        )
    return flips.count("H"), len(flips)
