"""The statistics of behaviour, each written once for people and for models."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from inducta.learning.curves.answers import best_response
from inducta.learning.curves.conditions import OPTIONS, describe
from inducta.learning.curves.plan import Plan, Score, plan_of, reigns_of, steps_of
from inducta.learning.curves.rows import Rows, places

SCORE_NAMES = {"correct": "proportion correct", "outcome": "mean outcome"}
AFTER = ("win", "loss")
TRANSITIONS = ("common", "rare")
_POOLED_TRIALS = 10  # How many of a person's own transitions everyone's are worth.


class Behaviour:
    """A trial table, and the plan by which its statistics are taken.

    Each statistic is a table of *points*: a row for each trial that counts, with its `participant`, its
    `condition`, the statistic's own keys, and last its `value`. `fitting.averages` takes their means.
    """

    def __init__(self, rows: Rows, plan: Plan) -> None:
        self.rows, self.plan = rows, plan

    @classmethod
    def of(cls, trials: pd.DataFrame, by: Sequence[str] = ()) -> Self:
        """People's trials under their own plan. `by` may name the conditions' columns."""
        rows = Rows(trials)
        return cls(rows, plan_of(rows, by))

    def curve(self, score: Score) -> pd.DataFrame:
        """The score at each step of a block."""
        return self._points(self.score(score), **{self.plan.step: self.step})

    def across_blocks(self, score: Score) -> pd.DataFrame:
        """The score in each person's first block, second block and so on."""
        block = self.rows.block
        first = block[np.arange(len(block)) - places(self.rows.person)]
        return self._points(self.score(score), block=block - first + 1)

    def around_reversals(self) -> pd.DataFrame:
        """The main score at each `lag` from a reversal, as far as the reversals on either side of it.

        Lag 0 is the first trial under the new rule. Trials before it count under that trial's condition.
        """
        plan = self.plan.reversals
        assert plan is not None
        reigns = reigns_of(self.rows, self._best, plan.rule)
        since = places(reigns.reign)
        until = since - reigns.lengths[reigns.reign]
        after = reigns.reversed[reigns.reign] & (since < plan.after)
        before = np.roll(reigns.reversed, -1)[reigns.reign] & (until >= -plan.before)
        trials = np.concatenate([reigns.rows[before], reigns.rows[after]])
        turns = reigns.firsts[np.concatenate([reigns.reign[before] + 1, reigns.reign[after]])]
        names = dict.fromkeys([*self.plan.conditions, *([plan.kind] if plan.kind else [])])
        scores = np.where(self.condition.isna(), np.nan, self.score(self.plan.scores[0]))
        return self._points(
            scores[trials],
            trials,
            condition=describe(self.rows, list(names))[turns],
            lag=np.concatenate([until[before], since[after]]),
        )

    def staying(self) -> pd.DataFrame:
        """Whether the last response to the same stimulus and options is repeated, `after` a win or a loss."""
        earlier, later = self._successive
        stays = self.rows.response[earlier] == self.rows.response[later]
        return self._points(stays, later, after=self._result[earlier])

    def two_step_staying(self) -> pd.DataFrame:
        """As `staying`, and by whether that earlier trial's `transition` was common or rare."""
        earlier, later = self._successive
        stays = self.rows.response[earlier] == self.rows.response[later]
        return self._points(stays, later, after=self._result[earlier], transition=self._transition[earlier])

    def choices(self) -> pd.DataFrame:
        """Whether each `response` is given at each step of a block, for each stimulus or set of options."""
        trials, response, given = self._alternatives(self.rows.answered & ~self.condition.isna())
        shown = [name for name in self.shown if name == OPTIONS or len(self.rows.labels(name)) > 1]
        condition = describe(self.rows, list(dict.fromkeys([*self.plan.conditions, *shown])))
        keys = {"condition": condition[trials], "response": response, self.plan.step: self.step[trials]}
        return self._points(given, trials, **keys)

    def transfer_choices(self) -> pd.DataFrame:
        """Whether each `response` is given to each `stimulus`, on the trials without feedback."""
        trials, response, given = self._alternatives(self._untaught)
        keys = {"condition": self._setting[trials], "stimulus": self._stimulus[trials], "response": response}
        return self._points(given, trials, **keys)

    def transfer_options(self) -> pd.DataFrame:
        """Whether each `option` is chosen without feedback, in new `offers` and in trained ones."""
        rows = self.rows
        trials, option, given = self._alternatives(self._untaught)
        own_offer = rows.person * (rows.offer.max() + 1) + rows.offer
        trained = np.isin(own_offer[trials], own_offer[rows.taught])
        offers = pd.Categorical.from_codes(trained.astype(int), ["new", "trained"])
        return self._points(given, trials, condition=self._setting[trials], offers=offers, option=option)

    def transfer_scores(self) -> pd.DataFrame:
        """Whether each `stimulus` is answered rightly, on the trials without feedback."""
        scores = np.where(self._untaught, self.score("correct"), np.nan)
        return self._points(scores, condition=self._setting, stimulus=self._stimulus)

    def time_curve(self) -> pd.DataFrame:
        """The reaction time at each step of a block."""
        return self._points(self._times, **{self.plan.step: self.step})

    def times(self) -> pd.DataFrame:
        """The reaction times of each kind of `responses`. A trial can be of several kinds."""
        times, right = self._times, self.score("correct")
        earlier, later = self._successive
        last = np.full(len(times), -1)
        last[later] = self._result.codes[earlier]
        kinds = {"all": self.rows.answered, "right": right == 1, "wrong": right == 0}
        kinds |= {f"after a {name}": last == code for code, name in enumerate(AFTER)}
        found = {name: (np.flatnonzero(chosen), times) for name, chosen in kinds.items()}
        for name in TRANSITIONS if self.plan.two_step else ():
            found[f"second stage, {name}"] = (
                np.flatnonzero(self._transition == name),
                self.rows.numbers("rt_2"),
            )
        trials = np.concatenate([chosen for chosen, _ in found.values()])
        kind = np.repeat(np.arange(len(found)), [len(chosen) for chosen, _ in found.values()])
        values = np.concatenate([column[chosen] for chosen, column in found.values()])
        return self._points(values, trials, responses=pd.Categorical.from_codes(kind, list(found)))

    @cached_property
    def condition(self) -> pd.Categorical:
        """Each trial's condition. The trials of a test phase have none, and so give no points."""
        condition = describe(self.rows, self.plan.conditions)
        if self.plan.test_phase:
            condition[self._untaught] = np.nan
        return condition

    @cached_property
    def _setting(self) -> pd.Categorical:
        """The condition apart from what was shown, which transfer has as its `stimulus`."""
        shown = ("stimulus", OPTIONS, "correct_response")
        return describe(self.rows, [name for name in self.plan.conditions if name not in shown])

    @cached_property
    def step(self) -> np.ndarray:
        return steps_of(self.rows, self.plan.step, self.plan.phases)

    def _points(self, value: np.ndarray, trials: np.ndarray | slice = np.s_[:], **keys: Any) -> pd.DataFrame:
        """The points of some trials, without those that lack a key or a value."""
        participant = pd.Categorical.from_codes(self.rows.person[trials], self.rows.people)
        columns = {"participant": participant, "condition": self.condition[trials], **keys}
        return pd.DataFrame({**columns, "value": value.astype(float)}, copy=False).dropna()

    @cached_property
    def _successive(self) -> tuple[np.ndarray, np.ndarray]:
        return self.rows.series.pairs(self.rows.answered)

    @cached_property
    def _best(self) -> np.ndarray:
        return best_response(self.rows, self.plan.schedule)

    @property
    def shown(self) -> list[str]:
        """What the design shows on a trial: a stimulus, options, both or neither."""
        shown = ["stimulus"] if "stimulus" in self.rows.table else []
        return [*shown, OPTIONS] if self.rows.options else shown

    @cached_property
    def _stimulus(self) -> pd.Categorical:
        return describe(self.rows, self.shown)

    @cached_property
    def _untaught(self) -> np.ndarray:
        return self.rows.answered & ~self.rows.taught

    @cached_property
    def _times(self) -> np.ndarray:
        return np.where(self.rows.answered, self.rows.numbers("rt"), np.nan)

    def score(self, score: Score) -> np.ndarray:
        """Each trial's outcome, or whether its response was the best; NaN where that is unknown."""
        rows = self.rows
        if score == "outcome":
            return rows.feedback
        correct = np.where(rows.answered, rows.numbers("correct"), np.nan)
        unscored = rows.answered & np.isnan(correct)
        if unscored.any():
            return np.where(unscored & (self._best >= 0), rows.response == self._best, correct)
        return correct

    @cached_property
    def _result(self) -> pd.Categorical:
        """Whether each trial was a win or a loss. An outcome that only equals its standard is neither."""
        margin = (self.rows.feedback - self._standard()).round(6)
        return pd.Categorical.from_codes(np.select([margin > 0, margin < 0], [0, 1], -1), AFTER)

    def _standard(self) -> np.ndarray | float:
        match self.plan.win:
            case "pair":
                return np.mean(self.rows.series.extremes(self.rows.feedback), axis=0)
            case "forgone":
                return self.rows.numbers("forgone")
            case "earlier":
                return self.rows.series.mean_before(self.rows.feedback)
            case number:
                return number

    @cached_property
    def _transition(self) -> pd.Categorical:
        """A transition is common if the person's response leads there more than their other responses do.

        People may have had different transitions, so everyone's settle only what a person's leave open.
        """
        rows, state = self.rows, self.rows.codes("state")
        seen = rows.answered & (state >= 0)
        counts = np.zeros((len(rows.people), len(rows.keys), max(len(rows.labels("state")), 1)))
        np.add.at(counts, (rows.person[seen], rows.response[seen], state[seen]), 1)
        lead = 2 * counts - counts.sum(axis=1, keepdims=True)
        lead += _POOLED_TRIALS * lead.sum(axis=0) / max(seen.sum(), 1)
        rare = lead.argmax(axis=2)[rows.person, rows.response] != state
        return pd.Categorical.from_codes(np.where(seen, rare, -1), TRANSITIONS)

    def _alternatives(self, chosen: np.ndarray) -> tuple[np.ndarray, pd.Categorical, np.ndarray]:
        """For each chosen trial and each response open to the person: both, and whether it was given."""
        rows, trials = self.rows, np.flatnonzero(chosen)
        if rows.options:
            which, place = np.nonzero(rows.offered[trials] >= 0)
            key = rows.offered[trials[which], place]
        else:
            # A key is open to a person if it was given by someone who shares one of theirs.
            alike = rows.own_keys.T @ rows.own_keys
            which, key = np.nonzero((rows.own_keys @ alike)[rows.person[trials]])
        trials = trials[which]
        return trials, pd.Categorical.from_codes(key, rows.keys), rows.response[trials] == key
