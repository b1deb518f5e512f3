"""`simulate` and `predict`."""

from typing import Annotated

import typer

from inducta.cli import options as o
from inducta.cli.reading import Reading, read, reads_trials

commands = typer.Typer()

_MODEL = (
    "network, q-learning, flat-bayes, hierarchical-bayes, forgetful-bayes, rlwm, wm-habit, "
    "or a Python file with a learner of your own."
)


@commands.command()
def simulate(
    model: Annotated[str, typer.Argument(help=_MODEL)],
    out: o.OutFile,
    participants: Annotated[int, typer.Option(help="How many to simulate.")] = 20,
    settings: o.Set = None,
    task: o.TaskName = None,
    seed: o.Seed = 0,
    jobs: o.Jobs = None,
) -> None:
    """Simulate participants, in Braun's task or your own."""
    from inducta.learning import simulation
    from inducta.learning.learners import get_learner
    from inducta.tables import write_table

    learner = get_learner(model).fix(**o.numbers("--set", settings))
    trials = simulation.simulate(learner, participants, task=task, seed=seed, jobs=jobs)
    write_table(trials, out)
    people = f"{participants:,} simulated participant{'s' * (participants != 1)}"
    print(f"Wrote {len(trials):,} trials of {people} to {out}.")
    if capped := int(((trials["block_status"] == "capped") & (trials["trial"] == 1)).sum()):
        print(f"{capped:,} blocks reached the task's max_trials before the criterion; see block_status.")


@commands.command()
@reads_trials
def predict(
    files: o.TrialFiles,
    out: o.OutFile,
    reading: Reading,
    model: Annotated[str, typer.Option(help=_MODEL)] = "hierarchical-bayes",
    settings: o.Set = None,
    task: o.TaskName = None,
    seed: o.Seed = 0,
    jobs: o.Jobs = None,
) -> None:
    """Add to each trial what a learner would have expected."""
    from inducta.learning import prediction
    from inducta.learning.learners import get_learner
    from inducta.tables import write_table

    learner = get_learner(model).fix(**o.numbers("--set", settings))
    trials = read(files, reading, task)
    result = prediction.predict(learner, trials, task=task, jobs=jobs)
    for note in result.attrs["notes"][len(trials.attrs.get("notes", ())) :]:
        typer.echo(note, err=True)
    write_table(result, out)
    print(f"Wrote {len(result):,} trials to {out}.")
