"""Optimal and conservative observers of k successes in n (Tauber, Navarro, Perfors & Steyvers 2017).

With φ the log prior odds and L(k, n) the log Bayes factor, a response is a belief plus normal noise.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from inducta.beliefs.evidence import Evidence
from inducta.beliefs.judgements import ROLES, parse_judgements
from inducta.fitting.description import Description
from inducta.fitting.parameters import Parameter
from inducta.fitting.rowwise import RowModel
from inducta.tables import Table

TAUBER_COUNTS = (47, 51, 55, 59, 63, 70, 87, 99)  # successes in 100

# The optimal observer needs φ near -60 to doubt 99 heads in 100. The prior's standard deviation is 4.5.
_PRIOR_ODDS = Parameter("log_prior_odds", -70, 70, 0.0, prior=(120, 120))
_NOISE = Parameter("noise", 0.01, 0.6, 0.1, prior=(1.5, 6))
_RETENTION = Parameter("retention", 0, 1, 0.43)
_POWER = Parameter("power", 0, 3, 0.43, prior=(1.2, 4))


@dataclass(frozen=True)
class Observer(RowModel):
    """The optimal observer, whose belief is sigmoid(φ + L(k, n)). Its `values` are φ, ..., noise."""

    rivals = ("n", "failures")
    roles: ClassVar = ROLES
    columns: ClassVar = ("k", "n", "chance", "rate", "prior", "response")

    def belief(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The mean belief that chance is not the explanation."""
        return expit(_log_prior_odds(rows, values) + self.shift(_evidence(rows), values[:, 1]))

    def shift(self, evidence: Evidence, weight: np.ndarray) -> np.ndarray:
        """What the data add to the log odds."""
        return evidence.log_bayes_factor()

    def log_probability(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        response, noise = rows[:, -1], values[:, -1]
        deviation = (response - self.belief(rows, values)) / noise
        return -0.5 * deviation**2 - np.log(noise * np.sqrt(2 * np.pi))

    def draw(self, rows: np.ndarray, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return np.clip(random.normal(self.belief(rows, values), values[:, -1]), 0, 1)

    def guesses(self) -> np.ndarray:
        """Strong priors. Between those that just cancel some evidence, the likelihood is flat."""
        amounts = np.arange(-69.0, 70.0, 2.0)
        values = np.tile(self.defaults, (len(amounts), 1))
        values[:, 0], values[:, 1:-1], values[:, -1] = amounts, 1.0, 0.2
        return values

    def parse(self, table: Table, notes: list[str]) -> pd.DataFrame:
        return parse_judgements(table, notes)

    def usual_rows(self) -> pd.DataFrame:
        fixed = {"n": 100, "chance": 0.5, "rate": np.nan, "prior": 0.5, "response": np.nan}
        return pd.DataFrame({"k": TAUBER_COUNTS, **fixed})

    def curves(self, table: pd.DataFrame) -> pd.DataFrame:
        x = axis(table)
        shown = {"panel": "Judgements", x.name: x, "Judged probability": table["response"]}
        return table[["participant"]].assign(**shown)


class PowerLaw(Observer):
    """The urn literature's observer, who raises the likelihood to a power: sigmoid(φ + power L(k, n))."""

    def shift(self, evidence: Evidence, weight: np.ndarray) -> np.ndarray:
        return weight * evidence.log_bayes_factor()


class PlugIn(Observer):
    """Keeps exactly a share θ of the successes and of the failures: sigmoid(φ + L(θk, θn))."""

    def shift(self, evidence: Evidence, weight: np.ndarray) -> np.ndarray:
        return evidence.log_bayes_factor(weight)


class MeanThinning(Observer):
    """Responds around the thinning model's mean belief, so that maximum likelihood is least squares."""

    def belief(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        return _evidence(rows).thinned(_log_prior_odds(rows, values), values[:, 1])


class Thinning(MeanThinning):
    """The paper's model: each observation is kept with probability θ, afresh for each judgement."""

    def log_probability(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        response, retention, noise = rows[:, -1], values[:, 1], values[:, -1]
        return _evidence(rows).thinned(_log_prior_odds(rows, values), retention, response, noise)

    def draw(self, rows: np.ndarray, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        shown = _evidence(rows)
        successes, failures = random.binomial(np.array([shown.k, shown.n - shown.k], dtype=int), values[:, 1])
        kept = replace(shown, k=successes, n=successes + failures)
        belief = expit(_log_prior_odds(rows, values) + kept.log_bayes_factor())
        return np.clip(random.normal(belief, values[:, -1]), 0, 1)


def axis(table: pd.DataFrame) -> pd.Series:
    """What to plot judgements against: k, unless the problems differ in more than that."""
    if (table[["n", "chance", "rate", "prior"]].nunique(dropna=False) == 1).all():
        return table["k"].rename(f"Successes in {table['n'].iloc[0]}")
    evidence = _evidence(table[list(Observer.columns)].to_numpy(dtype=float))
    optimal = expit(logit(table["prior"]) + evidence.log_bayes_factor())
    return optimal.round(2).rename("Probability by Bayes' rule")


def _evidence(rows: np.ndarray) -> Evidence:
    return Evidence(*rows.T[:4])


def _log_prior_odds(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The person's own log prior odds, plus those that the experimenter stated."""
    return values[:, 0] + logit(rows[:, 4])


_SETTING = Description(
    "Observers saw k successes in n, and judged the probability that the rate of successes was not that of "
    "chance. L(k, n) is the log Bayes factor for that hypothesis (Griffiths & Tenenbaum, 2007), and a prior "
    "probability that people were told is added to log_prior_odds. A response is the observer's belief plus "
    "normal noise, and responses are independent (Tauber et al., 2017).",
    ["response ~ Normal(belief, noise²)"],
    [
        "Griffiths, T. L., & Tenenbaum, J. B. (2007). From mere coincidences to meaningful discoveries. "
        "Cognition, 103, 180–226.",
        "Tauber, S., Navarro, D. J., Perfors, A., & Steyvers, M. (2017). Bayesian models of cognition "
        "revisited: Setting optimality aside and letting data drive psychological theory. Psychological "
        "Review.",
    ],
)
_KEPT = "s ~ Binomial(k, retention),  f ~ Binomial(n − k, retention)"
_BELIEFS = {
    "optimal": Description("Beliefs follow Bayes' rule.", ["belief = sigmoid(log_prior_odds + L(k, n))"]),
    "thinning": Description(
        "Each observation is kept with probability retention, afresh for each judgement. The numbers of "
        "successes and failures kept, s and f, are summed out exactly.",
        [_KEPT, "belief = sigmoid(log_prior_odds + L(s, s + f))"],
    ),
    "thinning-mean": Description(
        "The belief is the mean belief of an observer who keeps each observation with probability retention.",
        [_KEPT, "belief = E[sigmoid(log_prior_odds + L(s, s + f))]"],
    ),
    "plug-in": Description(
        "The observer keeps a fixed share, retention, of the successes and of the failures.",
        ["belief = sigmoid(log_prior_odds + L(retention · k, retention · n))"],
    ),
    "power-law": Description(
        "The likelihood is raised to a power, which is 1 in Bayes' rule.",
        ["belief = sigmoid(log_prior_odds + power · L(k, n))"],
    ),
}


def _observer(kind: type[Observer], name: str, *weights: Parameter) -> Observer:
    """An observer who becomes the optimal one when the weight of evidence, if there is one, is 1."""
    limits = {"optimal": {weights[0].name: 1.0}} if weights else {}
    return kind(name, (_PRIOR_ODDS, *weights, _NOISE), limits=limits, description=_SETTING + _BELIEFS[name])


MODELS: dict[str, Observer] = {
    model.name: model
    for model in (
        _observer(Observer, "optimal"),
        _observer(Thinning, "thinning", _RETENTION),
        _observer(MeanThinning, "thinning-mean", _RETENTION),
        _observer(PlugIn, "plug-in", _RETENTION),
        _observer(PowerLaw, "power-law", _POWER),
    )
}
