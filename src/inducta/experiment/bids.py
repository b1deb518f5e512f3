"""The store as a behavioural data set in BIDS, the Brain Imaging Data Structure."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from inducta import __version__
from inducta.experiment.exporting import trial_table
from inducta.experiment.store import reading, stored_task
from inducta.files import PathLike, replacing_in
from inducta.tables import write_table

_EVENTS = {
    "onset": {"Description": "When the stimulus appeared, from the run's first stimulus.", "Units": "s"},
    "duration": {"Description": "How long the stimulus was shown: until the answer.", "Units": "s"},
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
    "device": {"Description": "What the answer came from: keypad, keyboard, mouse, touch or pen."},
    "visible_cue": {"Description": "1 if a tick or cross was shown with the tone."},
    "interrupted": {"Description": "1 if the page was reloaded or hidden during the trial."},
}
_PARTICIPANTS = {
    "participant": {"Description": "The ID as it was given."},
    "group": _EVENTS["group"],
    "run_status": {"Description": "How the run ended: complete, abandoned, or still running."},
    "seed": {"Description": "The seed of the run's stimuli and drawn mappings."},
}


def export_bids(data: PathLike, out: PathLike) -> pd.DataFrame:
    """Write each participant's events file, and the files that describe them; return the trial table."""
    with reading(data) as store:
        task, trials = stored_task(store), trial_table(store)
        everyone = [row["participant"] for row in store.execute("SELECT participant FROM runs ORDER BY run")]
    subjects, stem = subject_names(everyone), f"task-{_label(task.name) or 'learning'}"
    trials = trials.assign(participant_id=trials["participant"].map(subjects))
    events = trials.assign(duration=trials["rt"], response_time=trials["rt"])[[*_EVENTS]]
    description = {
        "Name": task.name,
        "BIDSVersion": "1.10.0",
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "Inducta", "Version": __version__}],
    }
    with replacing_in(out) as folder:
        for subject, rows in events.groupby(trials["participant_id"]):
            write_table(rows, folder / str(subject) / "beh" / f"{subject}_{stem}_events.tsv")
        people = trials.drop_duplicates("run")[["participant_id", *_PARTICIPANTS]]
        write_table(people, folder / "participants.tsv")
        _write_json(_PARTICIPANTS, folder / "participants.json")
        _write_json({"TaskName": task.name, **_EVENTS}, folder / f"{stem}_events.json")
        if not (Path(out) / "dataset_description.json").exists():  # People add authors and a licence to it.
            _write_json(description, folder / "dataset_description.json")
    return trials.drop(columns="participant_id")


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
