"""`fit`, `compare`, `recover` and `power`."""

from __future__ import annotations

import inspect
import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from inducta.cli import options
from inducta.cli.reading import Reading, read, reads_trials
from inducta.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from inducta.fitting.model import Model

commands = typer.Typer()

Models = Annotated[
    list[str],
    Option(
        "--model",
        metavar="MODEL",
        help="A model, a learner's FILE.py, or 'MODEL(NAME=VALUE)'. With +diffusion or +race, a learner "
        "models reaction times too. Repeatable.",
    ),
]
Method = Annotated[str, Option(metavar="ml|map|hierarchical", help="How parameters are estimated.")]
By = Annotated[str | None, Option(metavar="COLUMN", help="Treat each group or condition in it apart.")]
Free = Annotated[list[str] | None, Option(metavar="NAME", help="Estimate a parameter that is usually fixed.")]
Starts = Annotated[int | None, Option(help="Random starting points for each person; by default, as needed.")]
Like = Annotated[
    Path | None, Option(metavar="DIR|FILE.csv", help="Simulate people with the parameters of this fit.")
]
DesignFiles = Annotated[
    list[Path] | None, Argument(metavar="[FILE...]", help="Use these people's design, not the task's.")
]


@commands.command()
@reads_trials
def fit(
    files: options.TrialFiles,
    model: Models,
    out: options.OutFolder,
    reading: Reading,
    method: Method = "ml",
    by: By = None,
    people: Annotated[
        Path | None, Option(metavar="FILE", help="A row for each participant, for --formula and --by.")
    ] = None,
    formula: Annotated[
        list[str] | None,
        Option(
            metavar="'NAME ~ TERMS'", help="What parameters depend on, in a hierarchical fit. Repeatable."
        ),
    ] = None,
    correlated: Annotated[
        bool, Option("--correlated", help="Estimate correlations between parameters, in a hierarchical fit.")
    ] = False,
    sweeps: Annotated[int | None, Option(help="The most that a hierarchical fit may take; 100,000.")] = None,
    fixed: options.Set = None,
    free: Free = None,
    starts: Starts = None,
    task: options.TaskName = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
) -> None:
    """Fit models to each participant, and compare them.

    --set and --free take NAME or MODEL.NAME. An interrupted run resumes when the command is given again.
    """
    from inducta import workflow
    from inducta.files import clear_checkpoints
    from inducta.fitting.population.question import FitWarning
    from inducta.workflow.models import get_models
    from inducta.workflow.pilot import source_of

    models = get_models(model, options.numbers("--set", fixed), free or ())
    data, said = _read(models, files, reading, task)
    checkpoint = out / ".checkpoint"
    with warnings.catch_warnings(action="ignore", category=FitWarning):  # These are among the cautions.
        result = workflow.fit(
            models,
            data,
            method,
            task=task,
            by=by,
            people=people,
            formula=formula,
            correlated=correlated,
            sweeps=sweeps,
            starts=starts,
            seed=seed,
            jobs=jobs,
            cluster=cluster,
            checkpoint=checkpoint,
        )
    result = replace(result, source=source_of(files, task, reading))
    notes = replace(result, findings=()).notes
    for note in notes:
        if note not in said:
            print(note, file=sys.stderr)
    report = result.report()
    page = report.write(out)
    clear_checkpoints(checkpoint)
    _warn(report.cautions, [*said, *notes])
    for table in (result.effects, result.contrasts, result.reliability) if result.posteriors else ():
        if len(table):
            _show(table, "{:.3g}")
    _show_comparison(result.comparison)
    print(f"Report: {page}")


@commands.command()
def compare(
    fits: Annotated[list[Path], Argument(metavar="DIR|FILE.csv...", help="What `fit` wrote.")],
    out: options.OutFolder,
    by: By = None,
) -> None:
    """Compare models that were fitted to the same people in separate runs."""
    from inducta.workflow.comparing import comparison_report

    report = comparison_report(fits, by)
    page = report.write(out)
    _warn(report.cautions)
    if by:
        for level, comparison in report.tables["comparison-by-level"].groupby(by, sort=False):
            print(f"{by} {level}:")
            _show_comparison(comparison)
        print("Together:")
    _show_comparison(report.tables["comparison"])
    print(f"Report: {page}")


