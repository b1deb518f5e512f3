"""Columns of text as Arrow arrays, on which a step costs a tenth of what it does in pandas.

That is what counts in a folder of a thousand small files.
"""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from inducta.strings import STRING

Column: TypeAlias = pa.Array | pa.ChunkedArray
TEXT = pa.large_string()


def texts(values: Iterable[str]) -> pa.Array:
    return pa.array(list(values), TEXT)


def repeated(text: str, count: int) -> pa.Array:
    return pa.repeat(pa.scalar(text, TEXT), count)


def for_pandas(cells: Column) -> pd.api.extensions.ExtensionArray:
    return STRING.__from_arrow__(cells)


def among(cells: Column, *values: str) -> np.ndarray:
    """Which cells are one of these values."""
    return pc.is_in(cells, options=_lookup(values)).to_numpy(zero_copy_only=False)


@lru_cache(256)
def _lookup(values: tuple[str, ...]) -> pc.SetLookupOptions:
    return pc.SetLookupOptions(texts(values))


def distinct(cells: Column) -> list[str]:
    return cells.unique().to_pylist()


def passing(cells: Column, test: Callable[[str], bool]) -> np.ndarray:
    """Which cells pass a test, which is run once on each different one."""
    return among(cells, *filter(test, distinct(cells)))


def changed(cells: Column, change: Callable[[str], str]) -> Column:
    """The cells after a function, which is run once on each different one."""
    before = distinct(cells)
    after = list(map(change, before))
    return cells if after == before else texts(after).take(pc.index_in(cells, texts(before)))


def emptied(cells: Column, where: np.ndarray) -> Column:
    return pc.if_else(where, pa.scalar("", TEXT), cells) if where.any() else cells


def any_filled(cells: Column) -> bool:
    return bool(len(cells) and (cells[0].as_py() or pc.max(pc.binary_length(cells)).as_py()))


def any_contains(cells: Column, text: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, text)).as_py())


def plain(text: str) -> str:
    """Text with its accents composed, or a whole number without the zeros that some programs put after it."""
    if text.isascii() and not text.endswith("0"):
        return text
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", unicodedata.normalize("NFC", text).replace("−", "-"))


def cell_text(value: object) -> str:
    """A value as it would be typed: whole numbers without a point, and dates in ISO form."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e16 else str(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    text = str(value)
    return text if text == " " else text.strip()  # One space is the space bar.


def column_text(column: pd.Series) -> pd.api.extensions.ExtensionArray:
    """A frame's column as it would be typed."""
    nested = column.dtype == object and any(isinstance(value, list | dict | np.ndarray) for value in column)
    codes, values = pd.factorize(column.map(str, na_action="ignore") if nested else column)
    return pd.array([*map(cell_text, values.tolist()), ""], dtype=STRING).take(np.asarray(codes))
