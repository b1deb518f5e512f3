"""Tables whose columns play named roles, with `--column` and `--where` applied."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from inducta.errors import unknown
from inducta.files import PathLike
from inducta.tables.conditions import Where, conditions, meeting
from inducta.tables.header import fold
from inducta.tables.numbers import parse
from inducta.tables.reading import read_table
from inducta.tables.table import Table

Source: TypeAlias = PathLike | pd.DataFrame
Columns = Mapping[str, object] | None


def read_roles(
    source: Source, roles: Mapping[str, Sequence[str]], columns: Columns = None, where: Where = None
) -> Table:
    """A table in which each role that was found is a column of exactly that name, beside the file's own.

    Parameters
    ----------
    roles
        Each role, with the other names that its column often has.
    columns
        For a role: a column, several joined by "+", or a number that holds for every row.
    where
        Keeps the rows that have one of these values; or none of them, if the column's name ends in "!".
    """
    given = {role.strip().lower(): str(name) for role, name in (columns or {}).items()}
    for role in given.keys() - roles.keys():
        raise unknown("role", role, roles)
    table = read_table(
        source, [*given.values(), *roles, *(name for names in roles.values() for name in names)]
    )
    found = {role: _cells(table, name) for role, name in given.items()}
    taken = {cells.name for cells in found.values()}
    notes = [f"{table.name}: {note}" for note in table.notes]
    for role, others in roles.items():
        if role not in given and (name := table.find(role, *others)) and name not in taken:
            found[role] = table.frame[name]
            if fold(name) != fold(role):
                notes.append(f"The column {name!r} was taken as {role}.")
    kept = {name: cells for name, cells in table.frame.items() if name not in roles}
    named = replace(table, frame=pd.DataFrame({**kept, **found}, table.frame.index), notes=notes)
    wanted = meeting(table, conditions(where), named.columns if where else {})
    if not wanted.any():
        raise table.error(None, "No row meets the conditions." if where else "There are no rows of data.")
    return named if wanted.all() else replace(named, frame=named.frame[wanted])


def require(table: Table, *roles: str) -> None:
    """Refuse a table from `read_roles` that lacks one of these roles."""
    for role in roles:
        if role not in table.frame:
            present = ", ".join(table.frame.columns[:30])
            raise table.error(None, f"No column is {role!r}; there are {present}. Use --column {role}=NAME.")


def refuse(table: Table, faulty: np.ndarray | pd.Series, column: str, cause: str) -> None:
    """Refuse a table at its first faulty row, quoting that row's cell."""
    if faulty.any():
        cells = table.text(column)
        first = int(np.argmax(faulty))
        raise table.error(cells.index[first], " ".join(filter(None, (column, cells.iloc[first][:60], cause))))


def labels(cells: pd.Series) -> pd.Series:
    """Cells without the differences that people do not mean: letter case, and "1.0" for "1"."""
    return cells.str.casefold().str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)


def respelled(cells: pd.Series, notes: list[str]) -> pd.Series:
    """Names in their commonest letter case. Single letters keep theirs: SAMPA's I and i are two vowels."""
    usual: dict[str, str] = {}
    changes = {}
    for name in cells.value_counts().index:
        key = normalize("NFC", name)
        if (kept := usual.setdefault(key.casefold() if len(key) > 1 else key, name)) != name:
            changes[name] = kept
    if changes:
        old, new = next(iter(changes.items()))
        notes.append(f"Names that differ only in letter case, as {old!r} and {new!r} do, were taken as one.")
    return cells.map(changes).fillna(cells) if changes else cells


def _cells(table: Table, name: str) -> pd.Series:
    if table.find(name) and (parse(name, ".") is None or name in table.frame):
        return table.text(name)
    if (number := parse(name, ".")) is not None:
        return pd.Series(name if name.isdecimal() else f"{number:.17e}", table.frame.index, dtype="str")
    first, *rest = (table.text(part.strip()) for part in name.split("+"))
    return first.str.cat(rest, sep="/").rename(name)
