"""`inducta discover`."""

from typing import Annotated

import typer

from inducta.cli import options as o
from inducta.cli.learning import Like, learner_with
from inducta.cli.reading import Reading, reads_trials
from inducta.learning.discovery import LASTING, LEVEL

commands = typer.Typer()


@commands.command()
@reads_trials
def discover(
    files: o.TrialFiles,
    model: Annotated[str, typer.Option(help="A learner that has rules, such as feature-discovery.")],
    out: o.OutFolder,
    reading: Reading,
    like: Like = None,
    show: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Draw this participant; repeat it for several.")
    ] = None,
    level: Annotated[float, typer.Option(help="The probability above which a rule holds.")] = LEVEL,
    lasting: Annotated[int, typer.Option(help="For how many trials running it must stay there.")] = LASTING,
    settings: o.Set = None,
    task: o.TaskName = None,
) -> None:
    """Show the rules that a learner finds in people's trials, in words, and when each took hold."""
    from inducta.workflow import playing

    learner = learner_with(model, settings)
    found = playing.discover(learner, files, task=task, like=like, level=level, lasting=lasting, **reading)
    for note in found.notes:
        typer.echo(note, err=True)
    page = found.write(out, show or ())
    print(f"{found}\nWrote {page}")
