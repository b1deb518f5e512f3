"""Writing a press into the store. A trial is one row, which a second stage completes."""

import json
import sqlite3
import time
from typing import Any

from inducta.experiment.looks import Looks
from inducta.experiment.messages import Press
from inducta.experiment.place import Place
from inducta.experiment.screen import Screen
from inducta.experiment.store import insert
from inducta.learning.task import Task

_STORED = (
    *("block", "mapping", "trial", "stimulus", "response", "correct_response", "correct"),
    *("outcome", "forgone", "state", "response_2", "ending"),
)
_THIS_PRESS = "run = :run AND number = :number AND :nonce = CASE :stage WHEN 1 THEN nonce ELSE nonce_2 END"


def record(store: sqlite3.Connection, task: Task, run: int, place: Place, looks: Looks, press: Press) -> None:
    """Move the run on by this press, and store the trial and the run's new place."""
    screen, practising = Screen(task, place, looks), place.practising
    response = screen.response_for(press.response)
    outcome, points = place.take(response)
    saved = place.save()

    details: dict[str, Any] = dict(outcome.columns)
    if task.environment.offers:
        details |= {f"option_{number}": label for number, label in enumerate(outcome.options, 1)}
    ending = "" if press.stage == 1 else "_2"
    if screen.stimulus_picture:
        details["stimulus_picture"] = screen.stimulus_picture
    if screen.option_pictures:
        details[f"response{ending}_picture"] = screen.option_pictures.get(response or "")
        details[f"pictures{ending}_offered"] = screen.options

    row: dict[str, Any] = {"run": run, "number": press.number, "practice": practising, "shown": press.shown}
    if press.stage == 2:
        first = store.execute("SELECT * FROM presses WHERE run = :run AND number = :number", row).fetchone()
        row, details = dict(first), json.loads(first["details"]) | details
    row |= {name: getattr(outcome, name) for name in _STORED} | {
        f"nonce{ending}": press.nonce,
        f"rt{ending}": None if press.response is None else press.rt,
        "device": row.get("device") or press.device,
        "points": points,
        "details": json.dumps(details),
        "feedback_shown": points is not None,
        "visible_cue": press.visible_cue and points is not None,
        "interrupted": press.interrupted or row.get("interrupted", False),
        "received": time.time(),
    }
    insert(store, "presses", **row)
    insert(store, "places", run=run, saved=saved)


def stored_press(store: sqlite3.Connection, run: int, press: Press) -> dict[str, Any] | None:
    """What came of this very press, if it counted."""
    query = f"SELECT response, state, response_2, points, forgone FROM presses WHERE {_THIS_PRESS}"
    row = store.execute(query, _naming(run, press)).fetchone()
    return row and dict(row)


def mark_unseen(store: sqlite3.Connection, run: int, press: Press) -> None:
    """Note that the feedback for this press never reached the participant. A first stage has none."""
    query = f"UPDATE presses SET feedback_shown = 0, visible_cue = 0 WHERE {_THIS_PRESS}"
    store.execute(f"{query} AND (:stage = 2 OR state IS NULL)", _naming(run, press))


def _naming(run: int, press: Press) -> dict[str, Any]:
    return {"run": run, "number": press.number, "stage": press.stage, "nonce": press.nonce}
