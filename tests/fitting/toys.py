"""Small models whose fits, posteriors and evidence have closed forms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import xlogy

from inducta.fitting.model import Model, Scorer
from inducta.fitting.parameters import Parameter


class CoinScorer(Scorer):
    def __init__(self, model, table):
        self.model = model
        self.table = table.sort_values("participant", kind="stable").reset_index(drop=True)
        sizes = self.table.groupby("participant").size()
        self.participants, self.offsets = sizes.index.tolist(), np.append(0, sizes.cumsum())
        self.person = np.repeat(np.arange(len(sizes)), sizes)
        self.coin, self.heads = self.table["coin"].to_numpy(), self.table["heads"].to_numpy(float)
        self.scored = ~np.isnan(self.heads)

    def log_likelihood(self, people, values, counted=None):
        if self.model.breaks_for in {self.participants[person] for person in set(people)}:
            raise ZeroDivisionError("a fault in the model")
        used = self.scored if counted is None else self.scored & counted
        counts = np.zeros((len(self.participants), 2, 2))
        np.add.at(counts, (self.person[used], self.coin[used], self.heads[used].astype(int)), 1)
        heads = self.model.chances(values)
        return (xlogy(counts[people, :, 1], heads) + xlogy(counts[people, :, 0], 1 - heads)).sum(axis=1)

    def pointwise(self, values):
        chance = self.model.chances(values)[self.person, self.coin]
        return xlogy(self.heads, chance) + xlogy(1 - self.heads, 1 - chance)

    def resample(self, values, seed):
        chance = self.model.chances(values)[self.person, self.coin]
        return self.table.assign(heads=(np.random.default_rng(seed).random(len(chance)) < chance) * 1.0)

    def select(self, people):
        return CoinScorer(self.model, self.table[np.isin(self.person, people)])

    def curves(self, table):
        return table.assign(panel="coins")[["participant", "panel", "coin", "heads"]]


@dataclass(frozen=True)
class Coins(Model):
    """Everyone tosses two coins, whose chances of heads are `chances(values)`. The task is the count."""

    chances: object = None
    breaks_for: str = ""

    def bind(self, table, task=None):
        return CoinScorer(self, table)

    def simulate(self, values, task=None, seed=0):
        each = task or 100
        people = np.repeat([str(i + 1) for i in range(len(values))], each)
        scorer = self.bind(
            pd.DataFrame({"participant": people, "coin": np.arange(len(people)) % 2, "heads": 0})
        )
        return scorer.resample(values[[int(person) - 1 for person in scorer.participants]], seed)


def chance(name, **options):
    return Parameter(name, 0, 1, 0.5, **options)


TWO = Coins("two", (chance("p"), chance("q", prior=(2, 3))), lambda v: v)
ONE = Coins("one", (chance("p"),), lambda v: v[:, [0, 0]])


def tosses(**people):
    """A table from each person's (heads, tails) of the first coin and then of the second."""
    rows = [
        (person, place // 2, 1 - place % 2)
        for person, counts in people.items()
        for place, count in enumerate(counts)
        for _ in range(count)
    ]
    return pd.DataFrame(rows, columns=["participant", "coin", "heads"])
