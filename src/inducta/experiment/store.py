"""The SQLite file in the data folder: opening it to write or to read, and the task that it records."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from inducta.errors import InputError
from inducta.experiment.looks import deal
from inducta.experiment.pictures import Picture, find_pictures, keep_copies
from inducta.experiment.schema import FORMAT, TABLES, migrate
from inducta.files import PathLike
from inducta.learning.environments import Environment
from inducta.learning.task import Task, braun2010
from inducta.options import option

FILE_NAME = "experiment.sqlite"
# What is recorded of an environment of the user's own. Its code is not, so opening a store never runs any.
_DESCRIBED = ("name", "stimuli", "responses", "states", "outcome_range", "graded", "offers", "shows_means")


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
                store.executescript(f"BEGIN; {TABLES} COMMIT;")
            if _format_of(store, path) < FORMAT:
                _keep_copy(store, path.with_name(f"{FILE_NAME}.format-1"))
                migrate(store, resumable=True)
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
        if _format_of(store, path) == FORMAT:
            yield store
            return
        with closing(sqlite3.connect(":memory:")) as copy:  # An older store is left as it is.
            copy.row_factory = sqlite3.Row
            store.backup(copy)
            migrate(copy, resumable=False)
            yield copy


def insert(store: sqlite3.Connection, table: str, /, **values: object) -> None:
    """Write a row, in place of any that has its key."""
    columns, marks = ", ".join(f'"{name}"' for name in values), ", ".join("?" * len(values))
    store.execute(f"REPLACE INTO {table} ({columns}) VALUES ({marks})", tuple(values.values()))


def total_points(store: sqlite3.Connection, run: int) -> float:
    return store.execute(
        "SELECT total(points) FROM presses WHERE run = ? AND NOT practice", (run,)
    ).fetchone()[0]


def stored_pictures(store: sqlite3.Connection) -> list[Picture]:
    return [Picture(*row) for row in store.execute("SELECT * FROM pictures ORDER BY rowid")]


def stored_task(store: sqlite3.Connection) -> Task:
    """The task that the store's data come from; the paper's until one is recorded.

    An environment of the user's own comes back with its labels and columns, but does nothing.
    """
    row = store.execute("SELECT definition FROM task").fetchone()
    if row is None:
        return braun2010()
    values = json.loads(row["definition"])
    own = values.pop("own_environment", None)
    return Task.from_dict(values, own and _stand_in(own))


def task_mark(store: sqlite3.Connection) -> str:
    """A short text that changes with the recorded task."""
    definitions = [definition for (definition,) in store.execute("SELECT definition FROM task")]
    return hashlib.sha256(str(definitions).encode()).hexdigest()[:8]


def record_task(store: sqlite3.Connection, task: Task | None, max_trials: int | None) -> Task:
    """Settle the store's task and copy its pictures. They can change until someone has joined."""
    stored, old_pictures = stored_task(store), stored_pictures(store)
    if task is None and stored.environment.settings is None:
        raise InputError(
            f"This study runs your own environment, {stored.environment.name!r}, whose code is not kept in "
            f"the data folder. Give its task again with {option('task')}."
        )
    pictures, contents = find_pictures(task) if task else (old_pictures, {})
    task = task or stored
    if max_trials is not None:
        task = replace(task, max_trials=max_trials)
    for group in task.groups:
        deal(task, pictures, group, seed=0)  # It refuses if there are too few.

    old, new = _definition(stored), _definition(task)
    # Compared as text, since the order of groups and mappings matters.
    changed = [name for name in old | new if json.dumps(old.get(name)) != json.dumps(new.get(name))]
    if pictures != old_pictures:
        changed.append("the picture files")
    if changed and store.execute("SELECT 1 FROM runs").fetchone():
        raise InputError(
            f"The data folder holds runs of a different task (it differs in: {', '.join(changed)}). Use a "
            f"new folder, or leave out {option('task')} and {option('max_trials')} to go on with the "
            "recorded task."
        )
    keep_copies(contents, Path(store.execute("PRAGMA database_list").fetchone()["file"]).parent)
    with store:
        insert(store, "task", rowid=1, definition=json.dumps(new))
        store.execute("DELETE FROM pictures")
        store.executemany("INSERT INTO pictures VALUES (?, ?, ?, ?)", pictures)
    return task


def _definition(task: Task) -> dict[str, Any]:
    environment = task.environment
    if environment.settings is not None:
        return task.to_dict()
    columns = {name: kind.__name__ for name, kind in environment.columns.items()}
    own = {name: getattr(environment, name) for name in _DESCRIBED} | {"columns": columns}
    return task.to_dict(whole=False) | {"own_environment": own}


def _stand_in(own: dict[str, Any]) -> Environment:
    def start(world: Any, block: Any, rng: Any) -> None:
        pass

    def step(world: Any, block: Any, trial: Any, rng: Any) -> None:
        pass

    columns = {name: int if kind == "int" else float for name, kind in own["columns"].items()}
    described = {name: own[name] for name in _DESCRIBED}
    return Environment(start=start, present=step, answer=step, columns=columns, **described)


def _format_of(store: sqlite3.Connection, path: Path) -> int:
    (version,) = store.execute("PRAGMA user_version").fetchone()
    if not 1 <= version <= FORMAT:
        raise InputError(f"{path} has format version {version}; this release of Inducta reads 1 to {FORMAT}.")
    return version


def _keep_copy(store: sqlite3.Connection, path: Path) -> None:
    """Copy the store, with what a crash left in its log, under a name that is not taken."""
    while path.exists():
        path = path.with_name(f"{path.name}-again")
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as copy:
        store.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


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
