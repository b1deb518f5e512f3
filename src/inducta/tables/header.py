"""Finding the row of column names, or that there is none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from inducta.tables.numbers import MISSING
from inducta.tables.omissions import LeftOut

HEAD_ROWS = 60
CONVINCING = 3  # With so many expected names in a row, the search for the header can stop.
NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?")
Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    """A table's column names, how many of them were expected, and the titles above them.

    `start` counts the rows before the data. If the header is not `present`, the names are "1", "2", ...
    """

    names: list[str]
    start: int = 0
    known: int = 0
    present: bool = True
    titles: tuple[LeftOut, ...] = ()


@lru_cache(4096)
def fold(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


@lru_cache(4096)
def bare(name: str) -> str:
    """A folded name without a unit in brackets, as in "RT (ms)"."""
    return fold(re.sub(r"[(\[][^()\[\]]*[)\]]\s*$", "", name))


def expected(names: Sequence[str], expect: set[str]) -> set[str]:
    """Those of the expected (folded) names that are among these."""
    worded = [name for name in names if re.search(r"[^\W\d_]", name)]
    return expect & {*map(fold, worded), *map(bare, worded)}


def find_header(rows: Rows, expect: set[str], header: bool = True) -> Header:
    """The header among a table's first rows. If not `header`, the user has said that there is none."""
    filled = [list(filter(None, map(str.strip, row))) for row in rows[:HEAD_ROWS]]
    widest = max(map(len, filled), default=0)
    if not widest:
        return Header([], len(rows))
    place, known = _likeliest(filled, widest, expect)
    first = next(place for place, cells in enumerate(filled) if 2 * len(cells) > widest)
    named = known >= CONVINCING or (known > 0 and not _are_values(rows, place, expect))
    if header and (named or not all(_is_data(rows[row:HEAD_ROWS]) for row in {first, place})):
        return Header(list(rows[place]), place + 1, known, True, _titles(filled[:place]))
    # Only text alone on its line is a title here: a trial with many empty cells is as short.
    first = next((place for place in range(first) if len(filled[place]) > 1), first)
    positions = [str(place + 1) for place in range(max(map(len, rows[first:HEAD_ROWS])))]
    return Header(positions, first, 0, False, _titles(filled[:first]))


def _likeliest(filled: Rows, widest: int, expect: set[str]) -> tuple[int, int]:
    """The first row with the most expected names, and their number.

    Among equals, it is the first whose cells are many, different and not numbers.
    """
    merits = []
    for cells in filled:
        names = {cell for cell in cells if re.search(r"[^\W\d_]", cell)}
        wide = 2 * len(cells) > widest
        known = len(expect & {*map(fold, names), *map(bare, names)})
        merits.append(((wide and known > 0) or known > 1, known, wide and 2 * len(names) > len(cells), wide))
        if known >= CONVINCING and all(merits[-1]):
            break
    best = max(range(len(merits)), key=merits.__getitem__)
    return best, merits[best][1]


def _titles(filled: Rows) -> tuple[LeftOut, ...]:
    return tuple(LeftOut("title", " ".join(cells)[:40], row) for row, cells in enumerate(filled, 1) if cells)


def _are_values(rows: Rows, place: int, expect: set[str]) -> bool:
    """Whether a row's expected names are values that other rows have too, as "correct" can be."""
    others = [row for row in rows[:HEAD_ROWS] if row != rows[place]]
    return all(
        any(cell in row[column : column + 1] for row in others)
        for column, cell in enumerate(rows[place])
        if expected([cell], expect)
    )


def _is_data(rows: Rows) -> bool:
    """Whether the first row is like those under it: numbers over numbers, or else words that come again."""
    first = [cell.strip() for cell in rows[0]]
    counting = ([str(number) for number in range(start, start + len(first) - 1)] for start in (0, 1, 2))
    if len(first) > 3 and first[1:] in counting:  # Columns that are numbered, as pandas writes them.
        return False
    numbers = again = 0
    for place, cell in enumerate(first):
        under = {row[place].strip() for row in rows[1:] if len(row) > place and row != rows[0]}
        values = [text for text in under if text.lower() not in MISSING]
        if cell.lower() in MISSING or not values:
            continue
        if 2 * sum(bool(NUMBER.fullmatch(text)) for text in values) > len(values):
            if not NUMBER.fullmatch(cell):
                return False
            numbers += all(map(NUMBER.fullmatch, values))
        again += cell in under
    return numbers > 0 or 2 * again > len(first)
