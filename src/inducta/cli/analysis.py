"""`inducta analyze`."""

import sys

import typer

from inducta.cli.options import Column, Jobs, MinRt, Missing, OutFolder, Seed, TaskName, TrialFiles, Where
from inducta.cli.reading import read

commands = typer.Typer()


@commands.command()
def analyze(
    files: TrialFiles,
    out: OutFolder,
    column: Column = None,
    where: Where = None,
    missing: Missing = None,
    min_rt: MinRt = None,
    task: TaskName = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Analyse learning as Braun et al. (2010) did, beside the ideal observer."""
    from inducta.learning import analysis

    trials = read(files, column, where, missing, min_rt, task)
    result = analysis.analyze(trials, task, seed=seed, jobs=jobs)
    for line in (*result.task.notes, *(f"Warning: {warning}" for warning in result.warnings)):
        print(line, file=sys.stderr)
    print(f"Wrote {result.write(out)}")
