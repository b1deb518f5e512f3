"""Text in which a comma, tab, semicolon, bar or space parts the cells."""

import csv
import io
import re
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from inducta.errors import InputError
from inducta.tables.cells import TEXT, Column, among, distinct, repeated, texts
from inducta.tables.finding import Cells, check_size, is_header, too_long
from inducta.tables.header import CONVINCING, HEAD_ROWS, NUMBER, Header, Rows, find_header, fold

_HEAD_CHARACTERS = 1_000_000
_BLOCK_BYTES = 8_000_000
_LAST_LINE = "\x1e"  # Appended to the text. If it does not come back as a row, a quote was left open.


@dataclass(frozen=True)
class Dialect:
    """How a text reads under one separator, and where its data start. It is `parted` into even columns."""

    separator: str
    header: Header
    offset: int = 0
    parted: bool = False
    merit: tuple[float, ...] = ()


def read_delimited(text: str, expect: set[str], header: bool = True) -> Cells:
    dialect = best_dialect(text, expect, header)
    separator, found = dialect.separator, dialect.header
    if not found.names:
        raise InputError("No row of column names was found.")
    body = text[dialect.offset :]
    if separator == " ":
        body = re.sub(r'("[^"\n]*")|^ +| +(?= |\r?$)', r"\1", body, flags=re.MULTILINE)
    check_size(body.count("\n") or body.count("\r"), len(found.names))
    guarded = "'" in text and re.search(r"'\s*[-=+@]", text) is not None
    columns, rows = _parse(body, separator, found.names, found.start + 1)
    return Cells(
        found.names,
        columns,
        rows,
        separator=separator,
        guarded=guarded,
        has_header=found.present,
        left_out=found.titles,
    )


def best_dialect(text: str, expect: set[str], header: bool = True) -> Dialect:
    head = text[:_HEAD_CHARACTERS]
    stated = re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head, re.IGNORECASE)
    dialects = []
    for mark in stated[1] if stated else ",\t;| ":
        dialects.append(_dialect(head, mark, expect, header))
        if dialects[-1].header.known >= CONVINCING:
            break
    return max(dialects, key=lambda dialect: dialect.merit)


def _dialect(head: str, separator: str, expect: set[str], header: bool) -> Dialect:
    stream = io.StringIO(head, newline="")
    lines = (line.rstrip(" \r\n") for line in stream) if separator == " " else stream
    rows, ends = [], [0]
    try:
        for row in islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEAD_ROWS):
            rows.append([] if row and row[0].lower().startswith("sep=") else row)
            ends.append(stream.tell())
    except csv.Error:
        pass  # The rows so far are enough to judge by, and `_parse` names the fault.
    found = find_header(rows, expect, header)
    if not found.names:
        return Dialect(separator, found)
    under, offset = [row for row in rows[found.start :] if row], ends[found.start]
    if _has_row_names(under, len(found.names), separator, quoted=head.startswith('"', offset)):
        found = replace(found, names=["", *found.names])
    width = len(found.names)
    fitting = [len(row) >= width and not any(row[width:]) for row in under]
    agreeing = sum(fitting) / len(fitting) if fitting else 1
    named = 2 * sum(fold(cell).isdigit() for cell in found.names) < width
    parted = width > 1 and agreeing > 0.5
    # Without a header, the mark that is least likely to be part of a cell is the separator.
    # But one line over "1,5" or "3 May" is the header of one column, and no title.
    headless = parted and not found.present and not (found.titles and separator in " ,")
    rarity = " ,|;\t".find(separator) + 1 if headless else 0
    early = -found.start if found.known else 0
    merit = (found.known, rarity, separator != " ", named, parted, early, agreeing, width)  # weightiest first
    return Dialect(separator, found, offset=offset, parted=parted, merit=merit)


def _has_row_names(rows: Rows, width: int, separator: str, quoted: bool) -> bool:
    """Whether each row starts with a name for which the header has no cell, as from R's `write.table`.

    Between commas the extra cell could come from a decimal comma, so more is asked of the names.
    """
    if {len(row) for row in rows} != {width + 1} or not any(row[-1] for row in rows):
        return False
    names = {row[0] for row in rows}
    signs = (quoted, all(map(str.isdecimal, names)))
    return len(names) == len(rows) and (all(signs) if separator == "," else any(signs))


def _parse(text: str, separator: str, header: list[str], first_row: int) -> tuple[list[Column], np.ndarray]:
    """The trimmed cells and row numbers. Short rows are padded; long ones need a longer header."""
    width = len(header)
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
        columns[place] = _trimmed(column[:-1], text)
    if not uneven:
        return columns, rows[:-1]
    evened = _evened(uneven, separator, header)
    columns += [pa.chunked_array([repeated("", len(columns[0]))])] * (len(evened) - width)
    aside = np.array(list(uneven))
    order = np.argsort(np.r_[np.delete(rows, aside - first_row)[:-1], aside], kind="stable")
    joined = (pa.chunked_array([*column.chunks, more]) for column, more in zip(columns, evened, strict=True))
    return [column.take(order) for column in joined], rows[:-1]


def _trimmed(column: Column, text: str) -> Column:
    """Cells without the spaces round them. A cell of one space is the space bar, unless it is padding.

    It is padding where other cells are padded too, or are numbers, among which SPSS writes it for none.
    """
    trimmed = pc.utf8_trim_whitespace(column)
    if trimmed.equals(column) or not (spaces := among(column, " ")).any():
        return trimmed
    others = set(distinct(column)) - {"", " "}
    padding = others and (all(map(NUMBER.fullmatch, others)) or any(cell[0] == " " for cell in others))
    return trimmed if padding and '" "' not in text else pc.if_else(spaces, column, trimmed)


def _evened(lines: dict[int, str], separator: str, header: list[str]) -> list[Column]:
    """The columns of rows that have another number of cells than the header."""
    width, rows = len(header), []
    for row, line in lines.items():
        try:
            [written] = csv.reader([line], delimiter=separator, skipinitialspace=f'{separator} "' in line)
        except csv.Error as error:
            raise InputError(f"Row {row} cannot be read: {error}.") from None
        if len(written) > width and any(map(str.strip, written[width:])):
            if not is_header(written, header):
                raise too_long(row, len(written), width, separator)
            width = len(written)
        rows.append(written[:width])
    check_size(len(rows), width)
    text = "".join(lines.values())
    columns = (texts(row[place] if place < len(row) else "" for row in rows) for place in range(width))
    return [_trimmed(column, text) for column in columns]
