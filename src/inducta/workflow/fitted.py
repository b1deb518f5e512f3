"""Reading a fit back: its tables, and each participant's values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.files import PathLike
from inducta.fitting.fit import Fit, labelled
from inducta.fitting.levels import level_of_rows
from inducta.fitting.model import Model, Scorer
from inducta.fitting.parameters import Parameter
from inducta.fitting.stored import About, read_about
from inducta.tables import Table, read_table

Fitted: TypeAlias = Fit | pd.DataFrame | PathLike
M = TypeVar("M", bound=Model)
_FILES = {"table": "fits.csv", "scores": "scores.csv"}


@dataclass(frozen=True, eq=False)
class FittedValues(Generic[M]):
    """What `read_fitted` gives.

    Attributes
    ----------
    model
        The model as it was fitted: held at the values that the fit held, and free where people differ.
    table
        `participant` if the source names them, the column `by` if there is one, and every parameter.
    by
        The column of groups or conditions that the fit was made by.
    settings
        What the fit took from its data, as reading options; see `Scorer.settings`.
    source
        Where the values come from, for messages.
    conditions
        If the fit had a formula whose terms vary within people: their columns, and the values in each
        condition. `table` then has people's values at their average terms.
    """

    model: M
    table: pd.DataFrame
    by: str | None
    settings: Mapping[str, Any]
    source: str
    conditions: pd.DataFrame | None = None

    def of(self, participants: Sequence[str]) -> np.ndarray:
        """A row of all the parameters for each of these people, who must have one fit each."""
        rows = self._rows_of(participants)
        if len(twice := rows.index[rows.index.duplicated()]):
            cause = f"a fit for each {self.by}" if self.by else "more than one row"
            raise InputError(f"{self.source}: participant {twice[0]} has {cause}, and one is needed here.")
        return rows[self.model.names].to_numpy()

    def for_scorer(self, scorer: Scorer) -> tuple[Scorer, np.ndarray]:
        """The scorer and the `values` that give each of its people their own fit.

        Where people have a fit for each condition, the scorer is one from `Scorer.by_condition`.
        """
        rows = self._rows_of(scorer.participants)
        if self.conditions is not None:
            rows = self.conditions.set_index("participant")
        elif not self.by or rows.index.is_unique:
            return scorer, self.of(scorer.participants)
        keys = rows.columns.drop(self.model.names).tolist()
        for key in (key for key in keys if key not in scorer.table):
            raise InputError(f"{self.source} was fitted by {key}, and these data have no such column.")
        condition, levels = pd.factorize(_conditions(scorer.table, keys))
        pairs = pd.MultiIndex.from_product([scorer.participants, levels])
        values = rows.set_index(_conditions(rows, keys), append=True)[self.model.names].reindex(pairs)
        person = np.repeat(np.arange(len(scorer.participants)), np.diff(scorer.offsets))
        needed = values.iloc[np.unique((person * len(levels) + condition)[scorer.scored])]
        if len(lacking := needed.index[needed.isna().any(axis=1)]):
            participant, level = lacking[0]
            raise InputError(
                f"{self.source} has no values for participant {participant} in {', '.join(keys)} {level}."
            )
        # A condition in which someone made no response takes the values of another of theirs.
        values = values.fillna(values.groupby(level=0).transform("first"))
        return scorer.by_condition(condition), values.to_numpy().reshape(len(scorer.participants), -1)

    def _rows_of(self, participants: Sequence[str]) -> pd.DataFrame:
        if "participant" not in self.table:
            raise InputError(f"{self.source} has no column 'participant' to say whose values are whose.")
        rows = self.table.set_index("participant")
        if lacking := [person for person in participants if person not in rows.index]:
            raise InputError(
                f"{self.source} has no fitted values of {self.model.name} for participant "
                f"{listing(lacking, 10)}. It has them for {listing(rows.index.unique().tolist(), 10)}."
            )
        return rows.loc[list(participants)]


def read_fitted(like: Fitted, model: M, label: str | None = None) -> FittedValues[M]:
    """Each participant's values of all of a model's parameters.

    A value that `Model.fix` has set overrides the fit's. People whose fit failed are left out.

    Parameters
    ----------
    like
        A result of `fit`, its folder, or any table with a column for each free parameter.
    label
        What the model is called in the column `model`, if not what it would be called when fitted alone.
    """
    table = _usable_rows(fitted_table(like, "table"), model, label or next(iter(labelled([model]))))
    pinned = {parameter.name for parameter in model.pinned}
    stored = {}
    # Fixed parameters come first, because they may decide which others a model has.
    for parameter in model.optional:
        if table.find(parameter.name) and (column := _column(table, parameter)).count():
            model = (
                model.free(parameter.name) if column.nunique() > 1 else model._changed({parameter.name: {}})
            )
    for parameter in model.parameters:
        if not parameter.free and parameter.name not in pinned and table.find(parameter.name):
            stored[parameter.name] = _column(table, parameter)
            model = _as_fitted(model, parameter, stored[parameter.name])
    for parameter in model.parameters:
        if parameter.free and parameter.name not in stored:
            stored[parameter.name] = _column(table, parameter)
            model = _as_fitted(model, parameter, stored[parameter.name])

    by = _by(table)
    keys = {name: table.text(name) for name in ("participant", by) if name and table.find(name)}
    values = {p.name: stored.get(p.name, float(p.default)) for p in model.parameters}
    found = pd.DataFrame({**keys, **values}, table.frame.index).dropna().reset_index(drop=True)
    if found.empty:
        raise table.error(None, f"No row has values for all the free parameters of {model.name}.")
    conditions = _in_conditions(like, table, list(stored.keys() - pinned), model)
    return FittedValues(model, found, by, about(like).reused, table.name, conditions)


def _conditions(table: pd.DataFrame, keys: Sequence[str]) -> pd.Series:
    """Each row's values of these columns, as one label."""
    first, *others = (level_of_rows(table, key).str.removesuffix(".0") for key in keys)
    return first.str.cat([other.to_numpy() for other in others], sep=", ") if others else first


