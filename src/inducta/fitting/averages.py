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
    summary = pd.DataFrame(_summary(cell, each.iloc[:, -1].to_numpy(float)))
    return pd.concat([examples, summary], axis=1)


def curve_means(points: pd.DataFrame) -> pd.DataFrame:
    """Both steps at once for a table of `Scorer.curves`: indexed by panel and x, its columns named after y.

    A predictive check does this for every replicate, so it makes no tables on the way.
    """
    _, _, x, y = points.columns
    (person, _), (panel, panels), (step, steps) = (_codes(points.iloc[:, column]) for column in range(3))
    values = points.iloc[:, 3].to_numpy(float, na_value=np.nan)
    known = (person >= 0) & (panel >= 0) & (step >= 0) & ~np.isnan(values)
    place = (panel * len(steps) + step)[known]
    own = renumbered(place * (person.max() + 1) + person[known])
    places, cell = np.unique(place[examples_of(own)], return_inverse=True)
    keys = [panels[places // len(steps)].tolist(), steps[places % len(steps)].tolist()]
    summary = _summary(cell, np.bincount(own, values[known]) / np.bincount(own))
    return pd.DataFrame(summary, pd.MultiIndex.from_arrays(keys, names=["panel", x])).rename_axis(columns=y)


def _summary(cell: np.ndarray, values: np.ndarray) -> dict[str, np.ndarray]:
    count = np.bincount(cell)
    mean = np.bincount(cell, values) / count
    variance = np.bincount(cell, (values - mean[cell]) ** 2) / np.where(count > 1, count - 1, np.nan)
    return {"mean": mean, "se": np.sqrt(variance / count), "participants": count}


def _codes(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each cell's place among the column's sorted labels, or -1 if it is empty; and those labels."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes.astype(np.int64), column.array.categories
    return pd.factorize(column, sort=True)


def _cells(keys: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """A number for each row's combination of keys, and those combinations in sorted order."""
    joint = np.zeros(len(keys), dtype=np.int64)
    for _, column in keys.items():
        codes, labels = _codes(column)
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
