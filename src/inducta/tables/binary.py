"""Tables that programs save for themselves: Parquet, Feather and MATLAB's structs."""

import io
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from inducta.errors import InputError
from inducta.tables.cells import TEXT, cell_text, column_text
from inducta.tables.finding import Cells, NotATableError, check_size
from inducta.tables.header import expected
from inducta.tables.omissions import LeftOut
from inducta.tables.records import Records, record_cells

_MATLAB_HEADER_BYTES = 128
_MATLAB_COMPRESSED = 15


def too_packed(limit: int) -> InputError:
    return InputError(f"The file unpacks to more than {limit / 1e6:,.0f} MB, the limit for its size.")


def read_arrow(data: bytes, limit: int) -> Cells:
    """A Parquet or Feather file, which may unpack to `limit` bytes."""
    from pyarrow import parquet

    try:
        if data.startswith(b"PAR1"):
            file = parquet.ParquetFile(pa.BufferReader(data))
            check_size(file.metadata.num_rows, file.metadata.num_columns)
            schema, batches = file.schema_arrow, file.iter_batches()
        else:
            file = pa.ipc.open_file(data)
            schema, batches = file.schema, map(file.get_batch, range(file.num_record_batches))
        kept, size = [], 0
        for batch in batches:
            kept.append(batch)
            if (size := size + batch.nbytes) > limit:
                raise too_packed(limit)
        table = pa.Table.from_batches(kept, schema)
        check_size(*table.shape)
        values = (column.to_pandas(integer_object_nulls=True) for column in table.columns)
        columns = [pa.array(column_text(column), TEXT) for column in values]
    except pa.ArrowException as error:
        raise InputError(f"This is not a Parquet or Feather file that can be read ({error}).") from None
    return Cells(table.column_names, columns, np.arange(1, len(table) + 1))


def read_matlab(data: bytes, expect: set[str], limit: int) -> list[Cells]:
    """Each struct array with an element for each row, and each struct with a vector for each column."""
    from scipy.io.matlab import MatReadError, loadmat

    advice = "Save a struct with save -v7, or a table as CSV with writetable."
    if not data.startswith(b"MATLAB 5"):
        raise InputError(f"MATLAB's format 7.3 cannot be read. {advice}")
    try:
        _check_packing(data, limit)
        variables = loadmat(io.BytesIO(data), simplify_cells=True)
    except InputError:
        raise
    except (MatReadError, LookupError, TypeError, ValueError, struct.error) as error:
        raise InputError(f"This is not a MATLAB file that can be read ({error}).") from None
    own = {name: value for name, value in variables.items() if not name.startswith("__")}
    left_out: list[LeftOut] = []
    parts = [
        replace(record_cells(records, range(1, len(records) + 1)), part=name, part_kind="variable")
        for name, records in _tables("", own, {}, expect, left_out)
    ]
    if not parts:
        raise NotATableError(f"The file holds no struct with a field for each column. {advice}")
    return [replace(parts[0], left_out=tuple(left_out)), *parts[1:]]


def _check_packing(data: bytes, limit: int) -> None:
    order = "<" if data[_MATLAB_HEADER_BYTES - 2 : _MATLAB_HEADER_BYTES] == b"IM" else ">"
    place, size = _MATLAB_HEADER_BYTES, 0
    while place + 8 <= len(data):
        kind, length = struct.unpack_from(f"{order}II", data, place)
        place += 8 + length
        if kind == _MATLAB_COMPRESSED:
            size += len(zlib.decompressobj().decompress(data[place - length : place], limit + 1 - size))
        if size > limit:
            raise too_packed(limit)


def _tables(
    name: str, value: Any, shared: dict[str, str], expect: set[str], left_out: list[LeftOut]
) -> Iterator[tuple[str, Records]]:
    """The tables in a struct or struct array, with the single values of the structs around them."""
    if isinstance(value, list):
        if any(_holds_table(item, expect) for item in value):  # An element for each person.
            for number, item in enumerate(value, 1):
                yield from _tables(f"{name}({number})", item, shared, expect, left_out)
        else:
            yield name, [shared | {key: _text(cell) for key, cell in item.items()} for item in value]
        return
    structs = {key: item for key, item in value.items() if _is_struct(item)}
    arrays = {key: item for key, item in value.items() if key not in structs and np.size(item) > 1}
    shared = shared | {key: _text(item) for key, item in value.items() if key not in structs | arrays}
    vectors = {key: item for key, item in arrays.items() if np.ndim(item) == 1}
    lengths = {len(item) for key, item in vectors.items() if expected([key], expect)}
    if len(lengths) > 1:
        sizes = ", ".join(f"{key} has {len(item)}" for key, item in vectors.items())
        raise InputError(f"The fields of {name or 'the file'} differ in length: {sizes}.")
    length = max(lengths or map(len, vectors.values()), default=0)
    columns = {key: list(map(_text, item)) for key, item in vectors.items() if len(item) == length}
    left_out += [LeftOut("variable", f"{name}.{key}".lstrip(".")) for key in arrays if key not in columns]
    if columns:
        rows = zip(*columns.values(), strict=True)
        yield name or ", ".join(columns), [shared | dict(zip(columns, row, strict=True)) for row in rows]
    for key, item in structs.items():
        yield from _tables(f"{name}.{key}".lstrip("."), item, shared, expect, left_out)


def _is_struct(value: Any) -> bool:
    items = value if isinstance(value, list) and value else [value]
    return all(isinstance(item, dict) for item in items)


def _holds_table(fields: dict[str, Any], expect: set[str]) -> bool:
    """Whether an element of a struct array has rows of its own, and so is no row itself."""
    inner = [item if isinstance(item, dict) else item[0] for item in fields.values() if _is_struct(item)]
    vectors = [key for key, item in fields.items() if isinstance(item, np.ndarray) and item.size > 1]
    return any(len(expected(list(names), expect)) > 1 for names in (vectors, *inner))


def _text(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return cell_text(value.tolist()) if value.size else ""
    return (
        "" if pd.isna(value) is True else cell_text(float(value) if isinstance(value, np.floating) else value)
    )
