"""The store's tables, and bringing those of format 1 up to date."""

import json
import sqlite3

from inducta.errors import InputError
from inducta.experiment.place import Place
from inducta.learning.task import Task

FORMAT = 2

# Times are seconds since 1970, by the server's clock except for `shown`, which is by the participant's.
# A row of `presses` is a trial; `details` holds its further columns, and `places` each run's saved state.
TABLES = f"""
CREATE TABLE IF NOT EXISTS task (definition TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS setups (setup INTEGER PRIMARY KEY, definition TEXT NOT NULL UNIQUE);
CREATE TABLE options (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE pictures (role TEXT NOT NULL, label TEXT, name TEXT NOT NULL, file TEXT NOT NULL);
CREATE TABLE runs (
    run INTEGER PRIMARY KEY,
    participant TEXT NOT NULL UNIQUE,
    key_hash TEXT NOT NULL,
    "group" TEXT NOT NULL,
    seed INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('running', 'complete', 'abandoned')),
    setup INTEGER NOT NULL REFERENCES setups,
    started REAL NOT NULL,
    prolific_study TEXT,
    prolific_session TEXT,
    consented REAL,
    quiz_attempts INTEGER,
    cue INTEGER NOT NULL DEFAULT 0,
    completion_url TEXT,
    looks TEXT NOT NULL DEFAULT '{{}}'
);
CREATE INDEX runs_by_group ON runs ("group", status);
CREATE TABLE places (run INTEGER PRIMARY KEY REFERENCES runs, saved TEXT NOT NULL);
CREATE TABLE presses (
    run INTEGER NOT NULL REFERENCES runs,
    number INTEGER NOT NULL,
    nonce TEXT NOT NULL,
    practice INTEGER NOT NULL DEFAULT 0,
    block INTEGER NOT NULL,
    mapping TEXT NOT NULL,
    trial INTEGER NOT NULL,
    stimulus TEXT NOT NULL,
    response TEXT,
    correct_response TEXT,
    correct INTEGER,
    outcome REAL,
    forgone REAL,
    points REAL,
    state TEXT,
    response_2 TEXT,
    nonce_2 TEXT,
    rt_2 REAL,
    details TEXT NOT NULL DEFAULT '{{}}',
    ending TEXT,
    rt REAL,
    device TEXT,
    visible_cue INTEGER NOT NULL,
    feedback_shown INTEGER NOT NULL DEFAULT 1,
    interrupted INTEGER NOT NULL,
    shown REAL NOT NULL,
    received REAL NOT NULL,
    PRIMARY KEY (run, number)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
"""

_FROM_FORMAT_1 = f"""
BEGIN;
DROP INDEX runs_by_group;
ALTER TABLE runs RENAME TO old_runs;
ALTER TABLE presses RENAME TO old_presses;
{TABLES}
INSERT INTO runs (
    run, participant, key_hash, "group", seed, status, setup, started, prolific_study, prolific_session, cue,
    completion_url
) SELECT *,
    coalesce((SELECT visible_cue FROM old_presses WHERE run = old_runs.run ORDER BY number DESC), 0),
    (SELECT json_extract(definition, '$.completion_url') FROM setups
     WHERE setup = old_runs.setup AND status = 'complete')
FROM old_runs;
INSERT INTO presses (
    run, number, nonce, block, mapping, trial, stimulus, response, correct_response, correct, ending, rt,
    device, visible_cue, interrupted, shown, received, points
) SELECT *, correct FROM old_presses;
DROP TABLE old_presses;
DROP TABLE old_runs;
"""


def migrate(store: sqlite3.Connection, resumable: bool) -> None:
    """From format 1, in one transaction. If `resumable`, each unfinished run's place is saved."""
    with store:
        store.executescript(_FROM_FORMAT_1)
        for (definition,) in store.execute("SELECT definition FROM setups ORDER BY setup DESC LIMIT 1"):
            options = [(name, json.dumps(value)) for name, value in json.loads(definition).items()]
            store.executemany("INSERT INTO options VALUES (?, ?)", options)
        runs = store.execute("SELECT * FROM runs WHERE status != 'complete'").fetchall()
        if resumable and runs:
            task = Task.from_dict(json.loads(store.execute("SELECT definition FROM task").fetchone()[0]))
            for run in runs:
                _save_place(store, task, run)


def _save_place(store: sqlite3.Connection, task: Task, run: sqlite3.Row) -> None:
    """Replay a run from its seed. One whose trials do not follow from it gets no place, and cannot go on."""
    place = Place(task, run["group"], run["seed"])
    query = "SELECT stimulus, response, correct_response FROM presses WHERE run = ? ORDER BY number"
    for stimulus, response, right in store.execute(query, (run["run"],)).fetchall():
        try:
            outcome, _ = place.take(response)
        except InputError:
            return
        if (outcome.stimulus, outcome.correct_response) != (stimulus, right):
            return
    store.execute("INSERT INTO places VALUES (?, ?)", (run["run"], place.save()))
