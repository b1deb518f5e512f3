"""The rules of a running experiment: who may join, whose run is whose, and which presses count.

Nothing here commits, and a method that refuses has changed nothing. Replies never hold the mapping, the
payoffs, the group or the seed.
"""

import hashlib
import json
import logging
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from inducta.experiment.looks import Looks, all_pictures, deal
from inducta.experiment.messages import About, Answers, Cue, Join, Press, Refusal, Reply, Visit
from inducta.experiment.place import Place
from inducta.experiment.presses import mark_unseen, record, stored_press
from inducta.experiment.screen import Screen, feedback
from inducta.experiment.setup import Setup
from inducta.experiment.store import insert, stored_pictures, task_mark, total_points
from inducta.learning.task import Task

MAX_RUNS = 20_000
MIN_KEY_LENGTH = 32
SEED_BYTES = 6  # A spreadsheet keeps all 15 digits.


def _hash(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


class Sessions:
    """Every participant's run. Whoever holds the key that a run was joined with owns it."""

    def __init__(self, store: sqlite3.Connection, task: Task, setup: Setup, seed: int | None) -> None:
        self._store, self._task, self._setup, self._seed = store, task, setup, seed
        self._pictures = stored_pictures(store)
        self._under_way: dict[int, tuple[Place, Looks]] = {}
        definition = (json.dumps(asdict(setup)),)
        with store:
            store.execute("INSERT OR IGNORE INTO setups (definition) VALUES (?)", definition)
        (setup_id,) = store.execute("SELECT setup FROM setups WHERE definition = ?", definition).fetchone()
        #: What the page sends back on joining, to say what it showed.
        self.edition = {"setup": setup_id, "task": task_mark(store)}

    def commit(self) -> None:
        self._store.commit()

    def roll_back(self) -> None:
        self._under_way.clear()
        self._store.rollback()

    def state(self, visit: Visit, key: str) -> Reply:
        """Where the participant is, and the pictures that they will need."""
        if not self._find(visit):
            return {"status": "new"}
        row = self._existing(visit)
        if visit.prolific_study and visit.prolific_study != (row["prolific_study"] or visit.prolific_study):
            raise Refusal(403, "You have taken part in this study before, and cannot do so again.", "repeat")
        self._owned(visit, key)
        return self._state(row) | {
            "cue": bool(row["cue"]),
            "prolific": row["prolific_study"] is not None,
            "pictures": all_pictures(json.loads(row["looks"])),
        }

    def check(self, given: Answers, key: str) -> Reply:
        """The places of the questions that were not answered rightly. Nothing is stored."""
        rights = [question.answers.index(question.right) for question in self._task.questions]
        return {"wrong": [i for i, right in enumerate(rights) if given.answers[i : i + 1] != [right]]}

    def join(self, join: Join, key: str) -> Reply:
        """Start a run in the smallest group, unless the participant has one."""
        if len(key) < MIN_KEY_LENGTH:
            raise Refusal(401, f"A run needs a key of at least {MIN_KEY_LENGTH} characters.")
        if not self._find(join):
            self._start(join, key)
        return self.state(join, key)

    def press(self, press: Press, key: str) -> Reply:
        """Store a press, and give its feedback. One that is resent gets that again, but is not stored.

        The reply lacks `counted` if the press does not count, as when another tab answered that trial.
        """
        row = self._owned(press, key)
        if row["status"] == "running":
            place, looks = self._place(row)
            if (press.number, press.stage) == (place.number, place.stage):
                with self._running_task(row["run"]):
                    record(self._store, self._task, row["run"], place, looks, press)
                if place.run.finished:
                    self._finish(row)
        trial = stored_press(self._store, row["run"], press)
        if trial and press.unseen:
            mark_unseen(self._store, row["run"], press)
        return self._state(self._existing(press)) | (
            feedback(self._task, trial, press.stage) if trial else {}
        )

    def choose_cue(self, choice: Cue, key: str) -> Reply:
        row = self._owned(choice, key)
        self._store.execute("UPDATE runs SET cue = ? WHERE run = ?", (choice.cue, row["run"]))
        return {"cue": choice.cue}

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
        if row["status"] == "complete":
            raise Refusal(409, "This run is complete, so there is nothing to go on with.")
        self._store.execute("UPDATE runs SET key_hash = ? WHERE run = ?", (_hash(key), row["run"]))
        self._change_status(row, "abandoned", "running")
        return {"key": key}

    def _start(self, join: Join, key: str) -> None:
        (run,) = self._store.execute("SELECT coalesce(max(run), 0) + 1 FROM runs").fetchone()
        if run > MAX_RUNS:
            raise Refusal(403, "This study is full.")
        setup = join.setup or self.edition["setup"]
        known = self._store.execute("SELECT 1 FROM setups WHERE setup = ?", (setup,)).fetchone()
        if not known or join.task not in (None, self.edition["task"]):
            raise Refusal(409, "The study has changed since this page was opened. Please reload it.")
        if self.check(join, key)["wrong"]:
            raise Refusal(403, "The questions on the instructions must be answered rightly first.")
        group, seed, now = min(self._task.groups, key=self._size_of), self._seed_of(run), time.time()
        with self._running_task(run):
            saved = Place(self._task, group, seed).save()
        insert(
            self._store,
            "runs",
            **join.model_dump(include={"participant", "prolific_study", "prolific_session", "cue"}),
            run=run,
            key_hash=_hash(key),
            group=group,
            seed=seed,
            status="running",
            setup=setup,
            started=now,
            consented=now - join.consented_ago,
            quiz_attempts=join.quiz_attempts if self._task.questions else None,
            looks=json.dumps(deal(self._task, self._pictures, group, seed)),
        )
        insert(self._store, "places", run=run, saved=saved)

    def _finish(self, row: sqlite3.Row) -> None:
        """The link stays with the run, so that a later study's link is never given for this work."""
        self._change_status(row, "running", "complete")
        link = self._setup.completion_url
        self._store.execute("UPDATE runs SET completion_url = ? WHERE run = ?", (link, row["run"]))

    @contextmanager
    def _running_task(self, run: int) -> Iterator[None]:
        """A fault in an environment stops only the run that met it."""
        try:
            yield
        except (Refusal, sqlite3.Error):
            raise
        except Exception:
            self._under_way.pop(run, None)
            logging.getLogger(__name__).exception("The task failed in run %d.", run)
            raise Refusal(409, "The study has a fault. Please tell the experimenter.") from None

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
                "taken",
            )
        return row

    def _size_of(self, group: str) -> int:
        query = """SELECT count(*) FROM runs WHERE "group" = ? AND status != 'abandoned'"""
        return self._store.execute(query, (group,)).fetchone()[0]

    def _seed_of(self, run: int) -> int:
        if self._seed is None:
            return secrets.randbits(8 * SEED_BYTES)
        return int(_hash(f"{self._seed} {run}")[: 2 * SEED_BYTES], 16)

    def _place(self, row: sqlite3.Row) -> tuple[Place, Looks]:
        if row["run"] not in self._under_way:
            stored = self._store.execute("SELECT saved FROM places WHERE run = ?", (row["run"],)).fetchone()
            if stored is None:
                raise Refusal(409, "This run cannot go on: its stored trials do not follow from its seed.")
            with self._running_task(row["run"]):
                place = Place(self._task, row["group"], row["seed"], stored["saved"])
            self._under_way[row["run"]] = place, json.loads(row["looks"])
        return self._under_way[row["run"]]

    def _change_status(self, row: sqlite3.Row, old: str, new: str) -> None:
        self._store.execute("UPDATE runs SET status = ? WHERE run = ? AND status = ?", (new, row["run"], old))
        self._under_way.pop(row["run"], None)

    def _state(self, row: sqlite3.Row) -> Reply:
        if row["status"] == "running":
            return {"status": "running", **Screen(self._task, *self._place(row)).reply()}
        if row["status"] == "abandoned":
            return {"status": "abandoned"}
        total, bonus = total_points(self._store, row["run"]), self._task.bonus
        return {
            "status": "complete",
            "completion_url": row["completion_url"] or self._setup.completion_url,
            "total": total,
            "bonus": bonus and bonus.for_points(total),
        }
