"""The store as a trial table."""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from inducta.errors import InputError
from inducta.experiment.conventions import has_stimuli
from inducta.experiment.store import FILE_NAME, reading, stored_pictures, stored_task
from inducta.files import PathLike, command, replacing
from inducta.learning.task import Task
from inducta.learning.trials import attach_task
from inducta.learning.trials.keeping import DEFINITION
from inducta.strings import STRING
from inducta.tables import write_table

KIND = "inducta experiment export"
MAX_DEFINITION = 32_000  # characters; a spreadsheet would cut a longer cell

# The table's columns in order. The task's own come before `trial`, `response`, `rt` and `feedback_shown`.
_COLUMNS = (
    *("participant", "group", "block", "mapping", "trial", "stimulus", "response", "state", "response_2"),
    *("outcome", "forgone", "correct", "correct_response", "rt", "rt_2", "block_status", "run_status"),
    *("seed", "run", "onset", "received_at", "device", "visible_cue", "interrupted", "setup"),
    *("prolific_study", "prolific_session", "feedback_shown", "consented_at", "quiz_attempts"),
)
_RUNS = """
SELECT run, participant, "group", status AS run_status, seed, setup, prolific_study, prolific_session,
       strftime('%Y-%m-%dT%H:%M:%fZ', consented, 'unixepoch') AS consented_at, quiz_attempts
FROM runs
"""
_TRIALS = """
SELECT run, block, trial, response, correct, correct_response, rt, ending, shown, device, visible_cue,
       interrupted, feedback_shown, details,
       strftime('%Y-%m-%dT%H:%M:%fZ', received, 'unixepoch') AS received_at {further}
FROM presses WHERE practice = :practice AND (:runs IS NULL OR run IN (SELECT value FROM json_each(:runs)))
ORDER BY run, number
"""
_TYPES = {
    **dict.fromkeys(("outcome", "forgone", "correct", "rt", "rt_2", "shown"), "float"),
    **dict.fromkeys(("response", "state", "response_2", "correct_response"), STRING),
}
_PICTURES = (
    "stimulus_picture",
    "response_picture",
    "pictures_offered",
    "response_2_picture",
    "pictures_2_offered",
)


def export(data: PathLike, out: PathLike | None = None, *, practice: bool = False) -> pd.DataFrame:
    """Every trial in a data folder, with the columns that `simulate` gives for its task, and further ones.

    The server may be running. The frame and the file say what the task was, so `analyze` and `fit` need not
    be given it.

    Parameters
    ----------
    data
        The experiment's data folder.
    out
        A file to write the table to.
    practice
        Give the practice trials, which are otherwise left out, in place of the others.

    Returns
    -------
    DataFrame
        A row for each trial.

    Examples
    --------
    Here the folder `study` holds one finished run, of four trials that each paid a point.

    >>> export("study")[["participant", "trial", "outcome"]].tail(1).to_numpy().tolist()
    [['ann', 4, 1.0]]
    """
    with reading(data) as store:
        trials, study = trial_table(store, practice=practice), study_mark(store)
    if out is not None:
        check_name(out)
        with command(f"{KIND} of practice" if practice else KIND), replacing(out, study=study) as scratch:
            write_table(trials, scratch)
    return trials


def check_name(out: PathLike) -> None:
    if Path(out).resolve().name.startswith(FILE_NAME):
        raise InputError(f"{out} is named like the experiment's own store; choose another name.")


def study_mark(store: sqlite3.Connection) -> str:
    """A text that tells studies apart and only grows as people join. No ID or time can be had from it."""
    starts = store.execute("SELECT started FROM runs ORDER BY run")
    return "runs " + "".join(f"{zlib.crc32(repr(started).encode()) % 2**20:05x}" for (started,) in starts)


