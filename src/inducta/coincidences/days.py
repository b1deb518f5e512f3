"""Coincidences in dates."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta.coincidences.families import (
    DEFAULT_FAMILIES,
    FAMILIES,
    LEAP_DAY,
    MAX_RUN,
    PLACES,
    DaySet,
    OwnSets,
    built_in,
    read_sets,
)
from inducta.coincidences.spellings import WEEKDAYS, Date, is_date, read_dates
from inducta.coincidences.verdicts import Coincidence, check_prior_odds
from inducta.errors import InputError, unknown
from inducta.files import PathLike
from inducta.tables import MISSING, Table, read_table
from inducta.tables.text import decode

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DATES = 2_000_000
_MAX_LIST_BYTES = 50 * MAX_DATES

_COLUMNS = ("date", "dates", "birthday", "birthdays", "birth date", "date of birth", "dob", "datum")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DateCoincidence(Coincidence):
    """The result of `dates`.

    Attributes
    ----------
    regularities
        A row for each set of days, the most probable first: `set`, `family`, `chance` (that a date falls in
        it), `dates` (how many did), `log_bayes_factor`, `share` (the posterior mean of a) and `probability`
        (given that there is a regularity).
    counts
        The number of dates on each day of a leap year.
    explained
        How many of those lie in the best set.
    """

    regularities: pd.DataFrame
    counts: np.ndarray
    explained: np.ndarray

    @property
    def regularity(self) -> str:
        best = self.regularities.iloc[0]
        expected = best["chance"] * self.n
        return f"{best['set']}, with {best['dates']} of {self.n} dates where chance gives {expected:.3g}"

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"regularities": self.regularities.head(5).to_dict("records")}

    def plot(self) -> Figure:
        from inducta.coincidences.plots import plot_dates

        title = f"Log Bayes factor {self.log_bayes_factor:.2f}"
        return plot_dates(self.counts, self.explained, self.regularities, title)


def dates(
    source: PathLike | pd.DataFrame | Iterable[Any],
    *,
    column: str | None = None,
    order: str | None = None,
    families: Sequence[str] | None = None,
    longest_run: int | None = None,
    sets: OwnSets | None = None,
    prior_odds: float = 1.0,
    encoding: str | None = None,
) -> DateCoincidence:
    """Weigh dates: uniform over the year, or with a share a of them drawn from one set of days B?

    If m of the n dates lie in B, which a date does by chance with probability c, then with a uniform a

        BF(B) = Σ_j C(m, j) c^-j Beta(j + 1, n - j + 1),   j = 0, ..., m,

    and the Bayes factor is the prior mean of BF(B). It is exact. The year has 365 days, unless a date or a
    set is 29 February; that day then joins it, a quarter as likely as the others.

    Parameters
    ----------
    source
        A file or frame with a column `date` (or `column`), a file with a date on each line, or the dates
        themselves. Empty cells are left out.
    order
        "dmy", "mdy" or "ymd", for dates in figures whose order the column does not show.
    families
        Any of "runs" (of up to `longest_run` days, or 3), "months", "days-of-month" and "weekdays". The
        default is the first three, or none if there are `sets`.
    sets
        Your own sets: {name: dates}, or a table with the columns `set`, `date`, and perhaps `to` and `prior`.
    prior_odds
        The odds of a regularity against chance, before the data.
    encoding
        That of text files, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    DateCoincidence
        With `log_bayes_factor`, `posterior`, `verdict`, `plot()` and the sets of days, ranked.

    References
    ----------
    Griffiths & Tenenbaum (2007). From mere coincidences to meaningful discoveries. Cognition 103, 180-226.

    Examples
    --------
    >>> birthdays = dates(["17 January", "17 April", "17 June", "17 November"])
    >>> birthdays.regularities["set"][0]
    'day 17 of the month'
    """
    check_prior_odds(prior_odds)
    families = _families(families, own_sets=sets is not None)
    longest_run = _longest_run(longest_run, families)

    table, cells, notes = _cells(source, column, encoding)
    meanings = read_dates(table, cells, order)
    tally = cells.value_counts(sort=False)
    found, times = [meanings[text] for text in tally.index.tolist()], tally.to_numpy()
    places = np.array([PLACES[date[:2]] for date in found])
    counts = np.bincount(places, times, 366).astype(int)
    own = [] if sets is None else read_sets(sets, order, encoding, notes)
    leap = counts[LEAP_DAY] > 0 or any(days.places.tolist() == [LEAP_DAY] for days in own)
    if leap:
        notes.append("29 February is a day of its own, a quarter as likely as the others.")
    candidates = [days for family in families for days in built_in(family, longest_run, leap)] + own
    rows = _tabulate(candidates, counts, leap)
    if "weekdays" in families:
        weekdays = _weekdays(table, cells, meanings, tally.index.tolist())
        on_each = np.bincount(weekdays, times, 7).astype(int)
        rows += [(name, "weekdays", 1 / 7, m, 1.0) for name, m in zip(WEEKDAYS, on_each, strict=True)]
    evidence, regularities = _weigh(rows, len(cells))
    best = regularities.index[0]
    if best < len(candidates):
        inside = np.isin(places, candidates[best].places)
    else:
        inside = weekdays == best - len(candidates)
    return DateCoincidence(
        log_bayes_factor=evidence,
        prior_odds=prior_odds,
        n=len(cells),
        notes=tuple(notes),
        regularities=regularities.reset_index(drop=True),
        counts=counts,
        explained=np.bincount(places, times * inside, 366).astype(int),
    )


def _families(given: Sequence[str] | None, own_sets: bool) -> list[str]:
    if given is None:
        given = () if own_sets else DEFAULT_FAMILIES
    families = [given] if isinstance(given, str) else list(dict.fromkeys(given))
    for family in families:
        if family not in FAMILIES:
            raise unknown("family of days", family, FAMILIES)
    if not families and not own_sets:
        raise InputError("There are no sets of days: name a family, or give sets.")
    return families


def _longest_run(given: int | None, families: list[str]) -> int:
    if given is None:
        return 3
    if "runs" not in families:
        raise InputError(
            "The longest run is a setting of the family 'runs', which is not among the families."
        )
    if given not in range(1, MAX_RUN + 1):
        raise InputError(f"The longest run must be from 1 to {MAX_RUN} days; got {given}.")
    return int(given)


def _column(source: Any, names: Sequence[str], encoding: str | None) -> tuple[Table, pd.Series]:
    """The table and its column of dates. A bare list of dates needs no heading."""
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        source = pd.DataFrame({names[0]: list(source)})
    try:
        table = read_table(source, expect=names, encoding=encoding)
        return table, table.text(*names)
    except InputError:
        if isinstance(source, pd.DataFrame) or not (lines := _bare_list(Path(source), encoding)):
            raise
    table = replace(read_table(pd.DataFrame({names[0]: lines})), name=str(source))
    return table, table.text(*names).loc[lambda cells: cells != ""]


def _bare_list(path: Path, encoding: str | None) -> list[str]:
    """A text file's lines, if the first is a date."""
    if path.is_file() and path.stat().st_size < _MAX_LIST_BYTES:
        with suppress(InputError, OSError):
            text = decode(path.read_bytes(), encoding)
            if is_date(text.lstrip().partition("\n")[0].strip()):
                return text.splitlines()
    return []


