"""What each response would have paid on each of people's trials: read from columns, or estimated."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from inducta.errors import UnknownScheduleError
from inducta.learning.encoding import Encoded
from inducta.learning.replay.environment import Payoffs
from inducta.learning.replay.smoothing import smoothed_means
from inducta.learning.task import Task
from inducta.learning.trial import NONE

CHANCE_PREFIXES = ("p", "prob", "probability")
MEAN_PREFIXES = ("mean", "payoff")
_MOST_UNTRIED = 0.2  # the share of options on offer that may never have been tried in their block
_MOST_CONTRADICTED = 0.05  # the share of a task's stimuli whose feedback may be at odds with itself
_FEW = 10  # outcomes, below which a block's are pooled with the person's others


@dataclass(frozen=True)
class Schedule:
    """`data` has the right responses that twins are scored by. `columns` are those that it was read from."""

    data: Encoded
    payoffs: Payoffs
    source: str
    columns: Sequence[str] = ()
    estimated: bool = False


def schedule_for(
    data: Encoded, table: pd.DataFrame, tasks: Sequence[Task], of_person: np.ndarray
) -> Schedule:
    """The surest schedule that the trials allow."""
    history = _History(data, table, tasks, of_person)
    if not history.told.any():
        raise UnknownScheduleError(
            "These trials have no feedback, so nobody can be simulated in their design."
        )
    return (
        _from_forgone(history)
        or _from_columns(history)
        or _from_right_responses(history)
        or _from_outcomes(history)
    )


class _History:
    """People's trials, and what several ways to a schedule need of them."""

    def __init__(
        self, data: Encoded, table: pd.DataFrame, tasks: Sequence[Task], of_person: np.ndarray
    ) -> None:
        self.data, self.table, self.tasks, self.trials = data, table, tasks, data.trials
        self.person, self.block, self.of_row = data.person, data.block, of_person[data.person]
        self.outcome, self.told = self.trials["outcome"], ~np.isnan(self.trials["outcome"])
        self.responses, self.states = max(len(task.responses) for task in tasks), len(tasks[0].states)
        self.cell = pd.factorize(self.block * (self.trials["stimulus"].max() + 1) + self.trials["stimulus"])[
            0
        ]
        self.paid = self.trials["response_2" if self.states else "response"]
        counts = np.array([len(task.responses) for task in tasks])[self.of_row, None]
        #: [row, slot]: the response, or the state's response, that each slot is for; or NONE
        self.slots = data.options
        if not data.options.shape[1]:
            every = np.arange(self.responses * max(self.states, 1))
            self.slots = np.where(every < counts * max(self.states, 1), every, NONE)
        self.taken = self.paid + self.responses * np.maximum(self.trials["state"], 0)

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

    def payoffs(self, means: np.ndarray, expected: np.ndarray | None, by_score: bool = False) -> Payoffs:
        """Payoffs with these means. Outcomes vary as people's did round what was `expected`, if given."""
        pair = None if expected is None else self.pair
        shown = np.concatenate([self.outcome, self.trials["forgone"]])
        residuals = self.outcome - (self.outcome if expected is None else expected)
        return Payoffs(
            means.astype(float),
            np.array([by_score]),
            np.empty((0, 0)) if pair is None else pair,
            *self._pools(residuals),
            extremes=np.array([np.nanmin(shown), np.nanmax(shown)]),
            transitions=self._transitions(),
        )

    def _pools(self, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The residuals by person and response, and the run of each; everyone's stands in for a short one."""
        key = (self.person * self.responses + self.paid)[self.told]
        counts = np.bincount(key, minlength=(self.person[-1] + 1) * self.responses)
        pools = np.column_stack([counts.cumsum() - counts, counts])
        pools[counts < _FEW] = 0, len(key)
        return residuals[self.told][np.argsort(key, kind="stable")], pools.reshape(-1, self.responses, 2)

    def _transitions(self) -> np.ndarray:
        """How often each person's responses led to each state, with one trial's worth of everyone's."""
        if not self.states:
            return np.empty((0, 0, 0))
        counts, reached = (
            np.zeros((self.person[-1] + 1, self.responses, self.states)),
            self.trials["state"] >= 0,
        )
        np.add.at(
            counts, (self.person[reached], self.trials["response"][reached], self.trials["state"][reached]), 1
        )
        usual = counts.sum(axis=0) + 1e-9
        counts += usual / usual.sum(axis=-1, keepdims=True)
        return counts / counts.sum(axis=-1, keepdims=True)

    def of_taken(self, means: np.ndarray) -> np.ndarray:
        """From [row, slot] to each row's value for the response that was paid."""
        return np.where(self.slots == self.taken[:, None], means, 0).sum(axis=1)


def _from_forgone(history: _History) -> Schedule | None:
    forgone = history.trials["forgone"]
    if np.isnan(forgone[history.told]).any():
        return None
    means = np.where(history.slots == history.taken[:, None], history.outcome[:, None], forgone[:, None])
    source = "Each option pays a twin what it paid on that trial, as the columns outcome and forgone say."
    return Schedule(history.data, history.payoffs(means, None), source)


def _from_columns(history: _History) -> Schedule | None:
    for prefix in (*MEAN_PREFIXES, *CHANCE_PREFIXES):
        means, columns = _column_means(history, prefix)
        if np.isnan(means[history.told & (history.paid >= 0)][history.slots[history.told] >= 0]).any():
            continue
        if prefix in CHANCE_PREFIXES:
            if history.pair is None or np.nanmax(means) > 100:
                continue
            worse, better = history.pair[:, :1], history.pair[:, 1:]
            means = worse + (better - worse) * means / (100 if np.nanmax(means) > 1 else 1)
        source = f"Twins are paid by each person's own schedule, from the columns {', '.join(columns[:8])}."
        return Schedule(history.data, history.payoffs(means, history.of_taken(means)), source, columns)
    return None


def _column_means(history: _History, prefix: str) -> tuple[np.ndarray, list[str]]:
    """[row, slot] from columns named by the responses, or else numbered from 1; or NaN."""
    table, slots = history.table, history.slots
    used: dict[str, None] = {}
    numeric = {str(name).lower(): name for name in table.select_dtypes("number").columns}
    means = np.full(slots.shape, np.nan)
    for place, task in enumerate(history.tasks):
        names = [name.replace("mean", prefix, 1).lower() for name in task.mean_columns]
        by_label = set(names) <= set(numeric)
        names = names if by_label else [f"{prefix}_{slot + 1}" for slot in range(slots.shape[1])]
        if set(names) <= set(numeric):
            rows, columns = history.of_row == place, [numeric[name] for name in names]
            values = table.loc[rows, columns].to_numpy(float, na_value=np.nan)
            means[rows] = (
                np.take_along_axis(values, np.maximum(slots[rows], 0), axis=1) if by_label else values
            )
            used |= dict.fromkeys(columns)
    if history.states == 2 and used:  # The states may have been renumbered; see `encoding`.
        swapped = history.trials["state"] != pd.Index(history.tasks[0].states).get_indexer(
            table["state"].astype("str")
        )
        crossed = np.bincount(history.person, swapped & history.told)[history.person] > 0
        means[crossed] = np.roll(means[crossed], history.responses, axis=1)
    return means, list(used)


def _from_right_responses(history: _History) -> Schedule | None:
    """Where each trial has a right response, and feedback tells only whether it was given."""
    two_options = (history.slots >= 0).sum(axis=1).max() == 2
    if history.states or (history.pair is None and not two_options):
        return None
    answer = _right_responses(history)
    if (answer[history.told] < 0).any():
        return None
    right, outcome = history.trials["response"] == answer, pd.Series(history.outcome)
    scale = np.ones(len(answer)) if history.pair is None else np.diff(history.pair)[:, 0]
    base = 0.0 if history.pair is None else history.pair[:, 0]
    shares = (outcome - base) / np.where(scale > 0, scale, np.nan)
    columns = []
    for score in (False, True):
        own = shares.where(right == score)
        share = pd.Series(own.mean() if own.count() else float(score), own.index)
        for scope in (history.person, history.block):
            grouped = own.groupby(scope)
            share = share.mask(grouped.transform("count") >= _FEW, grouped.transform("mean"))
        columns.append(base + scale * share.to_numpy())
    means = np.column_stack(columns)
    certain = bool((shares.dropna() == right[shares.notna()]).all())
    source = "Twins are told whether they gave the right response, as people were."
    if not certain:
        source = (
            "Twins meet each person's own run of right responses. How well right and wrong answers pay is "
            "estimated from that person's outcomes."
        )
    payoffs = history.payoffs(means, np.where(right, means[:, 1], means[:, 0]), by_score=True)
    return Schedule(
        history.data.with_fields({"correct_response": answer}), payoffs, source, estimated=not certain
    )


def _right_responses(history: _History) -> np.ndarray:
    """The right responses that are known; and, in a task of mappings, the likeliest of the others."""
    trials, answer = history.trials, history.trials["correct_response"].copy()
    if (answer >= 0).all() or history.data.options.shape[1] or (answer < 0).all():
        return answer
    tally = np.zeros((2, history.cell.max() + 1, history.responses))  # [wrong or right, cell, response]
    told, better = history.told, (history.outcome == np.nanmax(history.outcome)).astype(int)
    np.add.at(tally, (better[told], history.cell[told], trials["response"][told]), 1)
    if ((tally[0] > 0) & (tally[1] > 0)).any(axis=1).mean() > _MOST_CONTRADICTED:
        return answer
    merit = tally[1] - tally[0] + 0.5 * np.random.default_rng(0).random(tally.shape[1:])
    for cell in np.unique(history.cell[answer < 0]):
        first = int(np.argmax(history.cell == cell))
        task, rows = (
            history.tasks[history.of_row[first]],
            slice(*history.data.blocks[history.block[first], :2]),
        )
        known, own = answer[rows], history.cell[rows] == cell
        if task.one_to_one:
            merit[cell, known[(known >= 0) & ~own]] = -np.inf
        known[own & (known < 0)] = merit[cell, : len(task.responses)].argmax()
    return answer


def _from_outcomes(history: _History) -> Schedule:
    width = history.responses * max(history.states, 1)
    means, tried, changing = smoothed_means(history.cell, history.taken, history.outcome, width)
    places = np.maximum(history.slots, 0)
    offered = (history.slots >= 0) & history.told[:, None]
    if (untried := 1 - np.take_along_axis(tried, places, axis=1)[offered].mean()) > _MOST_UNTRIED:
        raise UnknownScheduleError(
            f"The reward schedule cannot be known: {untried:.0%} of the options on offer were never tried in "
            "their block, so nothing shows what they paid. Add a column for each option's expected outcome "
            "(mean_1, mean_2, ...), or give a task with its environment."
        )
    means = np.take_along_axis(means, places, axis=1)
    when = "round that trial" if changing else "in that block"
    source = (
        "The data do not give the reward schedule, so it is estimated: an option pays a twin what it paid "
        f"its person on average {when}. Columns of each option's expected outcome (mean_1, mean_2, ...) "
        "would be surer."
    )
    return Schedule(history.data, history.payoffs(means, history.of_taken(means)), source, estimated=True)
