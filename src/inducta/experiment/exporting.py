"""The store as a trial table."""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from inducta.errors import InputError
from inducta.experiment.store import FILE_NAME, reading, stored_task
from inducta.files import PathLike, command, replacing
from inducta.learning.trials import attach_task
from inducta.tables import write_table

KIND = "inducta experiment export"

_TRIALS = """
SELECT participant, "group", block, mapping, trial, stimulus, response, correct, correct_response, rt,
       ending AS block_status, status AS run_status, seed, run,
       shown - first_value(shown) OVER start AS onset,
       strftime('%Y-%m-%dT%H:%M:%fZ', received, 'unixepoch') AS received_at,
       device, visible_cue, interrupted, setup, prolific_study, prolific_session
FROM runs JOIN presses USING (run)
WHERE :runs IS NULL OR run IN (SELECT value FROM json_each(:runs))
WINDOW start AS (PARTITION BY run ORDER BY number)
ORDER BY run, number
"""


def export(data: PathLike, out: PathLike | None = None) -> pd.DataFrame:
    """Every press in a data folder as a trial table, which is also written to `out` if that is given.

    The server may be running. `block_status` is "complete", "capped", "abandoned" or "running". The frame
    remembers the task, so `analyze` and `fit` need not be given it.
    """
    with reading(data) as store:
        trials, study = trial_table(store), study_mark(store)
    if out is not None:
        if Path(out).resolve().name.startswith(FILE_NAME):
            raise InputError(f"{out} is named like the experiment's own store; choose another name.")
        with command(KIND), replacing(out, study=study) as scratch:
            write_table(trials, scratch)
    return trials


def study_mark(store: sqlite3.Connection) -> str:
    """A text that tells studies apart and only grows as people join. No ID or time can be had from it."""
    starts = store.execute("SELECT started FROM runs ORDER BY run")
    return "runs " + "".join(f"{zlib.crc32(repr(started).encode()) % 2**20:05x}" for (started,) in starts)


def trial_table(store: sqlite3.Connection, runs: Sequence[int] | None = None) -> pd.DataFrame:
    """The presses of all runs, or of those with these numbers."""
    trials = pd.read_sql(_TRIALS, store, params={"runs": None if runs is None else json.dumps(runs)})
    ending = trials.groupby(["run", "block"])["block_status"].transform("last")
    trials["block_status"] = ending.where(ending.notna(), trials["run_status"]).astype("str")
    return attach_task(trials.round({"rt": 4, "onset": 3}), stored_task(store))
