"""`inducta check`."""

import typer

from inducta.cli import options as o
from inducta.cli.reading import Reading, reads_trials
from inducta.errors import InputError

commands = typer.Typer()


@commands.command()
@reads_trials
def check(files: o.TrialFiles, reading: Reading, task: o.TaskName = None, json: o.Json = False) -> None:
    """Show how trial files are read: columns, people, and all that is left out or assumed."""
    from inducta.learning import checking

    result = checking.check(files, task, **reading)
    if json:
        o.print_json(result.record.to_dict())
    else:
        print(result)
    if result.problem:
        raise InputError(result.problem)
