"""Whether a model's simulated curves follow the people's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from inducta.fitting.predictive import PEOPLE, Checks
from inducta.report import Verdict, cell

TOLERANCE = 0.1  # of the people's largest value. A smaller gap is no miss, however certain.
FEWEST_ERRORS = 3.0  # standard errors
RANGE_IN_SD = 3.69  # the expected range of 19 normal draws, which is the width of a model's band


@dataclass(frozen=True)
class Gap:
    """The clearest gap between people's statistic and a model's.

    Attributes
    ----------
    curve, across, where
        The statistic, what it runs over, and the gap's place on it, in words.
    error
        The gap's standard error.
    tolerance, errors
        A miss is a gap wider than `tolerance`, and than so many standard errors.
    """

    model: str
    curve: str
    across: str
    where: str
    people: float
    simulated: float
    error: float
    tolerance: float
    errors: float

    @property
    def follows(self) -> bool | None:
        """True if no gap is wide, False if one is wide beyond doubt, and else None."""
        size = abs(self.people - self.simulated)
        if size <= self.tolerance:
            return True
        return False if size > self.errors * self.error else None

    @property
    def words(self) -> str:
        return f"{self.where}, people have {cell(self.people)} and the model {cell(self.simulated)}"

    @property
    def verdict(self) -> Verdict:
        return Verdict(
            f"{self.model} follows people's {self.curve}, by {self.across}.",
            f"{self.words} (the clearest gap; its standard error is {self.error:.2g})",
            f"no gap over {self.tolerance:.2g}; a wider one is a miss if it passes {self.errors:.1f} "
            "standard errors",
            self.follows,
        )


def worst_gaps(table: pd.DataFrame) -> list[Gap]:
    """Each model's, in one of the tables of `Checks`."""
    x, y = table.columns[2:4]
    people, gaps = table[table["source"] == PEOPLE], []
    tolerance = TOLERANCE * people[y].abs().max()
    for model, own in table[table["source"] != PEOPLE].groupby("source", sort=False):
        both = people.merge(own.dropna(), on=["panel", x], suffixes=("", "_model"))
        if both.empty:
            continue
        size = (both[y] - both[f"{y}_model"]).abs()
        model_sd = (both["upper_model"] - both["lower_model"]) / RANGE_IN_SD
        # Replicates of a few people may all agree by chance, so no point counts as surer than most.
        error = np.hypot(both["upper"] - both[y], np.maximum(model_sd, model_sd.median()))
        errors = max(FEWEST_ERRORS, -ndtri(0.025 / len(both)))  # Bonferroni's correction
        missed = (size > tolerance) & (size > errors * error)
        worst = (size / error)[missed].idxmax() if missed.any() else size.idxmax()
        point = both.loc[worst]
        where = f"at {x} = {cell(point[x])}" + (f" ({point['panel']})" if both["panel"].nunique() > 1 else "")
        values = point[y], point[f"{y}_model"], error[worst], tolerance, errors
        gaps.append(Gap(str(model), y, x, where, *map(float, values)))
    return gaps


def misses(checks: Checks) -> list[str]:
    """A sentence for each model that misses any of the people's curves."""
    missed: dict[str, list[Gap]] = {}
    for table in checks.tables.values():
        for gap in worst_gaps(table):
            if gap.follows is False:
                missed.setdefault(gap.model, []).append(gap)
    return [
        f"{model} misses people's {first.curve}: {first.words}."
        + "".join(f" It also misses their {gap.curve}, by {gap.across}." for gap in others)
        for model, (first, *others) in missed.items()
    ]
