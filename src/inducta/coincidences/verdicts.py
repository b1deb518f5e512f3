"""What every kind of coincidence has: a Bayes factor, prior odds and the posterior that they give."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

from inducta.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Odds within this factor of 1 leave the question open. The paper gives no figure; this one is Jeffreys's.
_OPEN = math.log(3)


def check_prior_odds(odds: float) -> None:
    if not 0 < odds < math.inf:
        raise InputError(f"The prior odds must be a finite number above 0; got {odds:g}.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Coincidence(ABC):
    """The evidence for a regularity (h1) against chance (h0).

    Attributes
    ----------
    log_bayes_factor
        log P(d | h1) / P(d | h0), a natural log: the model's strength of the coincidence.
    prior_odds
        P(h1) / P(h0).
    n
        The number of observations.
    notes
        What was assumed or left out.
    """

    log_bayes_factor: float
    prior_odds: float
    n: int
    notes: tuple[str, ...] = ()

    @property
    def log_posterior_odds(self) -> float:
        return self.log_bayes_factor + math.log(self.prior_odds)

    @property
    def posterior(self) -> float:
        """P(h1 | d)."""
        lesser = math.exp(-abs(self.log_posterior_odds))
        return (1 if self.log_posterior_odds > 0 else lesser) / (1 + lesser)

    @property
    def verdict(self) -> str:
        """Data that favour a regularity are a mere coincidence, a suspicious one, or evidence."""
        if self.log_bayes_factor < _OPEN:
            return "unremarkable"
        if self.log_posterior_odds < -_OPEN:
            return "mere coincidence"
        return "suspicious coincidence" if self.log_posterior_odds < _OPEN else "evidence of a regularity"

    @property
    @abstractmethod
    def regularity(self) -> str:
        """The regularity that best explains the data, in words."""

    @abstractmethod
    def plot(self) -> Figure:
        """The data with that regularity."""

    def to_dict(self) -> dict[str, Any]:
        """The result in the types of JSON."""
        names = "log_bayes_factor", "prior_odds", "log_posterior_odds", "posterior", "verdict", "regularity"
        return {name: getattr(self, name) for name in (*names, "n", "notes")}

    def _rows(self) -> dict[str, str]:
        return {
            "Log Bayes factor": f"{self.log_bayes_factor:.3f}",
            "Prior odds": f"{self.prior_odds:.4g}",
            "P(regularity | data)": f"{self.posterior:.4g}",
            "Verdict": self.verdict,
            "Best regularity": self.regularity,
        } | ({"Notes": " ".join(self.notes)} if self.notes else {})

    def __repr__(self) -> str:
        return "\n".join(f"{name:<22}{value}" for name, value in self._rows().items())

    def _repr_html_(self) -> str:
        rows = (f"<tr><th>{name}</th><td>{escape(value)}</td></tr>" for name, value in self._rows().items())
        return f"<table>{''.join(rows)}</table>"
