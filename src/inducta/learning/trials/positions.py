"""All that a table says of where each trial belongs."""

from functools import cached_property

import numpy as np
import pandas as pd

from inducta.learning.trials.clocks import clocks, label_numbers
from inducta.learning.trials.codes import anywhere, changes, codes_of, different, repeats, split


class Positions:
    """Each trial's person, session, block, number and time, as arrays. `timed` is as for `clocks`.

    Attributes
    ----------
    person, session, block, part
        Codes. The mapping stands in for the block, and a part is a file, sheet or run.
    session_number, block_number
        The place in time that the label states, or NaN.
    count, row, dates, elapsed
        The trial counter, the row in its file, and the clocks, where there are any.
    """

    def __init__(self, trials: pd.DataFrame, timed: bool = False) -> None:
        self.trials = trials
        self.person, self.part = codes_of(trials, "participant"), codes_of(trials, "source_file")
        self.session, self.session_number = _labelled(trials, "session")
        self.block, self.block_number = _labelled(trials, "block" if "block" in trials else "mapping")
        self.count = _numbers(trials, "trial", "trial_index")
        self.row = _numbers(trials, "source_row")
        self.dates, self.elapsed = clocks(trials, timed)

    @cached_property
    def stimulus(self) -> np.ndarray:
        return codes_of(self.trials, "stimulus")

    @cached_property
    def doubtful(self) -> list[np.ndarray]:
        """The rows, in the file's order, of each person who is not plainly in order already."""
        starts = np.flatnonzero(changes(self.person))
        in_order = self._follows()
        in_order[starts] = ~repeats(self.person[starts])
        if in_order.all():
            return []
        rows = np.flatnonzero(anywhere(self.person, ~in_order))
        if self.row is not None:
            rows = rows[np.lexsort((self.row[rows], self.part[rows]))]
        return split(rows, self.person)

    def _follows(self) -> np.ndarray:
        """Which rows come later than the row before, by every column that says."""
        follows = np.ones(len(self.person), bool)
        if self.count is not None:
            follows[1:] = self.count[1:] > self.count[:-1]
        elif self.row is not None:
            follows[1:] = (self.row[1:] > self.row[:-1]) & (self.part[1:] == self.part[:-1])

        begins = np.flatnonzero(changes(self.person, self.session, self.block))
        earlier, later = begins[:-1], begins[1:]
        same_session = self.session[later] == self.session[earlier]
        later_session = self.session_number[later] > self.session_number[earlier]
        follows[later] = (self.block_number[later] > self.block_number[earlier]) & (
            same_session | later_session
        )
        if self.count is not None:  # A counter that runs through all blocks outranks their numbers.
            ends = np.append(later, len(follows))[1:] - 1
            follows[later] &= self.count[ends] >= self.count[earlier]

        for clock in (*self.dates, self.elapsed):
            if clock is not None:
                follows[1:] &= ~(clock[1:] < clock[:-1])
        return follows

    def counter(self, rows: np.ndarray) -> np.ndarray | None:
        """These rows' trial numbers, if all have one."""
        return None if self.count is None or np.isnan(self.count[rows]).any() else self.count[rows]

    def continues(self, rows: np.ndarray) -> bool:
        """Whether these rows' blocks and trials are numbered on from part to part, with no number twice."""
        session, block = self.session[rows], self.block[rows]
        if (count := self.counter(rows)) is not None:
            return different(session, block, count) == len(rows)
        return different(session, block) == different(session, block, self.part[rows])


def _labelled(trials: pd.DataFrame, name: str) -> tuple[np.ndarray, np.ndarray]:
    if name not in trials:
        return np.zeros(len(trials), np.int8), np.broadcast_to(np.nan, len(trials))
    column = trials[name]
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i" and name != "mapping":
        return column.to_numpy(), column.to_numpy()
    codes, labels = column.array.factorize(use_na_sentinel=False)
    return codes, (label_numbers(labels.tolist()) if name != "mapping" else np.full(len(labels), np.nan))[
        codes
    ]


def _numbers(trials: pd.DataFrame, *names: str) -> np.ndarray | None:
    for name in names:
        if name in trials and pd.api.types.is_numeric_dtype(trials[name]):
            column = trials[name]
            return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.to_numpy()
    return None
