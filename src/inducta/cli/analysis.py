"""`inducta analyze`."""

import sys
from typing import Annotated

import typer

from inducta.cli.options import Jobs, OutFolder, Seed, TaskName, TrialFiles
from inducta.cli.reading import Reading, read, reads_trials

commands = typer.Typer()

By = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN",
        help="A column that holds conditions; repeat it to cross several. By default they are found.",
    ),
]


@commands.command()
@reads_trials
def analyze(
    files: TrialFiles,
    out: OutFolder,
    reading: Reading,
    task: TaskName = None,
    by: By = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Describe how people learned: curves, reversals, staying, transfer, times and errors."""
    from inducta.learning import analysis

    trials = read(files, reading, task)
    result = analysis.analyze(trials, task, by=by, seed=seed, jobs=jobs)
    assumed = result.task.notes if result.task else ()
    warnings = [f"Warning: {caution}" for caution in result.report.cautions]
    for line in (*assumed, *(warning for warning in warnings if warning not in result.notes)):
        print(line, file=sys.stderr)
    print(*result.report.findings, sep="\n")
    print(f"Wrote {result.write(out)}")
