"""Whether a parameter is recovered, by its correlation, bias and coverage, each with its uncertainty."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from inducta.report.intervals import FEW_PEOPLE, of_correlation, of_mean, of_share
from inducta.report.verdicts import all_hold, within, word_for

LEAST_R = 0.8
MOST_BIAS = 0.5  # of the true values' standard deviation
LEAST_COVERAGE = 0.8  # of intervals that should cover 95%
MEASURES = ("r", "bias", "coverage")
COLUMNS = [
    *("n", "r", "bias", "rmse", "coverage", "recovered", "verdict", "bias_limit"),
    *(f"{measure}_{end}" for measure in MEASURES for end in ("lower", "upper")),
]


def measure_recovery(people: pd.DataFrame) -> dict[str, Any]:
    """The `COLUMNS` of one parameter, from each person's `true` value, `estimate`, `lower` and `upper`."""
    true, estimate, count = people["true"], people["estimate"], len(people)
    error, coverage = estimate - true, true.between(people["lower"], people["upper"]).mean()
    r = true.corr(estimate) if min(true.nunique(), estimate.nunique()) > 1 else np.nan
    bias_limit = MOST_BIAS * true.std() if true.nunique() > 1 else np.nan
    row = {"n": count, "r": r, "bias": error.mean(), "rmse": np.sqrt((error**2).mean()), "coverage": coverage}
    row["r_lower"], row["r_upper"] = of_correlation(true, estimate)
    row["bias_lower"], row["bias_upper"] = of_mean(error)
    row["coverage_lower"], row["coverage_upper"] = of_share(round(coverage * count), count)
    row["bias_limit"] = bias_limit
    holds = all_hold(conditions(row).values())
    return {**row, "recovered": holds is True, "verdict": word_for(holds)}


def conditions(row: Mapping[Any, Any]) -> dict[str, bool | None]:
    """Whether each of the `MEASURES` meets its threshold. Too few people decide nothing."""
    if row["n"] < FEW_PEOPLE:
        return dict.fromkeys(MEASURES)
    return {
        "r": within(row["r_lower"], row["r_upper"], above=LEAST_R),
        "bias": within(row["bias_lower"], row["bias_upper"], -row["bias_limit"], row["bias_limit"]),
        "coverage": within(row["coverage_lower"], row["coverage_upper"], above=LEAST_COVERAGE),
    }
