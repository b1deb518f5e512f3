"""Means within people, and then over people.

A table of *points* has `participant` first and a value last. The columns between are its keys.
"""

import numpy as np
import pandas as pd

REACHED = 0.5  # A mean is drawn if this share of its curve's people have it.


def within_people(points: pd.DataFrame, median: bool = False) -> pd.DataFrame:
    """Each person's mean, or median, at each combination of the keys: again a table of points."""
    cell, examples = _cells(points.iloc[:, :-1])
    values = points.iloc[:, -1].to_numpy(float)
    if median:
        middle = pd.Series(values).groupby(cell).median().to_numpy()
    else:
        middle = np.bincount(cell, values) / np.bincount(cell)
    return examples.assign(**{points.columns[-1]: middle})


def over_people(each: pd.DataFrame) -> pd.DataFrame:
    """The keys of `within_people`'s table, with the `mean`, its standard error `se`, and `participants`."""
    cell, examples = _cells(each.iloc[:, 1:-1])
    values, count = each.iloc[:, -1].to_numpy(float), np.bincount(cell)
    mean = np.bincount(cell, values) / count
    variance = np.bincount(cell, (values - mean[cell]) ** 2) / np.where(count > 1, count - 1, np.nan)
    summary = pd.DataFrame({"mean": mean, "se": np.sqrt(variance / count), "participants": count})
    return pd.concat([examples, summary], axis=1)


def _cells(keys: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """A number for each row's combination of keys, and those combinations in sorted order."""
    joint = np.zeros(len(keys), dtype=np.int64)
    for _, column in keys.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, labels = column.array.codes, column.array.categories
        else:
            codes, labels = pd.factorize(column, sort=True)
        joint = joint * len(labels) + codes
    cell = renumbered(joint)
    return cell, keys.iloc[examples_of(cell)].reset_index(drop=True)


def renumbered(numbers: np.ndarray) -> np.ndarray:
    """Natural numbers as 0, 1, 2, ... in the same order. Counting them is quickest, where they are dense."""
    if numbers.max(initial=0) > 4 * len(numbers):
        return pd.factorize(numbers, sort=True)[0]
    return (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]


def examples_of(cell: np.ndarray) -> np.ndarray:
    """A row from each of the cells 0, 1, 2, ..."""
    examples = np.zeros(cell.max(initial=-1) + 1, dtype=int)
    examples[cell] = np.arange(len(cell))
    return examples