def _in_conditions(like: Fitted, fits: Table, stored: Sequence[str], model: Model) -> pd.DataFrame | None:
    """A fit's `conditions` for the model of `fits`: the terms that vary within people, and the parameters."""
    if isinstance(like, pd.DataFrame) or not about(like).settings.get("formula"):
        return None
    source = like.conditions if isinstance(like, Fit) else folder_of(like) / "conditions.csv"
    if not (source.is_file() if isinstance(source, Path) else len(source)):
        return None
    table = read_table(source, ["participant", "model"])
    table = replace(table, frame=table.frame[table.text("model") == fits.text("model").iloc[0]])
    varying = table.frame.loc[:, "participant":"model"].groupby("participant").nunique().gt(1).any()
    if not varying.any():
        return None
    values = {p.name: table.numbers(p.name) if p.name in stored else p.default for p in model.parameters}
    return table.frame[["participant", *varying.index[varying]]].assign(**values)


def folder_of(source: PathLike) -> Path:
    """A fit's own tables are taken to mean their folder."""
    path = Path(source)
    return path.parent if path.name in _FILES.values() and path.is_file() else path


def name_of(source: Fitted) -> str:
    """What a report calls a fit, or a table that was given in place of one."""
    if isinstance(source, Fit | pd.DataFrame):
        return f"a {'fit' if isinstance(source, Fit) else 'table'} that was given in Python"
    return str(source)


def about(source: Fitted) -> About:
    """How a fit was made, as far as that is known."""
    if isinstance(source, Fit):
        return source.about
    if isinstance(source, pd.DataFrame):
        return About()
    return read_about(folder_of(source))


def cautions_of(source: Fitted) -> Sequence[str]:
    """A fit's cautions, as far as they are known."""
    return source.cautions if isinstance(source, Fit) else about(source).cautions


def fitted_table(source: Fitted, which: str) -> Table:
    """A fit's "table" or "scores", or the table that was given in place of a fit."""
    expected = ["participant", "model"]
    if isinstance(source, Fit):
        return replace(read_table(getattr(source, which), expected), name="The fit")
    if not isinstance(source, pd.DataFrame) and Path(source).is_dir():
        if not (file := Path(source) / _FILES[which]).is_file():
            raise InputError(f"{source} is not the folder of a fit: it has no {file.name}.")
        source = file
    return read_table(source, expected)


def _usable_rows(table: Table, model: Model, label: str) -> Table:
    """The model's rows, or those of its only variant, without the fits that found nothing."""
    keep = pd.Series(True, table.frame.index)
    if table.find("model"):
        labels = table.text("model").unique().tolist()
        variants = [other for other in labels if other.partition("(")[0] == model.name]
        if label not in labels and len(variants) != 1:
            advice = "Name one of them" if variants else "Fit it first, or name one of them"
            raise table.error(None, f"There is no fit of {label}, only of {listing(labels)}. {advice}.")
        keep = table.text("model") == (label if label in labels else variants[0])
    if table.find("status"):
        keep &= ~table.text("status").str.startswith(("failed", "impossible"))
    return replace(table, frame=table.frame[keep])


def _by(table: Table) -> str | None:
    """The column that a fit puts between `participant` and `model`."""
    participant, model = table.find("participant"), table.find("model")
    if not (participant and table.find("n_trials")):
        return None
    columns = table.frame.columns.tolist()
    after = columns[columns.index(participant) + 1 :]
    return after[0] if after[1:2] == [model] else None


def _column(table: Table, parameter: Parameter) -> pd.Series:
    """A parameter's values, checked. One value for everyone may lie wherever the parameter may be fixed."""
    values = pd.Series(table.numbers(parameter.name, allow_missing=True), table.frame.index)
    bounds = parameter.lower, parameter.upper
    lower, upper = parameter.allowed if parameter.allowed and values.nunique() == 1 else bounds
    if (wrong := (values < lower) | (values > upper) | (parameter.integer & (values % 1 > 0))).any():
        kind = "a whole number " if parameter.integer else ""
        raise table.error(
            values.index[wrong][0], f"{parameter.name} must be {kind}from {lower:g} to {upper:g}."
        )
    return values


def _as_fitted(model: M, parameter: Parameter, values: pd.Series) -> M:
    """The model, changed if it could not otherwise have given these values of one parameter."""
    distinct = values.dropna().unique()
    if len(distinct) > 1 and not parameter.free:
        return model.free(parameter.name)
    if len(distinct) == 1:
        value = float(distinct[0])
        possible = (
            parameter.lower <= value <= parameter.upper if parameter.free else value == parameter.default
        )
        return model if possible else model.fix(**{parameter.name: value})
    return model
