"""The statistics of behaviour as tidy tables: for each person, and over people."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from inducta.fitting.averages import examples_of, over_people, within_people
from inducta.learning.analysis.blocks import EVERYONE
from inducta.learning.analysis.comparisons import TEST_COLUMNS, paired_test, pairs_of, unpaired_test
from inducta.learning.curves import Behaviour
from inducta.learning.curves.behaviour import SCORE_NAMES
from inducta.learning.curves.checks import binned
from inducta.learning.curves.conditions import describe
from inducta.learning.curves.plan import Score
from inducta.strings import STRING

MIN_BLOCKS = 4  # So many blocks for each person make a curve.
_NO_POINTS = ["participant", "condition", "value"]


def _measures(behaviour: Behaviour, statistic: Callable[[Score], pd.DataFrame]) -> pd.DataFrame:
    """A statistic's points for each of the plan's scores, told apart by `measure`."""
    parts = [statistic(score) for score in behaviour.plan.scores]
    points = pd.concat(parts, ignore_index=True)
    which = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    names = [SCORE_NAMES[score] for score in behaviour.plan.scores]
    points.insert(1, "measure", pd.Categorical.from_codes(which, names))
    return points


def _across_blocks(behaviour: Behaviour) -> pd.DataFrame | None:
    rows = behaviour.rows
    enough = rows.block[-1] + 1 >= MIN_BLOCKS * len(rows.people) and "block" not in behaviour.plan.conditions
    return _measures(behaviour, behaviour.across_blocks) if enough else None


def _win_stay(behaviour: Behaviour) -> pd.DataFrame:
    points = behaviour.staying()
    points["value"] = points["value"].where(points["after"] == "win", 1 - points["value"])
    points["after"] = points["after"].cat.rename_categories({"win": "win-stay", "loss": "lose-shift"})
    return points.rename(columns={"after": "measure"})


#: For each table, its points; None where it does not apply.
TABLES: dict[str, Callable[[Behaviour], pd.DataFrame | None]] = {
    "curves_by_condition": lambda b: _measures(b, b.curve),
    "performance": lambda b: _measures(b, b.curve).drop(columns=b.plan.step),
    "across_blocks": _across_blocks,
    "choices": lambda b: b.choices() if b.plan.choices else None,
    "reversals": lambda b: b.around_reversals() if b.plan.reversals else None,
    "win_stay": _win_stay,
    "two_step": lambda b: b.two_step_staying() if b.plan.two_step else None,
    "transfer": lambda b: b.transfer_choices() if b.plan.transfer else None,
    "transfer_options": lambda b: b.transfer_options() if b.plan.transfer and b.rows.options else None,
    "transfer_scores": lambda b: b.transfer_scores() if b.plan.transfer else None,
    "reaction_times": lambda b: b.times() if "rt" in b.rows.table else None,
    "reaction_time_curves": lambda b: b.time_curve() if "rt" in b.rows.table else None,
}
_MEDIANS = ("reaction_times", "reaction_time_curves")  # One long pause would spoil a person's mean.


class Summaries:
    """The tables of one data set, each made when it is first asked for."""

    def __init__(self, behaviour: Behaviour) -> None:
        self.behaviour, self.plan = behaviour, behaviour.plan
        self._points: dict[str, pd.DataFrame] = {}
        self._people: dict[str, pd.DataFrame] = {}

    def points(self, name: str) -> pd.DataFrame:
        if name not in self._points:
            found = TABLES[name](self.behaviour)
            self._points[name] = pd.DataFrame(columns=_NO_POINTS) if found is None else found
        return self._points[name]

    def _within(self, name: str) -> pd.DataFrame:
        if name not in self._people:
            self._people[name] = within_people(self.points(name), name in _MEDIANS)
        return self._people[name]

    def each(self, name: str) -> pd.DataFrame:
        """A table with each person's own `value`."""
        return self._tidy(self._within(name))

    def table(self, name: str) -> pd.DataFrame:
        """A table with the `mean` over people, its standard error `se`, and the number of `participants`."""
        return self._tidy(over_people(self._within(name)))

    def drawn(self, name: str) -> pd.DataFrame:
        """A curve's table as figures show it, with neighbouring steps pooled if they are many."""
        if self.plan.width == 1:
            return over_people(self._within(name))
        points = binned(self.points(name), self.plan.step, self.plan.width)
        return over_people(within_people(points, name in _MEDIANS))

    def _tidy(self, table: pd.DataFrame) -> pd.DataFrame:
        """With plain text for labels, and after `condition` the columns that it was made of."""
        table = table.astype(dict.fromkeys(table.select_dtypes("category"), STRING))
        if table["condition"].isin(self._factors.index).all():
            factors = self._factors.drop(columns=table.columns, errors="ignore").loc[table["condition"]]
            for place, (name, values) in enumerate(factors.items(), table.columns.get_loc("condition") + 1):
                table.insert(place, name, values.array)
        return table

    @cached_property
    def _factors(self) -> pd.DataFrame:
        """The values that make up each condition, indexed by its name."""
        rows = self.behaviour.rows
        condition = describe(rows, self.plan.conditions)
        columns = [name for name in self.plan.conditions if name in rows.table]
        return rows.table[columns].iloc[examples_of(condition.codes)].set_axis(condition.categories)

    def tests(self) -> pd.DataFrame:
        """Tests of the main score between conditions: signed-rank where people did both, else rank-sum."""
        measure = SCORE_NAMES[self.plan.scores[0]]
        each = self._within("performance").query("measure == @measure")
        wide, rows = each.pivot(index="participant", columns="condition", values="value"), []
        for a, b in pairs_of([name for name in self.behaviour.condition.categories if name in wide]):
            first, second = wide[a].to_numpy(), wide[b].to_numpy()
            if test := paired_test(first, second):
                rows.append(("signed-rank", EVERYONE, a, b, *test))
            else:
                rows.append(("rank-sum", EVERYONE, a, b, *unpaired_test(first, second)))
        return pd.DataFrame(rows, columns=TEST_COLUMNS).assign(measure=measure)

    def two_step_effects(self) -> pd.DataFrame:
        """Each person's effect of a win on staying, and how much greater it is after a common transition."""
        each = self.each("two_step").set_index(["participant", "condition", "after", "transition"])["value"]
        cells = pd.MultiIndex.from_product([["win", "loss"], ["common", "rare"]])
        stay = each.unstack(["after", "transition"]).reindex(columns=cells).dropna()
        common, rare = (stay["win", name] - stay["loss", name] for name in ("common", "rare"))
        effects = {"outcome": (common + rare) / 2, "outcome x transition": common - rare}
        return pd.DataFrame(effects).melt(var_name="effect", ignore_index=False).reset_index()

    def blocks(self) -> pd.DataFrame:
        """A row for each block, with its trials, misses and scores."""
        rows = self.behaviour.rows
        labels = [name for name in ("participant", "group", "session", "block") if name in rows.table]
        firsts = np.flatnonzero(np.diff(rows.block, prepend=-1))
        blocks = rows.table[labels].iloc[firsts].reset_index(drop=True)
        blocks["trials"] = np.bincount(rows.block)
        blocks["missed"] = np.bincount(rows.block, ~rows.answered).astype(int)
        for score in self.plan.scores:
            scores = pd.Series(self.behaviour.score(score))
            blocks[SCORE_NAMES[score].replace(" ", "_")] = scores.groupby(rows.block).mean()
        return blocks
