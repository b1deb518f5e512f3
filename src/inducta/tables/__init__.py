"""The one reader and writer of tables."""

from inducta.tables.layout import fold
from inducta.tables.numbers import MISSING
from inducta.tables.reading import EmptyTableError, read_table
from inducta.tables.table import Table
from inducta.tables.writing import write_table

__all__ = ["MISSING", "EmptyTableError", "Table", "fold", "read_table", "write_table"]
