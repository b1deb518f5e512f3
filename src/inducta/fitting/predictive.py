"""Posterior predictive checks: people's curves, and the same curves of data drawn from the fitted models."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from inducta.fitting.estimates import Estimates
from inducta.fitting.model import Scorer
from inducta.fitting.runner import succeeded
from inducta.fitting.space import generator
from inducta.parallel import spread

PEOPLE = "people"
REPLICATES = 19  # a new replicate falls within the range of 19 with probability 0.9
REACHED = 0.5  # a point is shown if this share of its panel's people have it


def predictive_table(parts: Sequence[Estimates]) -> pd.DataFrame:
    """Columns `source` ("people" or a model), `panel`, x, y, and the `lower` and `upper` ends of y's band.

    People's band is one standard error each way. A model's is the range of its replicated experiments.
    """
    tables, seen = [], set()
    for part in parts:
        level = part.level
        observed = _means(part.problem.scorer, part.problem.scorer.table, level)
        if observed is None or observed.empty:
            continue
        observed = observed[
            observed["count"] >= REACHED * observed["count"].groupby("panel").transform("max")
        ]
        mean, error = observed["mean"], observed["sem"].fillna(0)
        bands = {} if str(level) in seen else {PEOPLE: (mean, mean - error, mean + error)}
        seen.add(str(level))
        if len(people := np.flatnonzero(succeeded(part.posteriors))):
            scorer = part.problem.select(people).scorer
            values = part.space.values(
                part.draws[people, :: part.draws.shape[1] // REPLICATES][:, :REPLICATES]
            )
            seeds = generator(part.problem.seed, "replicates").integers(2**31, size=REPLICATES).tolist()
            items = list(zip(values.swapaxes(0, 1), seeds, strict=True))
            work, title = partial(_replicate, scorer, level), f"Simulating {part.label}"
            done = spread(work, items, jobs=part.runner.jobs, label=title)
            curves = pd.concat([curve.reindex(mean.index) for curve in done], axis=1)
            bands[part.model] = curves.mean(axis=1), curves.min(axis=1), curves.max(axis=1)
        for source, columns in bands.items():
            table = pd.concat(columns, axis=1, keys=[observed.columns.name, "lower", "upper"]).reset_index()
            table["panel"] = [
                ", ".join([*level.values(), str(panel)]).strip(", ") for panel in table["panel"]
            ]
            table.insert(0, "source", source)
            tables.append(table)
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _replicate(scorer: Scorer, level: dict[str, str], item: tuple[np.ndarray, int]) -> pd.Series:
    means = _means(scorer, scorer.resample(*item), level)
    assert means is not None
    return means["mean"]


def _means(scorer: Scorer, table: pd.DataFrame, level: dict[str, str]) -> pd.DataFrame | None:
    """The mean over people at each panel and x, its standard error, and the number of people."""
    for name, value in level.items():
        table = table[table[name].astype(str) == value] if name in table else table
    curves = scorer.curves(table)
    if curves is None:
        return None
    participant, panel, x, y = curves.columns
    each = curves.groupby([panel, x, participant], observed=True)[y].mean()
    return each.groupby([panel, x], observed=True).agg(["mean", "sem", "count"]).rename_axis(columns=y)