def _cells(source: Any, column: str | None, encoding: str | None) -> tuple[Table, pd.Series, list[str]]:
    """The table, its cells that hold a date, and notes on what was left out."""
    table, cells = _column(source, _COLUMNS if column is None else (column,), encoding)
    if len(cells) > MAX_DATES:
        raise table.error(None, f"{len(cells):,} dates are more than the limit of {MAX_DATES:,}.")
    absent = cells.str.lower().isin({*MISSING, " "})
    if absent.all():
        raise table.error(None, "There are no dates.")
    notes = list(table.notes)
    if absent.any():
        notes.append(f"Rows with no date were left out: {absent.sum()}, from row {absent.idxmax()}.")
    # Without their times of day, a million timestamps are only a few thousand different dates to read.
    days = cells[~absent].str.replace(
        r"^(\d+[-/.]\d+[-/.]\d+)[T ]\d\d?:\d\d[\d:.+Z-]*( [AP]M)?$", r"\1", regex=True
    )
    return table, days, notes


def _weekdays(table: Table, cells: pd.Series, meanings: dict[str, Date], texts: list[str]) -> np.ndarray:
    weekdays = []
    for text in texts:
        month, day, year = meanings[text]
        if year is None:
            raise table.error((cells == text).idxmax(), f"{text!r} needs a year in full to have a weekday.")
        weekdays.append(datetime.date(year, month, day).weekday())
    return np.array(weekdays)


def _tabulate(candidates: list[DaySet], counts: np.ndarray, leap: bool) -> list[tuple[Any, ...]]:
    """Each set's name, family, probability under chance, number of dates and prior weight."""
    frequency = np.ones(366)
    frequency[LEAP_DAY] = 0.25 if leap else 0
    rows = []
    for days in candidates:
        size = frequency[days.places].sum()
        # A built-in set is discounted for its leap day, so that one birthday on it is no coincidence.
        weight = days.weight if days.family == "own" else size / len(days.places)
        rows.append((days.name, days.family, size / (365 + leap / 4), counts[days.places].sum(), weight))
    return rows


def _weigh(rows: list[tuple[Any, ...]], n: int) -> tuple[float, pd.DataFrame]:
    """The log Bayes factor, and the sets in order of probability."""
    table = pd.DataFrame(rows, columns=["set", "family", "chance", "dates", "weight"])
    kinds = list(zip(table["dates"].tolist(), table["chance"].tolist(), strict=True))
    integrals = {kind: _integrate_share(*kind, n) for kind in set(kinds)}
    table[["log_bayes_factor", "share"]] = np.array([integrals[kind] for kind in kinds])
    log_weights = np.log(table.pop("weight").to_numpy())
    joint = table["log_bayes_factor"].to_numpy() + log_weights - np.logaddexp.reduce(log_weights)
    evidence = float(np.logaddexp.reduce(joint))
    table["probability"] = np.exp(joint - evidence)
    return evidence, table.iloc[np.argsort(-joint, kind="stable")]


def _integrate_share(m: int, chance: float, n: int) -> tuple[float, float]:
    """log BF(B) and the posterior mean of a. Term j + 1 of the sum is term j times (m - j) / ((n - j) c)."""
    j = np.arange(m + 1)
    log_terms = np.append(0, np.cumsum(np.log((m - j[:-1]) / ((n - j[:-1]) * chance))))
    terms = np.exp(log_terms - log_terms.max())
    log_bayes_factor = log_terms.max() + np.log(terms.sum() / (n + 1))
    mean_share = terms @ (j + 1) / terms.sum() / (n + 2)
    return log_bayes_factor, mean_share
