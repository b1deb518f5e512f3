"""Text in which a comma, tab, semicolon, bar or space parts the cells."""

import csv
import io
import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from inducta.errors import InputError
from inducta.tables.cells import TEXT, Column, texts
from inducta.tables.layout import CONVINCING, HEAD_ROWS, Cells, check_size, find_header, fold

_HEAD_CHARACTERS = 1_000_000
_BLOCK_BYTES = 8_000_000
_LAST_LINE = "\x1e"  # Appended to the text. If it does not come back as a row, a quote was left open.


def read_delimited(text: str, expect: set[str]) -> Cells:
    head = text[:_HEAD_CHARACTERS]
    stated = re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head, re.IGNORECASE)
    layouts = {}
    for mark in stated[1] if stated else ",\t;| ":
        layouts[mark] = _layout(head, mark, expect)
        if layouts[mark][0][0] >= CONVINCING:
            break
    separator = max(layouts, key=lambda mark: layouts[mark][0])
    _, header, header_row, start = layouts[separator]
    if not header:
        raise InputError("No row of column names was found.")
    body = text[start:]
    if separator == " ":
        body = re.sub(r'("[^"\n]*")|^ +| +(?= |\r?$)', r"\1", body, flags=re.MULTILINE)
    check_size(body.count("\n") or body.count("\r"), len(header))
    guarded = "'" in text and re.search(r"'\s*[-=+@]", text) is not None
    return Cells(header, *_parse(body, separator, len(header), header_row + 1), separator, guarded)


def _layout(head: str, separator: str, expect: set[str]) -> tuple[tuple[float, ...], list[str], int, int]:
    """How well a separator fits; and the header under it, its row number and where the next row starts."""
    stream = io.StringIO(head, newline="")
    rows, ends = [], []
    try:
        for row in islice(csv.reader(stream, delimiter=separator, skipinitialspace=True), HEAD_ROWS):
            rows.append([] if row and row[0].lower().startswith("sep=") else row)
            ends.append(stream.tell())
    except csv.Error:
        pass  # The rows so far are enough to judge by, and `_parse` names the fault.
    if not rows:
        return (-1,), [], 0, 0
    place, known = find_header(rows, expect)
    header = rows[place]
    under = [row for row in rows[place + 1 :] if row]
    fitting = [len(row) >= len(header) and not any(row[len(header) :]) for row in under]
    agreeing = sum(fitting) / len(fitting) if fitting else 1
    named = 2 * sum(fold(cell).isdigit() for cell in header) < len(header)
    parted = len(header) > 1 and agreeing > 0.5
    merit = (known, separator != " ", named, parted, -place if known else 0, agreeing, len(header))
    return merit, header, place + 1, ends[place]


def _parse(text: str, separator: str, width: int, first_row: int) -> tuple[list[Column], np.ndarray]:
    """The trimmed cells and row numbers. Short rows are padded; long ones may only lose empty cells."""
    uneven: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[first_row + row.number - 1] = row.text
        return "skip"

    names = list(map(str, range(width)))
    ending = "" if text.endswith(("\n", "\r")) else "\n"
    data = f"{text}{ending}{_LAST_LINE}{separator * (width - 1)}\n".encode()
    try:
        columns = arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(
                column_names=names, use_threads=False, block_size=min(len(data) + 1, _BLOCK_BYTES)
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        ).columns
    except pa.ArrowInvalid:
        raise InputError(
            f'A row is longer than {_BLOCK_BYTES // 1_000_000} MB. Is a quotation mark (") never closed?'
        ) from None
    del data
    rows = np.arange(first_row, first_row + len(columns[0]) + len(uneven))
    if not len(columns[0]) or columns[0][-1].as_py() != _LAST_LINE:
        raise InputError(f'Row {rows[-1]} opens a quotation mark (") that is never closed.')
    late_quotes = '"' in text and f'{separator} "' in text
    for place, column in enumerate(columns):
        column = pc.replace_substring_regex(column, r'^ +"(.*)" *$', r"\1") if late_quotes else column
        columns[place] = pc.utf8_trim_whitespace(column[:-1])
    if not uneven:
        return columns, rows[:-1]
    evened = zip(*(_even(line, separator, width, row) for row, line in uneven.items()), strict=True)
    aside = np.array(list(uneven))
    order = np.argsort(np.r_[np.delete(rows, aside - first_row)[:-1], aside], kind="stable")
    joined = (
        pa.chunked_array([*column.chunks, texts(more)]) for column, more in zip(columns, evened, strict=True)
    )
    return [column.take(order) for column in joined], rows[:-1]


def _even(line: str, separator: str, width: int, row: int) -> list[str]:
    try:
        [cells] = csv.reader([line], delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"Row {row} cannot be read: {error}.") from None
    cells = [cell.strip() for cell in cells]
    if any(cells[width:]):
        raise InputError(
            f"Row {row} has {len(cells)} cells, but the header has {width}. "
            f"A cell that holds {separator!r}, as a decimal mark for example, needs quotation marks."
        )
    return cells[:width] + [""] * (width - len(cells))
