"""Parameters that change with the condition, for a model whose rows are independent."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from inducta.fitting.model import Scorer


class RowsByCondition:
    """Scores each row under the parameters of its own condition; see `Scorer.by_condition`."""

    def __init__(self, scorer: Scorer, condition: np.ndarray, count: int | None = None) -> None:
        self.scorer, self.condition = scorer, np.asarray(condition)
        self.count = count or int(self.condition.max()) + 1
        self.table, self.participants, self.offsets = scorer.table, scorer.participants, scorer.offsets
        self.scored, self.inert, self.notes = scorer.scored, scorer.inert, scorer.notes
        self.record, self.settings, self.replay = scorer.record, scorer.settings, scorer.replay

    def _each(self, values: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each condition, its rows and its own columns of `values`."""
        parts = np.split(values, self.count, axis=1)
        return [(self.condition == index, own) for index, own in enumerate(parts)]

    def log_likelihood(
        self, people: np.ndarray, values: np.ndarray, counted: np.ndarray | None = None
    ) -> np.ndarray:
        counted = self.scored if counted is None else counted
        total = np.zeros(len(people))
        for rows, own in self._each(values):
            total += self.scorer.log_likelihood(people, own, counted & rows)
        return total

    def pointwise(self, values: np.ndarray) -> np.ndarray:
        scores = np.full(len(self.table), np.nan)
        for rows, own in self._each(values):
            scores[rows] = self.scorer.pointwise(own)[rows]
        return scores

    def resample(self, values: np.ndarray, seed: int) -> pd.DataFrame:
        seeds = np.random.default_rng(seed).integers(2**31, size=self.count).tolist()
        parts = [
            self.scorer.resample(own, own_seed).reset_index(drop=True)[rows]
            for (rows, own), own_seed in zip(self._each(values), seeds, strict=True)
        ]
        return pd.concat(parts).sort_index()

    def select(self, people: np.ndarray) -> Self:
        conditions = np.split(self.condition, self.offsets[1:-1])
        kept = np.concatenate([conditions[person] for person in people])
        return type(self)(self.scorer.select(people), kept, self.count)

    def inert_in(self, counted: np.ndarray) -> frozenset[str]:
        return self.scorer.inert_in(counted)

    def facts(self) -> pd.DataFrame:
        return self.scorer.facts()

    def guesses(self) -> np.ndarray | None:
        guesses = self.scorer.guesses()
        return None if guesses is None else np.tile(guesses, self.count)

    def curves(self, table: pd.DataFrame) -> pd.DataFrame | Mapping[str, pd.DataFrame] | None:
        return self.scorer.curves(table)
