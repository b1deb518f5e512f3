"""Spreadsheets: xlsx, xls and ods."""

import datetime
import io
import re
import zipfile

import numpy as np

from inducta.errors import InputError
from inducta.tables.cells import texts
from inducta.tables.layout import HEAD_ROWS, Cells, find_header

_MAX_SHEET_CELLS = 30_000_000


def read_workbook(data: bytes, expect: set[str], limit: int) -> Cells:
    """The sheet that has the most expected names. It may unpack to `limit` bytes."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            _check_archive(zipfile.ZipFile(io.BytesIO(data)), limit)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        merges = b"mimetype" not in data[:40]  # Calamine reads no merged cells from an ods file.
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
            rows = sheet.to_python(skip_empty_area=False)
            for (top, left), (bottom, _) in (merges and sheet.merged_cell_ranges) or ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            if rows:
                head = [list(map(cell_text, row)) for row in rows[:HEAD_ROWS]]
                sheets[name] = (rows, *find_header(head, expect))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"This is not a spreadsheet that can be read ({error}).") from None
    if not sheets:
        raise InputError("The workbook is empty.")
    most = max(known for _, _, known in sheets.values())
    best = [name for name, (_, _, known) in sheets.items() if known == most]
    if most and len(best) > 1:
        raise InputError(f"The sheets {', '.join(best)} each hold a table; save each in a file of its own.")
    rows, place, _ = sheets[best[0]]
    header, body = list(map(cell_text, rows[place])), rows[place + 1 :]
    columns = [texts(cell_text(row[column]) for row in body) for column in range(len(header))]
    return Cells(header, columns, np.arange(place + 2, len(rows) + 1))


def _check_archive(archive: zipfile.ZipFile, limit: int) -> None:
    """Refuse a workbook that is small only because it is compressed or has a far-off cell."""
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise InputError(f"The workbook unpacks to more than {limit / 1e6:,.0f} MB. Save it as CSV.")
    for name in archive.namelist():
        span = (
            _xlsx_span
            if name.startswith("xl/worksheets/sheet")
            else _ods_span
            if name == "content.xml"
            else None
        )
        if span and span(archive.read(name)) > _MAX_SHEET_CELLS:
            raise InputError(f"A sheet spans more than {_MAX_SHEET_CELLS:,} cells. Save it as CSV.")


def _xlsx_span(sheet: bytes) -> int:
    rows = max(map(int, re.findall(rb'<row r="(\d{1,9})"', sheet)), default=0)
    return rows * max(map(_column_number, set(re.findall(rb'<c r="([A-Z]{1,9})', sheet))), default=0)


def _ods_span(content: bytes) -> int:
    """The cells up to each sheet's last value. Rows and cells can say that they are repeated."""
    cells = row = column = last_row = last_column = 0
    for tag in re.finditer(rb"<table:(?:covered-)?table(-row|-cell)?(?=[\s/>])([^<>]*)", content):
        times = int(found[1]) if (found := re.search(rb'-repeated="(\d{1,18})', tag[2])) else 1
        if tag[1] == b"-cell":
            column += times
            if b"value-type" in tag[2]:
                last_row, last_column = row, max(column, last_column)
        elif tag[1]:
            row, column = row + times, 0
        else:
            cells += last_row * last_column
            row = last_row = last_column = 0
    return cells + last_row * last_column


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def cell_text(value: object) -> str:
    """A value as it would be typed: whole numbers without a point, and dates in ISO form."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e16 else str(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value).strip()
