"""Twins: simulated people, each in one real person's design and reward schedule."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from inducta.learning.encoding import BEGIN, END, Encoded
from inducta.learning.engine.calls import columns_of
from inducta.learning.engine.machine import Machine
from inducta.learning.replay.contingency import script_for
from inducta.learning.replay.environment import REPEATS, TO_CRITERION
from inducta.learning.replay.history import History
from inducta.learning.replay.running import play_scripts
from inducta.learning.replay.schedule import schedule_for
from inducta.learning.trial import NONE, TIMES, UNANSWERED
from inducta.strings import STRING

_PERSONS_OWN = (*TIMES, "source_file", "source_row")
_DESIGN = r"participant|group|session|block(_status)?|mapping|set_size|trial|stimulus|option_\d+"


class Twins:
    """Makes twins of the people in `table`, who have been encoded as `data`.

    Attributes
    ----------
    sentence
        Where the schedule comes from, and what the procedure is.
    """

    def __init__(
        self, table: pd.DataFrame, data: Encoded, machines: Sequence[Machine], of_person: np.ndarray
    ) -> None:
        self.table, self.machines, self.of_person = table, machines, of_person
        self.schedule = schedule_for(History(data, table, [machine.task for machine in machines], of_person))
        self.data = self.schedule.data
        second_stage = ("state", "response_2") if machines[0].task.states else ()
        self._answered = ("response", "outcome", "forgone", "correct", *second_stage)
        script, procedure = script_for(self.data, table)
        self.sentence = " ".join([self.schedule.source, *procedure])
        asked = self.data.trials.copy()
        asked["response"] = np.where(asked["response"] >= 0, UNANSWERED, NONE)
        for name in ("state", "response_2", "unchosen"):
            asked[name] = NONE
        times = TIMES[: 1 + bool(second_stage)] if machines[0].learner.response_rule else ()
        # Twins have the times that their people have, or else all.
        self._times = [name for name in times if not np.isnan(asked[name]).all()] or times
        for name in ("correct", *times):
            asked[name] = np.nan
        self.script = script._replace(trials=asked)

    def draw(self, values: np.ndarray, seed: int, jobs: int | None = 1) -> pd.DataFrame:
        """The twins' trial table, given a row of `values` for each person."""
        arguments = self.machines, self.of_person, self.data, self.script, self.schedule.payoffs, values
        played = play_scripts(*arguments, seed=seed, cap=self._cap, jobs=jobs)
        block = np.concatenate([each.blocks for each in played])
        order = np.argsort(block, kind="stable")
        trials = np.concatenate([each.trials for each in played]).take(order)
        twins = self._design.take(trials["origin"]).reset_index(drop=True).assign(**self._answers(trials))
        if self.script.blocks[:, [TO_CRITERION, REPEATS]].any():
            status = pd.Series(twins.get("block_status", "complete"), twins.index).astype(STRING)
            status[self.script.blocks[block[order], TO_CRITERION] > 0] = "complete"
            status[np.concatenate([each.capped for each in played])[order] > 0] = "capped"
            twins = twins.assign(trial=trials["place"].astype(np.int64) + 1, block_status=status)
        usual = [name for name in self.table if name in twins]
        return twins[[*usual, *twins.columns.difference(usual)]]

    def _answers(self, trials: np.ndarray) -> dict[str, Any]:
        """The columns that say how the twins answered, and what came of it."""
        person = self.data.person[trials["origin"]]
        responses = [machine.task.responses for machine in self.machines]
        feedback = [name for name in ("outcome", "forgone") if name in self.table]
        columns: dict[str, Any] = {name: trials[name] for name in (*feedback, *self._times)}
        for name in ("response", "correct_response"):
            if name == "response" or (trials[name] >= 0).any():
                columns[name] = _labelled(
                    trials[name], responses, self.of_person[person], self.table["response"]
                )
        if self.machines[0].task.states:
            columns["state"] = self._as_people_had_it(trials, person, ["state"])
            columns["response_2"] = self._as_people_had_it(trials, person, ["state", "response_2"])
        score = trials["correct" if "outcome" in self.table else "outcome"]
        if not np.isnan(score).all():
            columns["correct"] = pd.arrays.IntegerArray(
                np.nan_to_num(score).astype(np.int64), np.isnan(score)
            )
        return columns

    def _as_people_had_it(self, trials: np.ndarray, person: np.ndarray, fields: list[str]) -> pd.Series:
        """The last field's label, from a row alike in these fields: the person's own, or another's."""
        width, examples = max(len(self.machines[0].task.situations), len(self.machines[0].task.responses)), []
        for own, owner in ((self.data.trials, self.data.person), (trials, person)):
            kind = np.ravel_multi_index(
                [np.maximum(own[field], 0) for field in fields], [width] * len(fields)
            )
            examples.append((owner, kind, own[fields[-1]] >= 0))
        (owner, kind, reached), (twin, twins_kind, twin_reached) = examples
        rows = np.full((owner[-1] + 1, width ** len(fields)), NONE)
        anyones = np.full(rows.shape[1], NONE)
        anyones[kind[reached]] = rows[owner[reached], kind[reached]] = np.flatnonzero(reached)
        found = np.where(rows >= 0, rows, anyones)[twin, twins_kind]
        return pd.Series(
            self.table[fields[-1]]
            .convert_dtypes()
            .array.take(np.where(twin_reached, found, NONE), allow_fill=True)
        )

    @cached_property
    def _cap(self) -> int:
        """Where a twin's block stops: where people's were stopped, or else at the task's limit."""
        lengths = self.data.blocks[:, END] - self.data.blocks[:, BEGIN]
        stopped = "block_status" in self.table and (self.table["block_status"] == "capped").any()
        return int(lengths.max() if stopped else max(lengths.max(), self.machines[0].task.max_trials))

    @cached_property
    def _design(self) -> pd.DataFrame:
        """The people's table, without the columns that say or follow from how they answered."""
        table = self.table.drop(columns=[*self._answered, *_PERSONS_OWN], errors="ignore")
        needed = {
            *columns_of(self.machines[0].learner),
            *self.schedule.columns,
            "correct_response",
            *table.filter(regex=f"^({_DESIGN})$"),
        }
        others = [name for name in table if name not in needed]
        if not others:
            return table
        shown = self.table.groupby(["participant", *{"stimulus"} & set(table)], observed=True).ngroup()
        answers = [shown, *(self.table[name] for name in self._answered if name in self.table)]
        answered = self.table.groupby(answers, observed=True, dropna=False).ngroup()
        if 2 * answered.max() >= len(table):  # Too few rows are alike to tell.
            return table
        return table.drop(
            columns=[
                name
                for name in others
                if _fixed_by(answered, table[name]) and not _fixed_by(shown, table[name])
            ]
        )


def _fixed_by(groups: pd.Series, column: pd.Series) -> bool:
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    return len(pd.unique(groups.to_numpy() * (codes.max() + 1) + codes)) == groups.max() + 1


def _labelled(
    indices: np.ndarray, labels: Sequence[Sequence[str]], of_row: np.ndarray, like: pd.Series
) -> pd.Series:
    """Indices into each row's own task's labels, as a column of whole numbers if `like` is one."""
    every = pd.array([label for own in labels for label in own], dtype=STRING)
    if pd.api.types.is_integer_dtype(like) and all(label.removeprefix("-").isdecimal() for label in every):
        every = every.astype("Int64")
    first = np.cumsum([0, *map(len, labels)])[of_row]
    return pd.Series(every.take(np.where(indices >= 0, first + indices, NONE), allow_fill=True))
