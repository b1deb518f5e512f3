"""Which statistics suit a design, and how they are to be taken."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from inducta.errors import InputError, unknown
from inducta.learning.curves import answers, columns
from inducta.learning.curves.answers import Reigns
from inducta.learning.curves.rows import Rows, Series, places, runs
from inducta.record import KEY_COLUMN

MAX_OWN_CONDITIONS = 100
MAX_CHOICES = 8
_MAX_OFFERS = 12  # With more sets of options than this in a block, people learn about options and not sets.
_POINTS = 40  # The most that a pooled curve has.
_BEFORE, _AFTER = 5, 20  # The most trials that are shown on either side of a reversal.

Score = Literal["correct", "outcome"]
Standard = float | Literal["pair", "forgone", "earlier"]


@dataclass(frozen=True)
class Reversals:
    """How a design's reversals are found.

    Attributes
    ----------
    rule
        The column whose changes they are, if they are not changes of the best response.
    kind
        A column that says on a reversal's first trial what kind it is.
    before, after
        How many trials are shown on either side.
    """

    rule: str | None
    kind: str | None
    before: int
    after: int


@dataclass(frozen=True)
class Plan:
    """All that is decided about the statistics. It comes from people's trials, and holds for their twins.

    Attributes
    ----------
    keys
        The responses.
    cues
        The columns that make up the stimulus.
    conditions
        The columns that make up the condition.
    chosen
        Whether the user named them.
    phases
        Those columns that last for a stretch of trials. A curve starts again where one changes.
    schedule
        The columns that state what each response pays.
    step
        What a curve runs over: the trials of a block or phase, or the presentations of each stimulus in it.
    width
        How many steps a figure pools in each point.
    scores
        The measures of success, the main one first.
    win
        What an outcome must beat to be a win: a number; the other of the "pair" that its stimulus pays in the
        block; the "forgone" outcome; or the mean of the "earlier" ones.
    choices
        Whether the share of each response tells what people learned.
    transfer
        Whether some responses had no feedback.
    """

    keys: tuple[str, ...]
    cues: tuple[str, ...]
    conditions: tuple[str, ...]
    chosen: bool
    phases: tuple[str, ...]
    schedule: dict[str, str]
    step: Literal["trial", "presentation"]
    width: int
    scores: tuple[Score, ...]
    win: Standard
    reversals: Reversals | None
    choices: bool
    two_step: bool
    transfer: bool


def plan_for(trials: pd.DataFrame, by: str | Sequence[str] | None = None) -> Plan:
    """The plan that suits a trial table. `by` names its conditions' columns; by default they are found."""
    rows = Rows(trials)
    schedule = answers.find_schedule(rows)
    best = answers.best_response(rows, schedule)
    cues = columns.find_cues(rows, best)
    series = rows.series(cues)
    if by:
        conditions = _checked(rows, (by,) if isinstance(by, str) else tuple(dict.fromkeys(by)))
    else:
        excluded = [*schedule.values(), *answers.rule_columns(rows)]
        conditions = columns.find_conditions(rows, cues, series, excluded)
    scores = _scores(rows, best)
    two_step = bool(rows.labels("state") and rows.labels("response_2"))
    phases = tuple(name for name in conditions if columns.is_phase(rows, name))
    step = _step(rows, series)
    return Plan(
        tuple(rows.keys),
        cues,
        conditions,
        bool(by),
        phases,
        schedule,
        step,
        _width(rows, steps_of(rows, step, cues, phases), conditions),
        scores,
        _win(rows, series),
        _reversals(rows, series, best, schedule),
        choices="correct" not in scores and not (cues or rows.options or two_step) and _shares_few_keys(rows),
        two_step=two_step,
        transfer=not two_step and bool((rows.answered & np.isnan(rows.feedback)).any()),
    )


