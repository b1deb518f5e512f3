"""A learner bound to people's trials."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from inducta.fitting.model import Scorer
from inducta.learning.design import task_for
from inducta.learning.encoding import BEGIN, END, Encoded, Layout, encode, row_error
from inducta.learning.engine.drivers import LOG_P_RESPONSE, OBSERVED, P_OTHERS
from inducta.learning.engine.machine import Machine
from inducta.learning.learner import Learner
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike
from inducta.learning.trials import as_trials
from inducta.parallel import spread

_BATCH = 64


class TrialScorer(Scorer):
    """Scores trials under a learner. A missed trial teaches nothing, and is left out of the likelihood."""

    def __init__(self, learner: Learner, task: Task, layout: Layout) -> None:
        self.learner, self.task, self.notes = learner, task, task.notes
        self.table, self.participants, self.order = layout.table, layout.participants, layout.order
        self.data = encode(layout, task)
        self.offsets, self.scored = self.data.offsets, self.data.response >= 0
        blocks = int(np.diff(self.data.people).max())
        self.machine = Machine(learner, task, blocks)
        carries, primed = task.recurring and blocks > 1, task.initial is not None
        matters = {"carry": carries, "primed": primed, "stay": carries or primed}
        self.inert = frozenset(
            [*learner.inert(task), *(n for n in learner.names if not matters.get(n, True))]
        )

    def log_likelihood(
        self, people: np.ndarray, values: np.ndarray, counted: np.ndarray | None = None
    ) -> np.ndarray:
        out = np.empty(len(people))
        counted = self.scored if counted is None else _plain(counted, bool)
        self.machine.run("score", self.data, counted, _plain(people, np.int64), _plain(values, float), out)
        return np.where(np.isnan(out), -np.inf, out)

    def trace(
        self, values: np.ndarray, jobs: int | None = 1, redrawn: Encoded | None = None, seed: int = 0
    ) -> np.ndarray:
        """What `drivers.follow` writes for each row. The learner's own responses go into `redrawn`."""
        out = np.empty((len(self.table), OBSERVED + len(self.learner.observed(self.task))))
        data, values = redrawn or self.data, _plain(values, float)

        def follow(first: int) -> None:
            some, rng = data._replace(people=data.people[first:]), np.random.default_rng([seed, first])
            self.machine.run("follow", some, values[first : first + _BATCH], rng, redrawn is not None, out)

        list(spread(follow, range(0, len(values), _BATCH), jobs=jobs))
        return out

    def pointwise(self, values: np.ndarray) -> np.ndarray:
        log_p = self.trace(values)[:, LOG_P_RESPONSE]
        return np.where(self.scored & np.isnan(log_p), -np.inf, log_p)

    def resample(self, values: np.ndarray, seed: int) -> pd.DataFrame:
        """The same stimuli in the same order, answered by the learner."""
        answer = self._every_answer(np.random.default_rng([seed, 1, 1]))
        data = self.data._replace(
            response=self.data.response.copy(), correct=self.data.correct.copy(), answer=answer
        )
        self.trace(values, redrawn=data, seed=seed)
        labels = pd.array(self.task.responses, dtype="str")
        if pd.api.types.is_integer_dtype(self.table["response"]) and all(
            r.lstrip("-").isdigit() for r in labels
        ):
            labels = labels.astype("Int64")
        return self.table.assign(
            response=labels.take(data.response, allow_fill=True),
            correct_response=labels.take(answer),
            correct=pd.arrays.IntegerArray(data.correct.astype(np.int64), ~self.scored),
        )

    def _rows(self, people: np.ndarray) -> np.ndarray:
        return np.concatenate([np.arange(self.offsets[i], self.offsets[i + 1]) for i in people])

    def select(self, people: np.ndarray) -> Self:
        scorer = type(self)(self.learner, self.task, Layout(self.table.iloc[self._rows(people)]))
        scorer.inert = self.inert
        return scorer

    def curves(self, table: pd.DataFrame) -> pd.DataFrame:
        from inducta.learning.curves import learning_curves

        return learning_curves(table)

    def check(self, trace: np.ndarray | None = None) -> None:
        """Refuse trials that the learner cannot follow. Only an ideal observer has any."""

    def _every_answer(self, rng: np.random.Generator) -> np.ndarray:
        """The right responses. One that the data do not settle is the most rewarded that is still free."""
        data, answer = self.data, self.data.answer.copy()
        for begin, end in data.blocks[np.minimum.reduceat(answer, data.blocks[:, BEGIN]) < 0][
            :, [BEGIN, END]
        ]:
            stimulus, response, known = data.stimulus[begin:end], data.response[begin:end], answer[begin:end]
            for unsettled in np.unique(stimulus[known < 0]):
                tried = (stimulus == unsettled) & (response >= 0)
                rewards = np.where(data.correct[begin:end][tried], 1.0, -1.0)
                merit = 0.5 * rng.random(len(self.task.responses))
                np.add.at(merit, response[tried], rewards)
                if data.one_to_one:
                    merit[known[(known >= 0) & (stimulus != unsettled)]] = -np.inf
                known[(stimulus == unsettled) & (known < 0)] = merit.argmax()
        return answer


