"""One model and the people it is to be fitted to: the unit of work that goes to a core or a cluster."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from inducta import __version__
from inducta.fitting.model import Model, Scorer
from inducta.fitting.space import BetaPrior, Space, generator
from inducta.record import KEY_COLUMN

Result = dict[str, np.ndarray]  # what one stage of the work finds for one person
PROBES = 32
SLOW = 5e-5  # seconds for one likelihood, at which a full batch of people would take a quarter of a minute


class Probe(NamedTuple):
    """A digest of the model with each person's data, and whether the model is slow to score."""

    signatures: list[str]
    slow: bool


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

    @property
    def at_chance(self) -> np.ndarray | None:
        """Each person's log-likelihood under guessing, if the model's responses can be guessed."""
        if (rows := self.scorer.at_chance()) is None:
            return None
        return np.diff(np.append(0, np.cumsum(np.where(self.used, rows, 0)))[self.scorer.offsets])

    @cached_property
    def probe(self) -> Probe:
        """What saved work must agree with, to be used again.

        The model's code and design enter through its scores at fixed random points, so that an edited
        learner or task file is noticed like any other change.
        """
        points = generator(0, "probes").random((1, PROBES, self.space.size))
        start = time.process_time()
        scores = [self._probed(person, points) for person in range(len(self))]
        slow = time.process_time() - start > SLOW * PROBES * len(self)
        model, table = self.model, self.scorer.table.drop(columns=KEY_COLUMN, errors="ignore")
        settings = repr(
            (__version__, self.seed, self.space.names, model.name, model.parameters, model.limits)
        )
        cells = pd.util.hash_pandas_object(table, index=False).to_numpy()
        signatures = []
        for person, own in enumerate(scores):
            arrays = own, self.used[self.rows(person)], cells[self.rows(person)]
            signatures.append(
                sha256(settings.encode() + b"".join(map(np.ndarray.tobytes, arrays))).hexdigest()
            )
        return Probe(signatures, slow)

    def _probed(self, person: int, points: np.ndarray) -> np.ndarray:
        try:
            return self.log_likelihood(np.array([person]), points)
        except Exception:  # The work itself will meet the failure, and report it.
            return np.empty(0)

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
