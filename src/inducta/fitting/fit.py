"""Fitting models to people, and the result."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from inducta.errors import InputError, unknown
from inducta.files import PathLike
from inducta.fitting import cautions, comparison, draws
from inducta.fitting.estimates import GOALS, Estimates
from inducta.fitting.fingerprint import fingerprints
from inducta.fitting.levels import divided
from inducta.fitting.methods import as_text, methods
from inducta.fitting.misfit import misses
from inducta.fitting.model import Model, Scorer
from inducta.fitting.population.covariates import with_covariates
from inducta.fitting.population.members import Members, pooled
from inducta.fitting.population.posterior import Posterior
from inducta.fitting.population.question import FitWarning, ask
from inducta.fitting.population.results import Tables
from inducta.fitting.predictive import Checks, predictive_checks
from inducta.fitting.problem import Problem
from inducta.fitting.reports.settings import model_settings
from inducta.fitting.runner import Runner, succeeded
from inducta.fitting.stored import About
from inducta.record import Finding, Record
from inducta.repeat import Command

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure

    from inducta.report import Report

MAX_STARTS = 2_000


@dataclass(frozen=True, repr=False)
class Fit:
    """Models fitted to people. `table` is ready at once; the rest is computed on first use.

    `inducta.fit` makes it. Read each person's estimates in `table` and `intervals`, the verdict on the models
    in `comparison`, and a hierarchical fit's answers in `groups` and `effects`. `write` saves it all.

    Attributes
    ----------
    parts
        One for each model and each group or condition.
    settings
        The options of the fit.
    scorers
        For each model's label, the model bound to all the data.
    posteriors
        In a hierarchical fit, one for each model and each group of other people.
    findings
        Who was left out for lack of a covariate.
    data
        The table that was fitted, and its task.
    source, command
        Where that table came from, and what repeats the fit.

    Examples
    --------
    >>> trials = inducta.simulate("q-learning", 3, task="reversal", alpha=0.4, beta=6)
    >>> inducta.fit("q-learning", trials).intervals["parameter"].unique().tolist()
    ['alpha', 'beta']
    """

    parts: Sequence[Estimates]
    settings: dict[str, Any]
    scorers: Mapping[str, Scorer]
    posteriors: Sequence[Posterior] = ()
    findings: Sequence[Finding] = ()
    data: tuple[pd.DataFrame, Any] | None = None
    source: Mapping[str, Any] | None = None
    command: Command | None = None

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(part.model for part in self.parts))

    @cached_property
    def record(self) -> Record:
        """What was read, assumed and left out, by the reader and by the models."""
        notes = [note for part in self.parts for note in part.notes]
        return record_with_notes(self.scorers.values(), notes).finding(self.findings)

    @property
    def notes(self) -> list[str]:
        """The findings of the `record`, as sentences."""
        return self.record.notes

    @property
    def about(self) -> About:
        """What fit.json holds."""
        scorers = {label: scorer.settings for label, scorer in self.scorers.items()}
        models = model_settings({part.model: part.problem.model for part in self.parts})
        name = next(iter(self.scorers.values())).task_name
        task = {"task": name} if name else {}
        return About(self.settings, scorers, self.record, self.source, models | task)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each participant and model: the fit, its flags and the parameters."""
        return self._marked(_stack([part.table() for part in self.parts]))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each participant and model, with every criterion that `comparison` uses."""
        return self._marked(_stack([part.scores() for part in self.parts]))

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """A row for each participant, model and free parameter, with its 95% credible interval."""
        return _stack([part.intervals() for part in self.parts])

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """A row for each model, the best first; see `inducta.compare`."""
        return comparison.compare_scores(self.scores)

    @cached_property
    def population(self) -> Tables:
        """All the tables of a hierarchical fit."""
        if not self.posteriors:
            raise InputError("Only a hierarchical fit of free parameters describes groups.")
        return Tables(self.posteriors)

    @property
    def groups(self) -> pd.DataFrame:
        """Each parameter's mean, median and standard deviation in each group of a hierarchical fit."""
        return self.population.groups

    @property
    def contrasts(self) -> pd.DataFrame:
        """The differences between the means of groups or conditions; paired, where people have several."""
        return self.population.contrasts

    @property
    def effects(self) -> pd.DataFrame:
        """The effect of each term of the formulas, on the probit scale, for each unit of the term."""
        return self.population.effects

    @property
    def reliability(self) -> pd.DataFrame:
        """The correlation of people's true values between each two conditions of a paired fit."""
        return self.population.reliability

    @property
    def correlations(self) -> pd.DataFrame:
        """The correlations between parameters, in a fit that was asked for them."""
        return self.population.correlations

    @property
    def diagnostics(self) -> pd.DataFrame:
        """The effective number of draws and the R-hat of each group quantity."""
        return self.population.diagnostics

    @property
    def conditions(self) -> pd.DataFrame:
        """Each person's estimates in each condition, where a formula's terms vary within people."""
        tables = [posterior.conditions for posterior in self.posteriors if len(posterior.conditions)]
        if not tables:
            return pd.DataFrame()
        keys = dict.fromkeys(key for table in tables for key in table.loc[:, :"model"].columns[:-1])
        stacked = _stack(tables)
        return stacked[[*keys, *stacked.columns.drop(list(keys))]]

    def posterior(self, model: str | None = None) -> xr.Dataset:
        """One model's posterior draws, with dimensions (chain, draw, participant), as ArviZ takes them."""
        return draws.dataset(*self._of(model))

    def inference_data(self, model: str | None = None) -> xr.DataTree:
        """What a posterior file holds: the `posterior` and, of a hierarchical fit, the `log_likelihood`."""
        import xarray as xr

        parts, posteriors = self._of(model)
        scores = {"log_likelihood": draws.log_likelihood(posteriors)} if posteriors else {}
        return xr.DataTree.from_dict({"posterior": draws.dataset(parts, posteriors), **scores})

    @cached_property
    def checks(self) -> Checks:
        """Each statistic of the people beside that of data simulated from each model, in `.tables`."""
        return predictive_checks(self.parts)

    @property
    def predictive(self) -> pd.DataFrame:
        """People's main curves, and those of data simulated from each model's posterior."""
        return self.checks.main

    def plot(self, statistic: str | None = None) -> Figure:
        """The posterior predictive plot of one of the `checks`, by default the main one."""
        from inducta.fitting.reports.predictive import plot_check

        return plot_check(self.checks, statistic)

    @cached_property
    def cautions(self) -> list[str]:
        """Reasons to distrust the fit: failures, too little data, weak parameters and missed curves."""
        by = self.settings.get("by")
        found = [finding.text for finding in self.findings]
        found += self.population.unconverged if self.posteriors else []
        found += cautions.guessing(self.scores)
        found += cautions.failures(self.table, self.scores, by) + cautions.too_little_data(self.scores, by)
        for model, intervals in self.intervals.dropna(subset="estimate").groupby("model", sort=False):
            found += cautions.weak_parameters(str(model), cautions.parameter_summary(intervals, by), by)
        return found + misses(self.checks)

    @property
    def methods(self) -> str:
        """The data, the models' equations and priors, and the estimation, as text to adapt for a paper."""
        return as_text(methods(self))

    def report(self) -> Report:
        """The report. Its `figures` are Matplotlib's."""
        from inducta.fitting.reports.fit import fit_report

        return fit_report(self)

    def write(self, folder: PathLike) -> Path:
        """Write the report, its tables and figures, and each model's draws; return the page's path."""
        return self.report().write(folder)

    @cached_property
    def _fingerprints(self) -> dict[tuple[str, str], str]:
        return {
            (label, person): mark
            for label, scorer in self.scorers.items()
            for person, mark in zip(
                scorer.participants, fingerprints(scorer.facts(), scorer.offsets), strict=True
            )
        }

    def _marked(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with what `compare` must know of each row: how it was fitted, and to what."""
        marks = [self._fingerprints[pair] for pair in zip(table["model"], table["participant"], strict=True)]
        return table.assign(estimator=self.settings["method"], fingerprint=marks)

    def _of(self, model: str | None) -> tuple[list[Estimates], list[Posterior]]:
        if model is None and len(self.models) == 1:
            model = self.models[0]
        if model not in self.models:
            raise unknown("fitted model", model, self.models)
        return [p for p in self.parts if p.model == model], [p for p in self.posteriors if p.model == model]

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return self.table.to_html(max_rows=20)


def fit_models(
    models: Sequence[Model],
    table: pd.DataFrame,
    task: Any = None,
    *,
    method: str = "ml",
    by: str | None = None,
    people: PathLike | pd.DataFrame | None = None,
    formula: str | Iterable[str] | None = None,
    correlated: bool = False,
    sweeps: int | None = None,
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
    question = ask(method, formula, by, correlated, sweeps, people is not None)
    table, findings = with_covariates(table, people, question.columns(people is not None))
    for finding in findings:
        warnings.warn(finding.text, FitWarning, stacklevel=3)
    suited = {label: model.for_data(table) for label, model in labelled(models).items()}
    problems = {label: Problem(model, model.bind(table, task), seed) for label, model in suited.items()}
    question.check(list(problems.values()))
    parts: list[Estimates] = []
    posteriors: list[Posterior] = []
    for label, problem in problems.items():
        problem.prepare()
        shares = list(divided(problem, by))
        if method == "hierarchical" and problem.space.size:
            levels = pooled(label, problem, shares, question, starts, runner)
            posteriors += dict.fromkeys(part.posterior for part in levels if isinstance(part, Members))
        else:
            levels = [Estimates(label, level, part, method, starts, runner) for level, part in shares]
        if not sum(succeeded(part.optima).sum() for part in levels):
            raise InputError(f"{label} could be fitted to no one: {levels[0].optima[0]}.")
        parts += levels
    if method != "hierarchical":
        smallest_first = sorted(parts, key=lambda part: (part.space.size, len(part.problem.model.parameters)))
        for part, other in permutations(smallest_first, 2):
            if part.level == other.level:
                part.outdo(other)
    settings = {"method": method, **question.settings, "starts": starts or "as needed", "seed": seed}
    scorers = {label: problem.scorer for label, problem in problems.items()}
    fit = Fit(parts, settings, scorers, posteriors, findings, data=(table, task))
    for sentence in fit.population.unconverged if posteriors else ():
        warnings.warn(sentence, FitWarning, stacklevel=3)
    return fit


def record_with_notes(scorers: Iterable[Scorer], notes: Iterable[str]) -> Record:
    """The record of the data that these scorers share, with whichever of the notes it lacks."""
    first, *others = [scorer.record for scorer in scorers if scorer.record] or [Record()]
    record = first.finding(finding for other in others for finding in other.findings)
    known = set(record.notes)
    return record.assuming(*(note for note in notes if note not in known))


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


def _stack(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return frames[0] if len(frames) == 1 else pd.concat(frames, ignore_index=True)
