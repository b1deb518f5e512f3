"""Posterior predictive checks: people's curves, and the same curves of data drawn from the fitted models."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from inducta.errors import UnknownScheduleError
from inducta.fitting.averages import REACHED, curve_means
from inducta.fitting.estimates import Estimates
from inducta.fitting.model import Scorer
from inducta.fitting.sampling import DRAWS
from inducta.fitting.space import generator
from inducta.parallel import spread
from inducta.strings import STRING

PEOPLE = "people"
REPLICATES = 19  # a new replicate falls within the range of 19 with probability 0.9

Means = dict[str, pd.DataFrame]  # for each statistic, the table of `curve_means`


@dataclass(frozen=True, eq=False)
class Checks:
    """People's statistics beside the fitted models'.

    Attributes
    ----------
    tables
        For each statistic, the main one first: `source` ("people" or a model), `panel`, x, y, and the `lower`
        and `upper` ends of y's band. People's band is one standard error each way. A model's is the range
        of its replicated experiments.
    replays
        Where the simulated experiments got their schedule from.
    obstacles
        Why a model could not be simulated.
    """

    tables: Mapping[str, pd.DataFrame]
    replays: Sequence[str]
    obstacles: Sequence[str]

    @property
    def main(self) -> pd.DataFrame:
        """The first table, or an empty one."""
        return next(iter(self.tables.values()), pd.DataFrame())


def predictive_checks(parts: Sequence[Estimates]) -> Checks:
    """Simulate each part's people from their posteriors, and measure people and twins alike."""
    bands: dict[str, dict[tuple[str, str], pd.DataFrame]] = defaultdict(dict)
    replays, obstacles = [], []
    for part in parts:
        scorer = part.problem.scorer
        level = ", ".join(
            f"{name} {value}" if value.isdigit() else value for name, value in part.level.items()
        )
        observed = _means(scorer, scorer.table, part.level)
        try:
            replicates = _replicates(part) if observed else []
        except UnknownScheduleError as obstacle:
            obstacles.append(str(obstacle))
            continue
        replays += [scorer.replay] if replicates and scorer.replay else []
        for name, means in observed.items():
            count = means["participants"]
            means = means[count >= REACHED * count.groupby("panel").transform("max")]
            twins = [each[name]["mean"].reindex(means.index) for each in replicates if name in each]
            if replicates and not twins:
                continue
            mean, error, y = means["mean"], means["se"].fillna(0), str(means.columns.name)
            bands[name].setdefault((level, PEOPLE), _band(PEOPLE, level, y, mean, mean - error, mean + error))
            if twins:
                curves = pd.concat(twins, axis=1)
                spans = curves.mean(axis=1), curves.min(axis=1), curves.max(axis=1)
                bands[name][level, part.model] = _band(part.model, level, y, *spans)
    tables = {name: pd.concat(found.values(), ignore_index=True) for name, found in bands.items()}
    return Checks(tables, list(dict.fromkeys(replays)), list(dict.fromkeys(obstacles)))


def _replicates(part: Estimates) -> list[Means]:
    """The statistics of experiments that are simulated from those people whose fits succeeded."""
    if not (twins := part.twins(np.arange(REPLICATES) * (DRAWS // REPLICATES))):
        return []
    fitted, values = twins
    seeds = generator(part.problem.seed, "replicates").integers(2**31, size=REPLICATES).tolist()
    items = list(zip(values.swapaxes(0, 1), seeds, strict=True))
    work = partial(_replicate, part.problem.scorer, fitted, part.level)
    return list(spread(work, items, jobs=part.runner.jobs, label=f"Simulating {part.label}"))


def _replicate(
    everyone: Scorer, fitted: Scorer, level: dict[str, str], item: tuple[np.ndarray, int]
) -> Means:
    """Twins are measured by the scorer that measured the people, which knows what applies to them."""
    return _means(everyone, fitted.resample(*item), level)


def _means(scorer: Scorer, table: pd.DataFrame, level: dict[str, str]) -> Means:
    for name, value in level.items():
        table = table[table[name].astype(STRING) == value] if name in table else table
    curves = scorer.curves(table) if len(table) else None
    named = {"curves": curves} if isinstance(curves, pd.DataFrame) else curves or {}
    found = {}
    for name, points in named.items():
        if points.iloc[:, 3].count():
            found[name] = curve_means(points)
    return found


def _band(source: str, level: str, y: str, *middle_and_ends: pd.Series) -> pd.DataFrame:
    table = pd.concat(middle_and_ends, axis=1, keys=[y, "lower", "upper"]).reset_index()
    table["panel"] = [f"{level}, {panel}".strip(", ") for panel in table["panel"]]
    table.insert(0, "source", source)
    return table
