"""Tables whose columns play named roles, with the user's `columns` and `where` applied."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd

from inducta.errors import InputError, unknown
from inducta.files import PathLike
from inducta.options import column_option
from inducta.strings import STRING
from inducta.tables.header import fold
from inducta.tables.numbers import parse
from inducta.tables.reading import read_table
from inducta.tables.selecting import Where, check_occurred, conditions, meeting
from inducta.tables.table import Table

Source: TypeAlias = PathLike | pd.DataFrame
Columns = Mapping[str, object] | None


class Roles:
    """The roles that a table's columns may play, and the columns that the user has given some of them.

    Parameters
    ----------
    names
        Each role, with the other names that its column often has.
    columns
        For a role: a column, several joined by "+", or a number that holds for every row.
    rivals
        Roles that say the same thing in other ways. If the user gives one, the others are not looked for.
    """

    def __init__(
        self, names: Mapping[str, Sequence[str]], columns: Columns = None, rivals: Sequence[str] = ()
    ):
        self.names = names
        self.given = {role.strip().lower(): str(name) for role, name in (columns or {}).items()}
        for role in self.given.keys() - names.keys():
            raise unknown("role", role, names)
        if len(chosen := [role for role in rivals if role in self.given]) > 1:
            raise InputError(f"Give a column for only one of {' and '.join(chosen)}.")
        self._sought = [role for role in names if role not in self.given and not (chosen and role in rivals)]
        self.expect = [*self.given.values(), *names, *(name for others in names.values() for name in others)]

    def fits(self, table: Table) -> bool:
        """Whether a table has columns for two roles besides the participant, and so is of this kind."""
        sought = [(role, *self.names[role]) for role in self._sought if role != "participant"]
        given = [(name,) for role, name in self.given.items() if role != "participant"]
        return sum(bool(table.find(*names)) for names in (*sought, *given)) > 1

    def assign(self, table: Table, file: str, notes: list[str]) -> tuple[Table, dict[str, str]]:
        """The table with each role that was found as a column of exactly that name, and where each is from.

        Among the given columns, "file" stands for `file`, unless the table has such a column.
        """
        found = {role: _cells(table, name, file) for role, name in self.given.items()}
        played = dict(self.given)
        taken = {cells.name for cells in found.values()}
        for role in self._sought:
            if (name := table.find(role, *self.names[role])) and name not in taken:
                found[role], played[role] = table.frame[name], name
                if fold(name) != fold(role):
                    notes.append(f"The column {name!r} was taken as {role}.")
        others = {name: cells for name, cells in table.frame.items() if name not in self.names}
        return replace(table, frame=pd.DataFrame({**others, **found}, table.frame.index)), played

    @staticmethod
    def kept(
        table: Table, named: Table, where: Mapping[str, Sequence[str]], seen: dict[str, set[str]]
    ) -> Table:
        """The rows of `named`, which `assign` made from `table`, that meet the conditions."""
        return (
            replace(named, frame=named.frame[meeting(table, where, named.columns, seen)]) if where else named
        )


def read_roles(
    source: Source,
    roles: Mapping[str, Sequence[str]],
    columns: Columns = None,
    where: Where = None,
    *,
    rivals: Sequence[str] = (),
    encoding: str | None = None,
) -> Table:
    """A table in which each role that was found is a column of exactly that name, beside the file's own.

    `where` keeps the rows that have one of these values; or none of them, if the column's name ends in "!".
    The other parameters are those of `Roles` and `read_table`.
    """
    known, wanted = Roles(roles, columns, rivals), conditions(where)
    table = read_table(source, known.expect, encoding=encoding)
    notes = [f"{table.name}: {note}" for note in table.notes]
    seen: dict[str, set[str]] = {}
    named = known.kept(table, known.assign(table, table.name, notes)[0], wanted, seen)
    check_occurred(wanted, seen)
    if named.frame.empty:
        raise table.error(None, "No row meets the conditions." if where else "There are no rows of data.")
    if dropped := len(table.frame) - len(named.frame):
        notes.append(
            f"{dropped:,} of {len(table.frame):,} rows do not meet the conditions and were left out."
        )
    return replace(named, notes=notes)


def require(table: Table, *roles: str) -> None:
    """Refuse a table from `read_roles` that lacks one of these roles."""
    for role in roles:
        if role not in table.frame and not table.has_header:
            raise table.error(None, f"{table.positions()} Use {column_option(role, 'POSITION')}.")
        if role not in table.frame:
            present = ", ".join(table.frame.columns[:30])
            raise table.error(None, f"No column is {role!r}; there are {present}. Use {column_option(role)}.")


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


def _cells(table: Table, name: str, file: str) -> pd.Series:
    if table.find(name) and (parse(name, ".") is None or name in table.frame):
        return table.text(name)
    if (number := parse(name, ".")) is not None:
        return pd.Series(name if name.isdecimal() else f"{number:.17e}", table.frame.index, dtype=STRING)
    first, *rest = (
        pd.Series(file, table.frame.index, dtype=STRING)
        if part == "file" and not table.find(part)
        else table.text(part)
        for part in map(str.strip, name.split("+"))
    )
    return (first.str.cat(rest, sep="/") if rest else first).rename(name)
