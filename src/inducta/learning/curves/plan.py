"""Which statistics suit a design, and how they are to be taken."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from inducta.errors import InputError, unknown
from inducta.learning.curves import answers
from inducta.learning.curves.answers import Reigns
from inducta.learning.curves.conditions import (
    MAX_CONDITIONS,
    condition_codes,
    find_conditions,
    is_phase,
    other_columns,
)
from inducta.learning.curves.rows import Rows, Series, lasts, places, runs
from inducta.record import KEY_COLUMN

MAX_OWN_CONDITIONS = 100
MAX_CHOICES = 8
_MAX_OFFERS = 12  # With more sets of options than this in a block, people learn about options and not sets.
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
    test_phase
        Whether those come in a stretch that the user has not made a condition. They then count only as
        transfer.
    """

    keys: tuple[str, ...]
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
    test_phase: bool


def plan_for(trials: pd.DataFrame) -> Plan:
    """The plan that suits a trial table."""
    return plan_of(Rows(trials), ())


def plan_of(rows: Rows, by: Sequence[str]) -> Plan:
    schedule = answers.find_schedule(rows)
    best = answers.best_response(rows, schedule)
    if by:
        conditions = _checked(rows, tuple(dict.fromkeys(by)))
    else:
        conditions = find_conditions(rows, excluded=[*schedule.values(), *answers.rule_columns(rows)])
    phases = tuple(name for name in conditions if is_phase(rows, name))
    step, scores = _step(rows), _scores(rows, best)
    two_step = bool(rows.labels("state") and rows.labels("response_2"))
    transfer = not two_step and bool((rows.answered & ~rows.taught).any())
    condition = rows.joint(condition_codes(rows, name) for name in conditions)
    return Plan(
        keys=tuple(rows.keys),
        conditions=conditions,
        chosen=bool(by),
        phases=phases,
        schedule=schedule,
        step=step,
        width=_width(rows, steps_of(rows, step, phases), condition.max() + 1),
        scores=scores,
        win=_win(rows),
        reversals=_reversals(rows, best, schedule),
        choices="correct" not in scores and not two_step and _has_few_choices(rows),
        two_step=two_step,
        transfer=transfer,
        test_phase=transfer and _has_test_phase(rows, condition, bool(by)),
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


def _step(rows: Rows) -> Literal["trial", "presentation"]:
    """Presentations count where a block mixes several stimuli, or a few sets of options, and repeats them."""
    _, repeats = rows.series.pairs(rows.telling)
    first = rows.telling.copy()
    first[repeats] = False
    per_block = np.median(np.unique(rows.block[first], return_counts=True)[1])
    too_many = bool(rows.options) and per_block > _MAX_OFFERS
    return "presentation" if per_block > 1 and len(repeats) >= first.sum() and not too_many else "trial"


def steps_of(rows: Rows, step: str, phases: Sequence[str]) -> np.ndarray:
    """Each trial's step in its block, or in its phase of one, from 1."""
    stretch = runs(rows.block, *map(rows.codes, phases))
    if step == "trial":
        return places(stretch) + 1
    if stretch[-1] == rows.block[-1]:
        return rows.series.step
    return Series(stretch * (rows.shown.max() + 1) + rows.shown).step


def _width(rows: Rows, steps: np.ndarray, curves: int) -> int:
    """A curve is pooled if it has too many steps for its trials. Past a hundred steps, it always is."""
    length = int(np.median(np.maximum.reduceat(steps, np.flatnonzero(np.diff(rows.block, prepend=-1)))))
    per_point = len(rows) / (length * curves)
    most = 20
    if per_point >= 200:
        most = 100
    elif per_point >= 20:
        most = 40
    return next((width for width in (1, 2, 5, 10, 20, 50) if length <= most * width), length // most)


def _scores(rows: Rows, best: np.ndarray) -> tuple[Score, ...]:
    """The outcome is a measure of its own where it is graded, or where many responses have no score."""
    taught = rows.taught
    scored = rows.answered & (~np.isnan(rows.numbers("correct")) | (best >= 0))
    if not scored.any():
        return ("outcome",)
    if scored[taught].sum() < 0.8 * taught.sum():
        return ("outcome", "correct")
    return ("correct", "outcome") if len(rows.labels("outcome")) > 2 else ("correct",)


def _win(rows: Rows) -> Standard:
    taught = rows.taught
    values = pd.unique(rows.feedback[taught])
    if len(values) <= 2:
        return float(values.mean()) if len(values) == 2 else 0.5
    low, high = rows.series.extremes(rows.feedback)
    if ((rows.feedback == low) | (rows.feedback == high))[taught].all():
        return "pair"
    if len(values) == 3:
        return float(np.median(values))
    return "earlier" if np.isnan(rows.numbers("forgone")[taught]).any() else "forgone"


def _has_few_choices(rows: Rows) -> bool:
    """Whether a figure can show each response's share for each stimulus or set of options."""
    return len(rows.keys) <= MAX_CHOICES and len(np.unique(rows.shown[rows.telling])) <= MAX_CONDITIONS


def _has_test_phase(rows: Rows, condition: np.ndarray, chosen: bool) -> bool:
    taught, condition = rows.taught[rows.answered], condition[rows.answered]
    stretch = runs(rows.block[rows.answered], taught)
    apart = chosen and not np.isin(condition[~taught], condition[taught]).any()
    return taught.any() and not apart and lasts(np.unique(stretch[~taught], return_counts=True)[1])


def reigns_of(rows: Rows, best: np.ndarray, rule: str | None) -> Reigns:
    return Reigns.of(rows.series, best) if rule is None else Reigns.of(Series(rows.block), rows.codes(rule))


def _reversals(rows: Rows, best: np.ndarray, schedule: dict[str, str]) -> Reversals | None:
    if answers.drifts(rows, schedule):
        return None
    for rule in (None, *answers.rule_columns(rows)):
        reigns = reigns_of(rows, best, rule)
        if length := reigns.usual_length:
            return Reversals(rule, _kind(rows, reigns), min(length, _BEFORE), min(length, _AFTER))
    return None


def _kind(rows: Rows, reigns: Reigns) -> str | None:
    """A column with several values that occur only on the first trial of a reversal."""
    turning = np.zeros(len(rows), dtype=bool)
    turning[reigns.firsts[reigns.reversed]] = True
    for name in other_columns(rows):
        codes = rows.codes(name)
        kinds = np.unique(codes[turning])
        if len(kinds) > 1 and not np.isin(codes[~turning], kinds).any():
            return name
    return None
