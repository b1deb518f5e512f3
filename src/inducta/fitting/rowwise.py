"""Models under which a person's responses are independent, so that one formula for a row gives the rest."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.model import Model, Scorer
from inducta.tables import MISSING, Table, fold
from inducta.tables.roles import Columns, Source, Where, labels, read_roles, refuse, require, respelled

_PARTICIPANT = ("subject", "participant_id", "subject_id", "subject_nr", "subj", "sub", "person", "listener")
_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class RowModel(Model):
    """A model that says how to read, score and draw one row.

    Attributes
    ----------
    roles
        The columns that it can read, each with its other usual names.
    columns
        The columns of `parse` that the formulas take, as the columns of `rows`. The last is the response,
        NaN where there is none.
    """

    roles: ClassVar[Mapping[str, Sequence[str]]]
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
        """What one person is asked in a simulation that is given no design."""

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
    ) -> pd.DataFrame:
        """People's responses, checked, with what was assumed in ``attrs["notes"]``.

        `columns` and `where` are those of `read_roles`; `missing` lists responses that mean "none".
        """
        listed = [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else list(sources)
        if not listed:
            raise InputError("Give at least one table.")
        absent = labels(pd.Series([*MISSING, *map(str, missing or ())]))
        frames, notes = [], []
        for source in listed:
            table = read_roles(source, {"participant": _PARTICIPANT, **self.roles}, columns, where)
            notes += [
                *(source.attrs.get("notes", ()) if isinstance(source, pd.DataFrame) else ()),
                *table.notes,
            ]
            frame = table.frame.assign(participant=_participants(table, source, listed, notes))
            if "response" in frame:
                frame["response"] = frame["response"].mask(labels(frame["response"]).isin(absent), "")
            parsed = self.parse(replace(table, frame=frame), notes)
            others = frame.drop(columns=list(self.roles), errors="ignore").loc[parsed.index]
            frames.append(pd.concat([others.reset_index(drop=True), parsed.reset_index(drop=True)], axis=1))
        joined = self.finish(pd.concat(frames, ignore_index=True), notes)
        if joined["response"].isna().all():
            raise table.error(None, "No row has a response.")
        joined.attrs["notes"] = list(dict.fromkeys(notes))
        return joined

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """The `rows` of a table from `read`."""
        return table[list(self.columns)].to_numpy(dtype=float)

    def decode(self, table: pd.DataFrame, responses: np.ndarray) -> pd.DataFrame:
        """The table with other responses, given as in `rows`."""
        return table.assign(response=responses)

    def bind(self, table: pd.DataFrame, design: Any = None) -> RowScorer:
        table = self.read(table)
        people, names = pd.factorize(table["participant"])
        table = table.iloc[np.argsort(people, kind="stable")].reset_index(drop=True)
        return RowScorer(self, table, list(names), np.append(0, np.bincount(people).cumsum()))

    def simulate(self, values: np.ndarray, design: Any = None, seed: int = 0) -> pd.DataFrame:
        """`design` is a table of what each person is asked; by default, `usual_rows`."""
        asked = self.usual_rows()
        if design is not None:
            table = read_roles(design, self.roles)
            blank = table.frame.assign(response="")
            asked = self.parse(replace(table, frame=blank), []).reset_index(drop=True)
        people = np.repeat(np.arange(len(values)), len(asked))
        table = asked.iloc[np.tile(np.arange(len(asked)), len(values))].reset_index(drop=True)
        table.insert(0, "participant", (people + 1).astype(str))
        return self.decode(table, self.draw(self.encode(table), values[people], np.random.default_rng(seed)))


def _participants(table: Table, source: Source, sources: Sequence[Source], notes: list[str]) -> pd.Series:
    if "participant" in table.frame:
        refuse(table, table.frame["participant"] == "", "participant", "has no value.")
        return respelled(table.frame["participant"], notes)
    if table.find("id"):
        if table.find("session"):
            choices = "--column participant=id, or participant=session+id if each session has other people"
            raise table.error(None, f"An id may or may not be one person across sessions. Use {choices}.")
        if table.text("id").is_unique:  # it numbers the rows
            require(table, "participant")
        notes.append("The column 'id' was taken as participant.")
        refuse(table, table.text("id") == "", "id", "has no value.")
        return table.text("id")
    notes.append("No column names the participant, so each table is taken to be one person's.")
    if isinstance(source, pd.DataFrame):
        name = str(1 + [other is source for other in sources].index(True))
    else:
        stems = [fold(Path(other).stem) for other in sources if not isinstance(other, pd.DataFrame)]
        name = Path(source).stem if len(set(stems)) == len(stems) else str(source)
    return pd.Series(name, table.frame.index, dtype="str")


class RowScorer(Scorer):
    """Scores each different row of a person once, however often it occurs."""

    def __init__(self, model: RowModel, table: pd.DataFrame, participants: list[str], offsets: np.ndarray):
        self.model, self.table, self.participants, self.offsets = model, table, participants, offsets
        self.notes = table.attrs["notes"]
        self.rows = model.encode(table)
        self.scored = ~np.isnan(self.rows[:, -1])
        self._owners = np.repeat(np.arange(len(participants)), np.diff(offsets))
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
