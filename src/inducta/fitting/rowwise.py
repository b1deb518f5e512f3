"""Models under which a person's responses are independent, so that one formula for a row gives the rest."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from inducta.fitting.model import Model, Scorer
from inducta.fitting.rowreading import read_rows, stored_record
from inducta.tables import Table
from inducta.tables.roles import Columns, Source, Where, read_roles

_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class RowModel(Model):
    """A model that says how to read, score and draw one row.

    Attributes
    ----------
    roles
        The columns that it can read, each with its other usual names.
    rivals
        Roles that say the same thing in other ways, of which the user may give a column for one.
    columns
        The columns of `parse` that the formulas take, as the columns of `rows`. The last is the response,
        NaN where there is none.
    """

    roles: ClassVar[Mapping[str, Sequence[str]]]
    rivals: ClassVar[Sequence[str]] = ()
    columns: ClassVar[Sequence[str]]

    @abstractmethod
    def parse(self, table: Table, notes: list[str]) -> pd.DataFrame:
        """One file's checked columns, indexed like its rows. What is assumed goes into `notes`."""

    @abstractmethod
    def log_probability(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The log-likelihood of ``rows[i]`` under ``values[i]``."""

    @abstractmethod
    def draw(self, rows: np.ndarray, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A new response for ``rows[i]`` under ``values[i]``."""

    @abstractmethod
    def usual_rows(self) -> pd.DataFrame:
        """What one person is asked in a simulation that is given no task."""

    @abstractmethod
    def curves(self, table: pd.DataFrame) -> pd.DataFrame:
        """See `Scorer.curves`."""

    def finish(self, table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
        """The step of reading that needs every file's rows at once."""
        return table

    def guesses(self) -> np.ndarray | None:
        """See `Scorer.guesses`."""
        return None

    def read(
        self,
        sources: Source | Iterable[Source],
        columns: Columns = None,
        where: Where = None,
        missing: Iterable[str] | None = None,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """People's responses, checked, with what was assumed or left out in ``attrs["notes"]``.

        Parameters
        ----------
        sources
            Files, folders or frames. Each sheet of a workbook is a table of its own.
        columns
            For a role: a column, several joined by "+", or a number that holds for every row. The name
            "file" stands for the file or sheet.
        where
            Keeps the rows that have one of these values; or none of them, if the name ends in "!".
        missing
            Responses that mean "none".
        encoding
            That of text files, if it is not UTF-8, UTF-16 or Windows-1252.
        """
        return read_rows(self, sources, columns, where, missing, encoding)

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """The `rows` of a table from `read`."""
        return table[list(self.columns)].to_numpy(dtype=float)

    def decode(self, table: pd.DataFrame, responses: np.ndarray) -> pd.DataFrame:
        """The table with other responses, given as in `rows`."""
        return table.assign(response=responses)

    def bind(self, table: pd.DataFrame, task: Any = None) -> RowScorer:
        table = read_rows(self, table, check_people=False)  # Simulated people may well repeat themselves.
        people, names = pd.factorize(table["participant"])
        table = table.iloc[np.argsort(people, kind="stable")].reset_index(drop=True)
        return RowScorer(self, table, list(names), np.append(0, np.bincount(people).cumsum()))

    def simulate(self, values: np.ndarray, task: Any = None, seed: int = 0) -> pd.DataFrame:
        """`task` is a table of what each person is asked; by default, `usual_rows`."""
        asked = self.usual_rows()
        if task is not None:
            table = read_roles(task, self.roles)
            blank = table.frame.assign(response="")
            asked = self.parse(replace(table, frame=blank), []).reset_index(drop=True)
        people = np.repeat(np.arange(len(values)), len(asked))
        table = asked.iloc[np.tile(np.arange(len(asked)), len(values))].reset_index(drop=True)
        table.insert(0, "participant", (people + 1).astype(str))
        return self.decode(table, self.draw(self.encode(table), values[people], np.random.default_rng(seed)))


class RowScorer(Scorer):
    """Scores each different row of a person once, however often it occurs."""

    def __init__(self, model: RowModel, table: pd.DataFrame, participants: list[str], offsets: np.ndarray):
        self.model, self.table, self.participants, self.offsets = model, table, participants, offsets
        self.notes = table.attrs["notes"]
        self.rows = model.encode(table)
        self.scored = ~np.isnan(self.rows[:, -1])
        self._owners = np.repeat(np.arange(len(participants)), np.diff(offsets))
        misses = np.bincount(self._owners, ~self.scored, len(participants)).astype(int)
        people = pd.DataFrame({"participant": participants, "trials": np.diff(offsets), "misses": misses})
        self.record = replace(stored_record(table), people=people)
        keys = pd.DataFrame(np.column_stack([self._owners, self.rows])[self.scored])
        self._kinds = keys.groupby(list(keys.columns), dropna=False).ngroup().to_numpy()
        _, first, self._counts = np.unique(self._kinds, return_index=True, return_counts=True)
        self._distinct = self.rows[self.scored][first]
        self._starts = np.searchsorted(self._owners[self.scored][first], np.arange(len(participants) + 1))

    def log_likelihood(
        self, people: np.ndarray, values: np.ndarray, counted: np.ndarray | None = None
    ) -> np.ndarray:
        counts = self._counts
        if counted is not None:
            counts = np.bincount(self._kinds, counted[self.scored], len(counts))
        sizes = np.diff(self._starts)[people]
        step = max(1, _ROWS_AT_ONCE // max(1, sizes.max(initial=0)))
        totals = np.empty(len(people))
        for start in range(0, len(people), step):
            part = slice(start, start + step)
            size = sizes[part]
            entry = np.repeat(np.arange(len(size)), size)
            kind = np.arange(len(entry)) + (self._starts[people[part]] - size.cumsum() + size)[entry]
            wanted = counts[kind] > 0
            entry, kind = entry[wanted], kind[wanted]
            scores = self.model.log_probability(self._distinct[kind], values[part][entry])
            totals[part] = np.bincount(entry, scores * counts[kind], len(size))
        return totals

    def pointwise(self, values: np.ndarray) -> np.ndarray:
        scores = np.full(len(self.rows), np.nan)
        each = np.repeat(values, np.diff(self._starts), axis=0)
        scores[self.scored] = self.model.log_probability(self._distinct, each)[self._kinds]
        return scores

    def resample(self, values: np.ndarray, seed: int) -> pd.DataFrame:
        drawn = self.model.draw(self.rows, values[self._owners], np.random.default_rng(seed))
        return self.model.decode(self.table, np.where(self.scored, drawn, np.nan))

    def facts(self) -> pd.DataFrame:
        in_any_order = self.rows[np.lexsort((*self.rows.T, self._owners))]
        return pd.DataFrame(in_any_order, columns=list(self.model.columns))

    def select(self, people: np.ndarray) -> RowScorer:
        rows = np.concatenate([np.arange(*self.offsets[person : person + 2]) for person in people])
        offsets = np.append(0, np.diff(self.offsets)[people].cumsum())
        names = [self.participants[person] for person in people]
        part = RowScorer(self.model, self.table.iloc[rows].reset_index(drop=True), names, offsets)
        part.notes, part.inert = self.notes, self.inert
        return part

    def curves(self, table: pd.DataFrame) -> pd.DataFrame:
        return self.model.curves(table).dropna()

    def guesses(self) -> np.ndarray | None:
        return self.model.guesses()
