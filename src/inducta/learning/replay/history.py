"""People's trials, and what the ways to a schedule need of them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from inducta.learning.encoding import Encoded
from inducta.learning.replay.environment import Payoffs
from inducta.learning.task import Task
from inducta.learning.trial import NONE

FEW = 10  # outcomes, below which a set of them is pooled with others


class History:
    """Encoded trials, with their table and tasks.

    Attributes
    ----------
    told
        Whether each row has an outcome.
    cell
        A number for each stimulus of each block.
    slots
        [row, slot]: the option that each slot is for, or NONE. In two stages an option is a state's response.
    taken
        The option that was paid.
    """

    def __init__(
        self, data: Encoded, table: pd.DataFrame, tasks: Sequence[Task], of_person: np.ndarray
    ) -> None:
        self.data, self.table, self.tasks, self.trials = data, table, tasks, data.trials
        self.person, self.block, self.of_row = data.person, data.block, of_person[data.person]
        self.outcome, self.told = self.trials["outcome"], ~np.isnan(self.trials["outcome"])
        self.responses, self.states = max(len(task.responses) for task in tasks), len(tasks[0].states)
        stimulus = self.trials["stimulus"]
        self.cell, _ = pd.factorize(self.block * (stimulus.max() + 1) + stimulus)
        self.options = self.responses * max(self.states, 1)
        self.paid = self.trials["response_2" if self.states else "response"]
        self.taken = self.paid + self.responses * np.maximum(self.trials["state"], 0)
        self.slots = data.options
        if not data.options.shape[1]:
            own = np.array([len(task.responses) for task in tasks])[self.of_row, None] * max(self.states, 1)
            self.slots = np.where(np.arange(self.options) < own, np.arange(self.options), NONE)

    @cached_property
    def pair(self) -> np.ndarray | None:
        """Each row's worse and better outcome, if there are just two in all, or two for each stimulus."""
        values = np.unique(self.outcome[self.told])
        if not (outcomes := self.tasks[0].outcomes) or not outcomes.graded:
            return np.tile([outcomes.low, outcomes.high] if outcomes else [0.0, 1.0], (len(self.told), 1))
        if len(values) == 2:
            return np.tile(values, (len(self.told), 1))
        by_stimulus = pd.Series(self.outcome).groupby(self.cell)
        if len(values) > 6 or by_stimulus.nunique().max() > 2:
            return None
        return np.column_stack([by_stimulus.transform(end).fillna(0) for end in ("min", "max")])

    @cached_property
    def shares(self) -> np.ndarray:
        """The outcomes; as 0 for the worse and 1 for the better, where they come in pairs."""
        if self.pair is None:
            return self.outcome
        worse, better = self.pair.T
        return (self.outcome - worse) / np.where(better > worse, better - worse, 1)

    def from_shares(self, shares: np.ndarray) -> np.ndarray:
        """[row, slot] on the scale of `shares`, as outcomes."""
        return shares if self.pair is None else self.pair[:, :1] + np.diff(self.pair) * shares

    def in_slots(self, of_options: np.ndarray) -> np.ndarray:
        """From [row, option] to [row, slot]."""
        return np.take_along_axis(of_options, np.maximum(self.slots, 0), axis=1)

    def of_taken(self, means: np.ndarray) -> np.ndarray:
        """From [row, slot] to each row's value for the option that was paid."""
        return np.where(self.slots == self.taken[:, None], means, 0).sum(axis=1)

    def payoffs(
        self, means: np.ndarray, expected: np.ndarray, pair: np.ndarray | None, by_score: bool = False
    ) -> Payoffs:
        """Payoffs with these means: one of the `pair`, or else varying as people's did round `expected`."""
        shown = np.concatenate([self.outcome, self.trials["forgone"]])
        shown = shown[~np.isnan(shown)]
        residuals, pools = self._pools(self.outcome - expected)
        return Payoffs(
            means=means.astype(float),
            by_score=np.array([by_score]),
            pair=np.empty((0, 0)) if pair is None else pair,
            residuals=residuals,
            pools=pools,
            limits=np.array([shown.min(), shown.max(), (shown % 1 == 0).all()]),
            transitions=self._transitions(),
        )

    def _pools(self, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The residuals by person and response, and the run of each; everyone's stands in for a short one."""
        key = (self.person * self.responses + self.paid)[self.told]
        counts = np.bincount(key, minlength=(self.person[-1] + 1) * self.responses)
        pools = np.column_stack([counts.cumsum() - counts, counts])
        pools[counts < FEW] = 0, len(key)
        return residuals[self.told][np.argsort(key, kind="stable")], pools.reshape(-1, self.responses, 2)

    def _transitions(self) -> np.ndarray:
        """How often each person's responses led to each state, with one trial's worth of everyone's."""
        if not self.states:
            return np.empty((0, 0, 0))
        counts = np.zeros((self.person[-1] + 1, self.responses, self.states))
        rows = self.trials["state"] >= 0
        np.add.at(counts, (self.person[rows], self.trials["response"][rows], self.trials["state"][rows]), 1)
        usual = counts.sum(axis=0) + 1e-9
        counts += usual / usual.sum(axis=-1, keepdims=True)
        return counts / counts.sum(axis=-1, keepdims=True)