@commands.command()
@reads_trials
def recover(
    model: Models,
    out: options.OutFolder,
    reading: Reading,
    files: DesignFiles = None,
    participants: Annotated[
        int | None, Option(help="People to simulate from each model; by default one for each in FILE, or 50.")
    ] = None,
    like: Like = None,
    method: Method = "ml",
    fixed: options.Set = None,
    free: Free = None,
    starts: Starts = None,
    task: options.TaskName = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
) -> None:
    """Simulate and refit: which parameters a design recovers, and which models it confuses."""
    from inducta import workflow
    from inducta.workflow.models import get_models

    models = get_models(model, options.numbers("--set", fixed), free or ())
    _check_reading(models, reading)
    result = workflow.recover(
        models,
        files or None,
        participants=participants,
        task=task,
        like=like,
        method=method,
        starts=starts,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
        **reading,
    )
    for note in [*(result.record.notes if result.record else ()), *result.simulated]:
        print(note, file=sys.stderr)
    report = result.report()
    page = report.write(out)
    _warn(report.cautions, result.record.notes if result.record else ())
    _show(result.parameters[["model", "parameter", "n", "r", "bias", "rmse", "coverage", "verdict"]])
    if len(models) > 1:
        _show(result.confusion[["simulated", "fitted", *result.criteria]])
    print(f"Report: {page}")


@commands.command()
@reads_trials
def power(
    model: Models,
    out: options.OutFolder,
    reading: Reading,
    files: DesignFiles = None,
    participants: Annotated[
        list[int] | None, Option(metavar="N", help="A size to try; 4 to 100 by default. Repeatable.")
    ] = None,
    effect: Annotated[
        list[str] | None,
        Option(metavar="NAME=SIZE", help="A change in a parameter to find, on the probit scale. Repeatable."),
    ] = None,
    term: Annotated[
        str | None,
        Option(metavar="group|condition|covariate", help="What makes the change; group by default."),
    ] = None,
    reliability: Annotated[
        float | None, Option(help="Correlation of people's true values between two conditions; 0.7.")
    ] = None,
    target: Annotated[float, Option(help="The power wanted.")] = 0.8,
    alpha: Annotated[float | None, Option(help="Significance level of the test; 0.05.")] = None,
    spread: Annotated[
        float | None, Option(help="How much one model's people differ, as a share of the prior's SD; 0.5.")
    ] = None,
    pool: Annotated[int | None, Option(help="People to simulate from each model.")] = None,
    like: Like = None,
    fixed: options.Set = None,
    free: Free = None,
    starts: Starts = None,
    task: options.TaskName = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
) -> None:
    """How many participants it takes to find an effect, to show facilitation, or to tell models apart."""
    from inducta import workflow

    result = workflow.power(
        model,
        files or None,
        task=task,
        participants=participants or None,
        effect=options.numbers("--effect", effect),
        term=term,
        reliability=reliability,
        target=target,
        alpha=alpha,
        spread=spread,
        pool=pool,
        like=like,
        fixed=options.numbers("--set", fixed),
        free=free or (),
        starts=starts,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
        **reading,
    )
    report = result.report()
    page = report.write(out)
    _warn(report.cautions)
    print(
        result.success,
        result.design,
        result.people,
        f"Participants needed for a power of {target:g}:",
        sep="\n",
    )
    _show(result.needed)
    print(f"Report: {page}")


def _read(
    models: list[Model], files: list[Path], reading: Reading, task: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The data, and the notes that have been printed about them."""
    from inducta.fitting.rowwise import RowModel
    from inducta.learning.trials import record_of

    _check_reading(models, reading)
    if isinstance(models[0], RowModel):
        return models[0].read(files, **reading), []
    trials = read(files, reading, task)
    return trials, record_of(trials).notes


def _check_reading(models: list[Model], reading: Reading) -> None:
    from inducta.fitting.rowwise import RowModel

    if isinstance(models[0], RowModel):
        for name in reading.keys() - inspect.signature(models[0].read).parameters.keys():
            option = "--" + name.replace("_", "-")
            raise InputError(f"{option} is for learners' trials, and {models[0].name} is no learner.")


def _warn(cautions: Sequence[str], said: Sequence[str] = ()) -> None:
    """Print a report's cautions, but for those that were among the notes on reading."""
    for line in (f"Warning: {caution}" for caution in cautions):
        if line not in said:
            print(line, file=sys.stderr)


def _show(table: pd.DataFrame, numbers: str = "{:.2f}") -> None:
    print(table.to_string(index=False, float_format=numbers.format) if len(table) else "", end="\n\n")


def _show_comparison(comparison: pd.DataFrame) -> None:
    from inducta.fitting.comparison import judged_by, verdict

    columns = ["model", "n_parameters", "log_likelihood", *judged_by(comparison), "protected_exceedance"]
    _show(comparison.filter(columns))
    print(verdict(comparison))
