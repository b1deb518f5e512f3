"""What each response would have paid on each of people's trials: read from columns, or estimated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from inducta.errors import UnknownScheduleError
from inducta.learning.encoding import BEGIN, END, Encoded
from inducta.learning.replay.environment import Payoffs
from inducta.learning.replay.estimation import clearly_better, estimate
from inducta.learning.replay.history import FEW, History
from inducta.strings import STRING

CHANCE_PREFIXES = ("p", "prob", "probability")
MEAN_PREFIXES = ("mean", "payoff")
_SIDES = {2: ("left", "right"), 3: ("left", "middle", "right")}
_MOST_UNTRIED = 0.2  # the share of options on offer that may never have been tried in their block
_MOST_CONTRADICTED = 0.05  # the share of a task's stimuli whose feedback may be at odds with itself
_ESTIMATES = {
    "steady": "an option pays a twin what it paid its person on average in that block",
    "drifting": "payoffs seem to drift, so an option pays what it paid the person round that trial",
    "reversing": "one option seems to be the good one at a time, and moves as the outcomes suggest",
}


@dataclass(frozen=True)
class Schedule:
    """How twins are paid.

    Attributes
    ----------
    data
        The trials, with the right responses that twins are scored by.
    source, columns
        Where it comes from, as a sentence, and the columns that it was read from.
    errors
        If it was estimated, the squared error in predicting each outcome from the others.
    """

    data: Encoded
    payoffs: Payoffs
    source: str
    columns: Sequence[str] = ()
    errors: np.ndarray | None = None


def schedule_for(history: History) -> Schedule:
    """The surest schedule that the trials allow."""
    if not history.told.any():
        raise UnknownScheduleError(
            "These trials have no feedback, so nobody can be simulated in their design."
        )
    if given := _from_forgone(history) or _from_columns(history):
        return given
    by_score = _from_right_responses(history)
    if by_score and by_score.errors is None:
        return by_score
    if (untried := _share_untried(history)) <= _MOST_UNTRIED:
        by_option = _from_outcomes(history)
        if not by_score or clearly_better(by_option.errors, by_score.errors):  # type: ignore[arg-type]
            return by_option
    if by_score:
        return by_score
    raise UnknownScheduleError(
        f"The reward schedule cannot be known: {untried:.0%} of the options on offer were never tried in "
        "their block, so nothing shows what they paid. Add a column for each option's expected outcome "
        "(mean_1, mean_2, ...), or give a task with its environment."
    )


def _from_forgone(history: History) -> Schedule | None:
    forgone = history.trials["forgone"]
    if np.isnan(forgone[history.told]).any():
        return None
    means = np.where(history.slots == history.taken[:, None], history.outcome[:, None], forgone[:, None])
    source = "Each option pays a twin what it paid on that trial, as the columns outcome and forgone say."
    return Schedule(history.data, history.payoffs(means, history.outcome, None), source)


def _from_columns(history: History) -> Schedule | None:
    for prefix in (*MEAN_PREFIXES, *CHANCE_PREFIXES):
        means, columns = _column_values(history, prefix)
        if np.isnan(means[history.told[:, None] & (history.slots >= 0)]).any():
            continue
        pair = history.pair
        if prefix in CHANCE_PREFIXES:
            pair = _wins_and_losses(history) if pair is None else pair
            means = pair[:, :1] + np.diff(pair) * means / (100 if np.nanmax(means) > 1 else 1)
        source = f"Twins are paid by each person's own schedule, from the columns {', '.join(columns[:8])}."
        return Schedule(history.data, history.payoffs(means, history.of_taken(means), pair), source, columns)
    return None


def _wins_and_losses(history: History) -> np.ndarray:
    """Each row's loss and win, where their sizes vary: its own, or else the person's latest or next."""
    outcome = pd.Series(history.outcome)
    won = outcome > max(outcome.min(), 0) if outcome.max() > 0 else outcome > outcome.min()
    sizes = [outcome.where(rows) for rows in (~won, won)]
    return np.column_stack(
        [
            own.groupby(history.person).ffill().groupby(history.person).bfill().fillna(own.mean())
            for own in sizes
        ]
    )


def _column_values(history: History, prefix: str) -> tuple[np.ndarray, list[str]]:
    """[row, slot] from columns named by the responses, or else by the slots' numbers or sides; or NaN."""
    table, width = history.table, history.slots.shape[1]
    numeric = {str(name).lower(): name for name in table.select_dtypes("number").columns}
    endings = [range(1, width + 1), _SIDES.get(width, "?") if history.data.options.shape[1] else "?"]
    by_slot = [[f"{prefix}_{ending}" for ending in each] for each in endings]
    values, used = np.full(history.slots.shape, np.nan), []
    for place, task in enumerate(history.tasks):
        by_label = [name.replace("mean", prefix, 1).lower() for name in task.mean_columns]
        if names := next((each for each in (by_label, *by_slot) if set(each) <= set(numeric)), None):
            rows, columns = history.of_row == place, [numeric[name] for name in names]
            found = table.loc[rows, columns].to_numpy(float, na_value=np.nan)
            options = np.maximum(history.slots[rows], 0)
            values[rows] = np.take_along_axis(found, options, axis=1) if names is by_label else found
            used += [column for column in columns if column not in used]
    if history.states == 2 and used:  # The states may have been renumbered; see `encoding`.
        as_labelled = pd.Index(history.tasks[0].states).get_indexer(table["state"].astype(STRING))
        crossed = np.bincount(history.person, (history.trials["state"] != as_labelled) & history.told) > 0
        values[crossed[history.person]] = np.roll(values[crossed[history.person]], history.responses, axis=1)
    return values, used


