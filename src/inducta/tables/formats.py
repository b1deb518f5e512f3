"""Telling a file's format from its content."""

import gzip
import io
import re
import zlib
from pathlib import Path

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.options import option
from inducta.tables.binary import read_arrow, read_matlab, too_packed
from inducta.tables.delimited import best_dialect, read_delimited
from inducta.tables.finding import Cells, NotATableError, stretches
from inducta.tables.header import NUMBER
from inducta.tables.records import EPRIME_START, JSON_START, read_eprime_log, read_json
from inducta.tables.text import decode, text_and_encoding
from inducta.tables.workbook import read_workbook

MAX_BYTES = 1_500_000_000
MAX_EXPANSION = 200  # Real tables compress 3 to 50 times.
_GZIP = b"\x1f\x8b"
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARROW = (b"PAR1\x15", b"ARROW1\0")
_MATLAB = (b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT")
_EPRIME_LOG = EPRIME_START.encode("utf-16-le")
_PICTURE_OR_PDF = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
_TABLE_ENDINGS = re.compile(r"\.([ct]sv|txt|xls[xmb]?|ods|json|jsonl|ndjson|parquet|feather|mat)(\.gz)?$")
_OTHER_ENDINGS = re.compile(r"\.(log|py|m|r|rmd|js|css|html?|xml|svg|md|tex|toml|ya?ml|sh|ipynb)(\.gz)?$")
_GLANCE_BYTES = 64_000


def read_parts(path: Path, expect: set[str], encoding: str | None, header: bool) -> tuple[list[Cells], str]:
    """The cells of each part of a file, and its encoding if it is text."""
    data, limit = _unpacked(path)
    if data.startswith(_WORKBOOK):
        return [part for sheet in read_workbook(data, expect, header, limit) for part in stretches(sheet)], ""
    if data.startswith(_ARROW):
        return [read_arrow(data, MAX_BYTES)], ""  # Columns of few values pack far better than text does.
    if data.startswith(_MATLAB):
        return read_matlab(data, expect, limit), ""
    if data.startswith(_EPRIME_LOG):
        encoding = "utf-16-le"  # The format's own, with or without a byte-order mark.
    text, encoding = ("\0", "") if data.startswith(_PICTURE_OR_PDF) else text_and_encoding(data, encoding)
    del data
    if "\0" in text[:16]:
        raise NotATableError(
            "This is not a text file or a spreadsheet. If it is UTF-16 text, give "
            f"{option('encoding', 'utf-16-le')}."
        )
    if not text or text.isspace():
        return [], encoding
    if JSON_START.match(text):
        return read_json(text, expect), encoding
    if re.match(rf"\s*{re.escape(EPRIME_START)}", text):
        return [read_eprime_log(text)], encoding
    return list(stretches(read_delimited(text, expect, header))), encoding


def _unpacked(path: Path) -> tuple[bytes, int]:
    """A file's bytes, and how many it may unpack to."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_BYTES / 1e9:g} GB.")
    if not (path.is_file() or path.is_fifo()):
        raise InputError("This is not a file.")
    data = path.read_bytes()
    limit = min(MAX_BYTES, max(MAX_EXPANSION * len(data), 50_000_000))
    if data.startswith(_GZIP):
        if gzip.GzipFile(fileobj=io.BytesIO(data)).seek(limit + 1) > limit:
            raise too_packed(limit)
        data = gzip.decompress(data)
    return data, limit


def is_table(path: PathLike) -> bool:
    """Whether a file in a folder is meant to be a table, by its ending or else by how it starts.

    A file that cannot be opened counts as one, so that reading it names the fault.
    """
    name = Path(path).name.lower()
    if not Path(path).is_file() or _OTHER_ENDINGS.search(name):
        return False
    if _TABLE_ENDINGS.search(name):
        return True
    try:
        with Path(path).open("rb") as file:
            start = file.read(_GLANCE_BYTES)
        if start.startswith(_GZIP):
            start = zlib.decompressobj(wbits=31).decompress(start, _GLANCE_BYTES)
        # Separators and digits are the same in every code page, so the glance does not need the right one.
        text = decode(start, "latin-1")
    except (OSError, zlib.error, InputError):
        return True
    if start.startswith(_WORKBOOK):
        return b"xl/" in start or b"opendocument.spreadsheet" in start
    if start.startswith((*_ARROW, *_MATLAB, _EPRIME_LOG)):
        return True
    if "\0" in text[:200] or start.startswith(_PICTURE_OR_PDF):
        return False
    if JSON_START.match(text) or text.startswith(EPRIME_START):
        return True
    dialect = best_dialect(text, set())
    return dialect.parted and (dialect.separator != " " or any(map(NUMBER.fullmatch, text.split()[-200:])))
