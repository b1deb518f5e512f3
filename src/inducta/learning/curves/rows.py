"""A trial table as arrays, and the series of trials that belong together in it."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from inducta.fitting.averages import renumbered

_SHORTEST_RUN = 3
_LONG_RUNS = 0.8  # The share of runs that are at least that long, in something that lasts.


class Rows:
    """A trial table whose people, and whose blocks, each have their rows together and in order.

    A *code* is an index into sorted labels. It is -1 where a cell is empty or its column is absent.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self.person, people = pd.factorize(table["participant"])
        self.people = [str(name) for name in people]
        self.options = [name for name in table if re.fullmatch(r"option_\d+", str(name))]
        self._columns: dict[str, tuple[np.ndarray, list[str]]] = {}
        self.block = runs(self.person, self.codes("block"))

    def __len__(self) -> int:
        return len(self.table)

    def codes(self, name: str) -> np.ndarray:
        return self._column(name)[0]

    def labels(self, name: str) -> list[str]:
        return self._column(name)[1]

    def _column(self, name: str) -> tuple[np.ndarray, list[str]]:
        if name not in self.table:
            return np.full(len(self), -1), []
        if name not in self._columns:
            codes, values = pd.factorize(self.table[name], sort=True)
            self._columns[name] = codes, [_text(value) for value in values.tolist()]
        return self._columns[name]

    def numbers(self, name: str) -> np.ndarray:
        """A column as floats, with NaN where it is empty or absent."""
        if name not in self.table:
            return np.full(len(self), np.nan)
        return self.table[name].to_numpy(float, na_value=np.nan)

    @cached_property
    def keys(self) -> list[str]:
        """Every response that was given, right or on offer."""
        columns = ("response", "correct_response", *self.options)
        found = {label for name in columns for label in self.labels(name)}
        return sorted(found, key=lambda label: label.zfill(20) if label.isdigit() else label)

    def key_codes(self, name: str) -> np.ndarray:
        """A column of responses or options, as codes of `keys`."""
        return np.append(pd.Index(self.keys).get_indexer(self.labels(name)), -1)[self.codes(name)]

    @cached_property
    def response(self) -> np.ndarray:
        return self.key_codes("response")

    @cached_property
    def answered(self) -> np.ndarray:
        return self.response >= 0

    @cached_property
    def own_keys(self) -> np.ndarray:
        """[person, key]: whether that person ever gave that response."""
        own = np.zeros((len(self.people), len(self.keys)), dtype=bool)
        own[self.person[self.answered], self.response[self.answered]] = True
        return own

    @cached_property
    def offered(self) -> np.ndarray:
        """[row, place]: the options on offer, sorted, so that their sides do not matter."""
        columns = np.array([self.key_codes(name) for name in self.options], dtype=int)
        return np.sort(columns.reshape(len(self.options), len(self)).T, axis=1)

    @cached_property
    def offer(self) -> np.ndarray:
        """A number for each set of options."""
        return self.joint(self.offered.T)

    @cached_property
    def shown(self) -> np.ndarray:
        """A number for each stimulus with its options."""
        return self.joint([self.codes("stimulus"), *self.offered.T])

    @cached_property
    def feedback(self) -> np.ndarray:
        """What followed each response: the outcome, or else the score. NaN if nothing did."""
        shown = self.numbers("outcome" if "outcome" in self.table else "correct")
        return np.where(self.answered, shown, np.nan)

    @cached_property
    def taught(self) -> np.ndarray:
        return ~np.isnan(self.feedback)

    @property
    def telling(self) -> np.ndarray:
        """The trials that show the design of learning: those with feedback, unless none has any."""
        return self.taught if self.taught.any() else np.ones(len(self), dtype=bool)

    def joint(self, columns: Iterable[np.ndarray]) -> np.ndarray:
        """A number from 0 for each combination of some columns' codes, in their sorted order."""
        found = np.zeros(len(self), dtype=np.int64)
        for codes in columns:
            found = renumbered(found * (codes.max() + 2) + codes + 1)
        return found

    @cached_property
    def series(self) -> "Series":
        """The trials of a block that have the same stimulus and options."""
        return Series(self.block * (self.shown.max() + 1) + self.shown)


class Series:
    """Rows sorted into series, each in the order of time. `label` has a number for each row's series."""

    def __init__(self, label: np.ndarray) -> None:
        self.label = label
        self.order = np.argsort(label, kind="stable")

    def among(self, chosen: np.ndarray) -> np.ndarray:
        """The rows that `chosen` marks, series after series."""
        return self.order[chosen[self.order]]

    def pairs(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each chosen row, and the next chosen row of its series."""
        rows = self.among(chosen)
        together = self.label[rows[1:]] == self.label[rows[:-1]]
        return rows[:-1][together], rows[1:][together]

    @cached_property
    def step(self) -> np.ndarray:
        """Each row's place in its series, from 1."""
        step = np.empty_like(self.order)
        step[self.order] = places(runs(self.label[self.order])) + 1
        return step

    def extremes(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the least and the greatest value of its series."""
        firsts = self.step[self.order] == 1
        which = np.empty_like(self.order)
        which[self.order] = np.cumsum(firsts) - 1
        low, high = (end.reduceat(values[self.order], np.flatnonzero(firsts)) for end in (np.fmin, np.fmax))
        return low[which], high[which]

    def mean_before(self, values: np.ndarray) -> np.ndarray:
        """For each row with a value, the mean of the earlier values of its series; otherwise NaN."""
        rows = self.among(~np.isnan(values))
        count = places(runs(self.label[rows]))
        before = np.cumsum(values[rows]) - values[rows]
        means = np.full(len(values), np.nan)
        means[rows] = (before - before[np.arange(len(rows)) - count]) / np.where(count > 0, count, np.nan)
        return means


def runs(*columns: np.ndarray) -> np.ndarray:
    """A number from 0 for each run of rows in which none of the columns changes."""
    changes = np.zeros(len(columns[0]), dtype=bool)
    for column in columns:
        changes[1:] |= column[1:] != column[:-1]
    return np.cumsum(changes)


def places(run: np.ndarray) -> np.ndarray:
    """Each row's place in its run, from 0."""
    lengths = np.bincount(run)
    return np.arange(len(run)) - (np.cumsum(lengths) - lengths)[run]


def lasts(run_lengths: np.ndarray) -> bool:
    """Whether something holds for a while each time, unlike what is drawn anew on each trial."""
    return len(run_lengths) > 0 and bool((run_lengths >= _SHORTEST_RUN).mean() >= _LONG_RUNS)


def _text(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)
