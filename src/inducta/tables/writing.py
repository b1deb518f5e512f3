"""Writing tables that are safe to open in a spreadsheet."""

import gzip
import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from inducta import progress
from inducta.errors import InputError
from inducta.files import PathLike, replacing
from inducta.record import KEY_COLUMN
from inducta.strings import STRING
from inducta.tables.cells import TEXT, Column, texts

_CELLS_AT_ONCE = 500_000
_ROWS_FOR_A_VALUE = 30  # With so many, it pays to spell each possible value once.
# A spreadsheet runs text that starts like this, unless an apostrophe comes first. Text that already has
# apostrophes there gets one more, so that taking one off always restores it.
_FORMULA = r"'*\s*[-=+@]"
_NEEDS_GUARD = re.compile(rf"(?![-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\Z){_FORMULA}", re.ASCII)
# A spreadsheet may also start a cell, perhaps a formula, after a mark that is not the file's separator.
_NEEDS_QUOTES = {",": re.compile(r'[",;\t\r\n]'), "\t": re.compile(r'["\t\r\n]|[,;]\s*[-=+@]')}


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a frame, without its index, as CSV; or as TSV or gzipped, if the name ends so.

    The file appears whole or not at all. It replaces only an unchanged file that was written in the same way.
    Text that a spreadsheet would run as a formula is given a leading apostrophe, which `read_table` takes
    off.
    """
    separator = separator_for(path)
    frame = frame.loc[:, [not str(label).startswith(KEY_COLUMN) for label in frame.columns]]
    columns = _merged([_column(column, separator) for _, column in frame.items()], separator)
    step = _CELLS_AT_ONCE // max(len(columns), 1) + 1
    with (
        replacing(path) as scratch,
        scratch.open("wb") as file,
        gzip.GzipFile("", "wb", 3, file, mtime=0) if scratch.suffix.lower() == ".gz" else file as sink,
        progress.bar(f"Writing {Path(path).name}", len(frame)) as advance,
    ):
        sink.write((separator.join(_cell(str(name), separator) for name in frame.columns) + "\n").encode())
        for start in range(0, len(frame) if columns else 0, step):
            sink.write(_lines([column[start : start + step] for column in columns], separator))
            sink.write(b"\n")
            advance(min(step, len(frame) - start))


def separator_for(path: PathLike) -> str:
    """The separator that a file's ending asks for."""
    ending = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if ending in (".xlsx", ".xls", ".ods", ".json", ".jsonl", ".parquet", ".feather", ".mat"):
        raise InputError(f"{path}: Tables are written as .csv or .tsv, with or without .gz.")
    return "\t" if ending == ".tsv" else ","


def unguard(frame: pd.DataFrame) -> pd.DataFrame:
    """Take off the apostrophes that `write_table` puts on."""
    guarded = f"^'({_FORMULA})"
    frame = frame.apply(lambda column: column.str.replace(guarded, r"\1", regex=True))
    return frame.set_axis(frame.columns.str.replace(guarded, r"\1", regex=True), axis=1)


def _column(column: pd.Series, separator: str) -> Column:
    """Counts and text as codes for their spellings, made safe; other numbers as they are."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i" and len(column):
        numbers = column.to_numpy()
        if numbers.min() >= 0 and (top := int(numbers.max())) < len(numbers) // _ROWS_FOR_A_VALUE:
            return pa.DictionaryArray.from_arrays(
                numbers, pa.array(np.arange(top + 1)).cast(TEXT), safe=False
            )
    if pd.api.types.is_numeric_dtype(column.dtype):
        return pa.array(column.array, from_pandas=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, column.cat.categories.array
    else:
        codes, values = column.array.factorize()
    cells = texts(_cell(text, separator) for text in pd.Series(values).astype(STRING))
    return pa.DictionaryArray.from_arrays(codes, cells, mask=codes < 0)


def _merged(columns: list[Column], separator: str) -> list[Column]:
    """Neighbours with few values between them as one column, which leaves fewer cells to copy."""
    merged = columns[:1]
    for right in columns[1:]:
        left = merged[-1]
        coded = all(pa.types.is_dictionary(side.type) and not side.null_count for side in (left, right))
        if coded and 0 < len(left.dictionary) * len(right.dictionary) < min(
            len(left) // _ROWS_FOR_A_VALUE, 50_000
        ):
            pairs = product(left.dictionary.to_pylist(), right.dictionary.to_pylist())
            codes = left.indices.to_numpy().astype(np.uint16) * np.uint16(len(right.dictionary))
            codes += right.indices.to_numpy().astype(np.uint16)
            merged[-1] = pa.DictionaryArray.from_arrays(codes, texts(map(separator.join, pairs)), safe=False)
        else:
            merged.append(right)
    return merged


def _cell(text: str, separator: str) -> str:
    text = f"'{text}" if _NEEDS_GUARD.match(text) else text
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES[separator].search(text) else text


def _lines(columns: list[Column], separator: str) -> pa.Buffer:
    """The rows, joined. Arrow's own CSV writer is slower, and can only quote every text cell or none."""
    between, newline = texts([separator, "\n"])
    cells = [column.cast(TEXT) for column in columns]
    rows = pa.chunked_array([pc.binary_join_element_wise(*cells, between, null_handling="replace")])
    whole = pa.LargeListArray.from_arrays([0, len(rows)], rows.combine_chunks())
    return pc.binary_join(whole, newline)[0].as_buffer()
