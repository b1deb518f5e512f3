"""The SQLite file in the data folder: its tables, and opening it to write or to read."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.learning.task import Task, braun2010

FORMAT = 1
FILE_NAME = "experiment.sqlite"

# Times are seconds since 1970, by the server's clock except for `shown`, which is by the participant's.
_SCHEMA = f"""
BEGIN;
CREATE TABLE task (definition TEXT NOT NULL);
CREATE TABLE setups (setup INTEGER PRIMARY KEY, definition TEXT NOT NULL UNIQUE);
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
    prolific_session TEXT
);
CREATE INDEX runs_by_group ON runs ("group", status);
CREATE TABLE presses (
    run INTEGER NOT NULL REFERENCES runs,
    number INTEGER NOT NULL,
    nonce TEXT NOT NULL,
    block INTEGER NOT NULL,
    mapping TEXT NOT NULL,
    trial INTEGER NOT NULL,
    stimulus TEXT NOT NULL,
    response TEXT NOT NULL,
    correct_response TEXT NOT NULL,
    correct INTEGER NOT NULL,
    ending TEXT,
    rt REAL NOT NULL,
    device TEXT NOT NULL,
    visible_cue INTEGER NOT NULL,
    interrupted INTEGER NOT NULL,
    shown REAL NOT NULL,
    received REAL NOT NULL,
    PRIMARY KEY (run, number)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@contextmanager
def writing(folder: PathLike) -> Iterator[sqlite3.Connection]:
    """The folder's one writer. Once it has committed, the change has been flushed to the disk."""
    path = Path(folder) / FILE_NAME
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _explained(path), _locked(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path)) as store:
            store.row_factory = sqlite3.Row
            if not store.execute("SELECT 1 FROM sqlite_master").fetchone():
                store.executescript(_SCHEMA)
            _check_format(store, path)
            store.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
            try:
                yield store
            finally:
                # Leave a single file, which can be read from a read-only archive. A reader may prevent it.
                with suppress(sqlite3.OperationalError):
                    store.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def reading(folder: PathLike) -> Iterator[sqlite3.Connection]:
    """The store as it stands at one moment. A running server is not held up."""
    path = Path(folder) / FILE_NAME
    if not path.is_file():
        raise InputError(f"{folder} is not an experiment's data folder: it has no {FILE_NAME}.")
    with _explained(path), closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as store:
        store.row_factory = sqlite3.Row
        store.execute("BEGIN")
        _check_format(store, path)
        yield store


def stored_task(store: sqlite3.Connection) -> Task:
    """The task that the store's data come from; the paper's until one is recorded."""
    row = store.execute("SELECT definition FROM task").fetchone()
    return Task.from_dict(json.loads(row["definition"])) if row else braun2010()


def record_task(store: sqlite3.Connection, task: Task | None, max_trials: int | None) -> Task:
    """Settle the store's task. It can change until the first participant has joined."""
    stored = stored_task(store)
    task = task or stored
    if max_trials is not None:
        task = replace(task, max_trials=max_trials)
    old, new = stored.to_dict(), task.to_dict()
    # Compared as text, since the order of groups and mappings matters.
    changed = [name for name in new if json.dumps(old[name]) != json.dumps(new[name])]
    if changed and store.execute("SELECT 1 FROM runs").fetchone():
        raise InputError(
            f"The data folder holds runs of a different task (it differs in: {', '.join(changed)}). "
            "Use a new folder, or leave out --task and --max-trials to go on with the recorded task."
        )
    with store:
        store.execute("REPLACE INTO task (rowid, definition) VALUES (1, ?)", (json.dumps(new),))
    return task


def _check_format(store: sqlite3.Connection, path: Path) -> None:
    (version,) = store.execute("PRAGMA user_version").fetchone()
    if version != FORMAT:
        raise InputError(f"{path} has format version {version}; this release of Inducta reads {FORMAT}.")


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """SQLite's file lock works on every system, and is let go however the process ends."""
    with closing(sqlite3.connect(path, timeout=1)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise InputError(f"Another server is already using {path.parent}.") from None
        yield


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: {error}.") from None
