"""Where simulated people do their experiment: in a task, or as twins of real people."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from inducta import progress
from inducta.fitting.model import Model, Scorer
from inducta.fitting.space import generator
from inducta.fitting.true_values import check_count
from inducta.record import Record
from inducta.report.record import describe_data
from inducta.strings import STRING


@dataclass(frozen=True, eq=False)
class Setting:
    """A task to simulate in, or real people's data whose design is copied.

    Attributes
    ----------
    task
        As `Model.simulate` and `Model.bind` take it.
    table
        The real people's data, if any.
    reread
        Gives twins' data the `Scorer.settings` of the real data, so that both are fitted on one scale.
    """

    task: Any = None
    table: pd.DataFrame | None = None
    reread: Callable[[pd.DataFrame, Mapping[str, Any]], pd.DataFrame] | None = None

    def suit(self, model: Model) -> Model:
        return model.for_task(self.task) if self.table is None else model.for_data(self.table)

    def real_people(self, model: Model) -> Scorer | None:
        return None if self.table is None else model.bind(self.table, self.task)

    def settings(self, real: Scorer | None) -> dict[str, Any]:
        """The task, and what is taken from the real people's data, for a report's settings."""
        name = getattr(self.task, "name", "") if real is None else real.task_name
        return {**({"task": name} if name else {}), **(real.settings if real else {})}

    def words(self, real: Scorer | None) -> str:
        """Which design this is, in a sentence or two."""
        if real is None:
            name = getattr(self.task, "name", None)
            return (
                f"The task is {name}." if name else "The design is the model's own, or one given in Python."
            )
        data = describe_data(real.record or Record(), len(real.participants), len(real.table))
        return f"Each simulated person is a twin of a real one, in that person's design. {data}"

    def simulate(
        self, model: Model, values: np.ndarray, seed: int, real: Scorer | None, originals: np.ndarray
    ) -> tuple[list[str], pd.DataFrame]:
        """An id for each row of `values`, and everyone's data. Row i is a twin of ``originals[i]``."""
        with progress.bar(f"Simulating {model.name}"):
            if real is None:
                return [str(row + 1) for row in range(len(values))], model.simulate(values, self.task, seed)
            people, data = _twins(real, originals, values, seed)
        return people, self.reread(data, real.settings) if self.reread and real.settings else data


def originals_of(real: Scorer | None, twins: int, seed: int) -> np.ndarray:
    """Whose twin each is: everyone's in turn as often as they all fit, and then a random few's."""
    check_count(twins)
    people = twins if real is None else len(real.participants)
    rounds, rest = divmod(twins, people)
    few = generator(seed, "twins").choice(people, rest, replace=False)
    return np.append(np.tile(np.arange(people), rounds), np.sort(few))


def _twins(
    real: Scorer, originals: np.ndarray, values: np.ndarray, seed: int
) -> tuple[list[str], pd.DataFrame]:
    """The twins' ids and data. The first twin of "7" is "7", and the second is "7 (2)"."""
    everyone = np.arange(len(real.participants))
    if np.array_equal(originals, everyone):
        return real.participants, real.resample(values, seed)
    turns = pd.Series(originals).groupby(originals).cumcount().to_numpy() + 1
    people, tables = np.empty(len(originals), dtype=object), []
    for turn in range(1, turns.max() + 1):
        these, ending = np.flatnonzero(turns == turn), f" ({turn})" if turn > 1 else ""
        some = real if np.array_equal(originals[these], everyone) else real.select(originals[these])
        table = some.resample(values[these], int(generator(seed, "twins", turn).integers(2**31)))
        people[these] = [person + ending for person in some.participants]
        tables.append(table.assign(participant=table["participant"].astype(STRING) + ending))
    return people.tolist(), pd.concat(tables, ignore_index=True)
