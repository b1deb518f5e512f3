"""Fitting models to people's data, and comparing them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.fitting.comparison import CRITERIA, by_person, compare_scores
from inducta.fitting.fit import Fit, fit_models
from inducta.fitting.model import Model
from inducta.tables import Table, read_table
from inducta.workflow.models import Data, Models, get_data, get_models

Fitted: TypeAlias = Fit | pd.DataFrame | PathLike


def fit(
    models: Models,
    trials: Data,
    method: str = "ml",
    *,
    task: Any = None,
    by: str | None = None,
    fixed: Mapping[str, float] | None = None,
    free: Iterable[str] = (),
    starts: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    checkpoint: PathLike | None = None,
) -> Fit:
    """Fit each model to each participant.

    Parameters
    ----------
    models
        One or several: a `Model`, a name, a learner's Python file, or a variant such as "rlwm(stick=0)".
    trials
        A table or its files.
    method
        "ml" for maximum likelihood, "map" for the posterior mode under each model's prior, or
        "hierarchical" for the mode under a prior learned from the group.
    task
        The learners' task or its file. By default it is worked out from the data.
    by
        A column of groups or conditions. Each gets parameters, and a group prior, of its own.
    fixed, free
        Parameters to hold at values, and to estimate, as NAME or MODEL.NAME.
    starts
        Random starting points for each person. By default there are 10, and more where rival optima appear.
    jobs, cluster
        How many cores to use, or a Dask scheduler's address. Neither changes the results.
    checkpoint
        A folder that keeps each finished person's results, so that a repeated call resumes.

    Returns
    -------
    Fit
        Its `table` has a row for each participant and model. Intervals, draws, the comparison and the
        report are computed when they are first used.
    """
    found = get_models(models, fixed, free)
    table, design = get_data(found, trials, task)
    return fit_models(
        found,
        table,
        design,
        method=method,
        by=by,
        starts=starts,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
        checkpoint=checkpoint,
    )


def compare(*fits: Fitted, by: str | None = None) -> pd.DataFrame:
    """Compare models that were fitted to the same people, in one run or several.

    Parameters
    ----------
    fits
        Results of `fit`, the folders that they were written to, or their tables. A `fits.csv` alone has
        no evidence or cross-validation, and BIC then stands in for the evidence.
    by
        The column that the fits were made by, for a comparison within each of its values.

    Returns
    -------
    pandas.DataFrame
        A row for each model, the most frequent first: `log_likelihood`, `aic`, `bic`, `log_evidence` and
        `held_out` summed over people; the number of people for whom it is `best_` by each; and the
        `frequency`, `exceedance`, `protected_exceedance` and `omnibus_risk` of random-effects selection.
    """
    return compare_scores(read_scores(fits, by), by)


def read_scores(fits: Iterable[Fitted], by: str | None = None) -> pd.DataFrame:
    """Each participant's scores under each model, by the criteria that all the fits have."""
    frames: list[pd.DataFrame] = []
    seen: set[tuple[str, str]] = set()
    for source in fits:
        table = _read(source.scores if isinstance(source, Fit) else source, "scores.csv")
        optional = [name for name in CRITERIA if table.find(name)]
        numeric = dict.fromkeys(["n_trials", "n_parameters", "log_likelihood", "aic", "bic", *optional])
        frame = pd.DataFrame(
            {name: table.text(name) for name in ("participant", "model", *([by] if by else []))}
        )
        if (blank := (frame == "").any(axis=1)).any():
            raise table.error(blank.idxmax(), f"Each row needs its {' and '.join(frame.columns)}.")
        frames.append(frame.assign(**{name: _scores(table, name) for name in numeric}))
        pairs = set(zip(frame["participant"], frame["model"], strict=True))
        if again := seen & pairs:
            participant, model = min(again)
            advice = "To tell variants apart, fit them as --model 'MODEL(NAME=VALUE)'."
            raise table.error(None, f"participant {participant} already has a fit of {model}. {advice}")
        seen |= pairs
    if not frames:
        raise InputError("Give at least one fit to compare.")
    scores = pd.concat(frames, join="inner", ignore_index=True)
    if not by_person(scores):
        counts = scores.dropna().groupby("model")["participant"].nunique()
        listed = ", ".join(f"{model!r} has {count}" for model, count in counts.items())
        raise InputError(f"No participant has a score under every model: {listed or 'none has any'}.")
    return scores


def read_values(like: Fitted, label: str, model: Model) -> pd.DataFrame:
    """The values of a model's free parameters: its rows of a fit, or any table that has such columns."""
    table = _read(like.table if isinstance(like, Fit) else like, "fits.csv")
    if table.find("model"):
        table = replace(table, frame=table.frame[table.text("model") == label])
    values = pd.DataFrame(index=table.frame.index)
    for p in (p for p in model.parameters if p.free and len(values)):
        column = values[p.name] = table.numbers(p.name, allow_missing=True)
        if (wrong := (column < p.lower) | (column > p.upper) | (p.integer & (column % 1 > 0))).any():
            kind = "a whole number " if p.integer else ""
            raise table.error(
                values.index[wrong][0], f"{p.name} must be {kind}from {p.lower:g} to {p.upper:g}."
            )
    if not len(values := values.dropna()):
        raise table.error(None, f"No row has values for all the free parameters of {label}.")
    return values


def _read(source: pd.DataFrame | PathLike, name: str) -> Table:
    if not isinstance(source, pd.DataFrame) and Path(source).is_dir():
        source = Path(source) / name
    return read_table(source, ["participant", "model"])


def _scores(table: Table, name: str) -> pd.Series:
    """A column of numbers that may be infinite, as they are for impossible data."""
    cells = table.text(name)
    infinite = cells.str.fullmatch(r"'?[-+]?inf", case=False)
    finite = replace(table, frame=table.frame[~infinite]).numbers(name, allow_missing=True)
    values = cells[infinite].str.lstrip("'").astype(float).reindex(cells.index)
    values[~infinite] = finite
    return values
