"""What is particular to the files of one experiment program or modelling package."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from inducta.learning.trials.codes import anywhere, codes_of, joint, repeats
from inducta.learning.trials.findings import Findings
from inducta.learning.trials.labels import first_item, key_of_code
from inducta.strings import STRING
from inducta.tables import Table, fold
from inducta.tables.cells import Column, among, changed, distinct, emptied, passing, plain

_LOG_COLUMN = re.compile(
    r"trial_index|time_elapsed|trial_type|sender|(Zone|Response) Type|.*\.(keys|RESP|thisN)"
)


def logs_screens(names: Collection[str]) -> bool:
    """Whether a program wrote these columns, with rows for other screens among the trials."""
    return any(map(_LOG_COLUMN.fullmatch, names))


def is_own_export(table: Table) -> bool:
    """Whether Inducta wrote this table, so that a word such as "null" or "NA" in it is a label."""
    names = table.columns.keys()
    return "block_status" in names and ("run_status" in names or {"mapping", "correct_response"} <= names)


def from_hbayesdm(table: Table, chosen: Mapping[str, str], findings: Findings) -> Table:
    """The table with the roles that hBayesDM's layouts hold in other forms."""
    names = {fold(name): name for name in table.columns}
    if chosen.keys() & {"response", "outcome"} or "response" in names:
        return table

    def numbers(name: str) -> np.ndarray:
        return table.numbers(names[name], allow_missing=True)

    added: dict[str, np.ndarray] = {}
    if {"level1choice", "level2choice"} <= names.keys():
        second = numbers("level2choice")
        second[~np.isin(second, (1, 2, 3, 4))] = np.nan
        added = {
            "response": numbers("level1choice"),
            "state": (second + 1) // 2,
            "response_2": 2 - second % 2,
        }
        text = (
            "level2_choice 1 and 2 were taken as the responses in state 1, and 3 and 4 as those in state 2."
        )
    elif {"choice", "gain", "loss"} <= names.keys() and not names.keys() & {"outcome", "reward"}:
        added = {"outcome": numbers("gain") - np.abs(numbers("loss"))}
        text = "The outcome was taken as the gain less the loss."
    elif {"subjid", "type", "choice", "reward"} <= names.keys() and _holds(
        table, names, type=r"\d\d", choice="[01]"
    ):
        first, second = np.divmod(numbers("type"), 10)
        choice = numbers("choice")
        added = {"option_1": first, "option_2": second, "response": choice * first + (1 - choice) * second}
        text = "The digits of type were taken as the two options, and choice 1 as the first of them."
    elif {"cue", "keypressed", "outcome"} <= names.keys() and _holds(table, names, keypressed="[01]"):
        pressed = numbers("keypressed")
        added = {"response": np.select([pressed == 1, pressed == 0], ["go", "nogo"], "")}
        if "win" not in names:
            added["win"] = anywhere(codes_of(table.frame, names["cue"]), numbers("outcome") > 0).astype(int)
        text = "keyPressed was taken as go or nogo, and win as 1 for the cues that ever pay."
    if not added:
        return table
    findings.assumed("roles", text)
    cells = {
        name: pd.Series(values, table.frame.index).astype(STRING).fillna("") for name, values in added.items()
    }
    return replace(table, frame=table.frame.assign(**cells))


def _holds(table: Table, names: Mapping[str, str], **patterns: str) -> bool:
    return all(
        re.fullmatch(f"{pattern}||NA", plain(text))
        for name, pattern in patterns.items()
        for text in distinct(table.columns[names[name]])
    )


def other_screens(
    table: Table, cells: Mapping[str, Column], keys: str, wanted: np.ndarray, selected: Collection[str]
) -> np.ndarray:
    """Which rows of a program's log are instructions, fixation, feedback and the like.

    `keys` is the response's column, and `selected` are the columns by which the user has chosen rows.
    """
    scored = np.zeros(len(wanted), bool)
    for role in cells.keys() & {"correct", "outcome"} or {"correct_response"}:
        scored |= wanted & ~among(cells[role], "", "NULL", "undefined")
    if not scored.any():
        return among(cells["response"], "")
    if {"sender", "ended_on"} <= table.columns.keys():  # lab.js gives a timeout no score.
        scored = _like(table.columns["sender"], scored)
    elif keys.endswith((".keys", ".RESP")):  # Only the trials' own component fills this column.
        scored |= ~among(cells["response"], "", "NULL")
    elif "stimulus" in cells:  # Trials without feedback have the stimuli and keys of the others.
        answered = scored & ~among(cells["response"], "", "null", "n/a")
        scored |= _like(cells["stimulus"], scored) & _like(cells["response"], answered)
    if "trial" in cells:
        scored &= ~among(cells["trial"], "BEGIN TASK", "END TASK")
    for name in ("Response Type", "Zone Type"):
        if name in table.columns and name not in selected:
            scored &= _gorilla_answers(table, cells, name)
            break
    return ~scored


def _like(cells: Column, rows: np.ndarray) -> np.ndarray:
    """Which cells have a value that one of these rows has."""
    return among(cells, *distinct(cells.filter(rows)))


def _gorilla_answers(table: Table, cells: Mapping[str, Column], kinds: str) -> np.ndarray:
    """The rows of responses, and one for each trial that timed out without any."""
    answers = passing(table.columns[kinds], lambda kind: kind.lower().startswith("response"))
    if not answers.any():
        return ~answers
    late = passing(table.columns[kinds], lambda kind: fold(kind) == "timedout")
    if "Timed Out" in table.columns:
        late |= among(table.columns["Timed Out"], "1", "true", "TRUE")
    parts = [cells[role] for role in ("participant", "block", "trial", "stimulus") if role in cells]
    trial = joint(*(pd.factorize(part.to_pandas())[0] for part in parts))
    late &= ~anywhere(trial, answers)
    return answers | (late & ~repeats(trial, late))


def tidy_keys(table: Table, cells: dict[str, Column], keys: str, findings: Findings) -> None:
    """Undo the ways in which programs write a key, or its absence."""
    if "ended_on" in table.columns:  # lab.js
        cells["response"] = emptied(cells["response"], among(table.columns["ended_on"], "timeout"))
    inquisit = {"latency", "response"} <= table.columns.keys() and table.columns.keys() & {
        "blocknum",
        "trialcode",
    }
    for role in cells.keys() & {"response", "correct_response", "response_2"}:
        cells[role] = changed(cells[role], lambda text: plain(first_item(text)))
        if keys == "key_press":
            cells[role] = changed(cells[role], key_of_code)
            findings.assumed("responses", "Key codes were read as letters and digits (65 is a).")
        elif inquisit:
            cells[role] = changed(cells[role], lambda text: "None" if text == "0" else text)
