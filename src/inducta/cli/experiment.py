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
Wording = Annotated[
    Path | None, Option(metavar="FILE", help="Your own wording: Markdown, text or HTML; or `standard`.")
]


@group.command()
def serve(
    data: Data,
    task: TaskName = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    host: Annotated[str, Option(help="The address to listen on; 0.0.0.0 lets others in.")] = "127.0.0.1",
    consent: Wording = None,
    instructions: Wording = None,
    completion_url: Annotated[str | None, Option(metavar="URL", help="A link for those who finish.")] = None,
    visible_cue: Annotated[bool | None, Option(help="Show everyone a tick or cross with the tone.")] = None,
    pause: Annotated[float | None, Option(metavar="SECONDS", help="From feedback to the next trial.")] = None,
    max_trials: Annotated[int | None, Option(min=1, help="A block's cap, in place of the task's.")] = None,
    seed: Annotated[int | None, Option(min=0, help="Make the participants' seeds repeatable.")] = None,
) -> None:
    """Serve the experiment until Ctrl-C.

    The data folder remembers the task, the wording, the link, the cue and the pause. Without --task, a new
    folder runs braun2010.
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
    practice: Annotated[bool, Option("--practice", help="Write the practice trials instead.")] = False,
    bonus: Annotated[
        bool, Option("--bonus", help="Write bonuses for Prolific's bulk payment instead.")
    ] = False,
    study: Annotated[str | None, Option(metavar="ID", help="With --bonus: only this Prolific study.")] = None,
) -> None:
    """Write the trials collected so far. The server may be running."""
    from inducta.experiment.bids import default_key
    from inducta.experiment.store import reading
    from inducta.experiment.summary import runs_in_words
    from inducta.learning.trials.keeping import DEFINITION

    if bids + practice + bonus > 1:
        raise InputError("Give only one of --bids, --practice and --bonus.")
    if (id_key or keep_ids) and not bids:
        raise InputError("--id-key and --keep-ids go with --bids. The table always holds the IDs.")
    if study and not bonus:
        raise InputError("--study goes with --bonus.")
    if bonus:
        _export_bonuses(data, out, study)
        return
    if bids:
        trials = experiment.export_bids(data, out, id_key=id_key, keep_ids=keep_ids)
    else:
        trials = experiment.export(data, out, practice=practice)
    with reading(data) as store:
        print(f"Wrote {len(trials):,} trials to {out}. Runs: {runs_in_words(store)}.")
    if bids and not keep_ids:
        print(f"Who each subject is stands in {id_key or default_key(out)}. Do not share that file.")
    if DEFINITION not in trials:
        print("This task cannot be written into the table. Give its file to `analyze` and `fit` with --task.")


def _export_bonuses(data: Path, out: Path, study: str | None) -> None:
    from inducta.experiment.bonuses import is_payable

    people = experiment.export_bonuses(data, out, study=study)
    listed = is_payable(people)
    amount = people["bonus"][listed].sum()
    print(
        f"Wrote bonuses for {listed.sum():,} of {len(people):,} finished runs to {out}: {amount:,.2f} in all."
    )
    for person in people[~listed & (people["bonus"] > 0)].itertuples():
        print(f"The ID {person.participant!r} cannot stand in such a list. Its bonus is {person.bonus:.2f}.")
