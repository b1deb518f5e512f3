"""Fitting models to their own and each other's simulated data (Wilson & Collins 2019)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.fitting.comparison import CRITERIA, by_person, usable_criteria, wins
from inducta.fitting.fit import Fit, fit_models, labelled, record_with_notes
from inducta.fitting.model import Model
from inducta.fitting.recoverability import COLUMNS, measure_recovery
from inducta.fitting.reports.settings import model_settings
from inducta.fitting.setting import Setting, originals_of
from inducta.fitting.true_values import own_values, true_values
from inducta.record import Record
from inducta.repeat import Command

if TYPE_CHECKING:
    from inducta.report import Report

PARTICIPANTS = 50


@dataclass(frozen=True, repr=False)
class Recovery:
    """For each simulated model, its people's true parameters and every model's fit to them.

    Attributes
    ----------
    record
        How the data were read, if the simulated people are twins of real ones.
    simulated
        Sentences on where the twins' schedule and true values come from.
    design, command
        Which design was simulated, in words, and what repeats the study.
    """

    truths: Mapping[str, pd.DataFrame]
    fits: Mapping[str, Fit]
    settings: dict[str, Any]
    record: Record | None = None
    simulated: Sequence[str] = ()
    design: str = ""
    command: Command | None = None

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
        """For each parameter: correlation `r`, `bias`, `rmse`, the intervals' `coverage`, and a `verdict`."""
        rows = [
            {"model": model, "parameter": parameter, **measure_recovery(people)}
            for (model, parameter), people in self.table.dropna().groupby(["model", "parameter"], sort=False)
        ]
        return pd.DataFrame(rows, columns=["model", "parameter", *COLUMNS])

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

    @property
    def criteria(self) -> list[str]:
        """The criteria in `confusion` that can judge fits by this method."""
        return [name for name in usable_criteria([self.settings["method"]]) if name in self.confusion]

    def report(self) -> Report:
        from inducta.fitting.reports.recovery import recovery_report

        return recovery_report(self)

    def write(self, folder: PathLike) -> Path:
        """Write the report with its tables and figures; return the page's path."""
        return self.report().write(folder)

    def __repr__(self) -> str:
        return repr(self.parameters)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def recover_models(
    models: Sequence[Model],
    setting: Setting,
    *,
    participants: int | None = None,
    like: Sequence[pd.DataFrame] | None = None,
    seed: int = 0,
    **options: Any,
) -> Recovery:
    """Simulate each model in a setting, and fit all of them with `options`.

    `like` has, for each model, a table of true values to use in place of the prior's.
    """
    truths, fits, scorers, sentences = {}, {}, [], []
    for place, (label, model) in enumerate(labelled(models).items()):
        known, real = like[place] if like else None, setting.real_people(model)
        usual = len(real.participants) if real else PARTICIPANTS
        originals = originals_of(real, usual if participants is None else participants, seed)
        values = true_values(model, len(originals), seed, known)
        if real:
            scorers.append(real)
            sentences.append(real.replay)
        if real and known is not None:
            own = own_values(model, [real.participants[person] for person in originals], known)
            matched = ~np.isnan(own).any(axis=1)
            values[matched] = own[matched]
            sentences.append(_whose_values(label, matched))
        people, data = setting.simulate(model, values, seed, real, originals)
        truths[label] = pd.DataFrame(values, columns=model.names).assign(participant=people)
        fits[label] = fit_models(models, data, setting.task, seed=seed, **options)
    settings = {
        **model_settings(labelled(models)),
        **setting.settings(real),
        "participants": len(people),
        "true values": "fitted values" if like else "priors",
        **fits[label].settings,
    }
    notes = [note for scorer in scorers for note in scorer.notes]
    record = record_with_notes(scorers, notes) if scorers else None
    return Recovery(truths, fits, settings, record, list(dict.fromkeys(sentences)), setting.words(real))


def _whose_values(label: str, matched: np.ndarray) -> str:
    if matched.all():
        return f"Each twin has its own person's fitted values of {label}."
    return (
        f"{matched.sum()} of {len(matched)} twins have their own person's fitted values of {label}. The "
        "others' people have no single fit under their id, so those twins take rows of the fit at random."
    )
