"""A table of text that knows where each row came from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from inducta.errors import InputError, unknown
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

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that is present.

        Case, spacing and a unit in brackets are overlooked unless they tell two columns apart.
        """
        for name in names:
            alike = self._by_folded_name.get(fold(name), [])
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
        values = self._plain_numbers(cells)
        if values is None:
            codes, texts = pd.factorize(cells)
            values = np.array(self._written_numbers(cells, texts.tolist()), dtype=float)[codes]
        if not allow_missing and np.isnan(values).any():
            raise self.error(cells.index[np.isnan(values).argmax()], f"{cells.name} has no value.")
        return values

    def error(self, row: int | None, cause: str) -> InputError:
        """The error that names this file, a row of it and a cause."""
        return InputError(f"{self.name}: {cause}" if row is None else f"{self.name}, row {row}: {cause}")

    def _plain_numbers(self, cells: pd.Series) -> np.ndarray | None:
        """The numbers, at the speed of Arrow, if none calls for a second look."""
        commas = cells.str.contains(",", regex=False).any()
        if commas and cells.str.contains(".", regex=False).any():
            return None
        cells = cells.str.replace(",", ".") if commas else cells
        with suppress(pa.ArrowInvalid):
            absent = cells.isin(["", "NA", "n/a", "None", "null"])
            values = pa.array(cells.mask(absent)).cast(pa.float64()).to_numpy(zero_copy_only=False)
            doubtful = (commas or self.separator in (";", "\t", "|")) and (
                cells.str.fullmatch(EITHER_WAY).sum() == cells.str.contains(".", regex=False).sum() > 0
            )
            if (np.isfinite(values) | absent.to_numpy()).all() and not doubtful:
                return values.copy()
        return None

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
