"""A trace as BIDS events, for use as regressors in fMRI."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.files import PathLike, replacing_in
from inducta.strings import STRING
from inducta.tables import fold, write_table

_ONSETS = ("onset", "stimulus_onset", "choice_onset", "trial_onset", "cue_onset")
_FEEDBACK_ONSETS = ("feedback_onset", "outcome_onset", "onset_feedback", "onset_outcome")
_AFTER_FEEDBACK = re.compile(r"(.*_)?(prediction_error|surprise|outcome|forgone)")
_SLOWEST_PACE = 120  # Seconds from trial to trial. Onsets that are further apart are in milliseconds.
_BIDS_NAME = re.compile(r"(sub-[A-Za-z0-9]+)_(?:(ses-[A-Za-z0-9]+)_)?task-[\w-]+_events")


def write_events(trace: pd.DataFrame, folder: PathLike) -> list[Path]:
    """Write what `predict` gave as a BIDS events file for each run of each participant.

    Each trial is an event at its `onset`. If there is a `feedback_onset` too, the feedback is an event of its
    own, and has the outcome and the prediction errors.

    Returns
    -------
    list of Path
        The files.
    """
    onset, feedback_onset = _find(trace, _ONSETS), _find(trace, _FEEDBACK_ONSETS)
    if onset is None:
        raise InputError("BIDS events need each trial's onset, in a column named onset.")
    if "p_response" not in trace:
        raise InputError("BIDS events are made of a table from predict.")
    first = trace.columns.get_loc("p_response")
    columns = [name for name in ("stimulus", "response", "outcome", "forgone", "correct") if name in trace]
    columns += trace.iloc[:, first:].select_dtypes("number").columns.tolist()
    runs = dict(_runs(trace, onset))
    with replacing_in(folder, "BIDS events") as scratch:
        for name, run in runs.items():
            write_table(_events(run, onset, feedback_onset, columns), scratch / name)
        sidecar = {name: {"Description": f"{name}, as Inducta's predict gives it."} for name in columns}
        for task in {re.findall("task-[A-Za-z0-9]+", name)[0] for name in runs}:
            (scratch / f"{task}_events.json").write_text(json.dumps(sidecar, indent=2), encoding="utf-8")
    return [Path(folder) / name for name in runs]


def _find(trace: pd.DataFrame, names: Sequence[str]) -> str | None:
    present = {fold(column): column for column in trace.select_dtypes("number")}
    return next((present[fold(name)] for name in names if fold(name) in present), None)


def _label(text: object) -> str:
    return re.sub("[^A-Za-z0-9]", "", str(text).removeprefix("sub-").removeprefix("ses-")) or "x"


def _runs(trace: pd.DataFrame, onset: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each run's path and rows. A run ends with its file or session, or where the clock starts again."""
    subjects = {person: _label(person) for person in trace["participant"].unique()}
    if len(set(subjects.values())) < len(subjects):
        raise InputError(
            "BIDS names hold only letters and digits, by which some participants' ids are alike."
        )
    scopes = ["participant", *(["session"] if "session" in trace else [])]
    for (person, *session), rows in trace.groupby(scopes, sort=False, observed=True, dropna=False):
        parts = rows.filter(["source_file", "run"]).astype(STRING).fillna("")
        new = (parts != parts.shift()).any(axis=1) | (rows[onset].ffill().diff() < 0)
        new.iloc[0] = True
        files = rows["source_file"].astype(STRING)[new] if "source_file" in rows else pd.Series(dtype=STRING)
        for number, run in rows.groupby(new.cumsum().to_numpy()):
            folders = [f"sub-{subjects[person]}", *(f"ses-{_label(each)}" for each in session)]
            stem = f"{'_'.join(folders)}_task-learning_run-{number}_events"
            if (
                files.is_unique
                and len(files)
                and (found := _BIDS_NAME.match(Path(files.iloc[number - 1]).name))
            ):
                stem, folders = found[0], list(filter(None, found.groups()))
            yield f"{'/'.join(folders)}/func/{stem}.tsv", run


def _events(run: pd.DataFrame, onset: str, feedback_onset: str | None, columns: list[str]) -> pd.DataFrame:
    run = run[run[onset].notna()]
    second = 1000 if run[onset].diff().median() > _SLOWEST_PACE else 1
    times = run["rt"] if "rt" in run else pd.Series(np.nan, run.index)
    late = [name for name in columns if feedback_onset and _AFTER_FEEDBACK.fullmatch(name)]
    choices = {
        "onset": run[onset] / second,
        "duration": run["duration"] / second if _find(run, ["duration"]) == "duration" else times.fillna(0),
        "trial_type": np.where(run["response"].isna(), "miss", "choice"),
        "response_time": times,
    }
    events = pd.concat([pd.DataFrame(choices), run[[name for name in columns if name not in late]]], axis=1)
    if feedback_onset:
        told = run[run[feedback_onset].notna() & run["response"].notna()]
        feedback = pd.DataFrame(
            {"onset": told[feedback_onset] / second, "duration": 0.0, "trial_type": "feedback"}
        )
        events = pd.concat([events, pd.concat([feedback, told[late]], axis=1)]).sort_values(
            "onset", kind="stable"
        )
    return events.astype(object).where(events.notna(), "n/a").astype(STRING)
