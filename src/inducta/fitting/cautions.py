"""Reasons to distrust a fit, as sentences."""

from __future__ import annotations

import numpy as np
import pandas as pd

from inducta.errors import counted, listing, plural
from inducta.report.intervals import FEW_PEOPLE

FEW_DRAWS = 50  # effective draws below which a person's intervals and evidence are rough
FEW_TRIALS = 10  # for each parameter
LITTLE_CONTRACTION = 0.5
BEATS_GUESSING = 3  # a Bayes factor

_STATUSES = {
    "impossible": "no parameter values were found that make the data possible",
    "not converged": "the search was stopped before it converged",
}


def failures(table: pd.DataFrame, scores: pd.DataFrame, by: str | None) -> list[str]:
    """Whose results cannot be taken at face value, and why."""
    rough = scores["effective_draws"].fillna(0) < FEW_DRAWS
    causes = table["status"].replace(_STATUSES)
    causes[rough & (causes == "ok")] = "the posterior was hard to sample, so intervals and evidence are rough"
    fitted = table["model"] + f", {by} " + table[by] if by else table["model"]
    return [
        f"{model}, {plural(len(people), 'participant')} {listing(people.tolist(), 10)}: {cause}."
        for (model, cause), people in table["participant"].groupby([fitted, causes], sort=False)
        if cause != "ok"
    ]


def too_little_data(scores: pd.DataFrame, by: str | None) -> list[str]:
    """Too few people for conclusions about people, or too few trials for a model's parameters."""
    found = []
    sizes = (
        scores.groupby(by)["participant"].nunique() if by else pd.Series([scores["participant"].nunique()])
    )
    if sizes.min() < FEW_PEOPLE:
        where = f" in {by} {sizes.idxmin()}" if by else ""
        found.append(
            f"With {counted(int(sizes.min()), 'participant')}{where}, fewer than {FEW_PEOPLE}, the results "
            "say little about people in general."
        )
    for model, own in scores.groupby("model", sort=False):
        trials, parameters = own["n_trials"].median(), int(own["n_parameters"].max())
        if trials < FEW_TRIALS * parameters:
            found.append(
                f"{model} has {counted(parameters, 'free parameter')} for a median of {trials:g} trials a "
                f"person. With under {FEW_TRIALS} trials for each, a person's estimates are rough."
            )
    return found


def guessing(scores: pd.DataFrame) -> list[str]:
    """Whether most people's responses are explained no better by any model than by guessing."""
    if "guessing" not in scores:
        return []
    gain = (scores["log_evidence"] - scores["guessing"]).groupby([scores["participant"], scores["model"]])
    best = gain.sum(min_count=1).groupby("participant").max().dropna()
    guessers = int((best < np.log(BEATS_GUESSING)).sum())
    if guessers <= len(best) / 2:
        return []
    return [
        f"For {guessers} of {counted(len(best), 'participant')}, the responses are explained about as well "
        f"by guessing as by {' or '.join(scores['model'].unique())} (a Bayes factor under {BEATS_GUESSING}). "
        "The estimates, and any lead of one model, may be noise."
    ]


def parameter_summary(intervals: pd.DataFrame, by: str | None) -> pd.DataFrame:
    """One model's estimates across people: their quartiles, and how well the data determine them."""
    return intervals.groupby([by, "parameter"] if by else "parameter", sort=False).agg(
        people=("estimate", "size"),
        median=("estimate", "median"),
        lower_quartile=("estimate", lambda values: values.quantile(0.25)),
        upper_quartile=("estimate", lambda values: values.quantile(0.75)),
        at_bound=("at_bound", "sum"),
        unidentified=("unidentified", "sum"),
        contraction=("contraction", "median"),
    )


def weak_parameters(model: str, summary: pd.DataFrame, by: str | None) -> list[str]:
    """The parameters in a `parameter_summary` that the data leave open, or push to a bound."""
    half = summary["people"] / 2
    weak = (summary["unidentified"] > half) | (summary["contraction"] < LITTLE_CONTRACTION)
    sentences = {
        "For most people these data say little about {} in {}: unidentified, or with a contraction below "
        f"{LITTLE_CONTRACTION}.": weak,
        "For most people the estimate of {} in {} is at a bound of its range.": ~weak
        & (summary["at_bound"] > half),
    }
    names = pd.Series([f"{key[1]} ({by} {key[0]})" if by else key for key in summary.index], summary.index)
    return [text.format(listing(names[hit].tolist()), model) for text, hit in sentences.items() if hit.any()]
