"""What the observers predict, and how closely their fitted curves follow each person."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from inducta.beliefs.models import MODELS, Observer
from inducta.errors import InputError, listing, unknown
from inducta.files import PathLike
from inducta.fitting.rowreading import stored_record
from inducta.record import Finding, Record
from inducta.repeat import Command, repeating
from inducta.strings import STRING
from inducta.tables import read_table
from inducta.tables.roles import Columns, Source, Where, refuse

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from inducta.report import Report


def observer(name: str) -> Observer:
    if name not in MODELS:
        raise unknown("model of conservatism", name, MODELS)
    return MODELS[name]


def predict(
    model: str,
    k: ArrayLike,
    n: ArrayLike = 100,
    *,
    chance: float | None = None,
    rate: float | None = None,
    **parameters: float,
) -> np.ndarray:
    """An observer's mean belief, after `k` successes in `n`, that chance is not the explanation.

    Parameters
    ----------
    model
        "optimal", "thinning", "thinning-mean", "plug-in" or "power-law".
    k, n
        The numbers of successes and of observations: numbers, or arrays of them.
    chance
        The rate of successes by chance: by default 1/2, or 1 - `rate`.
    rate
        The rate of successes under the other explanation. By default it is unknown, with a uniform prior.
    **parameters
        The observer's, such as `log_prior_odds`, `retention` and `power`.

    Returns
    -------
    ndarray
        A probability for each `k`.

    References
    ----------
    Tauber, Navarro, Perfors & Steyvers (2017). Bayesian models of cognition revisited. Psychological Review
    124, 410-441.

    Examples
    --------
    >>> predict("thinning", [63, 70, 87], log_prior_odds=-1.39, retention=0.43).round(2)
    array([0.25, 0.58, 1.  ])
    """
    chosen = observer(model).fix(**parameters)
    try:
        successes, sizes = np.broadcast_arrays(k, n)
    except ValueError:
        raise InputError("Give one n, or one for each k.") from None
    asked = pd.DataFrame(
        {"k": successes.ravel(), "n": sizes.ravel(), "chance": chance, "rate": rate, "response": 0}
    )
    rows = chosen.encode(chosen.read(asked))
    return chosen.belief(rows, np.tile(chosen.defaults, (len(rows), 1))).reshape(successes.shape)


def read_judgements(
    sources: Source | Iterable[Source],
    columns: Columns = None,
    where: Where = None,
    missing: Iterable[str] | None = None,
    *,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read people's judgements of probability, as `inducta.fit` takes them.

    Parameters
    ----------
    sources
        Files, folders or frames with the columns `k`, `n` and `response`, and perhaps `participant`.
    columns
        The table's own names for its columns, such as ``{"response": "rating"}``.
    where
        Keeps only the rows with these values, such as ``{"phase": "main"}``.
    missing
        Responses that mean "no response".
    encoding
        That of text files, if it is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    DataFrame
        A row for each judgement, with `response` from 0 to 1. What was assumed is in ``attrs["notes"]``.

    Examples
    --------
    >>> answers = pd.DataFrame({"heads": [55, 70], "flips": 100, "rating": [20, 85]})
    >>> read_judgements(answers)["response"].tolist()
    [0.2, 0.85]
    """
    return MODELS["optimal"].read(sources, columns, where, missing, encoding)


