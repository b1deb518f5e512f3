"""Finding the tables among a file's cells, and the rows that are not data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from inducta.errors import InputError
from inducta.tables.cells import Column, among, any_filled, for_pandas
from inducta.tables.header import NUMBER, fold
from inducta.tables.omissions import LeftOut

MAX_CELLS = 300_000_000
MAX_COLUMNS = 20_000
_FOOTER_ROWS = 10
_SUMMARY = re.compile(
    r"((?P<total>(grand |sub)?totals?|sum|summe|gesamt)|mean|average|median|sd|count)( ?\(.*\))?:?",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"#|\W*(end\b|eof\b|\d[\d,.]* (rows|records)|page \d|(source|notes?|totals?|rows|records|count)\s*[:=]"
    r"|(exported|generated|printed|downloaded|created|total) )|[-=_*]{3,}$|\x1a",
    re.IGNORECASE,
)


class NotATableError(InputError):
    """A file is of a kind that holds no table, such as a picture."""


@dataclass(frozen=True)
class Cells:
    """A header and the columns of text under it, with each row's number.

    A text file has a `separator`, and is `guarded` if `write_table` may have put apostrophes in it. The
    other fields are those of a `Table`.
    """

    header: Sequence[str]
    columns: Sequence[Column]
    rows: np.ndarray
    separator: str = ""
    guarded: bool = False
    has_header: bool = True
    left_out: tuple[LeftOut, ...] = ()
    part: str = ""
    part_kind: str = ""


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * max(columns, 10) > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows of {columns:,} columns are too many. A table can have {MAX_CELLS // 10:,} rows, "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells."
        )


def too_long(row: int, cells: int, width: int, separator: str) -> InputError:
    return InputError(
        f"Row {row} has {cells} cells, but the header has {width}. "
        f"A cell that holds {separator!r}, as a decimal mark for example, needs quotation marks."
    )


def is_header(row: Sequence[str], first: Sequence[str]) -> bool:
    """Whether a row has mostly the names of the `first` header, and no numbers."""
    cells = list(filter(None, row))
    shared = set(map(fold, cells)) & set(map(fold, first))
    return len(shared) > max(1, len(cells) / 2) and not any(map(NUMBER.fullmatch, cells))


def stretches(cells: Cells) -> Iterator[Cells]:
    """The rows under each different header, where files were joined. A repeated header is left out."""
    header, start, left_out = _names(cells.header), 0, list(cells.left_out)
    repeats: list[int] = []
    for place, names in [*(_headers(header, cells.columns) if cells.has_header else ()), (None, [])]:
        if place is not None and names == header:
            repeats.append(place - start)
            left_out.append(LeftOut("header", " ".join(names)[:40], int(cells.rows[place])))
            continue
        columns, rows = [column[start:place] for column in cells.columns], cells.rows[start:place]
        if repeats:
            kept = np.delete(np.arange(len(rows)), repeats)
            columns, rows = [column.take(kept) for column in columns], rows[kept]
        width = max(len(header), 0 if start else len(cells.header))
        for count, column in enumerate(columns[width:] if cells.separator else (), width + 1):
            if any_filled(column):
                raise too_long(rows[among(column, "").argmin()], count, width, cells.separator)
        yield replace(cells, header=header, columns=columns, rows=rows, left_out=tuple(left_out))
        header, start, left_out, repeats = names, (place or 0) + 1, [], []


def _names(row: Iterable[str]) -> list[str]:
    """A header's cells, up to the last that has a name."""
    names = [name.strip().lstrip("\ufeff").strip('"') for name in row]
    while names and not names[-1]:
        names.pop()
    return names


def _headers(header: list[str], columns: Sequence[Column]) -> list[tuple[int, list[str]]]:
    """The places and names of the rows that are headers. Three columns are enough to find them by."""
    names = [name for name in header if name]
    if not names:
        return []
    spellings = (*names, *map(str.lower, names), *map(str.capitalize, names), f"\ufeff{names[0]}")
    probes = {header.index(names[0]), len(header) // 2, len(header) - 1}
    places = np.flatnonzero(np.any([among(columns[place], *spellings) for place in probes], axis=0))
    if not len(places):
        return []
    suspects = [column.take(places) for column in columns]
    named = np.sum([among(column, *spellings) for column in suspects], axis=0)
    filled = np.sum([~among(column, "") for column in suspects], axis=0)
    likely = 2 * named >= filled
    rows = map(_names, zip(*(column.filter(likely).to_pylist() for column in suspects), strict=True))
    found = zip(places[likely].tolist(), rows, strict=True)
    return [(place, row) for place, row in found if row == header or is_header(row, header)]


def tidy(cells: Cells) -> tuple[pd.DataFrame, tuple[LeftOut, ...]]:
    """The named columns without empty rows and footers, and all that was left out."""
    body, rows = cells.columns, cells.rows
    empty = np.ones(len(rows), dtype=bool)
    for column in body:
        if empty.any():
            empty &= among(column, "", " ")
    if empty.any():
        mask = pa.array(~empty)
        body, rows = [column.filter(mask) for column in body], rows[~empty]
    footer = [LeftOut("footer", text[:40], row) for row, text in _footer(body, rows)]
    length = len(rows) - len(footer)
    header = [*map(str.strip, cells.header), *[""] * (len(body) - len(cells.header))]
    named = [
        (name or f"column {place}", for_pandas(column[:length]))
        for place, (name, column) in enumerate(zip(header, body, strict=True), 1)
        if name or any_filled(column[:length])
    ]
    return framed(named, rows[:length]), (*cells.left_out, *footer)


def framed(columns: Iterable[tuple[str, object]], rows: np.ndarray | pd.Index) -> pd.DataFrame:
    """A frame in which the second column of one name is "name (2)"."""
    seen: Counter[str] = Counter()
    named = {}
    for name, column in columns:
        unique = name
        while unique in named:
            seen[name] += 1
            unique = f"{name} ({seen[name] + 1})"
        named[unique] = column
    return pd.DataFrame(named, index=rows, copy=False)


def _footer(body: Sequence[Column], numbers: np.ndarray) -> list[tuple[int, str]]:
    """The closing rows that are a total or a remark, each with its first cell."""
    numbers = numbers[-_FOOTER_ROWS - 1 :]
    tail = (column[-_FOOTER_ROWS - 1 :].to_pylist() for column in body)
    rows = [list(filter(str.strip, row)) for row in zip(*tail, strict=True)]
    widest = max(map(len, rows), default=0)
    found: list[tuple[int, str]] = []
    for place in range(len(rows) - 1, 0, -1):
        first = rows[place][0]
        sparse = len(rows[place]) == 1 or 2 * len(rows[place]) <= widest
        apart = numbers[place] - numbers[place - 1] > 1
        prose = len(rows[place]) == 1 < widest and " " in first and (apart or first.endswith("."))
        figures = len(rows[place]) < widest or not any(map(str.isalpha, rows[place][1:]))
        summary = figures and _is_summary(first, body[0])
        if not (summary or prose or (sparse and _REMARK.match(first))):
            break
        found.insert(0, (int(numbers[place]), first))
    return found


def _is_summary(word: str, column: Column) -> bool:
    """Whether a row with this label is a summary. Among names (good, poor), "average" is one more."""
    match = _SUMMARY.fullmatch(word)
    if not match or among(column, word).sum() > 1:
        return False
    labels = pd.Series(for_pandas(column))
    others = labels[(labels != "") & ~labels.str.fullmatch(f"(?:{_SUMMARY.pattern})", case=False)]
    return bool(match["total"]) or not others.is_unique or bool(others.str.contains(r"\d").all())