def trial_table(
    store: sqlite3.Connection, runs: Sequence[int] | None = None, practice: bool = False
) -> pd.DataFrame:
    """The trials of all runs, or of those with these numbers."""
    task = stored_task(store)
    trials = _stored_trials(store, task, runs, practice)
    ending = trials.groupby(["run", "block"])["ending"].transform("last")
    trials["block_status"] = ending.where(ending.notna(), trials["run_status"]).astype(STRING)
    trials["onset"] = trials["shown"] - trials.groupby("run")["shown"].transform("first")

    # Learners must not be taught by feedback that the participant never got.
    trials.loc[trials["feedback_shown"] == 0, ["outcome", "forgone"] if task.outcomes else ["correct"]] = None
    trials["correct"] = trials["correct"].astype("Int64" if trials["correct"].hasnans else "int64")
    if task.outcomes and not trials["forgone"].count():
        del trials["forgone"]
    if task.outcomes and not trials["correct_response"].count():
        del trials["correct"], trials["correct_response"]

    details = _details(store, task, trials["details"])
    trials = trials.filter(items=_COLUMNS).round({"rt": 4, "rt_2": 4, "onset": 3})
    _insert_before(trials, "trial", _design(task, trials, practice))
    _insert_before(trials, "response", details.filter(regex=r"^option_\d+$"))
    _insert_before(
        trials,
        "rt",
        details[[name for name in (*task.environment.columns, *task.mean_columns) if name in details]],
    )
    _insert_before(trials, "feedback_shown", details.filter(items=_PICTURES))
    trials["task"] = task.name
    if task.environment.settings is None:
        return trials
    task = replace(task, pictures={}, deadline=None, practice=(), questions=(), bonus=None)
    if len(definition := json.dumps(task.to_dict(), separators=(",", ":"))) <= MAX_DEFINITION:
        trials[DEFINITION] = pd.Series(definition, trials.index[~trials["run"].duplicated()], STRING)
    return attach_task(trials, task)


def _stored_trials(
    store: sqlite3.Connection, task: Task, runs: Sequence[int] | None, practice: bool
) -> pd.DataFrame:
    """The trials beside their runs, with only the columns that this task can fill."""
    wanted = {
        ", mapping": task.has_mappings,
        ", stimulus": has_stimuli(task),
        ", state, response_2, rt_2": task.states,
        ", outcome, forgone": task.outcomes,
    }
    query = _TRIALS.format(further="".join(names for names in wanted if wanted[names]))
    chosen = {"runs": None if runs is None else json.dumps(runs), "practice": practice}
    trials, people = pd.read_sql(query, store, params=chosen), pd.read_sql(_RUNS, store, index_col="run")
    attempts = people.pop("quiz_attempts")
    if task.questions:
        people["quiz_attempts"] = attempts
    return trials.astype({name: _TYPES[name] for name in trials if name in _TYPES}).join(people, on="run")


def _details(store: sqlite3.Connection, task: Task, stored: pd.Series) -> pd.DataFrame:
    """The columns that only some tasks have. Pictures get back the names that the task gave them."""
    names = {picture.file: picture.name for picture in stored_pictures(store)}

    def named(files: str | list[str]) -> str:
        return " | ".join(map(named, files)) if isinstance(files, list) else names.get(files, files)

    if (stored == "{}").all():
        return pd.DataFrame(index=stored.index)
    details = pd.DataFrame(json.loads(f"[{','.join(stored.tolist())}]"), stored.index)
    for column in details.filter(items=_PICTURES):
        details[column] = details[column].map(named, na_action="ignore")
    return details


def _design(task: Task, trials: pd.DataFrame, practice: bool) -> pd.DataFrame:
    """Each trial's `set_size` and `phase`, where the task's blocks differ in them."""
    size = len(task.stimuli)
    rows = [
        (group, number, block.set_size or size, "learning" if block.feedback else "test")
        for group, blocks in task.groups.items()
        for number, block in enumerate(task.practice if practice else blocks, 1)
    ]
    blocks = pd.DataFrame(rows, columns=["group", "block", "set_size", "phase"]).set_index(["group", "block"])
    blocks = blocks.loc[:, (blocks != [size, "learning"]).any()]
    return blocks.reindex(pd.MultiIndex.from_frame(trials[["group", "block"]])).set_axis(trials.index)


def _insert_before(trials: pd.DataFrame, name: str, columns: pd.DataFrame) -> None:
    """An environment's column that is named like one of the export's gets the prefix `task_`."""
    for new, column in columns.items():
        trials.insert(list(trials).index(name), f"task_{new}" if new in (*trials, "task") else new, column)
