"""The trials of one file, still as text."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from inducta.learning.trials.labels import first_item, key_of_code
from inducta.learning.trials.roles import ROLES, assign, logs_screens
from inducta.tables import MISSING, Table, fold
from inducta.tables.cells import (
    Column,
    among,
    any_contains,
    any_filled,
    changed,
    distinct,
    emptied,
    passing,
    plain,
    repeated,
)
from inducta.tables.conditions import meeting

_BLANK = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "undefined")
_SLOWEST_MEDIAN = 30  # Seconds. Times whose median is larger are in milliseconds.
_TIME_CODES = (-1, -9, -99, -999, -9999, 9999, 99999)


def trial_rows(
    table: Table,
    participant: str,
    columns: Mapping[str, str],
    where: Mapping[str, Sequence[str]],
    missing: Sequence[str],
) -> tuple[pa.Table, list[str]]:
    """The rows that are trials, under their roles' names, and notes on what was assumed.

    `rt` is in seconds, and `timed_out` marks a time that is a code for no response.
    """
    roles = assign(table, columns)
    notes = [f"{table.name}: {note}" for note in table.notes]
    notes += [
        f"The column {name!r} was taken as {role}."
        for role, name in roles.items()
        if role not in columns and fold(name) != fold(role)
    ]
    cells = {role: table.columns[name] for role, name in roles.items()}
    ids = set(distinct(cells["participant"])) - {""} if "participant" in cells else set()
    if not ids:
        notes.append("No column names the participant, so the file's name does.")
    if len(ids) <= 1:
        cells["participant"] = repeated(ids.pop() if ids else participant, len(table.frame))

    wanted = meeting(table, where, cells)
    wanted &= ~_other_screens(table, cells, wanted, notes)
    taken = {*ROLES, *roles.values(), "timed_out"}
    others = {name: column for name, column in table.columns.items() if name not in taken}
    rows = table.frame.index.to_numpy()[wanted]
    if not wanted.all():
        mask = pa.array(wanted)
        cells, others = (
            {name: column.filter(mask) for name, column in part.items()} for part in (cells, others)
        )
    for role in ("participant", "block", "stimulus"):
        if (
            role in cells
            and (blank := among(cells[role], *_BLANK[: 1 if role == "participant" else None])).any()
        ):
            raise table.error(rows[blank][0], f"The {role} is missing. Use --where to keep only the trials.")

    _tidy_keys(cells, roles["response"], notes)
    if "ended_on" in others:
        cells["response"] = emptied(cells["response"], among(others["ended_on"], "timeout"))
    if "rt" in cells:
        cells |= _times(table, cells, rows, roles["rt"], missing, notes)
    others = {name: column for name, column in others.items() if any_filled(column)}
    return pa.table(cells | others | _source(table, others, rows)), notes


def _source(table: Table, others: Mapping[str, Column], rows: np.ndarray) -> dict[str, Column]:
    """Each row's file and number. A frame or a workbook may know where it came from."""
    if not table.separator and {"source_file", "source_row"} <= others.keys():
        numbers = pd.to_numeric(others["source_row"].to_pandas(), errors="coerce")
        return {"source_file": others["source_file"].dictionary_encode(), "source_row": pa.array(numbers)}
    files = pa.DictionaryArray.from_arrays(np.zeros(len(rows), np.int32), repeated(table.name, 1))
    return {"source_file": files, "source_row": pa.array(rows)}


def _other_screens(
    table: Table, cells: Mapping[str, Column], wanted: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Which of the wanted rows are not trials."""
    other = among(cells["stimulus"], *_BLANK)
    if logs_screens(table):
        scored = wanted & ~among(cells["correct" if "correct" in cells else "correct_response"], "")
        if {"sender", "ended_on"} <= table.columns.keys():  # lab.js gives a timeout no score.
            screens = table.columns["sender"]
            scored = among(screens, *distinct(screens.filter(scored)))
        if scored.any():
            other |= ~scored
        if "trial" in cells:
            other |= among(cells["trial"], "BEGIN TASK", "END TASK")
    elif other.any():
        other &= passing(cells["response"], lambda text: text.lower() in MISSING)
    if (other & wanted).any():
        notes.append("Rows without a stimulus or a score are not trials and were left out.")
    return other


def _tidy_keys(cells: dict[str, Column], column: str, notes: list[str]) -> None:
    for role in cells.keys() & {"response", "correct_response"}:
        cells[role] = changed(cells[role], lambda text: plain(first_item(text)))
        if column == "key_press":
            cells[role] = changed(cells[role], key_of_code)
            notes.append("Key codes were read as letters and digits (65 is a).")


def _times(
    table: Table,
    cells: Mapping[str, Column],
    rows: np.ndarray,
    column: str,
    missing: Sequence[str],
    notes: list[str],
) -> dict[str, Column]:
    written = changed(cells["rt"], first_item) if any_contains(cells["rt"], "[") else cells["rt"]
    # The user's code for a miss is looked for among the times only if no response has it.
    codes = set(missing) - set(map(str.lower, distinct(cells["response"]))) if missing else set()
    coded = (
        passing(written, lambda text: plain(text).lower() in codes) if codes else np.zeros(len(rows), bool)
    )
    times = table.numbers_in(emptied(written, coded), rows, column)

    timed_out = np.isin(times, _TIME_CODES) | coded
    usual = times[(times > 0) & ~timed_out]
    unit = re.search(r"(?:^|[\W_])(?:(ms|msecs?|milliseconds)|s|secs?|seconds)\W*$", column, re.IGNORECASE)
    if unit[1] if unit else len(usual) and np.median(usual) > _SLOWEST_MEDIAN:
        times = times / 1000
        notes.append("Reaction times were taken to be in milliseconds.")
    else:
        timed_out |= (times == 99) | (times == 999)
    return {"rt": pa.array(times), "timed_out": pa.array(timed_out)}
