"""What the observers predict, and how closely their fitted curves follow each person."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from inducta.beliefs.models import MODELS, Observer
from inducta.errors import InputError, listing, unknown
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

    The other explanation is a given `rate` of successes, or by default an unknown one. `chance` is 1/2 by
    default, or 1 - `rate`.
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
    """People's judgements, as `inducta.fit` takes them. What was assumed is in ``attrs["notes"]``."""
    return MODELS["optimal"].read(sources, columns, where, missing, encoding)


@dataclass(frozen=True, repr=False)
class FittedCurves:
    """People's judgements beside the mean beliefs of the models fitted to them.

    Attributes
    ----------
    table
        The judgements, once for each `model`, with its `belief`.
    notes
        What was assumed or left out.
    """

    table: pd.DataFrame
    notes: Sequence[str] = ()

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
        from inducta.report import Report

        report = Report("Judgements and fitted curves")
        section = report.section("Each person")
        for note in self.notes:
            section.text(note)
        section.table("summary", self.summary, "The sum of squared errors of a person, over people.")
        section.figure("curves", self.plot(), "Judgements (dots) and mean beliefs, for at most 30 people.")
        section.table("errors", self.errors, "Each person's sum of squared errors.")
        section.table("curves", self.table, "Every judgement beside each model's belief.", show=False)
        return report

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        return self.summary.to_html(index=False)


def fitted_curves(fits: Any, judgements: Source) -> FittedCurves:
    """Each model's belief at each judgement, under that person's fitted parameters.

    `fits` is the result of `inducta.fit`, its table, or the folder that it was written to.
    """
    source = getattr(fits, "table", fits)
    if not isinstance(source, pd.DataFrame) and Path(source).is_dir():
        source = Path(source) / "fits.csv"
    table, data = read_table(source, ["participant", "model"]), read_judgements(judgements)
    fitted = pd.DataFrame({name: table.text(name) for name in ("participant", "model")})
    columns = table.frame.columns.tolist()
    keys = [
        "participant",
        *(name for name in columns[1 : columns.index(table.text("model").name)] if name in data),
    ]
    fitted = fitted.assign(**{name: table.text(name) for name in keys})  # with the column of `by`, if any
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
    curves, notes = pd.concat(parts, ignore_index=True), list(data.attrs["notes"])
    for lacking, own in (("fit", data), ("judgements", fitted)):
        if people_left := sorted(set(own["participant"]) - set(curves["participant"])):
            notes.append(
                f"People who have no {lacking} were left out ({len(people_left)}): {listing(people_left)}."
            )
    return FittedCurves(curves, notes)
