"""Fitting models to their own and each other's simulated data (Wilson & Collins 2019)."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inducta import progress
from inducta.errors import InputError
from inducta.files import PathLike
from inducta.fitting.comparison import CRITERIA, by_person, usable_criteria, wins
from inducta.fitting.fit import Fit, fit_models, labelled, record_with_notes
from inducta.fitting.model import Model, Scorer
from inducta.fitting.people import check_count, own_values, true_values
from inducta.fitting.space import generator
from inducta.record import Record
from inducta.strings import STRING

if TYPE_CHECKING:
    from inducta.report import Report

RECOVERED = 0.8  # the correlation at which a parameter counts as recovered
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
    """

    truths: Mapping[str, pd.DataFrame]
    fits: Mapping[str, Fit]
    settings: dict[str, Any]
    record: Record | None = None
    simulated: Sequence[str] = ()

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

    @property
    def criteria(self) -> list[str]:
        """The criteria in `confusion` that can judge fits by this method."""
        return [name for name in usable_criteria([self.settings["method"]]) if name in self.confusion]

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


def recover_models(
    models: Sequence[Model],
    design: Any = None,
    *,
    participants: int | None = None,
    table: pd.DataFrame | None = None,
    like: Sequence[pd.DataFrame] | None = None,
    reread: Callable[[pd.DataFrame, Mapping[str, Any]], pd.DataFrame] | None = None,
    seed: int = 0,
    **options: Any,
) -> Recovery:
    """Simulate each model, in `design` or in that of the people in `table`, and fit all with `options`.

    Parameters
    ----------
    like
        For each model, a table of true values to use in place of the prior's.
    reread
        Gives twins' data the `Scorer.settings` of the real data, so that both are fitted on one scale.
    """
    truths, fits, scorers, sentences = {}, {}, [], []
    for place, (label, model) in enumerate(labelled(models).items()):
        known = like[place] if like else None
        if table is None:
            count = PARTICIPANTS if participants is None else participants
            values, people = true_values(model, count, seed, known), [str(i + 1) for i in range(count)]
            with progress.bar(f"Simulating {label}"):
                data = model.simulate(values, design, seed)
        else:
            model = model.for_data(table)
            scorers.append(scorer := model.bind(table, design))
            originals = _originals(len(scorer.participants), participants, seed)
            values = true_values(model, len(originals), seed, known)
            sentences.append(scorer.replay)
            if known is not None:
                own = own_values(model, [scorer.participants[person] for person in originals], known)
                matched = ~np.isnan(own).any(axis=1)
                values[matched] = own[matched]
                sentences.append(_whose_values(label, matched))
            with progress.bar(f"Simulating {label}"):
                people, data = _twins(scorer, originals, values, seed)
            data = reread(data, scorer.settings) if reread and scorer.settings else data
        truths[label] = pd.DataFrame(values, columns=model.names).assign(participant=people)
        fits[label] = fit_models(models, data, design, seed=seed, **options)
    source = "fitted values" if like else "priors"
    reused = {name: value for scorer in scorers for name, value in scorer.settings.items()}
    settings = {"participants": len(people), "true values": source, **fits[label].settings, **reused}
    notes = [note for scorer in scorers for note in scorer.notes]
    record = record_with_notes(scorers, notes) if scorers else None
    return Recovery(truths, fits, settings, record, list(dict.fromkeys(sentences)))


def _originals(people: int, twins: int | None, seed: int) -> np.ndarray:
    """Whose twin each is: everyone's in turn as often as they all fit, and then a random few's."""
    twins = people if twins is None else twins
    check_count(twins)
    rounds, rest = divmod(twins, people)
    few = generator(seed, "twins").choice(people, rest, replace=False)
    return np.append(np.tile(np.arange(people), rounds), np.sort(few))


def _twins(
    scorer: Scorer, originals: np.ndarray, values: np.ndarray, seed: int
) -> tuple[list[str], pd.DataFrame]:
    """The twins' ids and data. The first twin of "7" is "7", and the second is "7 (2)"."""
    everyone = len(scorer.participants)
    if len(originals) == everyone:
        return scorer.participants, scorer.resample(values, seed)
    people, tables = [], []
    for turn, first in enumerate(range(0, len(originals), everyone), start=1):
        these, ending = slice(first, first + everyone), f" ({turn})" if turn > 1 else ""
        some = scorer.select(originals[these])
        table = some.resample(values[these], int(generator(seed, "twins", turn).integers(2**31)))
        people += [person + ending for person in some.participants]
        tables.append(table.assign(participant=table["participant"].astype(STRING) + ending))
    return people, pd.concat(tables, ignore_index=True)


def _whose_values(label: str, matched: np.ndarray) -> str:
    if matched.all():
        return f"Each twin has its own person's fitted values of {label}."
    return (
        f"{matched.sum()} of {len(matched)} twins have their own person's fitted values of {label}. The "
        "others' people have no single fit under their id, so those twins take rows of the fit at random."
    )
