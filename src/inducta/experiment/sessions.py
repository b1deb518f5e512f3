"""The rules of a running experiment: who may join, whose run is whose, and which presses count.

A run's state is never stored: it is what `Run` reaches from the recorded seed and presses. Nothing here
commits, and a method that refuses has changed nothing. Replies never hold the mapping, group or seed.
"""

import hashlib
import json
import secrets
import sqlite3
import time
from dataclasses import asdict, dataclass
from typing import Any

from inducta.experiment.messages import About, Join, Press
from inducta.experiment.setup import Setup
from inducta.learning.procedure import Run
from inducta.learning.task import Task

MAX_RUNS = 20_000
MIN_KEY_LENGTH = 32
SEED_BYTES = 6  # A spreadsheet keeps all 15 digits.

_STORED = ("block", "mapping", "trial", "stimulus", "response", "correct_response", "correct", "ending")

Reply = dict[str, Any]


class Refusal(Exception):
    """A request that will not be carried out, with its HTTP status."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass
class _Progress:
    run: Run
    number: int = 1  # of the trial that awaits an answer, counted across blocks


def _hash(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


class Sessions:
    """Every participant's run. Whoever holds the key that a run was joined with owns it."""

    def __init__(self, store: sqlite3.Connection, task: Task, setup: Setup, seed: int | None) -> None:
        self._store, self._task, self._setup, self._seed = store, task, setup, seed
        self._replayed: dict[int, _Progress] = {}
        definition = (json.dumps(asdict(setup)),)
        with store:
            store.execute("INSERT OR IGNORE INTO setups (definition) VALUES (?)", definition)
        (self._setup_id,) = store.execute(
            "SELECT setup FROM setups WHERE definition = ?", definition
        ).fetchone()

    def commit(self) -> None:
        self._store.commit()

    def roll_back(self) -> None:
        self._replayed.clear()
        self._store.rollback()

    def state(self, about: About, key: str) -> Reply:
        """Where the participant is."""
        return self._state(self._owned(about, key)) if self._find(about) else {"status": "new"}

    def join(self, join: Join, key: str) -> Reply:
        """Start a run in the smallest group, unless the participant has one."""
        if len(key) < MIN_KEY_LENGTH:
            raise Refusal(401, f"A run needs a key of at least {MIN_KEY_LENGTH} characters.")
        if not self._find(join):
            (run,) = self._store.execute("SELECT coalesce(max(run), 0) + 1 FROM runs").fetchone()
            if run > MAX_RUNS:
                raise Refusal(403, "This study is full.")
            self._insert(
                "runs",
                **join.model_dump(),
                run=run,
                key_hash=_hash(key),
                group=min(self._task.groups, key=self._size_of),
                seed=self._seed_of(run),
                status="running",
                setup=self._setup_id,
                started=time.time(),
            )
        return self.state(join, key)

    def press(self, press: Press, key: str) -> Reply:
        """Store and score a press. One that is resent is scored again but not stored.

        The reply lacks `correct` if the press does not count, as when another tab answered that trial.
        """
        row = self._owned(press, key)
        if press.response not in self._task.responses:
            raise Refusal(422, "That is not one of the task's responses.")
        if row["status"] == "running" and press.number == self._progress(row).number:
            self._record(row, press)
        stored = self._store.execute(
            "SELECT correct FROM presses WHERE run = ? AND number = ? AND nonce = ?",
            (row["run"], press.number, press.nonce),
        ).fetchone()
        return self._state(self._existing(press)) | ({"correct": bool(stored["correct"])} if stored else {})

    def leave(self, about: About, key: str) -> Reply:
        """The participant stops early."""
        self._owned(about, key)
        return self.abandon(about)

    def abandon(self, about: About) -> Reply:
        """For the experimenter: end a run, which frees its place in its group."""
        self._change_status(self._existing(about), "running", "abandoned")
        return self._state(self._existing(about))

    def readmit(self, about: About) -> Reply:
        """For the experimenter: reopen a run under a new key. The old key stops working."""
        row, key = self._existing(about), secrets.token_hex(MIN_KEY_LENGTH // 2)
        self._store.execute("UPDATE runs SET key_hash = ? WHERE run = ?", (_hash(key), row["run"]))
        self._change_status(row, "abandoned", "running")
        return {"key": key}

    def _find(self, about: About) -> sqlite3.Row | None:
        return self._store.execute(
            "SELECT * FROM runs WHERE participant = ?", (about.participant,)
        ).fetchone()

    def _existing(self, about: About) -> sqlite3.Row:
        row = self._find(about)
        if row is None:
            raise Refusal(404, "No run has this participant ID.")
        return row

    def _owned(self, about: About, key: str) -> sqlite3.Row:
        row = self._existing(about)
        if not secrets.compare_digest(row["key_hash"], _hash(key)):
            raise Refusal(
                403,
                "This participant ID is in use in another browser. If it is yours, go back to that "
                "browser, or ask the experimenter for a link to continue here.",
            )
        return row

    def _size_of(self, group: str) -> int:
        query = """SELECT count(*) FROM runs WHERE "group" = ? AND status != 'abandoned'"""
        return self._store.execute(query, (group,)).fetchone()[0]

    def _seed_of(self, run: int) -> int:
        if self._seed is None:
            return secrets.randbits(8 * SEED_BYTES)
        return int(_hash(f"{self._seed} {run}")[: 2 * SEED_BYTES], 16)

    def _progress(self, row: sqlite3.Row) -> _Progress:
        if row["run"] not in self._replayed:
            progress = _Progress(Run(self._task, row["group"], row["seed"]))
            for stimulus, response, right in self._store.execute(
                "SELECT stimulus, response, correct_response FROM presses WHERE run = ? ORDER BY number",
                (row["run"],),
            ).fetchall():
                outcome = progress.run.answer(response)
                if not outcome or (outcome.stimulus, outcome.correct_response) != (stimulus, right):
                    raise Refusal(
                        409, "This run cannot go on: its stored trials do not follow from its seed."
                    )
                progress.number += 1
            self._replayed[row["run"]] = progress
        return self._replayed[row["run"]]

    def _record(self, row: sqlite3.Row, press: Press) -> None:
        progress = self._progress(row)
        outcome = progress.run.answer(press.response)
        progress.number += 1
        values = press.model_dump(exclude={"participant"}) | {
            name: getattr(outcome, name) for name in _STORED
        }
        self._insert("presses", **values, run=row["run"], received=time.time())
        if progress.run.finished:
            self._change_status(row, "running", "complete")

    def _insert(self, table: str, **values: object) -> None:
        columns, marks = ", ".join(f'"{name}"' for name in values), ", ".join("?" * len(values))
        self._store.execute(f"INSERT INTO {table} ({columns}) VALUES ({marks})", tuple(values.values()))

    def _change_status(self, row: sqlite3.Row, old: str, new: str) -> None:
        self._store.execute("UPDATE runs SET status = ? WHERE run = ? AND status = ?", (new, row["run"], old))
        self._replayed.pop(row["run"], None)

    def _state(self, row: sqlite3.Row) -> Reply:
        if row["status"] == "complete":
            return {"status": "complete", "completion_url": self._setup.completion_url}
        if row["status"] == "abandoned":
            return {"status": "abandoned"}
        progress = self._progress(row)
        return {
            "status": "running",
            "number": progress.number,
            "block": progress.run.block,
            "blocks": len(progress.run.blocks),
            "trial": progress.run.trial,
            "stimulus": progress.run.stimulus,
        }
