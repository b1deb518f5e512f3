"""Dividing a fit by the groups or conditions in a column."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from inducta.errors import InputError, unknown
from inducta.fitting.problem import Problem
from inducta.record import KEY_COLUMN
from inducta.strings import STRING

MAX_LEVELS = 50
# The columns of the results, which that of a group or condition stands beside.
_TAKEN = {"participant", "model", "status", "estimator", "fingerprint", "parameter", "estimate", KEY_COLUMN}
_TAKEN |= {"lower", "upper", "statistic", "term", "other", "chain", "draw"}


def level_of_rows(table: pd.DataFrame, by: str) -> pd.Series:
    """Each row's group or condition, as a fit's tables spell it; empty where there is none."""
    return table[by].astype(STRING).fillna("")


def rows_of(table: pd.DataFrame, level: Mapping[str, str]) -> np.ndarray:
    rows = np.ones(len(table), dtype=bool)
    for by, value in level.items():
        rows &= (level_of_rows(table, by) == value).to_numpy()
    return rows


def divided(problem: Problem, by: str | None) -> Iterator[tuple[dict[str, str], Problem]]:
    """The problem of each value of a column: the people who have it, scored on the rows that have it.

    A level fits only the parameters that can matter to its rows.
    """
    if by is None:
        yield {}, problem
        return
    table = problem.scorer.table
    if by not in table:
        raise unknown("column to fit by", by, table.columns.difference(list(_TAKEN)))
    if by in _TAKEN:
        raise InputError(f"A fit cannot be made by {by!r}, since its results have a column of that name.")
    column = level_of_rows(table, by)
    if (blank := problem.used & (column == "").to_numpy()).any():
        raise InputError(f"The column {by!r} is blank for {table['participant'].iloc[blank.argmax()]}.")
    levels = sorted(column[problem.used].unique())
    if not 1 <= len(levels) <= MAX_LEVELS:
        raise InputError(f"The column {by!r} has {len(levels):,} values; a fit takes 1 to {MAX_LEVELS}.")
    for level in sorted(levels, key=int) if all(map(str.isdecimal, levels)) else levels:
        rows = (column == level).to_numpy()
        part = replace(problem, counted=rows, inert=problem.scorer.inert_in(rows))
        yield {by: level}, part.select(np.flatnonzero(part.trials))
