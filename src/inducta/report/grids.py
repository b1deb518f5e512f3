"""Tables as a page shows them: rounded, and cut between columns into pieces that fit the width of A4."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import pandas as pd

ROWS_SHOWN = 40
# Widths are in characters.
PAGE = 92  # of A4, and so of a desktop's column of text
PADDING = 2
LONGEST_WORD = 22  # A longer one is broken.
PROSE = 16  # Text wraps, but to no less than this.


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    numeric: bool

    @cached_property
    def longest_word(self) -> int:
        return max((len(word) for text in (self.heading, *self.cells) for word in text.split()), default=0)

    @property
    def breaks_words(self) -> bool:
        return self.longest_word > LONGEST_WORD

    @property
    def width(self) -> int:
        """The least that it can be read in."""
        longest_cell = max(map(len, self.cells), default=0)
        cells = longest_cell if self.numeric else min(longest_cell, PROSE)
        return max(cells, min(self.longest_word, LONGEST_WORD)) + PADDING


def width_of(columns: list[Column]) -> int:
    return sum(column.width for column in columns)


def pieces(table: pd.DataFrame) -> list[list[Column]]:
    """The first rows of a table, as lists of columns. Each piece repeats the columns that name the rows."""
    shown = table.head(ROWS_SHOWN)
    columns = [
        Column(str(name).replace("_", " "), [cell(value) for value in values], values.dtype.kind in "iuf")
        for name, values in shown.items()
    ]
    count = 1
    while (
        count < len(columns)
        and shown.iloc[:, :count].astype(str).duplicated().any()
        and width_of(columns[: count + 1]) < PAGE / 2
    ):
        count += 1
    keys = columns[:count]
    found = [list(keys)]
    for column in columns[count:]:
        if width_of([*found[-1], column]) > PAGE:
            found.append(list(keys))
        found[-1].append(column)
    return found


def cell(value: Any) -> str:
    """A value as a table shows it. Sentences use this too, so that they round alike.

    Examples
    --------
    >>> [cell(value) for value in (0.12345, 1234.56, 7, True, float("nan"))]
    ['0.123', '1234.6', '7', 'yes', '–']
    """
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if isinstance(value, Real) and not isinstance(value, Integral):
        number = float(value)
        return f"{number:.1f}".removesuffix(".0") if 100 <= abs(number) < 1e9 else f"{number:.3g}"
    return str(value)
