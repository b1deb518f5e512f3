"""Spreadsheets: xlsx, xlsm, xls and ods."""

import io
import re
import zipfile

import numpy as np

from inducta.errors import InputError
from inducta.tables.cells import cell_text, texts
from inducta.tables.finding import Cells, NotATableError
from inducta.tables.header import HEAD_ROWS, find_header

_MAX_SHEET_CELLS = 30_000_000


def read_workbook(data: bytes, expect: set[str], header: bool, limit: int) -> list[Cells]:
    """Each sheet that is not empty. The workbook may unpack to `limit` bytes."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = []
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
                sheets.append(_sheet(name, rows, expect, header))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise NotATableError(f"This is not a spreadsheet that can be read ({error}).") from None
    return sheets


def _sheet(name: str, rows: list[list], expect: set[str], header: bool) -> Cells:
    found = find_header([list(map(cell_text, row)) for row in rows[:HEAD_ROWS]], expect, header)
    body = rows[found.start :]
    columns = [texts(cell_text(row[column]) for row in body) for column in range(len(rows[0]))]
    numbers = np.arange(found.start + 1, len(rows) + 1)
    return Cells(
        found.names,
        columns,
        numbers,
        has_header=found.present,
        left_out=found.titles,
        part=name,
        part_kind="sheet",
    )


def _check_archive(archive: zipfile.ZipFile, limit: int) -> None:
    """Refuse a workbook that is small only because it is compressed or has a far-off cell."""
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise InputError(f"The workbook unpacks to more than {limit / 1e6:,.0f} MB. Save it as CSV.")
    names = archive.namelist()
    spans = [_xlsx_span(archive.read(name)) for name in names if name.startswith("xl/worksheets/sheet")]
    spans += [_ods_span(archive.read(name)) for name in names if name == "content.xml"]
    if max(spans, default=0) > _MAX_SHEET_CELLS:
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
