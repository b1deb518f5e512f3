"""Categories estimated from what talkers produced, and checked against what listeners heard."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from inducta.errors import InputError, unknown
from inducta.options import option
from inducta.perception.agreement import Agreement
from inducta.perception.magnet import MAX_CATEGORIES, Magnet
from inducta.perception.reports import listeners_section, space_section
from inducta.record import Finding, Record
from inducta.repeat import Command, repeating
from inducta.report import Report
from inducta.report.record import MUCH, record_section
from inducta.tables import Table, fold
from inducta.tables.roles import Columns, Source, Where, read_roles, refuse, require, respelled

FOLDS = 10
_ROLES = {"category": ("vowel", "phoneme", "phone", "label"), "talker": ("speaker",)}


def mel(hertz: ArrayLike) -> np.ndarray:
    """Convert frequencies to mels, a scale of pitch: 1000 log2(1 + f / 1000).

    Parameters
    ----------
    hertz
        A frequency, or an array of them.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> mel([1000, 3000])
    array([1000., 2000.])
    """
    return 1000 * np.log2(1 + np.asarray(hertz, dtype=float) / 1000)


@dataclass(frozen=True, eq=False, repr=False)
class Productions:
    """Measured tokens of some categories.

    Attributes
    ----------
    points
        A row for each token, indexed by its row in the file, and a column for each dimension.
    category, talker
        Each token's. Where talkers are unknown, each token has its own.
    votes
        How many listeners heard each token as each category, if known.
    record
        How they were read.
    """

    points: pd.DataFrame
    category: pd.Series
    talker: pd.Series
    votes: pd.DataFrame | None
    record: Record
    command: Command | None = None

    @property
    def notes(self) -> list[str]:
        """What was assumed or left out."""
        return self.record.notes

    def magnet(self, noise: ArrayLike, *, weighted: bool = False) -> Magnet:
        """The listener whose categories have the tokens' means and covariances.

        Productions do not reveal the `noise` variance. Priors are equal, unless `weighted` by the counts.
        """
        return self._estimate(np.ones(len(self.points), dtype=bool), noise, weighted)

    def identify(self, noise: ArrayLike, *, weighted: bool = False) -> pd.DataFrame:
        """P(category | token) from categories estimated without the token's talker, in up to 10 folds."""
        talkers, names = pd.factorize(self.talker, sort=True)
        # With one talker, tokens are held out, in turns within each category.
        alone = len(names) in (1, len(talkers))
        folds = (self.category.groupby(self.category).cumcount().to_numpy() if alone else talkers) % FOLDS
        found = pd.DataFrame(0.0, self.points.index, sorted(self.category.unique()))
        for held in np.unique(folds):
            listener = self._estimate(folds != held, noise, weighted, " once a talker is held out")
            weights = listener.identify(self.points[folds == held])
            found.loc[folds == held] = weights.reshape(-1, found.shape[1])
        return found

    def agreement(self, noise: ArrayLike, *, weighted: bool = False) -> Agreement:
        """The model's held-out identification beside the listeners' votes."""
        if self.votes is None:
            raise InputError("These productions were read without listeners' votes.")
        heard = self.votes.sum(axis=1) > 0
        shares = self.votes[heard].div(self.votes[heard].sum(axis=1), axis=0)
        return Agreement(self.category[heard], self.identify(noise, weighted=weighted)[heard], shares)

    def report(self, noise: ArrayLike, *, weighted: bool = False) -> Report:
        """See `productions_report`."""
        return productions_report(self, noise, weighted=weighted)

    def _estimate(self, used: np.ndarray, noise: ArrayLike, weighted: bool, when: str = "") -> Magnet:
        codes, names = pd.factorize(self.category, sort=True)
        points, counts = self.points.to_numpy(), np.bincount(codes[used], minlength=len(names))
        if counts.min() <= points.shape[1]:
            raise InputError(
                f"The category {names[counts.argmin()]!r} has {counts.min()} usable tokens{when}; "
                f"estimating its spread takes at least {points.shape[1] + 1}."
            )
        tokens = np.split(points[used][np.argsort(codes[used], kind="stable")], counts.cumsum()[:-1])
        means, spreads = [each.mean(axis=0) for each in tokens], [np.cov(each.T) for each in tokens]
        priors = counts if weighted else None
        return Magnet(means, spreads, noise, priors, names=list(names), dimensions=list(self.points))

    def _summary(self) -> pd.DataFrame:
        groups = self.points.groupby(self.category)
        return groups.mean().assign(tokens=groups.size())

    def __repr__(self) -> str:
        return repr(self._summary())

    def _repr_html_(self) -> str:
        return self._summary().to_html(max_rows=30)


