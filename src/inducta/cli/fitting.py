"""`fit`, `compare`, `recover` and `power`."""

from __future__ import annotations

import inspect
import shutil
import sys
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
        "--model", metavar="MODEL", help="A model, a learner's FILE.py, or 'MODEL(NAME=VALUE)'. Repeatable."
    ),
]
Method = Annotated[str, Option(metavar="ml|map|hierarchical", help="How parameters are estimated.")]
By = Annotated[str | None, Option(metavar="COLUMN", help="Treat each group or condition in it apart.")]
Free = Annotated[list[str] | None, Option(metavar="NAME", help="Estimate a parameter that is usually fixed.")]
Starts = Annotated[int | None, Option(help="Random starting points for each person; by default, as needed.")]
Like = Annotated[
    Path | None, Option(metavar="DIR|FILE.csv", help="Simulate people with the parameters of this fit.")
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
    from inducta.fitting.reports import cautions
    from inducta.workflow.models import get_models

    models = get_models(model, options.numbers("--set", fixed), free or ())
    data = _read(models, files, reading, task)
    checkpoint = out / ".checkpoint"
    result = workflow.fit(
        models,
        data,
        method,
        task=task,
        by=by,
        starts=starts,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
        checkpoint=checkpoint,
    )
    for note in result.notes:
        print(note, file=sys.stderr)
    page = result.write(out)
    shutil.rmtree(checkpoint, ignore_errors=True)
    for caution in cautions(result):
        print(f"Warning: {caution}", file=sys.stderr)
    _show_comparison(result.comparison)
    print(f"Report: {page}")


@commands.command()
def compare(
    fits: Annotated[list[Path], Argument(metavar="DIR|FILE.csv...", help="What `fit` wrote.")],
    out: options.OutFolder,
    by: By = None,
) -> None:
    """Compare models that were fitted to the same people in separate runs."""
    from inducta.fitting.comparison import compare_scores
    from inducta.fitting.reports import comparison_section
    from inducta.report import Report
    from inducta.workflow.analysis import read_scores

    scores = read_scores(fits, by)
    comparison = compare_scores(scores)
    page = Report("Model comparison", sections=[comparison_section(scores, comparison, by)]).write(out)
    _show_comparison(comparison)
    print(f"Report: {page}")


@commands.command()
@reads_trials
def recover(
    model: Models,
    out: options.OutFolder,
    reading: Reading,
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE...]", help="Use these people's design, not the task's.")
    ] = None,
    participants: Annotated[int, Option(help="People to simulate from each model.")] = 50,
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
    result = workflow.recover(
        models,
        _read(models, files, reading, task) if files else None,
        participants=participants,
        task=task,
        like=like,
        method=method,
        starts=starts,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
    )
    page = result.write(out)
    _show(result.parameters)
    if len(models) > 1:
        _show(result.confusion)
    print(f"Report: {page}")


@commands.command()
def power(
    model: Models,
    out: options.OutFolder,
    participants: Annotated[
        list[int] | None, Option(metavar="N", help="A size to try; 4 to 100 by default. Repeatable.")
    ] = None,
    target: Annotated[float, Option(help="The power wanted.")] = 0.8,
    alpha: Annotated[float, Option(help="Significance level of a facilitation test.")] = 0.05,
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
    """How many participants it takes to show facilitation (one model) or to tell models apart."""
    from inducta import workflow

    result = workflow.power(
        model,
        task=task,
        participants=participants or None,
        target=target,
        alpha=alpha,
        pool=pool,
        like=like,
        fixed=options.numbers("--set", fixed),
        free=free or (),
        starts=starts,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
    )
    page = result.write(out)
    print(result.success, f"Participants needed for a power of {target:g}:", sep="\n")
    _show(result.needed)
    print(f"Report: {page}")


def _read(models: list[Model], files: list[Path], reading: Reading, task: str | None) -> pd.DataFrame:
    from inducta.fitting.rowwise import RowModel

    if not isinstance(models[0], RowModel):
        return read(files, reading, task)
    for name in reading.keys() - inspect.signature(models[0].read).parameters.keys():
        option = "--" + name.replace("_", "-")
        raise InputError(f"{option} is for learners' trials, and {models[0].name} is no learner.")
    return models[0].read(files, **reading)


def _show(table: pd.DataFrame) -> None:
    print(table.to_string(index=False, float_format="{:.2f}".format) if len(table) else "", end="\n\n")


def _show_comparison(comparison: pd.DataFrame) -> None:
    from inducta.fitting.comparison import CRITERIA, verdict

    _show(comparison.filter(["model", "n_parameters", "log_likelihood", *CRITERIA, "protected_exceedance"]))
    print(verdict(comparison))
