"""From a file or a frame to its tables."""

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import cast

import pandas as pd

from inducta import progress
from inducta.errors import InputError, listing
from inducta.files import PathLike
from inducta.record import IN_MEMORY
from inducta.tables.cells import column_text
from inducta.tables.finding import Cells, framed, tidy
from inducta.tables.formats import read_parts
from inducta.tables.header import expected, fold
from inducta.tables.omissions import Kind, LeftOut, sentences
from inducta.tables.table import Table
from inducta.tables.text import checked_encoding
from inducta.tables.writing import unguard

_NAMED_PARTS = ("sheet", "variable")  # Each numbers its rows from 1, and may be about something else.


class EmptyTableError(InputError):
    """A file has no rows of data."""


def read_tables(
    source: PathLike | pd.DataFrame,
    expect: Iterable[str] = (),
    *,
    encoding: str | None = None,
    header: bool = True,
) -> list[Table]:
    """Read each table in a file: each sheet, JSON run, MATLAB struct, or stretch under another header.

    The parameters are those of `read_table`. Sheets and structs that have none of the expected columns
    are left out, if others have some.

    Returns
    -------
    list of Table
        At least one. If there are several, `Table.part` names each.

    Examples
    --------
    >>> [table] = read_tables(pd.DataFrame({"Name": ["Ann", "Bo"]}))
    >>> table.text("name").tolist()
    ['Ann', 'Bo']
    """
    encoding = checked_encoding(encoding) if encoding else None
    if isinstance(source, pd.DataFrame):
        columns = [(str(name).strip(), column_text(column)) for name, column in source.items()]
        return [Table(framed(columns, pd.RangeIndex(1, len(source) + 1)), IN_MEMORY)]
    names = {fold(name) for name in expect}
    try:
        with progress.bar(f"Reading {Path(source).name}"):
            parts, used = read_parts(Path(source), names, encoding, header)
            tables = [_table(cells, str(source), used) for cells in parts]
    except InputError as error:
        raise type(error)(f"{source}: {error}") from None
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"{source}: {getattr(error, 'strerror', None) or error}.") from None
    filled = [table for table in tables if not table.frame.empty]
    if not filled:
        raise EmptyTableError(f"{source}: {'There are no rows of data' if tables else 'The file is empty'}.")
    if len(filled) > 1 and filled[0].part_kind in _NAMED_PARTS:
        wide = [table for table in filled if table.frame.shape[1] > 1]
        known = [table for table in filled if _known(table, names) or not table.has_header]
        filled = known if any(_known(table, names) for table in known) else wide or filled
    return [_with_notes(table) for table in _named(_only(filled, tables))]


def read_table(
    source: PathLike | pd.DataFrame,
    expect: Iterable[str] = (),
    *,
    encoding: str | None = None,
    header: bool = True,
) -> Table:
    """Read delimited text, a spreadsheet, JSON, an E-Prime log, Parquet, Feather or a MATLAB struct.

    The format is told from the content, gzipped or not. Titles, empty rows, repeated headers and footers
    are left out. A file's several tables are joined by column name, if they have the same expected columns.

    Parameters
    ----------
    source
        A file, or a frame, whose rows are then numbered from 1.
    expect
        Column names that help to find the header row, the separator and the sheet.
    encoding
        That of a text file, such as "cp1250", if it is not UTF-8, UTF-16 or Windows-1252.
    header
        False says that the file has none, where the first row does not show it.

    Returns
    -------
    Table
        The cells as text, with what was left out.

    Examples
    --------
    >>> read_table(pd.DataFrame({"RT (s)": ["0,5", "1,25"]})).numbers("rt").tolist()
    [0.5, 1.25]
    """
    expect = list(expect)
    tables = read_tables(source, expect, encoding=encoding, header=header)
    return tables[0] if len(tables) == 1 else _with_notes(_joined(tables, {fold(name) for name in expect}))


def _table(cells: Cells, name: str, encoding: str) -> Table:
    frame, left_out = tidy(cells)
    frame = unguard(frame) if cells.guarded and not frame.empty else frame
    table = Table(frame, name, cells.separator, left_out=left_out, has_header=cells.has_header)
    return replace(table, encoding=encoding, part=cells.part, part_kind=cells.part_kind or "stretch")


def _known(table: Table, expect: set[str]) -> frozenset[str]:
    return frozenset(expected(table.frame.columns.tolist(), expect))


def _only(kept: list[Table], tables: list[Table]) -> list[Table]:
    """The kept tables, of which the first lists the others as left out."""
    left_out = list(kept[0].left_out)
    for table in tables:
        if table not in kept:
            left_out += [LeftOut(cast(Kind, table.part_kind), table.part)] if table.part else []
            left_out += [item for item in table.left_out if not (table.part_kind == "sheet" and item.row)]
    return [replace(kept[0], left_out=tuple(left_out)), *kept[1:]]


def _named(tables: list[Table]) -> list[Table]:
    """The tables, each with a `part` of its own, unless there is only one."""
    if len(tables) == 1:
        return [replace(tables[0], part="", part_kind="")]
    times = Counter(table.part for table in tables)
    return [
        table
        if times[table.part] == 1 and table.part
        else replace(table, part=f"{table.part} {place}".strip())
        for place, table in enumerate(tables, 1)
    ]


def _with_notes(table: Table) -> Table:
    notes = [*sentences(table.left_out), *table.assumptions]
    return replace(table, notes=notes) if notes else table


def alike(tables: list[Table], expect: set[str]) -> list[Table]:
    """The tables without those sheets that have at most half the expected columns of another."""
    if len(tables) == 1 or tables[0].part_kind not in _NAMED_PARTS:
        return tables
    counts = [len(_known(table, expect)) for table in tables]
    kept = [
        table
        for table, count in zip(tables, counts, strict=True)
        if 2 * count > max(counts) or not max(counts) or not table.has_header
    ]
    return [_with_notes(table) for table in _named(_only(kept, tables))]


def _joined(tables: list[Table], expect: set[str]) -> Table:
    first, *others = tables = alike(tables, expect)
    if not others:
        return first
    kind, parts = first.part_kind, listing([table.part for table in tables], 10)
    several = f"{first.name}: The {kind}{'es' if kind == 'stretch' else 's'} {parts} each hold a table"
    needed = [
        {name for name in table.frame if expected([name], expect)} or set(table.frame) for table in tables
    ]
    if kind != "run" and any(names != needed[0] for names in needed):
        odd = sorted(set.union(*needed) - set.intersection(*needed))
        raise InputError(f"{several}, and only some have {listing(odd)}. Save each in a file of its own.")
    frames, joined = [table.frame for table in tables], []
    if kind in _NAMED_PARTS:
        if pd.concat([frame.drop_duplicates() for frame in frames], join="inner").duplicated().any():
            raise InputError(
                f"{several}, with rows in common. Save the one that you mean in a file of its own."
            )
        added = 0
        for place, table in enumerate(tables):
            frames[place] = table.frame.set_axis(table.frame.index + added)
            joined.append((added, table.label))
            added = int(frames[place].index[-1])
    left_out = tuple(item for table in tables for item in table.left_out)
    frame = pd.concat(frames).fillna("")
    return replace(first, frame=frame, left_out=left_out, part="", part_kind="", joined=tuple(joined))
