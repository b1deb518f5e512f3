"""One model and the people it is to be fitted to: the unit of work that goes to a core or a cluster."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from inducta.fitting.model import Model, Scorer
from inducta.fitting.space import BetaPrior, Space, generator

Result = dict[str, np.ndarray]  # what one stage of the work finds for one person


@dataclass(frozen=True)
class Problem:
    """A model bound to data.

    Attributes
    ----------
    counted
        The rows that the fit may use, if not all.
    inert
        The parameters that cannot matter to the `counted` rows, if they are not just the scorer's own.
    """

    model: Model
    scorer: Scorer
    seed: int
    counted: np.ndarray | None = None
    inert: frozenset[str] | None = None

    def __len__(self) -> int:
        return len(self.scorer.participants)

    @cached_property
    def space(self) -> Space:
        return Space(self.model, self.scorer.inert if self.inert is None else self.inert)

    @property
    def prior(self) -> BetaPrior:
        return self.space.prior

    @cached_property
    def used(self) -> np.ndarray:
        """For each row, whether it enters the likelihood."""
        scored = np.asarray(self.scorer.scored, dtype=bool)
        return scored if self.counted is None else scored & self.counted

    @cached_property
    def trials(self) -> np.ndarray:
        """How many rows enter each person's likelihood."""
        return np.diff(np.append(0, np.cumsum(self.used))[self.scorer.offsets])

    def rows(self, person: int) -> slice:
        return slice(*self.scorer.offsets[person : person + 2])

    def generator(self, person: int, purpose: str) -> np.random.Generator:
        return generator(self.seed, self.scorer.participants[person], purpose)

    def log_likelihood(self, people: np.ndarray, unit: np.ndarray) -> np.ndarray:
        """Scores of shape (people, k) for points of shape (people, k, free parameters); never NaN."""
        return self.scores(people, self.space.values(unit))

    def scores(self, people: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The same, given all that the scorer takes at each point."""
        count, each, width = values.shape
        scores = self.scorer.log_likelihood(np.repeat(people, each), values.reshape(-1, width), self.counted)
        return np.where(scores < np.inf, scores, -np.inf).reshape(count, each)

    def prepare(self) -> None:
        """Score no one, so that a model is compiled, or found faulty, once and not for each person."""
        self.scorer.log_likelihood(np.empty(0, dtype=int), np.empty((0, len(self.model.parameters))))

    def select(self, people: np.ndarray) -> Self:
        """The problem of these people alone, given in ascending order."""
        if len(people) == len(self):
            return self
        counted = self.counted
        if counted is not None:
            counted = np.concatenate([counted[self.rows(person)] for person in people])
        return replace(self, scorer=self.scorer.select(people), counted=counted)
