"""Writing tables that are safe to open in a spreadsheet."""

import gzip
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from inducta.errors import InputError
from inducta.files import PathLike, replacing

_ROWS_AT_ONCE = 250_000
# A spreadsheet runs text that starts like this, unless an apostrophe comes first. Text that already has
# apostrophes there gets one more, so that taking one off always restores it.
_FORMULA = r"'*\s*[-=+@]"
_NUMBER = r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a frame, without its index, as CSV; or as TSV or gzipped, if the name ends so.

    The file appears whole or not at all. Text that a spreadsheet would run as a formula is given a leading
    apostrophe, which `read_table` takes off.
    """
    name = Path(path).name.lower()
    ending = Path(name.removesuffix(".gz")).suffix
    if ending in (".xlsx", ".xls", ".ods", ".json", ".jsonl"):
        raise InputError(f"{path}: Tables are written as .csv or .tsv, with or without .gz.")
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder; give the name of a file.")
    separator = "\t" if ending == ".tsv" else ","
    header = pd.DataFrame([list(map(str, frame.columns))])
    with (
        replacing(path) as scratch,
        scratch.open("wb") as file,
        gzip.GzipFile("", "wb", 3, file, mtime=0) if name.endswith(".gz") else file as sink,
    ):
        for part in (header, frame):
            columns = [_column(column) for _, column in part.items()]
            table = pa.table(columns, names=list(map(str, range(len(columns)))))
            style = "needed" if any(map(_needs_quotes, columns)) else "none"
            options = arrow_csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=style)
            for start in range(0, len(table), _ROWS_AT_ONCE):
                arrow_csv.write_csv(table.slice(start, _ROWS_AT_ONCE), sink, options)


def unguard(frame: pd.DataFrame) -> pd.DataFrame:
    """Take off the apostrophes that `write_table` puts on."""
    guarded = f"^'({_FORMULA})"
    frame = frame.apply(lambda column: column.str.replace(guarded, r"\1", regex=True))
    return frame.set_axis(frame.columns.str.replace(guarded, r"\1", regex=True), axis=1)


def _column(column: pd.Series) -> pa.Array:
    """Numbers as they are, and anything else as guarded text, each different value held once."""
    if pd.api.types.is_numeric_dtype(column.dtype):
        return pa.array(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, column.cat.categories
    else:
        codes, values = pd.factorize(column)
    text = pd.Series(values.astype("str"))
    text = text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER), "'" + text)
    return pa.DictionaryArray.from_arrays(codes, pa.array(text.tolist(), pa.string()), mask=codes < 0)


def _needs_quotes(column: pa.Array) -> bool:
    # A semicolon is quoted too: a European spreadsheet would start a cell, perhaps a formula, after it.
    return pa.types.is_dictionary(column.type) and bool(
        pc.any(pc.match_substring_regex(column.dictionary, r'[",;\t\r\n]')).as_py()
    )
