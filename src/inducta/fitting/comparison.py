"""From each person's scores under each model to a verdict on the models."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.selection import select
from inducta.report import cell

# Each criterion, and the factor that puts it on the scale of a log probability.
CRITERIA = {"aic": -0.5, "bic": -0.5, "log_evidence": 1.0, "held_out": 1.0}
TITLES = {"aic": "AIC", "bic": "BIC", "log_evidence": "log evidence", "held_out": "held-out log-likelihood"}
DECISIVE = 0.95  # protected exceedance probability


def usable_criteria(estimators: Iterable[str]) -> list[str]:
    """The criteria that may judge fits by these methods. AIC and BIC need the maximum of the likelihood."""
    at_maximum = set(estimators) <= {"ml", ""}
    return [name for name in CRITERIA if at_maximum or name not in ("aic", "bic")]


def judged_by(comparison: pd.DataFrame) -> list[str]:
    """The criteria of a comparison that take part in its verdict."""
    estimators = " ".join(comparison["estimator"]).split() if "estimator" in comparison else []
    return [name for name in usable_criteria(estimators) if name in comparison]


def by_person(scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each score as a table of people by models, summed over conditions, for those who have them all.

    Anyone whose data are impossible under every model says nothing about them, and is left out too.
    """
    columns = [name for name in ("n_trials", "n_parameters", "log_likelihood", *CRITERIA) if name in scores]
    conditions = scores.groupby(["participant", "model"])[columns]
    complete = conditions.count().eq(conditions.size(), axis=0)
    wide = conditions.sum().where(complete).unstack().dropna()
    wide = wide[(wide["log_likelihood"] > -np.inf).any(axis=1)] if len(wide) else wide
    if wide.empty:
        return {}
    if len(uneven := wide.index[wide["n_trials"].nunique(axis=1) > 1]):
        counts = ", ".join(f"{n:g} by {model}" for model, n in wide["n_trials"].loc[uneven[0]].items())
        raise InputError(f"The models did not score the same trials of participant {uneven[0]}: {counts}.")
    return {name: wide[name][scores["model"].unique()] for name in columns}


def wins(log_scores: np.ndarray) -> np.ndarray:
    """For how many people (rows) each model (column) is best. A tie is shared."""
    best = log_scores >= log_scores.max(axis=1, keepdims=True) - 1e-9
    return (best / best.sum(axis=1, keepdims=True)).sum(axis=0)


def compare_scores(scores: pd.DataFrame, by: str | None = None) -> pd.DataFrame:
    """The table of `inducta.compare`, from a row for each participant and model."""
    if by:
        tables = {level: compare_scores(rows) for level, rows in scores.groupby(by)}
        return pd.concat(tables, names=[by]).reset_index(by).reset_index(drop=True)
    wide = by_person(scores)
    if not wide:
        return pd.DataFrame({"model": scores["model"].unique(), "n_participants": 0})
    criteria = [name for name in CRITERIA if name in wide]
    table = pd.DataFrame(
        {
            "n_participants": len(wide["aic"]),
            "n_parameters": wide["n_parameters"].max().astype(int),
            **{name: wide[name].sum() for name in ("log_likelihood", *criteria)},
            **{f"best_{name}": wins(CRITERIA[name] * wide[name].to_numpy()) for name in criteria},
        }
    )
    basis = "log_evidence" if "log_evidence" in wide else "bic"
    if basis not in usable_criteria(scores["estimator"]):
        raise InputError(
            "These fits have no evidence to compare, and BIC can stand in for it only under the method 'ml'. "
            "Give each fit's folder, or its scores.csv."
        )
    estimators = scores.groupby("model")["estimator"].agg(lambda own: " ".join(own.unique()))
    evidence = CRITERIA[basis] * wide[basis]
    table = table.assign(**select(evidence.to_numpy())._asdict(), selected_by=basis, estimator=estimators)
    return table.astype({"omnibus_risk": float}).sort_values("frequency", ascending=False).reset_index()


def verdict(comparison: pd.DataFrame) -> str:
    """What a comparison shows, in a sentence or two."""
    first = comparison.iloc[0]
    if not first["n_participants"]:
        return "No participant has a usable score under every model, so nothing can be compared."
    if len(comparison) == 1:
        return f"Only {first['model']} was fitted, so there is nothing to compare it with."
    chance = first["protected_exceedance"]
    opening = "is the most frequent model" if chance >= DECISIVE else "leads, but not decisively"
    text = (
        f"{first['model']} {opening}: protected exceedance probability {chance:.3f}, where {DECISIVE} "
        f"decides, and estimated share of people {cell(first['frequency'])}."
    )
    return f"{text} Summed over people, {'; '.join(dissent(comparison)) or 'every criterion agrees'}."


def dissent(comparison: pd.DataFrame) -> list[str]:
    """The criteria whose sums favour another model than the most frequent one, in words."""
    totals = comparison.set_index("model")
    leaders = {name: (CRITERIA[name] * totals[name]).idxmax() for name in judged_by(comparison)}
    return [f"{TITLES[name]} favours {model}" for name, model in leaders.items() if model != totals.index[0]]
