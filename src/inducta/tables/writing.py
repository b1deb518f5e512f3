"""Writing tables that are safe to open in a spreadsheet."""

import gzip
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from inducta import progress
from inducta.errors import InputError
from inducta.files import PathLike, replacing
from inducta.record import KEY_COLUMN
from inducta.strings import STRING
from inducta.tables.cells import Column, texts

_ROWS_AT_ONCE = 20_000
# A spreadsheet runs text that starts like this, unless an apostrophe comes first. Text that already has
# apostrophes there gets one more, so that taking one off always restores it.
_FORMULA = r"'*\s*[-=+@]"
_NEEDS_GUARD = re.compile(rf"(?![-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\Z){_FORMULA}", re.ASCII)
# A spreadsheet may also start a cell, perhaps a formula, after a mark that is not the file's separator.
_NEEDS_QUOTES = {",": r'[",;\t\r\n]', "\t": r'["\t\r\n]|[,;]\s*[-=+@]'}


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a frame, without its index, as CSV; or as TSV or gzipped, if the name ends so.

    The file appears whole or not at all. It replaces only an unchanged file that was written in the same way.
    Text that a spreadsheet would run as a formula is given a leading apostrophe, which `read_table` takes
    off.

    Parameters
    ----------
    frame
        The table.
    path
        A file whose name ends in .csv or .tsv, with or without .gz.

    Examples
    --------
    >>> write_table(pd.DataFrame({"answer": ["yes", "=1+1"], "rt": [0.5, 1.25]}), "answers.csv")
    >>> print(Path("answers.csv").read_text())
    answer,rt
    yes,0.5
    '=1+1,1.25
    """
    separator = separator_for(path)
    frame = frame.loc[:, [not str(label).startswith(KEY_COLUMN) for label in frame.columns]]
    names = [_guarded(str(label)) for label in frame.columns]
    columns = [_column(column) for _, column in frame.items()]
    words = [column.dictionary for column in columns if pa.types.is_dictionary(column.type)]
    header, table = pa.table([texts([name]) for name in names], names), pa.table(columns, names)
    with (
        replacing(path) as scratch,
        scratch.open("wb") as file,
        gzip.GzipFile("", "wb", 3, file, mtime=0) if scratch.suffix.lower() == ".gz" else file as sink,
        progress.bar(f"Writing {Path(path).name}", len(frame)) as advance,
    ):
        csv.write_csv(header, sink, _style(separator, [texts(names)]))
        style = _style(separator, words)
        for rows in table.to_batches(style.batch_size):
            csv.write_csv(rows, sink, style)
            advance(len(rows))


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


def _column(column: pd.Series) -> Column:
    """Numbers as they are; anything else as codes for its spellings, made safe."""
    if pd.api.types.is_numeric_dtype(column.dtype):
        return pa.array(column.array, from_pandas=True)
    codes, values = column.array.factorize()
    cells = texts(map(_guarded, pd.Series(values).astype(STRING).tolist()))
    return pa.DictionaryArray.from_arrays(codes, cells, mask=codes < 0)


def _guarded(text: str) -> str:
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def _style(separator: str, words: list[Column]) -> csv.WriteOptions:
    """Arrow quotes all text or none, so it is quoted only if some of these words need it."""
    quoted = any(pc.any(pc.match_substring_regex(own, _NEEDS_QUOTES[separator])).as_py() for own in words)
    return csv.WriteOptions(
        include_header=False,
        batch_size=_ROWS_AT_ONCE,
        delimiter=separator,
        quoting_style="needed" if quoted else "none",
    )
