"""Columns as small whole numbers, on which a step for each person costs no more than one for all."""

import numpy as np
import pandas as pd


def codes_of(trials: pd.DataFrame, name: str) -> np.ndarray:
    """A number from 0 for each different value of a column; 0 throughout if there is no such column."""
    if name not in trials:
        return np.zeros(len(trials), np.int8)
    column = trials[name].array
    codes = column.codes if isinstance(column, pd.Categorical) else column.factorize()[0]
    return codes if codes.min(initial=0) >= 0 else codes.astype(np.int64) + 1


def numbers_of(trials: pd.DataFrame, name: str) -> np.ndarray:
    """A column of numbers as floats; NaN throughout if there is no such column."""
    if name not in trials:
        return np.full(len(trials), np.nan)
    return trials[name].to_numpy(float, na_value=np.nan)


def joint(*keys: np.ndarray) -> np.ndarray:
    """A number from 0, in order of appearance, for each different combination of these keys."""
    combined, size = np.zeros(len(keys[0]), np.int64), 1
    for key in keys:
        if key.dtype.kind != "i" or key.min(initial=0) < 0 or key.max(initial=0) >= 2**31:
            key = pd.factorize(key, use_na_sentinel=False)[0]
        if size >= 2**31:
            combined, size = pd.factorize(combined)[0], len(combined)
        if top := int(key.max(initial=0)):
            combined, size = combined * (top + 1) + key, size * (top + 1)
    return pd.factorize(combined)[0]


def different(*keys: np.ndarray) -> int:
    """How many different combinations of these keys occur."""
    return int(joint(*keys).max(initial=-1)) + 1


def repeats(*keys: np.ndarray) -> np.ndarray:
    """Which rows have a combination of these keys that an earlier row has."""
    number = joint(*keys)
    return np.diff(np.maximum.accumulate(number), prepend=-1) == 0


def changes(*keys: np.ndarray) -> np.ndarray:
    """Which rows differ in some key from the row before. The first does."""
    changed = np.zeros(len(keys[0]), bool)
    changed[:1] = True
    for key in keys:
        changed[1:] |= key[1:] != key[:-1]
    return changed


def anywhere(group: np.ndarray, flags: np.ndarray) -> np.ndarray:
    """For each row, whether some row of its group is flagged."""
    found = np.zeros(int(group.max(initial=0)) + 1, bool)
    found[group[flags]] = True
    return found[group]


def total(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the sum of the values in its group."""
    return np.bincount(group, values)[group]


def split(rows: np.ndarray, key: np.ndarray) -> list[np.ndarray]:
    """These rows, parted by their key, in order of appearance."""
    values = key[rows]
    if (values == values[0]).all():
        return [rows]
    group = pd.factorize(values, use_na_sentinel=False)[0]
    return np.split(rows[np.argsort(group, kind="stable")], np.bincount(group).cumsum()[:-1])
