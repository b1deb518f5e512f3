"""Bayes' rule over a table of hypotheses, in logs."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inducta.errors import InputError, unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_HISTORY = 50_000_000  # observations times hypotheses
_SHOWN = 40  # hypotheses
_PLOTTED = 400  # points of a history
_LONG_DECIMAL = re.compile(r"\d+\.\d{14,}(e-?\d+)?")


@dataclass(frozen=True, eq=False, repr=False)
class Beliefs:
    """Beliefs about hypotheses after observations that are independent given the hypothesis.

        P(h | d_1, ..., d_n) ∝ P(h) P(d_1 | h) ... P(d_n | h)

    Attributes
    ----------
    log_prior
        Of shape (hypotheses,), normalised.
    outcomes, log_likelihoods
        What can be observed, and log P(outcome | h), of shape (outcomes, hypotheses).
    observed
        The observations in order, as indices into `outcomes`.
    notes
        What was assumed.
    """

    hypotheses: Sequence[str]
    log_prior: np.ndarray
    outcomes: Sequence[str]
    log_likelihoods: np.ndarray
    observed: np.ndarray
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self._log_joint.max() > -np.inf:
            return
        seen, first = np.unique(self.observed, return_index=True)
        ruled_out = np.where(self.log_likelihoods[seen] == -np.inf, first[:, None], len(self.observed))
        last = ruled_out.min(axis=0)[self.log_prior > -np.inf].max()
        when = ""
        if len(self.observed) > 1 and last < len(self.observed):
            when = f" by observation {last + 1:,} ({self.outcomes[self.observed[last]]!r})"
        raise InputError(f"Every hypothesis is ruled out{when}: each has a prior or a likelihood of 0.")

    @property
    def posterior(self) -> pd.Series:
        """Each hypothesis's probability."""
        return pd.Series(
            _normalised(self._log_joint), pd.Index(self.hypotheses, name="hypothesis"), name="posterior"
        )

    @property
    def log_evidence(self) -> float:
        """log P(d), the probability of all the observations."""
        return float(np.logaddexp.reduce(self._log_joint))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each hypothesis. The logs stay exact where a probability rounds to 0."""
        return pd.DataFrame(
            {
                "hypothesis": self.hypotheses,
                "prior": np.exp(self.log_prior),
                "log_likelihood": self._log_likelihood,
                "posterior": self.posterior.to_numpy(),
                "log_posterior": self._log_joint - self.log_evidence,
            }
        )

    def log_odds(self, hypothesis: str | None = None, against: str | None = None) -> pd.Series:
        """The logs of `prior_odds`, `bayes_factor` and `posterior_odds`.

        They are of `hypothesis`, by default the most probable, against another or else all the others.
        """
        rivals, contenders = np.ones(len(self.hypotheses), dtype=bool), self._log_joint
        if against is not None:
            rivals = np.arange(len(rivals)) == self._index(against)
            contenders = np.where(rivals, -np.inf, contenders)
        chosen = int(contenders.argmax()) if hypothesis is None else self._index(hypothesis)
        rivals[chosen] = False
        if not rivals.any():
            raise InputError("Odds need two different hypotheses.")
        other = self.hypotheses[int(rivals.argmax())] if rivals.sum() == 1 else "the rest"
        total = np.logaddexp.reduce
        with np.errstate(invalid="ignore"):  # 0 against 0 has no value
            weights = self.log_prior[rivals] - total(self.log_prior[rivals]) if rivals.sum() > 1 else 0.0
            logs = {
                "prior_odds": self.log_prior[chosen] - total(self.log_prior[rivals]),
                "bayes_factor": self._log_likelihood[chosen] - total(self._log_likelihood[rivals] + weights),
                "posterior_odds": self._log_joint[chosen] - total(self._log_joint[rivals]),
            }
        return pd.Series(logs, name=f"{self.hypotheses[chosen]} against {other}")

    def odds(self, hypothesis: str | None = None, against: str | None = None) -> pd.Series:
        """As `log_odds`, without the logs. Odds beyond 1e308 are infinite."""
        with np.errstate(over="ignore"):
            return np.exp(self.log_odds(hypothesis, against))

    def history(self, points: int | None = None) -> pd.DataFrame:
        """The posterior after 0, 1, 2, ... observations, or at so many evenly spaced `points`."""
        count = len(self.observed)
        steps = np.linspace(0, count, min(count + 1, points or count + 1)).round().astype(int)
        if len(steps) * len(self.hypotheses) > MAX_HISTORY:
            raise InputError(f"A history can hold {MAX_HISTORY:,} numbers; ask for fewer points.")
        if len(steps) > count:
            gains = self.log_likelihoods[self.observed]
        else:
            gains = np.array([self._total(part) for part in np.split(self.observed, steps[1:-1])])
        logs = np.vstack([self.log_prior, gains]).cumsum(axis=0)
        return pd.DataFrame(_normalised(logs), pd.Index(steps, name="observations"), self.hypotheses)

    def describe(self, hypothesis: str | None = None, against: str | None = None) -> str:
        """The table of prior, likelihood and posterior as text, with the odds that `log_odds` gives."""
        return "\n\n".join([self._shown().to_string(index=False), *self._remarks(hypothesis, against)])

    def plot(self) -> Figure:
        """Prior, likelihood and posterior; for a sequence, the posterior as the observations arrive.

        Hypotheses that are a grid of numbers are drawn as curves.
        """
        from inducta.beliefs import plots

        if (grid := plots.grid_of(self.hypotheses)) is not None:
            return plots.plot_grid(self.table, grid)
        if len(self.observed) > 1:
            return plots.plot_history(self.history(_PLOTTED))
        return plots.plot_update(self.table)

    @cached_property
    def _log_likelihood(self) -> np.ndarray:
        return self._total(self.observed)

    @cached_property
    def _log_joint(self) -> np.ndarray:
        return self.log_prior + self._log_likelihood

    def _total(self, observed: np.ndarray) -> np.ndarray:
        seen, counts = np.unique(observed, return_counts=True)
        return (counts[:, None] * self.log_likelihoods[seen]).sum(axis=0)

    def _index(self, name: str) -> int:
        name = name if name in self.hypotheses else without_float_error(str(name))
        if name not in self.hypotheses:
            raise unknown("hypothesis", name, self.hypotheses)
        return self.hypotheses.index(name)

    def _shown(self) -> pd.DataFrame:
        shown = self.table.nlargest(_SHOWN, "log_posterior").sort_index()
        return shown[["hypothesis"]].assign(
            prior=[from_log(log) for log in self.log_prior[shown.index]],
            likelihood=shown["log_likelihood"].map(from_log),
            posterior=shown["log_posterior"].map(from_log),
        )

    def _remarks(self, hypothesis: str | None = None, against: str | None = None) -> Iterator[str]:
        if len(self.hypotheses) > _SHOWN:
            yield f"These are the likeliest {_SHOWN} of {len(self.hypotheses):,} hypotheses."
        if len(self.hypotheses) > 1:
            logs = self.log_odds(hypothesis, against)
            prior, factor, posterior = map(from_log, logs)
            yield f"{logs.name}:\nprior odds {prior} × Bayes factor {factor} = posterior odds {posterior}"

    def __repr__(self) -> str:
        return self.describe()

    def _repr_html_(self) -> str:
        return self._shown().to_html(index=False) + "".join(
            f"<p>{escape(text)}</p>" for text in self._remarks()
        )


def without_float_error(name: str) -> str:
    """A name with 0.94 for the 0.9400000000000001 that a computed grid of values leaves."""
    return _LONG_DECIMAL.sub(lambda number: f"{float(number[0]):.12g}", name) if len(name) > 15 else name


def from_log(log: float) -> str:
    """A number, given its log, even if a float cannot hold it."""
    if abs(log) < 700 or not math.isfinite(log):
        return f"{math.exp(log):.4g}"
    exponent, rest = divmod(log / math.log(10), 1)
    return f"{10**rest:.4g}e{exponent:+.0f}"


def _normalised(logs: np.ndarray) -> np.ndarray:
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
