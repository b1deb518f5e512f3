"""What labels and clocks say of the order of trials."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.learning.trials.codes import numbers_of
from inducta.tables import fold

_DATED = re.compile(
    r"(utc|local|trial|start|session)?(date|time|timestamp|datetime|dateandtime)(utc)?"
    r"|(received|created|recorded)at|sessionstartdatetimeutc|expstart"
)
_ELAPSED = re.compile(r"(trial|stim|stimulus|cue)?onset(time)?|timeelapsed|elapsed(time)?|thisrowt|timestamp")
_PSYCHOPY = ("%Y-%m-%d_%Hh%M.%S.%f", "%Y-%m-%d_%Hh%M.%S", "%Y_%b_%d_%H%M")
_FORMATS = (
    "ISO8601",
    *_PSYCHOPY,
    "%H:%M:%S",
    "%H:%M:%S.%f",
    *(
        f"{first}{mark}{second}{mark}{year}{time}"
        for first, second in (("%d", "%m"), ("%m", "%d"))
        for mark in "/.-"
        for year in ("%Y", "%y")
        for time in ("", " %H:%M", " %H:%M:%S")
    ),
)
_EARLIEST = 3e8  # Seconds since 1970. A smaller number is a time since something began.
_STEM = r"(?:block|blk|b|run|round|game|ses|sess|session|s|day|d|t|time|visit|v|week|wave|part|phase)?[-_ ]?"
_WORDS = {
    "baseline": 0,
    "pre": 0,
    "pretest": 0,
    "first": 1,
    "second": 2,
    "third": 3,
    "post": 4,
    "posttest": 4,
}
_WORDS |= {"followup": 5}


def label_numbers(labels: Sequence[object]) -> np.ndarray:
    """The place in time that each label states, as 2, "day2", "post" or a date does; or else NaN."""
    places = []
    for label in map(str, labels):
        number = re.fullmatch(rf"{_STEM}(\d+(?:\.\d+)?)|(-\d+)", label, re.IGNORECASE)
        date = re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", label)
        written = number[1] or number[2] if number else "".join(date.groups()) if date else None
        places.append(float(written) if written else _WORDS.get(fold(label), np.nan))
    return np.array(places, float)


def clocks(trials: pd.DataFrame, named: bool) -> tuple[np.ndarray | None, np.ndarray | None]:
    """The finest column of dates, and the finest of times since a start, as numbers.

    `named` says that the user has named the column `time`, which is then the only one.
    """
    dates, elapsed = [], []
    for name in ["time"] if named and "time" in trials else map(str, trials.columns):
        if not (_DATED.fullmatch(fold(name)) or _ELAPSED.fullmatch(fold(name))):
            continue
        numeric = pd.api.types.is_numeric_dtype(trials[name])
        values = numbers_of(trials, name) if numeric else _moments(trials[name])
        if np.isnan(values).all():
            continue
        if np.nanmax(values) > _EARLIEST or named:
            dates.append(values)
        elif not numeric or _ELAPSED.fullmatch(fold(name)):
            elapsed.append(values)
    return _finest(dates), _finest(elapsed)


def _finest(columns: list[np.ndarray]) -> np.ndarray | None:
    return max(columns, key=lambda values: len(pd.unique(values[:10_000])), default=None)


def _moments(cells: pd.Series) -> np.ndarray:
    """Seconds since 1970; NaN unless every way of reading the cells puts them in the same order."""
    codes, texts = pd.factorize(cells.astype("str"))
    readings = []
    for form in _FORMATS if len(texts) > 1 else ():
        if pd.to_datetime(texts[:1], format=form, errors="coerce", utc=True).hasnans:
            continue
        moments = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
        if not moments.hasnans:
            readings.append(np.asarray((moments - pd.Timestamp(0, tz="UTC")).total_seconds()))
            if form == "ISO8601" or form in _PSYCHOPY:
                break
    if not readings or any((np.argsort(other) != np.argsort(readings[0])).any() for other in readings[1:]):
        return np.full(len(cells), np.nan)
    return np.append(readings[0], np.nan)[codes]