@dataclass(frozen=True, repr=False)
class FittedCurves:
    """People's judgements beside the mean beliefs of the models fitted to them.

    Attributes
    ----------
    table
        The judgements, once for each `model`, with its `belief`.
    record
        How the judgements were read, and who was left out.
    fits
        Where the fitted values came from.
    """

    table: pd.DataFrame
    record: Record = field(default_factory=Record)
    fits: str = ""
    command: Command | None = None

    @property
    def notes(self) -> list[str]:
        """What was assumed or left out."""
        return self.record.notes

    @property
    def errors(self) -> pd.DataFrame:
        """Each participant's sum of squared errors under each model."""
        squared = self.table.assign(squared_error=(self.table["response"] - self.table["belief"]) ** 2)
        return squared.groupby(["participant", "model"], sort=False, as_index=False)[["squared_error"]].sum()

    @property
    def summary(self) -> pd.DataFrame:
        """The mean and standard deviation over people of each model's squared error."""
        each = self.errors.groupby("model", sort=False)["squared_error"]
        return each.agg(participants="size", mean_squared_error="mean", sd="std").reset_index()

    def plot(self) -> Figure:
        """A panel for each of the first 30 people."""
        from inducta.beliefs.plots import plot_people

        return plot_people(self.table)

    def report(self) -> Report:
        """Which curves fit best, where they miss, and how the judgements were read."""
        from inducta.beliefs.reports import curves_section
        from inducta.report import Report
        from inducta.report.record import describe_data, reading_settings, record_section

        models, people = self.summary["model"].tolist(), self.table["participant"].nunique()
        judgements = int(self.table.groupby("model").size().max())
        about = (
            f"{describe_data(self.record, people, judgements)} Each trial is one judgement of probability."
        )
        return Report(
            "Judgements and fitted curves",
            {"models": ", ".join(models), "fitted values": self.fits, **reading_settings(self.record)},
            [curves_section(self.table, self.errors, self.summary), record_section(self.record, judgements)],
            about=about,
            command=self.command,
        )

    def write(self, folder: PathLike) -> Path:
        """Write the report and its tables into `folder`; return the page's path."""
        return self.report().write(folder)

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        return self.summary.to_html(index=False)


def fitted_curves(fits: Any, judgements: Source) -> FittedCurves:
    """Each model's belief at each judgement, under that person's fitted parameters.

    Parameters
    ----------
    fits
        The result of `inducta.fit`, its table, or the folder that it was written to.
    judgements
        The table that was fitted, or its file.

    Returns
    -------
    FittedCurves
        With each person's squared `errors`, their `summary`, a `plot` and a `report`.

    Examples
    --------
    >>> answers = pd.DataFrame({"participant": "ann", "k": [50, 70], "n": 100, "response": [0.2, 0.9]})
    >>> fits = pd.DataFrame({"participant": ["ann"], "model": "optimal", "log_prior_odds": 0, "noise": 0.1})
    >>> fitted_curves(fits, answers).table["belief"].round(2).tolist()
    [0.11, 1.0]
    """
    command = repeating("inducta.beliefs.fitted_curves", fitted_curves, locals())
    source = getattr(fits, "table", fits)
    if not isinstance(source, pd.DataFrame) and Path(source).is_dir():
        source = Path(source) / "fits.csv"
    table, data = read_table(source, ["participant", "model"]), read_judgements(judgements)
    fitted = pd.DataFrame({name: table.text(name) for name in ("participant", "model")})
    columns = table.frame.columns.tolist()
    conditions = columns[1 : columns.index(table.text("model").name)]  # A fit's `by` stands here, if any.
    keys = ["participant", *(name for name in conditions if name in data)]
    fitted = fitted.assign(**{name: table.text(name) for name in keys})
    refuse(table, fitted.duplicated(), "participant", "has two fits of one model.")
    parts = []
    for label, people in fitted.groupby("model", sort=False):
        model = observer(str(label).partition("(")[0])
        values = {name: table.numbers(name, allow_missing=True) for name in model.names}
        people = people.join(pd.DataFrame(values, table.frame.index)).dropna()
        rows = data.drop(columns=["model", *model.names], errors="ignore").astype(dict.fromkeys(keys, STRING))
        rows = rows.merge(people, on=keys)
        beliefs = model.belief(model.encode(rows), rows[model.names].to_numpy())
        parts.append(rows.drop(columns=model.names).assign(belief=beliefs))
    if not sum(map(len, parts)):
        raise table.error(None, "None of these participants is among the judgements.")
    curves, record = pd.concat(parts, ignore_index=True), stored_record(data)
    for lacking, own in (("fit", data), ("judgements", fitted)):
        if left := sorted(set(own["participant"]) - set(curves["participant"])):
            text = f"People who have no {lacking} were left out ({len(left)}): {listing(left)}."
            record = record.finding([Finding("left out", text, "people", len(left))])
    origin = "a fit made in Python" if isinstance(source, pd.DataFrame) else str(source)
    return FittedCurves(curves, record, origin, command)
