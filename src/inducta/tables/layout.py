"""Finding the table among a file's cells: its header, and the rows that are not data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa

from inducta.errors import InputError
from inducta.tables.cells import Column, among, any_filled, for_pandas

HEAD_ROWS = 60
CONVINCING = 3  # With so many expected names in a row, the search for the header can stop.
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


@dataclass
class Cells:
    """A header and the columns of text under it, with each row's number.

    A text file has a `separator`, and is `guarded` if `write_table` may have put apostrophes in it.
    """

    header: Sequence[str]
    columns: Sequence[Column]
    rows: np.ndarray
    separator: str = ""
    guarded: bool = False


@lru_cache(4096)
def fold(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


@lru_cache(4096)
def bare(name: str) -> str:
    """A folded name without a unit in brackets, as in "RT (ms)"."""
    return fold(re.sub(r"[(\[][^()\[\]]*[)\]]\s*$", "", name))


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * max(columns, 10) > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows of {columns:,} columns are too many. A table can have {MAX_CELLS // 10:,} rows, "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells."
        )


def find_header(rows: Sequence[Sequence[str]], expect: set[str]) -> tuple[int, int]:
    """Which of the first rows is the header, and how many of the expected (folded) names it has.

    It is the first row with the most expected names. Among equals, it is the first whose cells are many,
    different and not numbers.
    """
    filled = [list(filter(None, map(str.strip, row))) for row in rows[:HEAD_ROWS]]
    widest = max(map(len, filled), default=0)

    def merit(cells: list[str]) -> tuple[bool, int, bool, bool]:
        names = {cell for cell in cells if re.search(r"[^\W\d_]", cell)}
        wide = 2 * len(cells) > widest
        known = len(expect & {*map(fold, names), *map(bare, names)})
        return ((wide and known > 0) or known > 1, known, wide and 2 * len(names) > len(cells), wide)

    merits = []
    for cells in filled:
        merits.append(merit(cells))
        if merits[-1][1] >= CONVINCING and all(merits[-1]):
            break
    best = max(range(len(merits)), key=merits.__getitem__, default=0)
    return best, merits[best][1] if merits else 0


def tidy(cells: Cells) -> tuple[pd.DataFrame, list[str]]:
    """The named columns without empty rows, repeated headers and footers, and notes on what was left out."""
    header = [name.strip().lstrip("\ufeff") for name in cells.header]
    body, rows = cells.columns, cells.rows
    header += [""] * (len(body) - len(header))
    empty = np.ones(len(rows), dtype=bool)
    repeated = np.full(len(rows), any(header))
    for name, column in zip(header, body, strict=True):
        if empty.any():
            empty &= among(column, "")
        if name and repeated.any():
            repeated &= among(column, name, f"\ufeff{name}")
    if not (kept := ~(empty | repeated)).all():
        mask = pa.array(kept)
        body, rows = [column.filter(mask) for column in body], rows[kept]
    footer = _footer(body, rows)
    notes = [f"Row {row} ({text[:40]!r}) is a footer and was left out." for row, text in footer]
    length = len(rows) - len(footer)

    seen: Counter[str] = Counter()
    columns = {}
    for place, (name, column) in enumerate(zip(header, body, strict=True), 1):
        if name or any_filled(column[:length]):
            name = name or f"column {place}"
            seen[name] += 1
            columns[name if seen[name] == 1 else f"{name} ({seen[name]})"] = for_pandas(column[:length])
    return pd.DataFrame(columns, index=rows[:length], copy=False), notes


def _footer(body: Sequence[Column], numbers: np.ndarray) -> list[tuple[int, str]]:
    """The closing rows that are a total or a remark, each with its first cell."""
    numbers = numbers[-_FOOTER_ROWS - 1 :]
    tail = (column[-_FOOTER_ROWS - 1 :].to_pylist() for column in body)
    rows = [list(filter(None, row)) for row in zip(*tail, strict=True)]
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
    others = labels[(labels != "") & ~labels.str.fullmatch(_SUMMARY.pattern, case=False)]
    return bool(match["total"]) or not others.is_unique or bool(others.str.contains(r"\d").all())
