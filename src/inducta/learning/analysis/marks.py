"""What happened on each trial: errors of either kind, and meeting the criterion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from inducta.learning.task import Task


@dataclass(frozen=True, eq=False)
class Marks:
    """A trial table as arrays, in which each participant's trials, and each block's, are together.

    Attributes
    ----------
    rows
        Each trial's place in `trials`.
    block
        Each trial's block, counted over everyone from 0.
    stimulus, response
        Indices into `stimuli` and `responses`. A miss has response -1.
    """

    trials: pd.DataFrame
    rows: np.ndarray
    block: np.ndarray
    stimulus: np.ndarray
    response: np.ndarray
    right: np.ndarray
    stimuli: list[str]
    responses: list[str]

    @classmethod
    def of(cls, trials: pd.DataFrame) -> "Marks":
        person, label = (pd.factorize(trials[name])[0] for name in ("participant", "block"))
        block = pd.factorize(person * (label.max() + 1) + label)[0]
        rows = np.argsort(person * (block.max() + 1) + block, kind="stable")
        (stimulus, stimuli), (response, responses) = (
            pd.factorize(trials[n]) for n in ("stimulus", "response")
        )
        right = trials["correct"].to_numpy(np.int8, na_value=0) == 1
        labels = list(map(str, stimuli)), list(map(str, responses))
        block = np.cumsum(np.diff(block[rows], prepend=block[rows[0]]) != 0)
        return cls(trials, rows, block, stimulus[rows], response[rows], right[rows], *labels)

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
        return pd.factorize(self.block * len(self.stimuli) + self.stimulus)[0]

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
        if "correct_response" in self.trials:
            codes, labels = pd.factorize(self.trials["correct_response"])
            known = np.append(pd.Index(self.responses).get_indexer(labels.astype(str)), -1)
            found[self.cell, 2] = known[codes[self.rows]]
        found[self.cell[self.right], 2] = self.response[self.right]
        return pd.DataFrame(found, columns=["block", "stimulus", "response"])

    def per_block(self, values: np.ndarray) -> np.ndarray:
        """The sum of a value over each block's trials."""
        return np.add.reduceat(values, self.starts, dtype=np.int64 if values.dtype == bool else None)

    def at_ends(self, name: str) -> pd.Series:
        """A column of the trial table on each block's last trial; NA if there is no such column."""
        if name not in self.trials:
            return pd.Series(np.nan, range(len(self.starts)), dtype="str")
        cells = self.trials[name].iloc[self.rows[self.starts + self.lengths - 1]].reset_index(drop=True)
        return cells.astype("str") if isinstance(cells.dtype, pd.CategoricalDtype) else cells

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
