"""`inducta experiment`: collect data in a browser, and export it."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from inducta import experiment
from inducta.cli.options import TaskName
from inducta.errors import InputError

commands = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Run a task on people, in a browser.")
commands.add_typer(group, name="experiment")

Data = Annotated[Path, Option(metavar="DIR", help="The experiment's data folder.")]
Wording = Annotated[Path | None, Option(metavar="FILE", help="Your own wording: Markdown, text or HTML.")]


@group.command()
def serve(
    data: Data,
    task: TaskName = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    host: Annotated[str, Option(help="The address to listen on; 0.0.0.0 lets others in.")] = "127.0.0.1",
    consent: Wording = None,
    instructions: Wording = None,
    completion_url: Annotated[str | None, Option(metavar="URL", help="A link for those who finish.")] = None,
    visible_cue: Annotated[bool, Option("--visible-cue", help="Show a tick or cross with the tone.")] = False,
    pause: Annotated[float, Option(metavar="SECONDS", help="From feedback to the next stimulus.")] = 0.3,
    max_trials: Annotated[int | None, Option(min=1, help="A block's cap, in place of the task's.")] = None,
    seed: Annotated[int | None, Option(min=0, help="Make the participants' seeds repeatable.")] = None,
) -> None:
    """Serve the experiment until Ctrl-C.

    Without --task it is the task recorded in the data folder or, in a new folder, braun2010.
    """
    experiment.serve(
        data,
        task=task,
        port=port,
        host=host,
        consent=consent,
        instructions=instructions,
        completion_url=completion_url,
        visible_cue=visible_cue,
        pause=pause,
        max_trials=max_trials,
        seed=seed,
    )


@group.command()
def export(
    data: Data,
    out: Annotated[Path, Option(metavar="FILE.csv", help="File for the table; with --bids, a folder.")],
    bids: Annotated[bool, Option("--bids", help="Write a BIDS data set of events files.")] = False,
    id_key: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="Who each BIDS subject is; beside the folder by default."),
    ] = None,
    keep_ids: Annotated[bool, Option("--keep-ids", help="Name BIDS subjects by their own IDs.")] = False,
) -> None:
    """Write the trials collected so far. The server may be running."""
    from inducta.experiment.bids import default_key
    from inducta.learning.trials import attached_task

    if bids:
        trials = experiment.export_bids(data, out, id_key=id_key, keep_ids=keep_ids)
    elif id_key or keep_ids:
        raise InputError("--id-key and --keep-ids go with --bids. The table always holds the IDs.")
    else:
        trials = experiment.export(data, out)
    statuses = trials.drop_duplicates("run")["run_status"].value_counts()
    runs = ", ".join(f"{count:,} {status}" for status, count in statuses.items())
    print(f"Wrote {len(trials):,} trials to {out}. Runs: {runs or 'none'}.")
    if bids and not keep_ids:
        print(f"Who each subject is stands in {id_key or default_key(out)}. Do not share that file.")
    if (task := attached_task(trials)) and task.name != "braun2010":
        print(f"The task is {task.name!r}. Give its file to `analyze` and `fit` with --task.")
