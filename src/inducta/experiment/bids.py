"""The store as a behavioural data set in BIDS, the Brain Imaging Data Structure."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from inducta import __version__
from inducta.errors import InputError, listing
from inducta.experiment.conventions import deadline_of
from inducta.experiment.exporting import KIND, study_mark, trial_table
from inducta.experiment.store import reading, stored_task
from inducta.files import PathLike, check_folder, command, replacing, replacing_in
from inducta.learning.trials.keeping import DEFINITION
from inducta.options import option
from inducta.record import KEY_COLUMN
from inducta.tables import write_table

_EVENTS = {
    "onset": {"Description": "When the stimulus appeared, from the run's first stimulus.", "Units": "s"},
    "duration": {
        "Description": "How long the stimulus was shown: until the answer or the deadline.",
        "Units": "s",
    },
    "response_time": {"Description": "From the frame that showed the stimulus to the answer.", "Units": "s"},
    "group": {"Description": "Which order of blocks the participant had."},
    "block": {"Description": "The block, from 1."},
    "mapping": {"Description": "The block's mapping, or the structure that it was drawn from."},
    "trial": {"Description": "The trial within its block, from 1."},
    "stimulus": {"Description": "The stimulus shown. Squares are numbered row by row from the top left."},
    "response": {"Description": "The response given."},
    "correct": {"Description": "Whether the response was right.", "Levels": {"0": "wrong", "1": "right"}},
    "correct_response": {"Description": "The right response."},
    "block_status": {"Description": "How the block ended: complete, capped, abandoned, or still running."},
    "run_status": {"Description": "How the run ended: complete, abandoned, or still running."},
    "device": {"Description": "What the answer came from: keypad, keyboard, mouse, touch or pen."},
    "visible_cue": {"Description": "1 if a tick or cross was shown with the tone."},
    "interrupted": {"Description": "1 if the page was reloaded, hidden or paused during the trial."},
    "feedback_shown": {"Description": "1 if the participant was given the trial's feedback."},
    "set_size": {"Description": "How many stimuli the block showed."},
    "phase": {"Description": "Whether the block gave feedback (learning) or not (test)."},
    "outcome": {"Description": "The feedback that was given."},
    "forgone": {"Description": "What the other option paid."},
    "points": {"Description": "The points that were shown."},
    "state": {"Description": "Where the first response led."},
    "response_2": {"Description": "The response at the second stage."},
    "rt_2": {"Description": "From the frame that showed the second stage to its answer.", "Units": "s"},
    "stimulus_picture": {"Description": "The picture that stood for the stimulus."},
    "response_picture": {"Description": "The picture that was chosen."},
    "pictures_offered": {"Description": "The pictures to choose from, from left to right."},
    "response_2_picture": {"Description": "The picture that was chosen at the second stage."},
    "pictures_2_offered": {"Description": "The second stage's pictures, from left to right."},
    DEFINITION: {"Description": "On the first row, the task as JSON, for Inducta to read."},
}
# Columns of the trial table that identify people, or that BIDS has elsewhere.
_NOT_EVENTS = (
    *("participant", "rt", "seed", "run", "setup", "task", "quiz_attempts", KEY_COLUMN),
    *("received_at", "consented_at", "prolific_study", "prolific_session"),
)
_IDS = {"participant": {"Description": "The ID as it was given."}}
_PARTICIPANTS = {
    "group": _EVENTS["group"],
    "run_status": _EVENTS["run_status"],
    "seed": {"Description": "The seed of the run's stimuli and drawn mappings."},
}
_KEY = ["participant_id", "participant", "prolific_study", "prolific_session"]
_RUNS = """
SELECT participant, "group", status AS run_status, seed, prolific_study, prolific_session
FROM runs ORDER BY run
"""


def export_bids(
    data: PathLike, out: PathLike, *, id_key: PathLike | None = None, keep_ids: bool = False
) -> pd.DataFrame:
    """Write a BIDS data set that holds no recruitment IDs or clock times.

    Parameters
    ----------
    data
        The experiment's data folder.
    out
        The folder to share. It is new, or holds an earlier export of the same study.
    id_key
        A file outside `out` that says who each subject is. By default it is beside `out`, as NAME-key.csv.
    keep_ids
        Name the subjects by their IDs, and list those in participants.tsv. No key is then written.

    Returns
    -------
    DataFrame
        The trial table, which does hold the IDs.

    Examples
    --------
    Here the folder `study` holds one run.

    >>> trials = export_bids("study", "shared")
    >>> [folder.name for folder in Path("shared").glob("sub-*")]
    ['sub-001']
    """
    out, key = Path(out), Path(id_key or default_key(out))
    _check_apart(Path(data), out, key)
    if keep_ids and id_key:
        raise InputError(
            f"With the IDs kept there is no key. Give {option('keep_ids', True)} or {option('id_key')}, not "
            "both."
        )
    with reading(data) as store:
        task, trials, study = stored_task(store), trial_table(store), study_mark(store)
        runs = pd.read_sql(_RUNS, store)
    ids = runs["participant"].tolist()
    subjects = subject_names(ids) if keep_ids else {name: f"sub-{n:03}" for n, name in enumerate(ids, 1)}
    runs.insert(0, "participant_id", runs["participant"].map(subjects))

    stem = f"task-{_label(task.name) or 'learning'}"
    events = _events(trials, deadline_of(task))
    tables = {
        f"{subject}/beh/{subject}_{stem}_events.tsv": rows
        for subject, rows in events.groupby(trials["participant"].map(subjects))
    }
    _check_no_strangers(out, tables)
    described = (_IDS if keep_ids else {}) | _PARTICIPANTS
    tables["participants.tsv"] = runs[["participant_id", *described]]
    columns = {name: _EVENTS.get(name) or _described(name) for name in events}
    sidecars = {"participants.json": described, f"{stem}_events.json": {"TaskName": task.name, **columns}}

    named_study = f"{'ids' if keep_ids else 'numbers'} {study}"
    check_folder(out, "BIDS export", [*tables, *sidecars], study=named_study)
    if not keep_ids:
        with command(f"{KIND} of the key to IDs"), replacing(key, study=study) as scratch:
            write_table(runs[_KEY], scratch)
            scratch.chmod(0o600)
    with replacing_in(out, "BIDS export", study=named_study) as folder:
        for name, table in tables.items():
            write_table(table.astype(object).where(table.notna(), "n/a"), folder / name)
        for name, values in sidecars.items():
            _write_json(values, folder / name)
    _describe(out / "dataset_description.json", task.name)
    return trials


def default_key(out: PathLike) -> Path:
    """Where the key goes unless the user says: beside the folder."""
    folder = Path(out).resolve()
    return folder.parent / f"{folder.name}-key.csv"


def _events(trials: pd.DataFrame, deadline: float | None) -> pd.DataFrame:
    times = {"onset": trials["onset"], "duration": trials["rt"], "response_time": trials["rt"]}
    if deadline:
        times["duration"] = trials["rt"].fillna(deadline)
    return pd.DataFrame(times | {name: trials[name] for name in trials if name not in _NOT_EVENTS})


def _described(column: str) -> dict[str, str]:
    if column.startswith("option_"):
        return {"Description": "The option in this place, from the left."}
    if column.startswith("mean_"):
        return {"Description": "The expected outcome of this option."}
    return {"Description": "Set by the task's environment."}


def _check_apart(data: Path, out: Path, key: Path) -> None:
    for private, what in ((data, "The data folder"), (key, "The key")):
        if private.resolve().is_relative_to(out.resolve()):
            raise InputError(
                f"{what}, {private}, holds the participants' IDs, so it cannot be in {out}, which is made to "
                "be shared. Choose another place."
            )


def _check_no_strangers(out: Path, events_files: Iterable[str]) -> None:
    """Each subject in the folder must have an events file that this export is about to renew."""
    ours = {name.partition("/")[0] for name in events_files if (out / name).exists()}
    if strangers := sorted({folder.name for folder in out.glob("sub-*")} - ours):
        raise InputError(
            f"{out} holds another study, or other names for its participants: {listing(strangers, 5)}. "
            "Choose a new folder for this export."
        )


def _describe(path: Path, name: str) -> None:
    """Written once and then left alone, since people add authors and a licence to it."""
    description = {
        "Name": name,
        "BIDSVersion": "1.10.0",
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "Inducta", "Version": __version__}],
    }
    if not path.exists():
        with replacing(path) as scratch:
            _write_json(description, scratch)


def subject_names(participants: Iterable[str]) -> dict[str, str]:
    """A name of letters and digits for each ID, distinct even where file names ignore case.

    Those who join later never change an earlier participant's name.
    """
    names, taken = {}, {""}
    for number, participant in enumerate(participants, 1):
        label = _label(participant)
        while label.lower() in taken:
            label += f"x{number}"
        taken.add(label.lower())
        names[participant] = f"sub-{label}"
    return names


def _label(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", text)[:64]


def _write_json(values: object, path: Path) -> None:
    path.write_text(json.dumps(values, indent=2) + "\n", encoding="utf-8")