class IdealScorer(TrialScorer):
    """Scores an ideal observer. Its beliefs do not depend on `lapse`, so one pass serves every lapse rate."""

    @cached_property
    def _without_lapses(self) -> np.ndarray:
        return self.trace(np.tile(self.learner.fix(lapse=0).defaults, (len(self.participants), 1)))

    def select(self, people: np.ndarray) -> Self:
        scorer = super().select(people)
        scorer._without_lapses = self._without_lapses[self._rows(people)]
        return scorer

    def log_likelihood(
        self, people: np.ndarray, values: np.ndarray, counted: np.ndarray | None = None
    ) -> np.ndarray:
        people, column = np.asarray(people), self.learner.names.index("lapse")
        if np.delete(values != self.learner.defaults, column, axis=1).any():
            return super().log_likelihood(people, values, counted)
        used, out = self.scored if counted is None else self.scored & counted, np.empty(len(people))
        order = np.argsort(people, kind="stable")
        persons, starts = np.unique(people[order], return_index=True)
        for person, entries in zip(persons, np.split(order, starts[1:]), strict=False):
            rows = slice(self.offsets[person], self.offsets[person + 1])
            logs, counts = np.unique(
                self._without_lapses[rows, LOG_P_RESPONSE][used[rows]], return_counts=True
            )
            lapse = values[entries, column, None]
            with np.errstate(divide="ignore"):
                chances = (1 - lapse) * np.exp(logs) + lapse / len(self.task.responses)
                out[entries] = (np.log(chances) * counts).sum(axis=1)
        return np.where(np.isnan(out), -np.inf, out)

    def check(self, trace: np.ndarray | None = None) -> None:
        """Refuse the first feedback that no mapping could produce. `trace` is one made without lapses."""
        if not self._impossible(self._without_lapses if trace is None else trace).any():
            return
        open_minded = np.tile(self.learner.fix(stay=0.5, lapse=0).defaults, (len(self.participants), 1))
        if (impossible := self._impossible(self.trace(open_minded))).any():
            row = int(impossible.argmax())
            stimulus, response = self.table.iloc[row][["stimulus", "response"]]
            score = "right" if self.data.correct[row] else "wrong"
            kind = "one-to-one mapping" if self.task.one_to_one else "mapping"
            raise row_error(
                self.table,
                row,
                f"response {response} to stimulus {stimulus} is scored {score}, which no {kind} could "
                "produce after the block's earlier feedback. Check the `correct` and `block` columns.",
            )

    def _impossible(self, trace: np.ndarray) -> np.ndarray:
        possible = np.where(self.data.correct, trace[:, LOG_P_RESPONSE] > -np.inf, trace[:, P_OTHERS] > 0)
        return self.scored & ~possible


def scorer_for(learner: Learner, trials: pd.DataFrame, task: TaskLike | None = None) -> TrialScorer:
    layout = Layout(as_trials(trials))
    return (IdealScorer if learner.exact else TrialScorer)(learner, task_for(layout, task), layout)


def _plain(array: np.ndarray, kind: Any) -> np.ndarray:
    """The array in the one form that the drivers are compiled for."""
    return np.require(array, kind, ["C", "W"])