def _checked(rows: Rows, names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if name not in rows.table:
            raise unknown("column", name, rows.table.columns.drop(KEY_COLUMN, errors="ignore"))
    count = rows.joint(map(rows.codes, names)).max() + 1
    if count > MAX_OWN_CONDITIONS:
        raise InputError(
            f"Dividing the trials by {' and '.join(names)} makes {count:,} conditions, and the most is "
            f"{MAX_OWN_CONDITIONS}. Add a column that sorts the values into a few classes."
        )
    return names


def _step(rows: Rows, series: Series) -> Literal["trial", "presentation"]:
    """Presentations count where a block mixes several stimuli, or a few sets of options, and repeats them."""
    first = series.step == 1
    per_block = np.median(np.bincount(rows.block[first]))
    too_many = bool(rows.options) and per_block > _MAX_OFFERS
    return "presentation" if per_block > 1 and first.mean() <= 0.5 and not too_many else "trial"


def steps_of(rows: Rows, step: str, cues: Sequence[str], phases: Sequence[str]) -> np.ndarray:
    """Each trial's step in its block, or in its phase of one, from 1."""
    stretch = runs(rows.block, *map(rows.codes, phases))
    return places(stretch) + 1 if step == "trial" else rows.series(cues, stretch).step


def _width(rows: Rows, steps: np.ndarray, conditions: Sequence[str]) -> int:
    """A long curve is pooled, unless it has trials enough for each of up to a hundred steps."""
    length = int(np.median(np.maximum.reduceat(steps, np.flatnonzero(np.diff(rows.block, prepend=-1)))))
    curves = rows.joint(columns.condition_codes(rows, name) for name in conditions).max() + 1
    if length <= _POINTS or (length <= 100 and len(rows) >= 200 * length * curves):
        return 1
    return next((width for width in (2, 5, 10, 20, 50) if length <= _POINTS * width), length // _POINTS)


def _scores(rows: Rows, best: np.ndarray) -> tuple[Score, ...]:
    """The outcome is a measure of its own where it is graded, or where many responses have no score."""
    taught = ~np.isnan(rows.feedback)
    scored = rows.answered & (~np.isnan(rows.numbers("correct")) | (best >= 0))
    if not scored.any():
        return ("outcome",)
    if scored[taught].sum() < 0.8 * taught.sum():
        return ("outcome", "correct")
    return ("correct", "outcome") if len(rows.labels("outcome")) > 2 else ("correct",)


def _win(rows: Rows, series: Series) -> Standard:
    taught = ~np.isnan(rows.feedback)
    values = pd.unique(rows.feedback[taught])
    if len(values) <= 2:
        return float(values.mean()) if len(values) == 2 else 0.5
    low, high = series.extremes(rows.feedback)
    if ((rows.feedback == low) | (rows.feedback == high))[taught].all():
        return "pair"
    if len(values) == 3:
        return float(np.median(values))
    return "earlier" if np.isnan(rows.numbers("forgone")[taught]).any() else "forgone"


def _shares_few_keys(rows: Rows) -> bool:
    return len(rows.keys) <= MAX_CHOICES and bool(rows.own_keys.all(axis=1).any())


def reigns_of(rows: Rows, series: Series, best: np.ndarray, rule: str | None) -> Reigns:
    return Reigns.of(series, best) if rule is None else Reigns.of(Series(rows.block), rows.codes(rule))


def _reversals(rows: Rows, series: Series, best: np.ndarray, schedule: dict[str, str]) -> Reversals | None:
    if answers.drifts(rows, series, schedule):
        return None
    for rule in (None, *answers.rule_columns(rows)):
        reigns = reigns_of(rows, series, best, rule)
        if length := reigns.usual_length:
            return Reversals(rule, _kind(rows, reigns), min(length, _BEFORE), min(length, _AFTER))
    return None


def _kind(rows: Rows, reigns: Reigns) -> str | None:
    """A column with several values that occur only on the first trial of a reversal."""
    turning = np.zeros(len(rows), dtype=bool)
    turning[reigns.firsts[reigns.reversed]] = True
    for name in columns.other_columns(rows, columns.MAX_CONDITIONS):
        codes = rows.codes(name)
        kinds = np.unique(codes[turning])
        if len(kinds) > 1 and not np.isin(codes[~turning], kinds).any():
            return name
    return None
