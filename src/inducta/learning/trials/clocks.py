"""What labels and clocks say of the order of trials."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.trials.codes import numbers_of
from inducta.strings import STRING
from inducta.tables import fold

_DATED = re.compile(
    r"(utc|local|trial|start|session)?(date|time|timestamp|datetime|dateandtime)(utc)?"
    r"|(received|created|recorded)at|sessionstartdatetimeutc|expstart|session"
)
_ELAPSED = re.compile(
    r"(trial|stim|stimulus|cue)?onset(time)?|timeelapsed|elapsed(time)?|thisrowt|timestamp"
    r"|(trial|\w*resp)started"
)
_PSYCHOPY = ("%Y-%m-%d_%Hh%M.%S.%f", "%Y-%m-%d_%Hh%M.%S", "%Y_%b_%d_%H%M")
_DAYS = [
    *(
        mark.join((*order, year))
        for order in (("%d", "%m"), ("%m", "%d"))
        for mark in "/.-"
        for year in ("%Y", "%y")
    ),
    *("%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y"),
]
_HOURS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_FORMATS = (
    *_PSYCHOPY,
    "%a %b %d %H:%M:%S %Y",
    *(day + hour for day in ("", *_DAYS) for hour in _HOURS if day + hour),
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
    """The place in time that each label states, as 2, "day2", "post" or "p1_post" does; or else NaN."""
    places = []
    for label in map(str, labels):
        number = re.fullmatch(rf"{_STEM}(\d+(?:\.\d+)?)|(-\d+)", label, re.IGNORECASE)
        words = [
            _WORDS[word] for word in (fold(label), *re.findall("[a-z]+", label.lower())) if word in _WORDS
        ]
        if number:
            places.append(float(number[1] or number[2]))
        else:
            places.append(words[0] if words else np.nan)
    return np.array(places, float)


def clocks(trials: pd.DataFrame, named: bool) -> tuple[list[np.ndarray], np.ndarray | None]:
    """The finest column of dates, in each way that it can be read; and the finest of times since a start.

    `named` says that the user has named the column `time`, which is then the only one.
    """
    dates, elapsed = [], []
    for name in ["time"] if named and "time" in trials else map(str, trials.columns):
        if not (_DATED.fullmatch(fold(name)) or _ELAPSED.fullmatch(fold(name))):
            continue
        numeric = pd.api.types.is_numeric_dtype(trials[name])
        readings = [numbers_of(trials, name)] if numeric else _moments(trials[name])
        if not readings and named and trials[name].nunique() > 1:
            example = trials[name].dropna().iloc[0]
            raise InputError(f"Times such as {example!r} cannot be read. Write them as 2024-03-11 09:50:03.")
        if not readings or np.isnan(readings[0]).all():
            continue
        if np.nanmax(readings[0]) > _EARLIEST or named:
            dates.append(readings)
        elif not numeric or _ELAPSED.fullmatch(fold(name)):
            elapsed.append(readings)
    return _finest(dates), next(iter(_finest(elapsed)), None)


def _finest(columns: list[list[np.ndarray]]) -> list[np.ndarray]:
    return max(columns, key=lambda readings: len(pd.unique(readings[0][:10_000])), default=[])


def _moments(cells: pd.Series) -> list[np.ndarray]:
    """Seconds since 1970, for each format that suits every cell: 05/04/2024 suits two."""
    codes, texts = pd.factorize(cells.astype(STRING))
    if len(texts) < 2 or not re.search(r"\d.*[-/.:_ ].*\d", first := texts[0]):
        return []
    forms = [
        form.strip() for form in _FORMATS if all(form.count(mark) == first.count(mark) for mark in "/:-")
    ]
    readings = []
    for form in ["ISO8601"] if re.match(r"\d{4}[-/]\d\d[-/]\d\d(?!_)", first) else forms:
        if not pd.to_datetime(texts[:1], format=form, errors="coerce", utc=True).hasnans:
            moments = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
            seconds = np.append((moments - pd.Timestamp(0, tz="UTC")).total_seconds(), np.nan)
            readings += [] if moments.hasnans else [seconds[codes]]
    return readings
