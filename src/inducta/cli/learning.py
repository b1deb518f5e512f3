"""`simulate` and `predict`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inducta.cli import options as o
from inducta.cli.reading import Reading, reads_trials
from inducta.errors import InputError, counted

if TYPE_CHECKING:
    import pandas as pd

    from inducta.learning.learner import Learner

commands = typer.Typer()

_MODEL = (
    "A learner, such as q-learning, dual-rate or hierarchical-bayes, or a Python file with your own. "
    "Add +diffusion or +race for reaction times."
)
Like = Annotated[
    Path | None, typer.Option(metavar="DIR|FILE.csv", help="Take people's values from this fit.")
]


@commands.command()
@reads_trials
def simulate(
    model: Annotated[str, typer.Argument(help=_MODEL)],
    out: o.OutFile,
    reading: Reading,
    more: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE...]", help="More files of the design.")
    ] = None,
    participants: Annotated[int | None, typer.Option(help="How many to simulate; 20 by default.")] = None,
    design: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE...", help="Simulate a twin of each person in these trials."),
    ] = None,
    like: Like = None,
    settings: o.Set = None,
    task: o.TaskName = None,
    seed: o.Seed = 0,
    jobs: o.Jobs = None,
) -> None:
    """Simulate participants in a task, or twins of real people."""
    from inducta.tables import write_table
    from inducta.workflow import playing

    if more and not design:
        raise InputError(f"To simulate the people in {more[0]}, put --design before it.")
    files = [*design, *(more or ())] if design else None
    trials = playing.simulate(
        learner_with(model, settings),
        participants,
        task=task,
        design=files,
        like=like,
        seed=seed,
        jobs=jobs,
        **reading,
    )
    _say_notes(trials)
    write_table(trials, out)
    count = trials["participant"].nunique()
    print(f"Wrote {len(trials):,} trials of {counted(count, 'simulated participant')} to {out}.")
    if "block_status" in trials and len(capped := trials[trials["block_status"] == "capped"]):
        blocks = len(capped.drop_duplicates(["participant", "block"]))
        print(f"{blocks:,} blocks reached the task's max_trials before the criterion; see block_status.")


@commands.command()
@reads_trials
def predict(
    files: o.TrialFiles,
    out: o.OutFile,
    reading: Reading,
    model: Annotated[str, typer.Option(help=_MODEL)] = "hierarchical-bayes",
    like: Like = None,
    bids: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write BIDS events, for fMRI.")
    ] = None,
    settings: o.Set = None,
    task: o.TaskName = None,
    jobs: o.Jobs = None,
) -> None:
    """Add to each trial what a learner expected: probabilities, values and prediction errors."""
    from inducta.tables import write_table
    from inducta.workflow import playing

    trace = playing.predict(
        learner_with(model, settings), files, task=task, like=like, bids=bids, jobs=jobs, **reading
    )
    _say_notes(trace)
    write_table(trace, out)
    count = trace["participant"].nunique()
    print(f"Wrote {len(trace):,} trials of {counted(count, 'participant')} to {out}.")


def learner_with(model: str, settings: list[str] | None) -> Learner:
    from inducta.workflow.models import get_models

    return get_models(model)[0].fix(**o.numbers("--set", settings))  # type: ignore[return-value]


def _say_notes(trials: pd.DataFrame) -> None:
    from inducta.learning.trials.keeping import stored_record

    for note in stored_record(trials).notes:
        typer.echo(note, err=True)
