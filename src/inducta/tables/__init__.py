"""The one reader and writer of tables."""

from inducta.tables.finding import NotATableError
from inducta.tables.formats import is_table
from inducta.tables.header import fold
from inducta.tables.numbers import MISSING
from inducta.tables.omissions import LeftOut
from inducta.tables.reading import EmptyTableError, read_table, read_tables
from inducta.tables.table import Table
from inducta.tables.writing import write_table

__all__ = [
    "MISSING",
    "EmptyTableError",
    "LeftOut",
    "NotATableError",
    "Table",
    "fold",
    "is_table",
    "read_table",
    "read_tables",
    "write_table",
]
