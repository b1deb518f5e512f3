"""Fitting models to people, and the result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta.errors import InputError, unknown
from inducta.files import PathLike
from inducta.fitting import comparison, draws
from inducta.fitting.estimates import GOALS, Estimates
from inducta.fitting.model import Model
from inducta.fitting.problem import Problem
from inducta.fitting.runner import Runner, succeeded

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure

    from inducta.report import Report

MAX_STARTS = 2_000
MAX_LEVELS = 50


@dataclass(frozen=True, repr=False)
class Fit:
    """Models fitted to people. `table` is ready at once; the rest is computed on first use."""

    parts: Sequence[Estimates]
    settings: dict[str, Any]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(part.model for part in self.parts))

    @property
    def notes(self) -> list[str]:
        """What was assumed."""
        return list(dict.fromkeys(note for part in self.parts for note in part.notes))

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each participant and model: the fit, its flags and the parameters."""
        return _stack([part.table() for part in self.parts])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each participant and model, with every criterion that `comparison` uses."""
        return _stack([part.scores() for part in self.parts])

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """A row for each participant, model and free parameter, with its 95% credible interval."""
        return _stack([part.intervals() for part in self.parts])

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A row for each model, the best first; see `inducta.compare`."""
        return comparison.compare_scores(self.scores)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Each parameter's mean, median and standard deviation in each group of a hierarchical fit."""
        return draws.group_table(self._hierarchical())

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """The differences between the groups' means in a hierarchical fit."""
        return draws.contrast_table(self._hierarchical())

    def posterior(self, model: str | None = None) -> xr.Dataset:
        """One model's posterior draws, with dimensions (chain, draw, participant), as ArviZ takes them."""
        if model is None and len(self.models) == 1:
            model = self.models[0]
        if model not in self.models:
            raise unknown("fitted model", model, self.models)
        return draws.dataset([part for part in self.parts if part.model == model])

    @cached_property
    def predictive(self) -> pd.DataFrame:
        """People's mean curves, and those of data simulated from each model's posterior."""
        from inducta.fitting.predictive import predictive_table

        return predictive_table(self.parts)

    def plot(self) -> Figure:
        """The posterior predictive plot: people's curves beside the fitted models'."""
        from inducta.fitting.predictive_report import plot_predictive

        return plot_predictive(self.predictive)

    def report(self) -> Report:
        from inducta.fitting.reports import fit_report

        return fit_report(self)

    def write(self, folder: PathLike) -> Path:
        """Write the report, its tables and figures, and each model's draws; return the page's path."""
        from inducta.fitting.reports import write_fit

        return write_fit(self, folder)

    def _hierarchical(self) -> list[Estimates]:
        if not (parts := [part for part in self.parts if part.group]):
            raise InputError("Only a hierarchical fit of free parameters describes groups.")
        return parts

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return self.table.to_html(max_rows=20)


def fit_models(
    models: Sequence[Model],
    table: pd.DataFrame,
    design: Any = None,
    *,
    method: str = "ml",
    by: str | None = None,
    starts: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    checkpoint: PathLike | None = None,
) -> Fit:
    """Fit each model to each person in `table`. The options are those of `inducta.fit`."""
    if method not in GOALS:
        raise unknown("method", method, GOALS)
    if starts is not None and not 1 <= starts <= MAX_STARTS:
        raise InputError(f"starts must be from 1 to {MAX_STARTS:,}; got {starts}.")
    runner = Runner(jobs, cluster, Path(checkpoint) if checkpoint else None)
    suited = {label: model.for_data(table) for label, model in labelled(models).items()}
    problems = {label: Problem(model, model.bind(table, design), seed) for label, model in suited.items()}
    parts = []
    for label, problem in problems.items():
        problem.prepare()
        levels = [
            Estimates(label, level, part, method, starts, runner) for level, part in _levels(problem, by)
        ]
        if not any(succeeded(part.optima).any() for part in levels):
            raise InputError(f"{label} could be fitted to no one: {levels[0].optima[0]}.")
        parts += levels
    if method != "hierarchical":
        smallest_first = sorted(parts, key=lambda part: (part.space.size, len(part.problem.model.parameters)))
        for part, other in permutations(smallest_first, 2):
            if part.level == other.level:
                part.outdo(other)
    return Fit(
        parts, {"method": method, **({"by": by} if by else {}), "starts": starts or "as needed", "seed": seed}
    )


def labelled(models: Sequence[Model]) -> dict[str, Model]:
    """Each model under its name; variants of one model also show the fixed values that tell them apart."""
    found: dict[str, Model] = {}
    for model in models:
        others = [other for other in models if other.name == model.name]
        fixed = [
            f"{p.name}={p.default:g}"
            for p in model.parameters
            if not p.free and (p.name in model.shown or any(p not in other.parameters for other in others))
        ]
        label = f"{model.name}({', '.join(fixed)})" if fixed else model.name
        if label in found:
            raise InputError(f"Two of the models are both called {label}.")
        found[label] = model
    if not found:
        raise InputError("Name at least one model.")
    return found


def _levels(problem: Problem, by: str | None) -> Iterator[tuple[dict[str, str], Problem]]:
    """The problem of each value of a column: the people who have it, scored on the rows that have it."""
    if by is None:
        yield {}, problem
        return
    table = problem.scorer.table
    if by not in table or by in ("participant", "model"):
        raise unknown("column to fit by", by, table.columns.difference(["participant", "model"]))
    column = table[by].astype(str).fillna("")
    if (blank := problem.used & (column == "").to_numpy()).any():
        raise InputError(f"The column {by!r} is blank for {table['participant'].iloc[blank.argmax()]}.")
    levels = sorted(column[problem.used].unique())
    if not 1 <= len(levels) <= MAX_LEVELS:
        raise InputError(f"The column {by!r} has {len(levels):,} values; a fit takes 1 to {MAX_LEVELS}.")
    for level in levels:
        part = Problem(problem.model, problem.scorer, problem.seed, (column == level).to_numpy())
        yield {by: level}, part.select(np.flatnonzero(part.trials))


def _stack(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)
