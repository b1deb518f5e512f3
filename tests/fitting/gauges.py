"""A model whose hierarchical posterior is known: readings that are normal round each parameter's probit."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import ndtri

from inducta.fitting.model import Model, Scorer
from inducta.fitting.parameters import Parameter


class GaugeScorer(Scorer):
    def __init__(self, table):
        self.table = table.sort_values("participant", kind="stable").reset_index(drop=True)
        self.person, people = pd.factorize(self.table["participant"])
        self.participants, self.offsets = people.tolist(), np.append(0, np.bincount(self.person).cumsum())
        self.gauge, self.reading, self.noise = (
            self.table[c].to_numpy() for c in ("gauge", "reading", "noise")
        )
        self.scored = ~np.isnan(self.reading)
        self.rows = np.minimum(
            self.offsets[:-1, None] + np.arange(np.diff(self.offsets).max()), len(table) - 1
        )
        self.own = self.person[self.rows] == np.arange(len(people))[:, None]
        self.own[:, 1:] &= np.diff(self.rows) > 0

    def _scores(self, rows, values):
        level = ndtri(np.take_along_axis(values, self.gauge[rows], axis=1))
        return -(((self.reading[rows] - level) / self.noise[rows]) ** 2) / 2 - np.log(
            self.noise[rows] * 2.5066283
        )

    def log_likelihood(self, people, values, counted=None):
        used = self.own & (self.scored if counted is None else self.scored & counted)[self.rows]
        return np.where(used[people], self._scores(self.rows[people], values), 0).sum(axis=1)

    def pointwise(self, values):
        return self._scores(np.arange(len(self.table))[:, None], values[self.person])[:, 0]

    def resample(self, values, seed):
        level = ndtri(values[self.person, self.gauge])
        return self.table.assign(reading=np.random.default_rng(seed).normal(level, self.noise))

    def select(self, people):
        return GaugeScorer(self.table[np.isin(self.person, people)])

    def curves(self, table):
        return table.assign(panel="gauges")[["participant", "panel", "gauge", "reading"]]


@dataclass(frozen=True)
class Gauges(Model):
    """A simulation reads each gauge once, with an error of `NOISE`."""

    NOISE: ClassVar[float] = 0.3

    def bind(self, table, task=None):
        return GaugeScorer(table)

    def simulate(self, values, task=None, seed=0):
        return readings(
            np.random.default_rng(seed).normal(ndtri(values), self.NOISE), self.NOISE, padded=False
        )


GAUGE = Gauges("gauge", (Parameter("a", 0, 1, 0.5),))
GAUGES = Gauges("gauges", (Parameter("a", 0, 1, 0.5), Parameter("b", 0, 1, 0.5)))


def readings(levels, noise, padded=True, **columns):
    """A table from readings by (people, gauges). Each further column has a value for each person, or one."""
    people, gauges = np.indices(np.shape(levels)).reshape(2, -1)
    own = {name: np.broadcast_to(column, len(levels))[people] for name, column in columns.items()}
    ids = [f"{person + 1:0{3 if padded else 1}}" for person in people]
    return pd.DataFrame(
        {"participant": ids, "gauge": gauges, "reading": np.ravel(levels), "noise": noise, **own}
    )
