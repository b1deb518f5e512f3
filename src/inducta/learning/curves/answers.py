"""Which response was the best on each trial, and where that changed."""

import re
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from inducta.learning.curves.rows import Rows, Series, lasts, places, runs
from inducta.learning.trials.keeping import stored_record

_SCHEDULES = ("mean", "p", "prob", "probability")
_RULE = re.compile(r"rule|(rewarded|relevant|best|correct|target)_.+", re.IGNORECASE)
_STEADY = 0.7  # A schedule that changes on more trials than this leaves, drifts and does not reverse.


def find_schedule(rows: Rows) -> dict[str, str]:
    """The columns that state what each response pays, by the response or the option's column."""
    numeric = {str(name).lower(): name for name in rows.table.select_dtypes("number")}
    for start, endings in product(_SCHEDULES, _endings(rows)):
        names = {key: f"{start}_{ending}".lower() for key, ending in endings.items()}
        if len(names) > 1 and numeric.keys() >= set(names.values()):
            schedule = {key: numeric[name] for key, name in names.items()}
            if endings == {key: key for key in rows.keys} or rows.options or _is_borne_out(rows, schedule):
                return schedule
    return {}


def _endings(rows: Rows) -> list[dict[str, str]]:
    """What may end the name of each one's column: its label, its number, or its side as the file had it."""
    by_label = {key: key for key in rows.keys}
    by_number = {key: str(number) for number, key in enumerate(rows.options or rows.keys, 1)}
    if not rows.options:
        return [by_label, by_number]
    roles = stored_record(rows.table).roles
    return [by_label, by_number, {name: roles.get(name, [name])[0].split("_")[-1] for name in rows.options}]


def _is_borne_out(rows: Rows, schedule: dict[str, str]) -> bool:
    """Whether the choices that a schedule calls the best did pay more, as they must if it is read rightly."""
    best = _best_paid(rows, schedule)
    known, took_it = rows.taught & (best >= 0), rows.response == best
    better, worse = rows.feedback[known & took_it], rows.feedback[known & ~took_it]
    return len(better) > 0 and len(worse) > 0 and bool(better.mean() > worse.mean())


def best_response(rows: Rows, schedule: dict[str, str]) -> np.ndarray:
    """The code of each trial's best response, or -1 where the table does not show it."""
    if rows.labels("correct_response"):
        return rows.key_codes("correct_response")
    return _best_paid(rows, schedule) if schedule else _implied_by_score(rows)


def _best_paid(rows: Rows, schedule: dict[str, str]) -> np.ndarray:
    pays = np.array([rows.numbers(name) for name in schedule.values()])
    if schedule.keys() == set(rows.options):
        keys = np.array([rows.key_codes(name) for name in schedule])
    else:
        keys = np.broadcast_to(pd.Index(rows.keys).get_indexer(list(schedule))[:, None], pays.shape)
    if rows.options:
        pays[~(keys[:, :, None] == rows.offered).any(axis=2)] = -np.inf
    top = pays == pays.max(axis=0)
    return np.where(top.sum(axis=0) == 1, (keys * top).sum(axis=0), -1)


def _implied_by_score(rows: Rows) -> np.ndarray:
    """Between two responses, a wrong one shows the right one too."""
    if rows.options:
        two, total = (rows.offered >= 0).sum(axis=1) == 2, rows.offered.clip(0).sum(axis=1)
    else:
        two = (rows.own_keys.sum(axis=1) == 2)[rows.person]
        total = (rows.own_keys @ np.arange(len(rows.keys)))[rows.person]
    correct = rows.numbers("correct")
    known = two & rows.answered & ~np.isnan(correct)
    return np.where(known, np.where(correct == 1, rows.response, total - rows.response), -1)


def rule_columns(rows: Rows) -> list[str]:
    """Columns such as `rewarded_feature`, whose names say that they hold the rule; the finest first."""
    names = [name for name in rows.table if _RULE.fullmatch(str(name)) and name != "correct_response"]
    return sorted(names, key=lambda name: -len(rows.labels(name)))


def drifts(rows: Rows, schedule: dict[str, str]) -> bool:
    """Whether a schedule changes all the time, so that its options cross and do not reverse."""
    earlier, later = rows.series.pairs(rows.answered)
    pays = (np.nan_to_num(rows.numbers(name)) for name in schedule.values())
    return any((pay[earlier] == pay[later]).sum() < _STEADY * len(later) for pay in pays)


class Reigns(NamedTuple):
    """The stretches of each series in which one response, or one rule, was the best.

    Attributes
    ----------
    rows
        The trials, series after series, from the first of each on which the best is known.
    reign
        For each of those, its stretch.
    reversed
        For each stretch, whether it follows another of its series.
    """

    rows: np.ndarray
    reign: np.ndarray
    reversed: np.ndarray

    @classmethod
    def of(cls, series: Series, best: np.ndarray) -> "Reigns":
        """Where `best` is unknown, it is taken to be as before."""
        order, label = series.order, series.label[series.order]
        last_known = np.maximum.accumulate(np.where(best[order] >= 0, np.arange(len(order)), 0))
        held = best[order[last_known]]
        known = (held >= 0) & (label[last_known] == label)
        reign = runs(label[known], held[known])
        owner = label[known][places(reign) == 0]
        return cls(order[known], reign, np.diff(owner, prepend=-1) == 0)

    @property
    def lengths(self) -> np.ndarray:
        return np.bincount(self.reign)

    @property
    def firsts(self) -> np.ndarray:
        """Each stretch's first trial."""
        return self.rows[places(self.reign) == 0]

    @property
    def usual_length(self) -> int:
        """The median length of the stretches on either side of a reversal; 0 if changes are mere noise."""
        beside = self.lengths[self.reversed | np.roll(self.reversed, -1)]
        return int(np.median(beside)) if lasts(beside) else 0
