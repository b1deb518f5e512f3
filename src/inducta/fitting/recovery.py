"""Fitting models to their own and each other's simulated data (Wilson & Collins 2019)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta import progress
from inducta.errors import InputError
from inducta.files import PathLike
from inducta.fitting.comparison import CRITERIA, by_person, wins
from inducta.fitting.fit import Fit, fit_models, labelled
from inducta.fitting.model import Model
from inducta.fitting.space import Space, generator

if TYPE_CHECKING:
    from inducta.report import Report

RECOVERED = 0.8  # the correlation at which a parameter counts as recovered
MAX_PARTICIPANTS = 10_000


@dataclass(frozen=True, repr=False)
class Recovery:
    """For each simulated model, its people's true parameters and every model's fit to them."""

    truths: Mapping[str, pd.DataFrame]
    fits: Mapping[str, Fit]
    settings: dict[str, Any]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each simulated participant and parameter: the `true` value, estimate and interval."""
        tables = []
        for model, fit in self.fits.items():
            own = pd.concat(part.intervals() for part in fit.parts if part.model == model)
            true = self.truths[model].melt("participant", var_name="parameter", value_name="true")
            tables.append(own.merge(true))
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """For each parameter: correlation `r`, `bias`, `rmse`, and the 95% intervals' `coverage`."""
        rows = []
        for names, table in self.table.dropna().groupby(["model", "parameter"], sort=False):
            true, estimate = table["true"], table["estimate"]
            r = true.corr(estimate) if min(true.nunique(), estimate.nunique()) > 1 else np.nan
            error, covered = estimate - true, true.between(table["lower"], table["upper"])
            rows.append((*names, len(table), r, error.mean(), np.sqrt((error**2).mean()), covered.mean()))
        table = pd.DataFrame(rows, columns=["model", "parameter", "n", "r", "bias", "rmse", "coverage"])
        return table.assign(recovered=table["r"] >= RECOVERED)

    def scores(self, simulated: str) -> dict[str, pd.DataFrame]:
        """Each criterion as a table of one model's simulated people by fitted models."""
        wide = by_person(pd.concat(part.scores(validated=False) for part in self.fits[simulated].parts))
        if not wide:
            raise InputError(f"No participant simulated from {simulated} could be fitted by every model.")
        return wide

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """The share of each `simulated` model's people for whom each criterion picks each `fitted` model."""
        tables = []
        for simulated in self.fits:
            wide = self.scores(simulated)
            shares = {
                name: wins(sign * wide[name].to_numpy()) / len(wide[name])
                for name, sign in CRITERIA.items()
                if name in wide
            }
            tables.append(pd.DataFrame({"simulated": simulated, "fitted": wide["aic"].columns, **shares}))
        return pd.concat(tables, ignore_index=True)

    def report(self) -> Report:
        from inducta.fitting.reports import recovery_report

        return recovery_report(self)

    def write(self, folder: PathLike) -> Path:
        """Write the report with its tables and figures; return the page's path."""
        return self.report().write(folder)

    def __repr__(self) -> str:
        return repr(self.parameters)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def true_values(model: Model, count: int, seed: int, like: pd.DataFrame | None = None) -> np.ndarray:
    """Parameters for simulated people: from the prior, or the rows of `like` in turn, in random order."""
    if not 2 <= count <= MAX_PARTICIPANTS:
        raise InputError(f"Simulate from 2 to {MAX_PARTICIPANTS:,} participants; got {count}.")
    space, random = Space(model), generator(seed, "truth", model.name)
    if like is None:
        return space.values(space.prior.quantile(random.random((count, space.size))))
    values = np.tile(model.defaults, (count, 1))
    values[:, space.columns] = like[space.names].to_numpy()[np.resize(random.permutation(len(like)), count)]
    return values


def recover_models(
    models: Sequence[Model],
    design: Any = None,
    *,
    participants: int,
    table: pd.DataFrame | None = None,
    like: Mapping[str, pd.DataFrame] | None = None,
    seed: int = 0,
    **options: Any,
) -> Recovery:
    """Simulate each model, in `design` or in that of the people in `table`, and fit all with `options`."""
    truths, fits = {}, {}
    for label, model in labelled(models).items():
        model = model if table is None else model.for_data(table)
        scorer = None if table is None else model.bind(table, design)
        count = len(scorer.participants) if scorer else participants
        values = true_values(model, count, seed, like[label] if like else None)
        people = scorer.participants if scorer else [str(i + 1) for i in range(count)]
        with progress.bar(f"Simulating {label}"):
            data = scorer.resample(values, seed) if scorer else model.simulate(values, design, seed)
        truths[label] = pd.DataFrame(values, columns=model.names).assign(participant=people)
        fits[label] = fit_models(models, data, design, seed=seed, **options)
    source = "fitted values" if like else "priors"
    return Recovery(
        truths, fits, {"participants": len(people), "true values": source, **fits[label].settings}
    )