def _from_right_responses(history: History) -> Schedule | None:
    """Where each trial has a right response, and the feedback may tell only whether it was given."""
    two_options = (history.slots >= 0).sum(axis=1).max() == 2
    if history.states or (history.pair is None and not two_options):
        return None
    answer = _right_responses(history)
    if (answer[history.told] < 0).any():
        return None
    right, shares = history.trials["response"] == answer, pd.Series(history.shares)
    estimates, counts = np.zeros((2, len(right), 2))
    for score in (0, 1):
        own = shares.where(right == score)
        estimates[:, score] = own.mean() if own.count() else score
        counts[:, score] = own.count()
        for scope in (history.person, history.block):
            count, mean = (own.groupby(scope).transform(name).to_numpy() for name in ("count", "mean"))
            enough = count >= FEW
            estimates[enough, score], counts[enough, score] = mean[enough], count[enough]
    means, given = history.from_shares(estimates), (np.arange(len(right)), right.astype(int))
    data = history.data.with_fields({"correct_response": answer})
    payoffs = history.payoffs(means, means[given], history.pair, by_score=True)
    if (history.shares == right)[history.told].all():
        return Schedule(data, payoffs, "Twins are told whether they gave the right response, as people were.")
    left_out = (history.shares - estimates[given]) * counts[given] / np.maximum(counts[given] - 1, 1)
    source = (
        "Twins meet each person's own run of right responses. How well right and wrong answers pay is "
        "estimated from that person's outcomes."
    )
    return Schedule(data, payoffs, source, errors=left_out[history.told] ** 2)


def _right_responses(history: History) -> np.ndarray:
    """The right responses that are known; and, in a task of mappings, the likeliest of the others."""
    trials, answer = history.trials, history.trials["correct_response"].copy()
    if (answer >= 0).all() or history.data.options.shape[1] or (answer < 0).all():
        return answer
    wrong, right = tally = np.zeros((2, history.cell.max() + 1, history.responses))
    told, praised = history.told, (history.outcome == np.nanmax(history.outcome)).astype(int)
    np.add.at(tally, (praised[told], history.cell[told], trials["response"][told]), 1)
    if ((wrong > 0) & (right > 0)).any(axis=1).mean() > _MOST_CONTRADICTED:
        return answer
    merit = right - wrong + 0.5 * np.random.default_rng(0).random(right.shape)
    unsettled = np.flatnonzero(answer < 0)
    for first in unsettled[~pd.Index(history.cell[unsettled]).duplicated()]:
        cell, task = history.cell[first], history.tasks[history.of_row[first]]
        rows = slice(*history.data.blocks[history.block[first], [BEGIN, END]])
        known, own = answer[rows], history.cell[rows] == cell
        if task.one_to_one:
            merit[cell, known[(known >= 0) & ~own]] = -np.inf
        known[own & (known < 0)] = merit[cell, : len(task.responses)].argmax()
    return answer


def _share_untried(history: History) -> float:
    tried = np.zeros((history.cell.max() + 1, history.options), bool)
    tried[history.cell[history.told], history.taken[history.told]] = True
    offered = (history.slots >= 0) & history.told[:, None]
    return float(1 - history.in_slots(tried[history.cell])[offered].mean())


def _from_outcomes(history: History) -> Schedule:
    found = estimate(history.cell, history.taken, history.shares, history.options)
    means = history.from_shares(history.in_slots(found.means))
    source = (
        f"The data do not give the reward schedule, so it is estimated: {_ESTIMATES[found.course]}. "
        "Columns of each option's expected outcome (mean_1, mean_2, ...) would be surer."
    )
    payoffs = history.payoffs(means, history.of_taken(means), history.pair)
    return Schedule(history.data, payoffs, source, errors=found.errors)
