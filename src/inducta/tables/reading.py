"""From a file or a frame to a `Table`."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from inducta import progress
from inducta.errors import InputError
from inducta.files import PathLike, decode
from inducta.tables.delimited import read_delimited
from inducta.tables.layout import Cells, fold, tidy
from inducta.tables.records import JSON_START, read_eprime_log, read_json
from inducta.tables.table import Table
from inducta.tables.workbook import cell_text, read_workbook
from inducta.tables.writing import unguard

MAX_BYTES = 1_500_000_000
MAX_EXPANSION = 200  # Real tables compress 3 to 50 times.


class EmptyTableError(InputError):
    """A file has no rows of data."""


def read_table(source: PathLike | pd.DataFrame, expect: Iterable[str] = ()) -> Table:
    """Read delimited text, a spreadsheet, JSON, JSON Lines or an E-Prime log, gzipped or not.

    The format is told from the content. Title rows, empty rows, repeated headers and footers are left out.

    Parameters
    ----------
    source
        A file, or a frame, whose rows are then numbered from 1.
    expect
        Column names that help to find the header row, the separator and the sheet.
    """
    if isinstance(source, pd.DataFrame):
        columns = {str(name).strip(): _text(column) for name, column in source.items()}
        return Table(pd.DataFrame(columns, pd.RangeIndex(1, len(source) + 1), copy=False), "The table")
    try:
        with progress.bar(f"Reading {Path(source).name}"):
            cells = _cells(Path(source), {fold(name) for name in expect})
            frame, notes = tidy(cells)
        if frame.empty:
            raise EmptyTableError("There are no rows of data.")
    except InputError as error:
        raise type(error)(f"{source}: {error}") from None
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"{source}: {getattr(error, 'strerror', None) or error}.") from None
    if cells.guarded:
        frame = unguard(frame)
    return Table(frame, str(source), cells.separator, notes)


def _text(column: pd.Series) -> pd.api.extensions.ExtensionArray:
    codes, values = pd.factorize(column.map(str, na_action="ignore") if _nested(column) else column)
    return pd.array([*map(cell_text, values.tolist()), ""], dtype="str").take(np.asarray(codes))


def _nested(column: pd.Series) -> bool:
    return column.dtype == object and any(isinstance(value, list | dict | np.ndarray) for value in column)


def _cells(path: Path, expect: set[str]) -> Cells:
    too_large = InputError(f"The file is larger than the limit of {MAX_BYTES / 1e9:g} GB.")
    if path.stat().st_size > MAX_BYTES:
        raise too_large
    if not (path.is_file() or path.is_fifo()):
        raise InputError("This is not a file.")
    data = path.read_bytes()
    limit = min(MAX_BYTES, max(MAX_EXPANSION * len(data), 50_000_000))
    if data.startswith(b"\x1f\x8b"):
        packed = gzip.GzipFile(fileobj=io.BytesIO(data))
        if packed.seek(limit + 1) > limit:
            raise InputError(f"The file unpacks to more than {limit / 1e6:,.0f} MB, the limit for its size.")
        data = gzip.decompress(data)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(data, expect, limit)
    text = decode(data)
    del data
    if not text or text.isspace():
        raise EmptyTableError("The file is empty.")
    if "\0" in text[:16]:
        raise InputError("This is not a text file or a spreadsheet. Save it as CSV, in UTF-8.")
    if JSON_START.match(text):
        return read_json(text)
    if re.match(r"\s*\*\*\* Header Start \*\*\*", text):
        return read_eprime_log(text)
    return read_delimited(text, expect)
