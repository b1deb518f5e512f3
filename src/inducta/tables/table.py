"""A table of text that knows where each row came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from inducta.errors import InputError, listing, unknown
from inducta.tables.cells import TEXT, Column, among, any_contains, for_pandas
from inducta.tables.header import bare, fold
from inducta.tables.numbers import EITHER_WAY, MISSING, marks_shown, parse
from inducta.tables.omissions import LeftOut

_NUMBERED = re.compile(r"[(\[][^()\[\]]*\d\s*[)\]]\s*$")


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
        Sentences on what was left out and assumed.
    left_out
        What the file holds besides these rows. What belongs to no one part is listed with the first.
    encoding
        That of a text file, as Python names it; otherwise "".
    has_header
        If not, the columns are named by position: "1", "2", ...
    part, part_kind
        Which "sheet", JSON "run", MATLAB "variable" or "stretch" under one header this is, if the file has
        several tables.
    joined
        If sheets or variables were joined: what was added to each one's row numbers, and its `label`.
    """

    frame: pd.DataFrame
    name: str
    separator: str = ""
    notes: Sequence[str] = ()
    left_out: tuple[LeftOut, ...] = ()
    encoding: str = ""
    has_header: bool = True
    part: str = ""
    part_kind: str = ""
    joined: tuple[tuple[int, str], ...] = ()

    @property
    def assumptions(self) -> list[str]:
        """Those of the notes that do not concern something left out."""
        notes = []
        if self.encoding not in ("", "utf-8"):
            notes.append(f"The text was read as {self.encoding}.")
        if not self.has_header:
            notes.append("There is no header, so the columns are named by position: 1, 2, ...")
        if self.joined:
            notes.append(f"These were joined into one table: {listing([label for _, label in self.joined])}.")
        return notes

    @property
    def label(self) -> str:
        """The file and the part of it, for messages."""
        return f"{self.name}, {self.part_kind} {self.part}" if self.part else self.name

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
            numbered = [column for column in alike if _NUMBERED.search(column) and fold(column) != fold(name)]
            if len(numbered) == len(alike) > 1:
                raise self.error(
                    None,
                    f"The columns {listing(numbered, 3)} spread {name} over several columns. "
                    "Save the table in long form, with one row for each trial.",
                )
            found = (
                [column for column in alike if column == name]
                or [column for column in alike if fold(column) == fold(name) != ""]
                or (alike if fold(name) else [])
            )
            found += [column for column in numbered if found and column.startswith(f"{found[0]} (")]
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
        if column is None and not self.has_header:
            raise self.error(None, f"There is no column {names[0]!r}. {self.positions()}")
        if column is None:
            raise self.error(None, str(unknown("column", names[0], self.frame.columns)))
        return self.frame[column]

    def positions(self) -> str:
        """For a table without a header, a sentence on how to name its columns."""
        cells = self.frame.iloc[0, :20].filter(regex=r"^\d+$")
        first = ", ".join(f"{name}={cell[:20]}" for name, cell in cells.items())
        return f"The file has no header, so give a column by its position. The first row has {first}."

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
        if row is None:
            return InputError(f"{self.label}: {cause}")
        added, label = max((part for part in self.joined if part[0] < row), default=(0, self.label))
        return InputError(f"{label}, row {row - added}: {cause}")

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
            if len(possible) != 1 and text.strip().lower() not in MISSING:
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
