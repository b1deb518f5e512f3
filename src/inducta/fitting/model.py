"""What `fit`, `compare` and `recover` need of a model. They know nothing else about it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from inducta.errors import unknown
from inducta.fitting.conditions import RowsByCondition
from inducta.fitting.description import Description
from inducta.fitting.fingerprint import usual_facts
from inducta.fitting.parameters import Parameter
from inducta.record import Record

if TYPE_CHECKING:
    from inducta.report import Section


class Scorer(ABC):
    """A model bound to people's data. It can be pickled, and threads may share it.

    `values` always has a column for each of the model's parameters, fixed ones included, in order.

    Attributes
    ----------
    table
        The data, each person's rows together and in their own order.
    participants
        The people's ids; a *person* below is an index into this list.
    offsets
        Person i has rows ``offsets[i]:offsets[i + 1]``.
    scored
        For each row, whether it enters the likelihood; a missed trial does not.
    inert
        Parameters that cannot matter in this design. A fit leaves them at their defaults, uncharged.
    notes
        What was assumed, in sentences for the user.
    record
        How the data were read, if that is known.
    settings
        Facts taken from the data that a simulation of these people must reuse, in the types of JSON.
        Each is named after the reading option that sets it, as in ``{"outcome_range": [0, 100]}``.
    replay
        A sentence on where `resample` gets its schedule.
    task_name
        What a report calls the task, if the model has one.
    """

    table: pd.DataFrame
    participants: list[str]
    offsets: np.ndarray
    scored: np.ndarray
    inert: frozenset[str] = frozenset()
    notes: Sequence[str] = ()
    record: Record | None = None
    settings: Mapping[str, Any] = {}
    replay: str = "Each simulated person is asked what the real one was asked."
    task_name: str = ""

    @abstractmethod
    def log_likelihood(
        self, people: np.ndarray, values: np.ndarray, counted: np.ndarray | None = None
    ) -> np.ndarray:
        """The log-likelihood of person ``people[i]`` under ``values[i]``, for each i.

        This is the hot path: ask for many at once, and keep a person's entries next to each other.
        There may be none.
        `counted` marks the rows to sum over; a learner still learns from the others.
        """

    @abstractmethod
    def pointwise(self, values: np.ndarray) -> np.ndarray:
        """Each row's log-likelihood (NaN if not scored), given one row of `values` for each person."""

    @abstractmethod
    def resample(self, values: np.ndarray, seed: int) -> pd.DataFrame:
        """New data from the model in these people's design, given one row of `values` for each person.

        A twin may have another number of rows than its person. Where the schedule cannot be known, this
        raises `inducta.errors.UnknownScheduleError`.
        """

    @abstractmethod
    def select(self, people: np.ndarray) -> Scorer:
        """The scorer of these people alone, which gives them the same scores."""

    def inert_in(self, counted: np.ndarray) -> frozenset[str]:
        """The parameters that cannot matter to the likelihood of the rows marked in `counted`."""
        return self.inert

    def by_condition(self, condition: np.ndarray) -> Scorer:
        """A scorer under which each condition has parameters of its own.

        `condition` holds an index from 0 for each row. The new scorer's `values` have all the parameters of
        the first condition, then all those of the second, and so on; its `select` keeps every condition.
        The default is exact where rows are independent.
        """
        return ConditionScorer(self, condition)

    def facts(self) -> pd.DataFrame:
        """What is scored and learned from, with each person's rows at their `offsets`.

        A fit keeps a fingerprint of it, and `compare` refuses fits whose fingerprints differ. So models that
        may be compared must give the same facts, and a model that scores more, such as times, must add it.
        """
        return usual_facts(self.table)

    def at_chance(self) -> np.ndarray | None:
        """Each row's log-likelihood if all its responses were equally likely, where that is defined."""
        return None

    def guesses(self) -> np.ndarray | None:
        """Rows of `values` that the prior would not suggest as starts. A fit tries each person's best two."""
        return None

    def curves(self, table: pd.DataFrame) -> pd.DataFrame | Mapping[str, pd.DataFrame] | None:
        """What a posterior predictive plot shows of `table`, which is people's data or a `resample`.

        Four columns, in order: ``participant``, ``panel`` (a title), x and y. The last two are named as
        their axes should be. The plot averages y within each person and then over people, at each x.
        An x of text is drawn as categories. Several statistics are given as a mapping from their names to
        such tables, the main one first.
        """
        return None

    def sections(self, values: np.ndarray) -> list[Section]:
        """What the model adds to the report of a fit, given each person's estimates as a row of `values`.

        The report puts the model's label before each section's title and into the names of its files.
        """
        return []


