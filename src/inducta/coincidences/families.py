"""The sets of days that a regularity may favour: built-in families, and the user's own."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from inducta.coincidences.spellings import LEAP_YEAR, MONTHS, Date, read_dates
from inducta.errors import InputError
from inducta.files import PathLike
from inducta.tables import read_table

FAMILIES = ("runs", "months", "days-of-month", "weekdays")
DEFAULT_FAMILIES = FAMILIES[:3]
MAX_RUN = 183

#: The 366 days of the year. Sets hold places in this list.
DAYS = [Date(date.month, date.day) for date in pd.date_range(f"{LEAP_YEAR}-01-01", periods=366).date]
PLACES = {(date.month, date.day): place for place, date in enumerate(DAYS)}
LEAP_DAY = PLACES[2, 29]

OwnSets: TypeAlias = PathLike | pd.DataFrame | Mapping[str, Iterable[Any]]


@dataclass(frozen=True)
class DaySet:
    """Days of the year, and the weight of their prior; a built-in set's is 1."""

    name: str
    family: str
    places: np.ndarray
    weight: float = 1.0


def built_in(family: str, longest_run: int, leap: bool) -> Iterator[DaySet]:
    """A family's sets, on a calendar with or without 29 February. Runs wrap at New Year."""
    places = np.arange(366) if leap else np.delete(np.arange(366), LEAP_DAY)
    months, days = np.array([DAYS[place][:2] for place in places]).T
    if family == "months":
        yield from (DaySet(name, family, places[months == month]) for month, name in enumerate(MONTHS, 1))
    elif family == "days-of-month":
        yield from (DaySet(f"day {day} of the month", family, places[days == day]) for day in range(1, 32))
    elif family == "runs":
        twice = np.tile(places, 2)
        names = [str(DAYS[place]) for place in twice]
        for length in range(1, longest_run + 1):
            for start in range(len(places)):
                name = f"{names[start]} to {names[start + length - 1]}" if length > 1 else names[start]
                yield DaySet(name, family, twice[start : start + length])


def read_sets(source: OwnSets, order: str | None, encoding: str | None, notes: list[str]) -> list[DaySet]:
    """Sets from a table with the columns `set` and `date`, and perhaps `to` (a last day) and `prior`."""
    if isinstance(source, Mapping):
        listed = {name: [days] if isinstance(days, str) else days for name, days in source.items()}
        rows = [(name, day) for name, days in listed.items() for day in days]
        source = pd.DataFrame(rows, columns=["set", "date"])
    table = read_table(source, expect=("set", "date", "to", "prior"), encoding=encoding)
    notes += [f"{table.name}: {note}" for note in table.notes]
    names, firsts = table.text("set", "name"), table.text("date", "from")
    if names.empty:
        raise InputError("There are no sets of days.")
    if (names == "").any():
        raise table.error((names == "").idxmax(), "The set has no name.")
    lasts = table.text("to").mask(table.text("to").str.strip() == "", firsts) if table.find("to") else firsts
    dates = read_dates(table, pd.concat([firsts, lasts]), order)
    priors = (
        table.numbers("prior", allow_missing=True) if table.find("prior") else np.full(len(names), np.nan)
    )
    members: dict[str, set[int]] = {}
    weights: dict[str, float] = {}
    for row, name, first, last, prior in zip(names.index, names, firsts, lasts, priors, strict=True):
        start, end = PLACES[dates[first][:2]], PLACES[dates[last][:2]]
        members.setdefault(name, set()).update((start + np.arange((end - start) % 366 + 1)) % 366)
        if prior <= 0 or (prior > 0 and weights.setdefault(name, prior) != prior):
            raise table.error(row, f"The set {name!r} needs one prior, above 0; got {prior:g}.")
    return [
        DaySet(name, "own", np.array(sorted(days)), weights.get(name, 1.0)) for name, days in members.items()
    ]
