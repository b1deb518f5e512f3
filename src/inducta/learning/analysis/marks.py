"""What happened on each trial: errors of either kind, and meeting the criterion."""

from functools import cached_property

import numpy as np
import pandas as pd

from inducta.fitting.averages import renumbered
from inducta.learning.curves.rows import Rows
from inducta.learning.task import Task
from inducta.strings import STRING


class Marks:
    """The trials of a task in which each stimulus has a right response.

    Attributes
    ----------
    block
        Each trial's block, counted over everyone from 0.
    stimulus, response
        Indices into `stimuli` and `responses`. A miss has response -1.
    """

    def __init__(self, rows: Rows) -> None:
        self.rows, self.trials, self.block = rows, rows.table, rows.block
        self.stimulus, self.stimuli = rows.codes("stimulus"), rows.labels("stimulus")
        self.response, self.responses = rows.response, rows.keys
        self.right = rows.numbers("correct") == 1

    @cached_property
    def starts(self) -> np.ndarray:
        """Each block's first trial."""
        return np.flatnonzero(np.diff(self.block, prepend=-1))

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts, append=len(self.block))

    @cached_property
    def place(self) -> np.ndarray:
        """Each trial's place in its block, from 1."""
        return np.arange(len(self.block)) - self.starts[self.block] + 1

    @cached_property
    def wrong(self) -> np.ndarray:
        return ~self.right & (self.response >= 0)

    @cached_property
    def cell(self) -> np.ndarray:
        """A number for each stimulus of each block, from 0."""
        return renumbered(self.block * len(self.stimuli) + self.stimulus)

    @cached_property
    def repeated(self) -> np.ndarray:
        """Wrong responses that were already given to that stimulus in the block."""
        pairs = self.cell * (len(self.responses) + 1) + self.response
        return self.wrong & pd.Index(pairs).duplicated()

    @cached_property
    def forgotten(self) -> np.ndarray:
        """Wrong responses to a stimulus that was already answered rightly in the block."""
        first_right = np.full(self.cell.max() + 1, np.iinfo(np.int64).max)
        np.minimum.at(first_right, self.cell[self.right], self.place[self.right])
        return self.wrong & (self.place > first_right[self.cell])

    @cached_property
    def answers(self) -> pd.DataFrame:
        """For each `cell`: its `block`, `stimulus` and right `response` (-1 if that never shows)."""
        found = np.full((self.cell.max() + 1, 3), -1)
        found[self.cell, 0], found[self.cell, 1] = self.block, self.stimulus
        found[self.cell, 2] = self.rows.key_codes("correct_response")
        found[self.cell[self.right], 2] = self.response[self.right]
        return pd.DataFrame(found, columns=["block", "stimulus", "response"])

    def per_block(self, values: np.ndarray) -> np.ndarray:
        """The sum of a value over each block's trials."""
        return np.add.reduceat(values, self.starts, dtype=np.int64 if values.dtype == bool else None)

    def at_ends(self, name: str) -> pd.Series:
        """A column of the trial table on each block's last trial; NA if there is no such column."""
        if name not in self.trials:
            return pd.Series(np.nan, range(len(self.starts)), dtype=STRING)
        cells = self.trials[name].iloc[self.starts + self.lengths - 1].reset_index(drop=True)
        return cells.astype(STRING) if isinstance(cells.dtype, pd.CategoricalDtype) else cells

    def criterion_trial(self, set_sizes: np.ndarray) -> np.ndarray:
        """Where each block first has every stimulus answered rightly with no error between; else NaN."""
        streak = np.cumsum(self.wrong | (self.place == 1))
        rights = np.flatnonzero(self.right)
        news = rights[~pd.Index(streak[rights] * len(self.stimuli) + self.stimulus[rights]).duplicated()]
        count = np.arange(len(news)) - np.searchsorted(streak[news], streak[news]) + 1
        met = news[count == set_sizes[self.block[news]]]
        first = np.full(len(self.starts), np.nan)
        np.fmin.at(first, self.block[met], self.place[met])
        return first

    def pairs_of(self, task: Task, names: list[str]) -> np.ndarray:
        """Named mappings as [mapping, stimulus] -> response, in this table's indices (-1 if unseen)."""
        stimuli = pd.Index(task.stimuli).get_indexer(self.stimuli)
        responses = pd.Index(self.responses).get_indexer(task.responses)
        listed = np.array([task.mappings[name] for name in names], dtype=int).reshape(-1, len(task.stimuli))
        return np.where(stimuli >= 0, responses[listed[:, stimuli]], -1)
