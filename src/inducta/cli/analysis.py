"""`inducta analyze`."""

import sys

import typer

from inducta.cli.options import Jobs, OutFolder, Seed, TaskName, TrialFiles
from inducta.cli.reading import Reading, read, reads_trials

commands = typer.Typer()


@commands.command()
@reads_trials
def analyze(
    files: TrialFiles,
    out: OutFolder,
    reading: Reading,
    task: TaskName = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Analyse learning as Braun et al. (2010) did, beside the ideal observer."""
    from inducta.learning import analysis

    trials = read(files, reading, task)
    result = analysis.analyze(trials, task, seed=seed, jobs=jobs)
    for line in (*result.task.notes, *(f"Warning: {warning}" for warning in result.warnings)):
        print(line, file=sys.stderr)
    print(f"Wrote {result.write(out)}")