def productions_report(productions: Productions, noise: ArrayLike, *, weighted: bool = False) -> Report:
    """The report on the space that these categories warp, and on listeners' votes if there are any.

    Parameters
    ----------
    productions
        What `read_productions` gives.
    noise, weighted
        As for `Productions.magnet`.

    Returns
    -------
    Report

    Examples
    --------
    >>> stops = pd.DataFrame({"category": list("bbbppp"), "vot": [-5, 0, 5, 45, 60, 75]})
    >>> print(productions_report(read_productions(stops, ["vot"]), noise=80).findings[0])
    Perceptual space shrinks at the means of 2 of the 2 categories...
    """
    command = repeating("inducta.perception.productions_report", productions_report, locals())
    magnet, record = productions.magnet(noise, weighted=weighted), productions.record
    sections = [space_section(magnet, productions.points, productions.category)]
    if productions.votes is not None:
        sections.append(
            listeners_section(productions.agreement(noise, weighted=weighted), productions.talker)
        )
    settings = {"noise variance": np.squeeze(noise).tolist(), "priors": "by count" if weighted else "equal"}
    about = (
        f"{len(magnet.names)} categories, estimated from {len(productions.points):,} tokens measured on "
        f"{', '.join(magnet.dimensions)}. Read from: {record.source(1)}."
    )
    sections.append(record_section(record))
    return Report(
        "Categories from productions", {**settings, **record.options}, sections, about=about, command=command
    )


def read_productions(
    source: Source,
    dimensions: Sequence[str] = ("f1", "f2"),
    *,
    mels: bool = False,
    votes: str | None = None,
    columns: Columns = None,
    where: Where = None,
    encoding: str | None = None,
) -> Productions:
    """Read a table with a row for each token: its `category`, its measurements and perhaps its `talker`.

    Parameters
    ----------
    source
        A file or a frame.
    dimensions
        The columns of measurements. Tokens that lack one are left out.
    mels
        Whether to convert the dimensions f0, f1, f2, ... from hertz to mels.
    votes
        What precedes a category's name in the columns that count listeners' votes, such as "heard_".
    columns, where
        The table's own names for its columns, and the values of the rows to keep.
    encoding
        That of a text file, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Productions
        Whose `magnet` is the listener with these categories.

    Examples
    --------
    >>> stops = pd.DataFrame({"category": list("bbbppp"), "vot": [-5, 0, 5, 45, 60, 75]})
    >>> read_productions(stops, ["vot"]).magnet(noise=80).means.ravel()
    array([ 0., 60.])
    """
    command = repeating("inducta.perception.read_productions", read_productions, locals())
    wanted = [dimensions] if isinstance(dimensions, str) else list(dimensions)
    if not wanted or len(set(map(fold, wanted))) < len(wanted):
        raise InputError("Name at least one dimension, and each only once.")
    table = read_roles(source, _ROLES, columns, where, encoding=encoding)
    require(table, "category")
    refuse(table, table.frame["category"] == "", "category", "has no value.")
    frequencies = [name for name in wanted if re.match(r"f\d", fold(name))]
    if mels and not frequencies:
        raise InputError("Only dimensions called f0, f1, f2, ... are converted to mels, and there are none.")
    points, notes = pd.DataFrame(index=table.frame.index), list(table.notes)
    for name in wanted:
        if not table.find(name):
            cause = unknown("column", name, table.frame.columns)
            raise table.error(None, f"{cause} Name each column of measurements with {option('dimensions')}.")
        values = table.numbers(name, allow_missing=True)
        if name in frequencies and (mels or (values > 50).mean() > 0.5):  # in hertz, not normalised
            refuse(table, values < 0, name, "is not a frequency in hertz. Leave a missing one blank.")
            if (values == 0).any():
                values[values == 0] = np.nan
                notes.append(f"A frequency of 0 in {name} was taken to mean 'not measured'.")
            if mels:
                name, values = f"{re.sub(r'(?i)[ _(]*hz[)]?$', '', name)}_mel", mel(values)
        points[name] = values
    whole = points.notna().all(axis=1)
    if not whole.any():
        raise table.error(None, "No token has every measurement.")
    category = respelled(table.frame["category"][whole], notes)
    if category.nunique() > MAX_CATEGORIES:
        raise table.error(
            None, f"There are {category.nunique():,} categories; the limit is {MAX_CATEGORIES:,}."
        )
    talker = table.frame.get("talker", table.frame.index.to_series())[whole]
    counts = None if votes is None else _votes(table, votes, sorted(category.unique()))[whole]
    given = {"mels": mels, "votes": votes, "columns": columns, "where": where, "encoding": encoding}
    record = Record((table.label,), options={name: value for name, value in given.items() if value})
    record = record.assuming(*notes)
    if lacking := int((~whole).sum()):
        text = f"{lacking:,} of {len(whole):,} tokens lack a measurement and were left out."
        kind: Literal["warning", "left out"] = "warning" if lacking >= MUCH * len(whole) else "left out"
        record = record.finding([Finding(kind, text, "tokens", lacking)])
    return Productions(points[whole], category, talker, counts, record, command)


def _votes(table: Table, prefix: str, categories: list[str]) -> pd.DataFrame:
    counts = {name: np.nan_to_num(table.numbers(prefix + name, allow_missing=True)) for name in categories}
    for name, values in counts.items():
        refuse(table, values < 0, prefix + name, "is negative.")
    if not any(values.any() for values in counts.values()):
        raise table.error(None, "No token has a vote.")
    return pd.DataFrame(counts, table.frame.index)
