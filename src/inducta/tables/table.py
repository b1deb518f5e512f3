"""A table of text that knows where each row came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from inducta.errors import InputError, unknown
from inducta.tables.cells import TEXT, Column, among, any_contains, for_pandas
from inducta.tables.layout import bare, fold
from inducta.tables.numbers import EITHER_WAY, MISSING, marks_shown, parse


@dataclass(frozen=True, eq=False)
class Table:
    """What `read_table` returns.

    Attributes
    ----------
    frame
        The cells as trimmed text, "" where empty. The index holds the rows' numbers in the file.
    name
        The file's name, for messages.
    separator
        What parted the cells, if the file was delimited text.
    notes
        What was left out.
    """

    frame: pd.DataFrame
    name: str
    separator: str = ""
    notes: Sequence[str] = ()

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The frame's columns, for the functions of `inducta.tables.cells`."""
        return {str(name): cells.array.__arrow_array__() for name, cells in self.frame.items()}

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that is present.

        Case, spacing and a unit in brackets are overlooked unless they tell two columns apart.
        """
        for name in names:
            if not (alike := self._by_folded_name.get(fold(name))):
                continue
            found = (
                [column for column in alike if column in (name, f"{name} (2)")]
                or [column for column in alike if fold(column) == fold(name) != ""]
                or (alike if fold(name) else [])
            )
            if any(not self.frame[other].equals(self.frame[found[0]]) for other in found[1:]):
                raise self.error(None, f"{name!r} could be any of the columns {found}. Rename all but one.")
            if found:
                return found[0]
        return None

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for column in self.frame.columns.tolist():
            for key in {fold(column), bare(column)}:
                found.setdefault(key, []).append(column)
        return found

    def text(self, *names: str) -> pd.Series:
        """The cells of the column that `find` gives, which must exist."""
        column = self.find(*names)
        if column is None:
            raise self.error(None, str(unknown("column", names[0], self.frame.columns)))
        return self.frame[column]

    def numbers(self, *names: str, allow_missing: bool = False) -> np.ndarray:
        """A column's finite numbers, with NaN for missing ones if they are allowed.

        Decimal commas, thousands marks, percentages (50% is 0.5) and fractions are understood.
        """
        cells = self.text(*names)
        values = self.numbers_in(pa.array(cells.array, TEXT), cells.index, str(cells.name))
        if not allow_missing and np.isnan(values).any():
            raise self.error(cells.index[np.isnan(values).argmax()], f"{cells.name} has no value.")
        return values

    def numbers_in(self, cells: Column, rows: np.ndarray | pd.Index, name: str) -> np.ndarray:
        """The numbers, or NaN, in some cells of the column `name`, which come from these rows."""
        values = self._plain_numbers(cells)
        if values is not None:
            return values
        written = pd.Series(for_pandas(cells), rows, name=name)
        codes, texts = pd.factorize(written)
        return np.array(self._written_numbers(written, texts.tolist()), dtype=float)[codes]

    def error(self, row: int | None, cause: str) -> InputError:
        """The error that names this file, a row of it and a cause."""
        return InputError(f"{self.name}: {cause}" if row is None else f"{self.name}, row {row}: {cause}")

    def _plain_numbers(self, cells: Column) -> np.ndarray | None:
        """The numbers, at the speed of Arrow, if none calls for a second look."""
        if commas := any_contains(cells, ","):
            if any_contains(cells, "."):
                return None
            cells = pc.replace_substring(cells, ",", ".")
        absent = among(cells, "", "NA", "n/a", "None", "null")
        values = np.full(len(cells), np.nan)
        try:
            present = cells.filter(~absent) if absent.any() else cells
            values[~absent] = present.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            return None
        if commas or self.separator in (";", "\t", "|"):
            pointed = cells.filter(pc.match_substring(cells, "."))
            if pc.all(pc.match_substring_regex(pointed, f"^{EITHER_WAY}$")).as_py():
                return None
        return values if (np.isfinite(values) | absent).all() else None

    def _written_numbers(self, cells: pd.Series, texts: list[str]) -> list[float]:
        readings = [{mark: parse(text, mark) for mark in ".,"} for text in texts]
        marks = marks_shown(texts) or self._marks_elsewhere()
        values = []
        for text, reading in zip(texts, readings, strict=True):
            possible = {value for value in reading.values() if value is not None}
            if len(possible) > 1 and len(marks) == 1:
                possible = {reading[mark] or 0.0 for mark in marks}
            elif len(possible) > 1 and not marks and ("." in text) != (self.separator == ";"):
                possible = {reading["." if "." in text else ","] or 0.0}
            if len(possible) != 1 and text.lower() not in MISSING:
                either = " or ".join(f"{value:g}" for value in sorted(possible))
                cause = (
                    f"could be {either}. Write it without a thousands mark" if either else "is not a number"
                )
                raise self.error((cells == text).idxmax(), f"{cells.name} {text[:60]!r} {cause}.")
            values.append(possible.pop() if possible else np.nan)
        return values

    def _marks_elsewhere(self) -> set[str]:
        """The decimal marks of the other columns. A spreadsheet's own numbers arrive with points."""
        if not self.separator:
            return set()
        return marks_shown(set(chain.from_iterable(self.frame.head(200).to_numpy())))
