"""What the experimenter's page shows. `Background` asks these questions in processes that only read."""

import json
import sqlite3
import tempfile
import time
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any
from unicodedata import combining, normalize

import numpy as np

from inducta.errors import InputError
from inducta.experiment.conventions import shows_points
from inducta.experiment.store import reading, stored_task
from inducta.learning.task import Task

MAX_LISTED = 250
CURVE_POINTS = 40
WINDOW = 11  # The span over which Braun et al. (2010, Figure 6) smooth.

Curve = list[tuple[int, float]]

_LISTED = f"""
SELECT runs.run, participant, "group", status, coalesce(number, 0) AS presses, practice, block, trial, ending,
       coalesce(received, started) AS active
FROM runs LEFT JOIN presses
    ON presses.run = runs.run AND number = (SELECT max(number) FROM presses WHERE run = runs.run)
WHERE instr(folded(participant), folded(?)) ORDER BY active DESC LIMIT {MAX_LISTED}
"""
_BLOCKS = "SELECT * FROM presses WHERE run = ? AND NOT practice ORDER BY number"


def _listed(store: sqlite3.Connection, find: str) -> list[sqlite3.Row]:
    """The latest active runs whose ID contains `find`, whatever the case and the accents."""

    def folded(text: str) -> str:
        return "".join(mark for mark in normalize("NFKD", text.casefold()) if not combining(mark))

    store.create_function("folded", 1, folded)
    return store.execute(_LISTED, (find,)).fetchall()


def curve(values: Iterable[float]) -> Curve:
    """A centred moving average over a block, as (trial, mean) at up to `CURVE_POINTS` trials."""
    sums = np.cumsum([0, *values])
    count = len(sums) - 1
    trials = np.linspace(1, count, min(count, CURVE_POINTS)).round().astype(int)
    reach = max(WINDOW, count // CURVE_POINTS) // 2
    first, last = np.maximum(trials - 1 - reach, 0), np.minimum(trials + reach, count)
    means = (sums[last] - sums[first]) / (last - first)
    return list(zip(trials.tolist(), means.round(3).tolist(), strict=True))


class Monitor:
    """Each public method answers one question. A run is worked on again only when it has new presses."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[int, tuple[float, list[dict[str, Any]]]] = {}
        self._observed: dict[int, tuple[int, list[Curve]]] = {}

    def overview(self, find: str) -> bytes:
        """The groups' sizes, and the latest active runs whose ID contains `find`."""
        with reading(self._folder) as store:
            groups = store.execute('SELECT "group", status, count(*) AS runs FROM runs GROUP BY 1, 2')
            task, listed = stored_task(store), sorted(_listed(store, find), key=lambda row: -row["run"])
            runs = [
                {**row, "idle": time.time() - row["active"], "blocks": self._blocks(store, task, row)}
                for row in listed
            ]
            return json.dumps({"groups": [dict(row) for row in groups], "runs": runs}).encode()

    def observer(self, find: str) -> bytes:
        """For each listed run and block, the ideal observer's chance of being right on the same evidence."""
        from inducta.experiment.exporting import trial_table
        from inducta.learning.prediction import predict
        from inducta.strings import STRING

        with reading(self._folder) as store:
            task = stored_task(store)
            if not task.has_mappings or task.outcomes:
                return json.dumps({"curves": {}, "note": "This task has no ideal observer."}).encode()
            begun = [row for row in _listed(store, find) if row["presses"] and not row["practice"]]
            listed = {row["run"]: row["presses"] for row in begun}
            stale = [run for run, presses in listed.items() if self._observed.get(run, (0,))[0] != presses]
            trials = trial_table(store, stale)
        if trials["response"].count():
            # Numbered, so that nothing depends on how an ID reads.
            trials["participant"] = trials["run"].astype(STRING)
            try:
                predicted = predict("hierarchical-bayes", trials, task=task, jobs=1)
            except InputError as error:
                return json.dumps(
                    {"curves": {}, "note": f"There is no ideal observer here. {error}"}
                ).encode()
            for run, rows in predicted.groupby("participant"):
                blocks = rows["p_correct"].fillna(0).groupby(rows["block"], sort=False)
                self._observed[int(str(run))] = (
                    listed[int(str(run))],
                    [curve(chances) for _, chances in blocks],
                )
        curves = {run: self._observed[run][1] for run in listed if run in self._observed}
        return json.dumps({"curves": curves, "note": ""}).encode()

    def download(self) -> bytes:
        """The file that `inducta experiment export` writes."""
        from inducta.experiment.exporting import export

        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch) / "trials.csv"
            export(self._folder, file)
            return file.read_bytes()

    def _blocks(self, store: sqlite3.Connection, task: Task, run: sqlite3.Row) -> list[dict[str, Any]]:
        active, blocks = self._known.get(run["run"], (0, []))
        if active != run["active"]:
            by_block = groupby(store.execute(_BLOCKS, (run["run"],)), key=lambda row: row["block"])
            blocks = [_block(task, list(trials)) for _, trials in by_block]
            self._known[run["run"]] = run["active"], blocks
        return blocks


def _block(task: Task, trials: list[sqlite3.Row]) -> dict[str, Any]:
    """A block's counts, and its curve: of right answers or, where none is right, of the scaled outcomes."""
    scored, last = any(trial["correct_response"] is not None for trial in trials), trials[-1]
    low, high, _ = task.outcomes or (0, 1, False)
    if scored:
        values = [trial["correct"] or 0 for trial in trials]
    else:
        values = [
            0 if trial["outcome"] is None else (trial["outcome"] - low) / (high - low) for trial in trials
        ]
    return {
        "mapping": last["mapping"] if task.has_mappings else f"block {last['block']}",
        "ending": last["ending"],
        "curve": curve(values),
        "right": sum(values) if scored else None,
        "points": sum(trial["points"] or 0 for trial in trials) if shows_points(task) else None,
        "missed": sum(
            trial["response"] is None or (trial["nonce_2"] is not None and trial["response_2"] is None)
            for trial in trials
        ),
    }
