"""Categories estimated from what talkers produced, and checked against what listeners heard."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from inducta.errors import InputError, unknown
from inducta.options import option
from inducta.perception.magnet import MAX_CATEGORIES, Magnet
from inducta.tables import Table, fold
from inducta.tables.roles import Columns, Source, Where, read_roles, refuse, require, respelled

if TYPE_CHECKING:
    from inducta.report import Report

FOLDS = 10
_ROLES = {"category": ("vowel", "phoneme", "phone", "label"), "talker": ("speaker",)}


def mel(hertz: ArrayLike) -> np.ndarray:
    """1000 log2(1 + f / 1000)."""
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
    notes
        What was assumed or left out.
    """

    points: pd.DataFrame
    category: pd.Series
    talker: pd.Series
    votes: pd.DataFrame | None
    notes: Sequence[str]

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
            found.loc[folds == held] = listener.identify(self.points[folds == held]).reshape(
                -1, found.shape[1]
            )
        return found

    def agreement(self, noise: ArrayLike, *, weighted: bool = False) -> Agreement:
        """The model's held-out identification beside the listeners' votes."""
        if self.votes is None:
            raise InputError("These productions were read without listeners' votes.")
        heard = self.votes.sum(axis=1) > 0
        shares = self.votes[heard].div(self.votes[heard].sum(axis=1), axis=0)
        return Agreement(self.category[heard], self.identify(noise, weighted=weighted)[heard], shares)

    def report(self, noise: ArrayLike, *, weighted: bool = False) -> Report:
        from inducta.perception.reports import productions_report

        return productions_report(self, noise, weighted)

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


@dataclass(frozen=True, eq=False, repr=False)
class Agreement:
    """For each token: the category that was meant, the model's probabilities and the listeners' shares."""

    meant: pd.Series
    model: pd.DataFrame
    listeners: pd.DataFrame

    @property
    def confusions(self) -> pd.DataFrame:
        """The mean share of each category `heard` for each one `meant`."""
        shares = {
            name: getattr(self, name).groupby(self.meant).mean().stack() for name in ("model", "listeners")
        }
        return pd.DataFrame(shares).rename_axis(["meant", "heard"]).reset_index()

    @property
    def summary(self) -> pd.Series:
        """Accuracies, and correlations between the model and the listeners."""
        chosen, confusions = self.model.idxmax(axis=1), self.confusions
        errors = confusions[confusions["meant"] != confusions["heard"]]
        meant = self.listeners.columns.get_indexer(self.meant)
        with np.errstate(invalid="ignore", divide="ignore"):  # listeners may make no errors
            measures = {
                "model_accuracy": (chosen == self.meant).mean(),
                "listener_accuracy": self.listeners.to_numpy()[np.arange(len(meant)), meant].mean(),
                "agreement_with_majority": (chosen == self.listeners.idxmax(axis=1)).mean(),
                "correlation_by_token": self.model.stack().corr(self.listeners.stack()),
                "correlation_of_errors": errors["model"].corr(errors["listeners"]),
            }
        return pd.Series(measures, name="value").rename_axis("measure")

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        return self.summary.to_frame().to_html()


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
    dimensions
        The columns of measurements. Tokens that lack one are left out.
    mels
        Whether to convert the dimensions f0, f1, f2, ... from hertz to mels.
    votes
        What precedes a category's name in the columns that count listeners' votes, such as "heard_".
    encoding
        That of a text file, if it is not UTF-8, UTF-16 or Windows-1252.
    """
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
    if not whole.all():
        notes.append(f"{(~whole).sum():,} of {len(whole):,} tokens lack a measurement and were left out.")
    category = respelled(table.frame["category"][whole], notes)
    if category.nunique() > MAX_CATEGORIES:
        raise table.error(
            None, f"There are {category.nunique():,} categories; the limit is {MAX_CATEGORIES:,}."
        )
    talker = table.frame.get("talker", table.frame.index.to_series())[whole]
    counts = None if votes is None else _votes(table, votes, sorted(category.unique()))[whole]
    return Productions(points[whole], category, talker, counts, notes)


def _votes(table: Table, prefix: str, categories: list[str]) -> pd.DataFrame:
    counts = {name: np.nan_to_num(table.numbers(prefix + name, allow_missing=True)) for name in categories}
    for name, values in counts.items():
        refuse(table, values < 0, prefix + name, "is negative.")
    if not any(values.any() for values in counts.values()):
        raise table.error(None, "No token has a vote.")
    return pd.DataFrame(counts, table.frame.index)
