"""The trials of one file, still as text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from inducta.errors import unknown
from inducta.learning.trials.labels import each, first_item, key_of_code, plain
from inducta.learning.trials.roles import ROLES, assign, logs_screens
from inducta.tables import MISSING, Table, fold

_BLANK = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "undefined")
_SLOWEST_MEDIAN = 30  # Seconds. Times whose median is larger are in milliseconds.
_TIME_CODES = (-1, -9, -99, -999, -9999, 9999, 99999)


def trial_rows(
    table: Table,
    participant: str,
    columns: Mapping[str, str],
    where: Mapping[str, Sequence[str]],
    missing: Sequence[str],
) -> tuple[pd.DataFrame, list[str]]:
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
    cells = {role: table.frame[name] for role, name in roles.items()}
    if "participant" not in cells or not (cells["participant"] != "").any():
        cells["participant"] = pd.Series(participant, table.frame.index, dtype="str")
        notes.append("No column names the participant, so the file's name does.")
    elif len(ids := set(cells["participant"].unique().tolist()) - {""}) == 1:
        cells["participant"] = pd.Series(ids.pop(), table.frame.index, dtype="str")
    rows = pd.DataFrame(cells, copy=False)

    for name, values in where.items():
        rows = rows[_matching(table, rows, name, values)]
    rows = _without_other_screens(table, rows, notes)
    rows = _with_keys(table, rows, roles["response"], notes)
    if "rt" in rows:
        rows = _with_times(table, rows, roles["rt"], missing, notes)
    others = table.frame.drop(columns=[*ROLES, *roles.values(), "timed_out"], errors="ignore")
    others = others.loc[rows.index] if len(rows) < len(others) else others
    kept = {name: column for name, column in others.items() if (column.array != "").any()}
    source = {"source_file": table.name, "source_row": rows.index}
    kept = kept | source if table.separator else source | kept  # A frame may know where it came from.
    return pd.DataFrame(dict(rows.items()) | kept, rows.index, copy=False), notes


def _matching(table: Table, rows: pd.DataFrame, name: str, values: Sequence[str]) -> pd.Series:
    """Which rows have one of the values; or none of them, if the name ends in "!"."""
    wanted = name.removesuffix("!").strip()
    column = table.find(wanted)
    if column is None and wanted not in rows:
        raise table.error(None, f"--where: {unknown('column', wanted, table.frame.columns)}")
    cells = rows[wanted] if column is None else table.frame[column].loc[rows.index]
    keys = {plain(part.strip()).casefold() for value in values for part in (value, *value.split(","))}
    return each(cells, lambda text: plain(text).casefold() in keys, "bool") != name.endswith("!")


def _without_other_screens(table: Table, rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    other = rows["stimulus"].isin(_BLANK)
    if logs_screens(table):
        scored = rows["correct" if "correct" in rows else "correct_response"] != ""
        if "sender" in table.frame and "ended_on" in table.frame:  # lab.js gives a timeout no score.
            screen = table.frame["sender"].loc[rows.index]
            scored = screen.isin(screen[scored].unique())
        other |= ~scored if scored.any() else False
        if "trial" in rows:
            other |= rows["trial"].isin(["BEGIN TASK", "END TASK"])
    else:
        other &= rows["response"].str.lower().isin(MISSING) if other.any() else False
    if other.any():
        notes.append("Rows without a stimulus or a score are not trials and were left out.")
        rows = rows[~other]
    for role in ("participant", "block", "stimulus"):
        blank = rows[role].isin(_BLANK[: 1 if role == "participant" else None]) if role in rows else None
        if blank is not None and blank.any():
            raise table.error(blank.idxmax(), f"The {role} is missing. Use --where to keep only the trials.")
    return rows


def _with_keys(table: Table, rows: pd.DataFrame, column: str, notes: list[str]) -> pd.DataFrame:
    for role in {"response", "correct_response"} & set(rows):
        rows = rows.assign(**{role: each(rows[role], lambda text: plain(first_item(text)))})
        if column == "key_press":
            rows[role] = each(rows[role], key_of_code)
            notes.append("Key codes were read as letters and digits (65 is a).")
    if "ended_on" in table.frame:
        rows["response"] = rows["response"].mask(table.frame["ended_on"].loc[rows.index] == "timeout", "")
    return rows


def _with_times(
    table: Table, rows: pd.DataFrame, column: str, missing: Sequence[str], notes: list[str]
) -> pd.DataFrame:
    cells = rows["rt"]
    if cells.str.startswith("[").any():
        cells = each(cells, first_item)
    # The user's code for a miss is looked for among the times only if no response has it.
    codes = [text for text in missing if not (rows["response"].str.lower() == text).any()]
    coded = each(cells, lambda text: plain(text).lower() in codes, "bool") if codes else False
    cells = cells.mask(coded, "") if codes else cells
    table = replace(
        table, frame=table.frame.assign(**{column: cells.reindex(table.frame.index, fill_value="")})
    )
    times = table.numbers(column, allow_missing=True)[table.frame.index.get_indexer(rows.index)]

    timed_out = np.isin(times, _TIME_CODES) | np.asarray(coded)
    usual = times[(times > 0) & ~timed_out]
    unit = re.search(r"(?:^|[\W_])(?:(ms|msecs?|milliseconds)|s|secs?|seconds)\W*$", column, re.IGNORECASE)
    if unit[1] if unit else len(usual) and np.median(usual) > _SLOWEST_MEDIAN:
        times = times / 1000
        notes.append("Reaction times were taken to be in milliseconds.")
    else:
        timed_out |= np.isin(times, (99, 999))
    return rows.assign(rt=times, timed_out=timed_out)
