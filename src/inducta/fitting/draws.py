"""Posterior draws as a data set, and what they say of groups."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtr

from inducta import __version__
from inducta.fitting.estimates import LEVEL, Estimates
from inducta.fitting.hierarchy import CHAINS
from inducta.fitting.space import evenly, probit

if TYPE_CHECKING:
    import xarray as xr

FORMAT = 1


def _statistics(part: Estimates) -> dict[str, np.ndarray]:
    """Draws of the group's mean, median and standard deviation, in the parameters' own units."""
    assert part.group
    mean, sd = part.group.mean, part.group.sd
    members = part.space.natural(ndtr(mean + sd * probit(evenly(1))[:, None]))
    return {"mean": members.mean(axis=0), "median": part.space.natural(ndtr(mean)), "sd": members.std(axis=0)}


def _summary(keys: dict[str, str], names: list[str], draws: np.ndarray) -> pd.DataFrame:
    lower, middle, upper = np.quantile(draws, [(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2], axis=0)
    return pd.DataFrame({**keys, "parameter": names, "estimate": middle, "lower": lower, "upper": upper})


def group_table(parts: Sequence[Estimates]) -> pd.DataFrame:
    tables = [
        _summary({**part.keys, "statistic": statistic}, part.space.names, draws)
        for part in parts
        for statistic, draws in _statistics(part).items()
    ]
    return pd.concat(tables, ignore_index=True)


def contrast_table(parts: Sequence[Estimates]) -> pd.DataFrame:
    tables = []
    means = [_statistics(part)["mean"] for part in parts]
    for (a, first), (b, second) in combinations(zip(parts, means, strict=True), 2):
        if a.model == b.model:
            levels = dict(zip("ab", [*a.level.values(), *b.level.values()], strict=True))
            difference = first - second[::-1]  # reversed, because the two share their random numbers
            table = _summary({"model": a.model, **levels}, a.space.names, difference)
            tables.append(table.assign(p_a_greater=(difference > 0).mean(axis=0)))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def dataset(parts: Sequence[Estimates]) -> xr.Dataset:
    """One model's draws. If it was fitted by group or condition, that is a further dimension."""
    import xarray as xr

    def chained(draws: np.ndarray) -> np.ndarray:
        return draws.reshape(CHAINS, -1, *draws.shape[1:])

    sets = []
    for part in parts:
        values = part.space.natural(part.draws).T
        variables = {
            name: (("chain", "draw", "participant"), chained(draws))
            for name, draws in zip(part.space.names, values, strict=True)
        }
        data = xr.Dataset(variables, {"participant": part.problem.scorer.participants})
        for statistic, table in (_statistics(part) if part.group else {}).items():
            for name, draws in zip(part.space.names, table.T, strict=True):
                data[f"{name}_group_{statistic}"] = ("chain", "draw"), chained(draws)
        sets.append(data)
    data = sets[0]
    for by in parts[0].level:
        levels = pd.Index([part.level[by] for part in parts], name=by, dtype=object)
        data = xr.concat(sets, levels, join="outer").transpose("chain", "draw", ..., missing_dims="ignore")
    counters = {name: np.arange(data.sizes.get(name, 0)) for name in ("chain", "draw")}
    about = {"model": parts[0].model, "inducta_version": __version__, "format": FORMAT}
    return data.assign_coords(counters).assign_attrs(about)