class ConditionScorer(RowsByCondition, Scorer):
    """What `Scorer.by_condition` gives by default."""


@dataclass(frozen=True)
class Model(ABC):
    """A named model with parameters, which can simulate a table and score one.

    `limits` names the models nested in this one, each with the values here that give it; parameters of
    the same name carry over. `shown` names the fixed parameters that its label in a fit always shows.
    `pinned` holds the parameters that `fix` has set, as they were before. `description` is for the methods
    of a report.
    """

    name: str
    parameters: tuple[Parameter, ...]
    limits: Mapping[str, Mapping[str, float]] = field(default_factory=dict, kw_only=True, hash=False)
    shown: tuple[str, ...] = field(default=(), kw_only=True)
    pinned: tuple[Parameter, ...] = field(default=(), kw_only=True, compare=False, repr=False)
    description: Description = field(default=Description(), kw_only=True, compare=False, repr=False)

    @abstractmethod
    def bind(self, table: pd.DataFrame, task: Any = None) -> Scorer:
        """Check and encode people's data. `task` is the family's own: for learners, a `Task` or its name."""

    @abstractmethod
    def simulate(self, values: np.ndarray, task: Any = None, seed: int = 0) -> pd.DataFrame:
        """A table for participants "1", "2", ..., one for each row of `values`."""

    def for_data(self, table: pd.DataFrame) -> Self:
        """This model with parameters suited to the data, as by bounds in their units. It is idempotent."""
        return self

    def for_task(self, task: Any) -> Self:
        """This model with parameters suited to a task that it is to be simulated in."""
        return self

    def described(self) -> Description:
        """The `description`, with whatever follows from this model's own settings."""
        return self.description

    @property
    def optional(self) -> tuple[Parameter, ...]:
        """Further parameters, each of which the model has only once it is fixed or freed."""
        return ()

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    @property
    def defaults(self) -> np.ndarray:
        return np.array([parameter.default for parameter in self.parameters], dtype=float)

    def fix(self, **values: float) -> Self:
        """This model with some parameters held at these values, in simulations and in fits."""
        model = self._changed({name: {"default": value, "free": False} for name, value in values.items()})
        earlier = {p.name for p in self.pinned}
        newly = [p for p in (*self.parameters, *self.optional) if p.name in values and p.name not in earlier]
        return replace(model, pinned=(*self.pinned, *newly))

    def free(self, *names: str) -> Self:
        """This model with these parameters estimated in a fit."""
        model = self._changed({name: {"free": True} for name in names})
        return replace(model, pinned=tuple(p for p in self.pinned if p.name not in names))

    def _repr_html_(self) -> str:
        table = pd.DataFrame(self.parameters).drop(columns="allowed").set_index("name")
        return table.rename_axis(index=None, columns=self.name).to_html()

    def _changed(self, changes: Mapping[str, Mapping[str, Any]]) -> Self:
        possible = [p.name for p in (*self.parameters, *self.optional)]
        for name in changes:
            if name not in possible:
                raise unknown(f"{self.name} parameter", name, possible)
        kept = (*self.parameters, *(p for p in self.optional if p.name in changes))
        return replace(self, parameters=tuple(replace(p, **changes.get(p.name, {})) for p in kept))
