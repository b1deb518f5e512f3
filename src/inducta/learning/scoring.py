"""A learner bound to people's trials."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from inducta.errors import InputError, UnknownScheduleError
from inducta.fitting.model import Scorer
from inducta.learning.assignment import assign_tasks
from inducta.learning.columns import column_values
from inducta.learning.curves import learning_curves, plan_for
from inducta.learning.curves.quantiles import stages_of, time_quantiles
from inducta.learning.definition import Definition
from inducta.learning.encoding import NEW, Encoded
from inducta.learning.engine import lanes, views
from inducta.learning.engine.machine import Machine
from inducta.learning.layout import Layout, row_error
from inducta.learning.replay.contingency import as_shown
from inducta.learning.replay.environment import no_payoffs
from inducta.learning.replay.running import play_scripts
from inducta.learning.replay.twins import Twins
from inducta.learning.responses.times import doubts, no_times, usual_longest, with_times
from inducta.learning.shared import Shared
from inducta.learning.simulation import simulate_each
from inducta.learning.taskfile import TaskLike
from inducta.learning.trial import NONE, TIMES
from inducta.learning.trials import as_trials, record_of
from inducta.record import Record
from inducta.strings import STRING

if TYPE_CHECKING:
    from inducta.report import Section

_CHECKED_TRIALS = 100  # on which lanes are compared with plain numbers, for each of eight parameter sets
_DERIVED = ("record", "_twins", "_without_lapses", "_plan", "_stages", "_first_alike")


class TrialScorer(Scorer):
    """Scores trials under a learner. A missed trial teaches nothing, and is left out of the likelihood.

    Attributes
    ----------
    machines, of_person
        The learner set up for each different task, and each person's place among them.
    order
        For each row of `table`, its place in the table that was given.
    lacks_times
        Whether the learner has a response rule and nobody has times. The trials are then only a design.
    """

    def __init__(self, learner: Definition, layout: Layout, task: TaskLike | None) -> None:
        assignment = assign_tasks(layout, task)
        self.learner, self.task, self.notes = learner, assignment.tasks[0], assignment.notes
        self.table, self.participants, self.order = layout.table, layout.participants, layout.order
        blocks = int(np.diff(assignment.data.people).max())
        self.machines = [Machine(learner, task, blocks) for task in assignment.tasks]
        self.of_person, self.offsets = assignment.of_person, assignment.data.offsets
        self.data, self.scored = _for_learner(assignment.data, learner, self.table, bool(self.task.states))
        if learner.response_rule:
            responses = np.array([len(task.responses) for task in assignment.tasks])[self.of_person]
            self.data, self.scored, notes = with_times(learner, layout, self.data, responses, self.scored)
            self.notes = (*self.notes, *notes)
        self.lacks_times = bool(learner.response_rule) and bool(np.isnan(self.data.trials["rt"]).all())
        self.inert = self.inert_in(np.ones(len(self.table), bool))
        if outcomes := self.task.outcomes:
            self.settings = {"outcome_range": [outcomes.low, outcomes.high]}
        self.task_name, self._lanes_checked = self.task.name, False

    @cached_property
    def record(self) -> Record:  # type: ignore[override]
        record = record_of(self.table).assuming(*self.notes)
        return record.finding(doubts(self.learner, self.data)) if self.learner.response_rule else record

    def inert_in(self, counted: np.ndarray) -> frozenset[str]:
        learner, data = self.learner, self.data
        follows = data.blocks[:, NEW] == 0
        follows[data.people[:-1]] = False
        carries, primed = bool(follows[data.block[counted]].any()), self.task.initial is not None
        matters = {"carry": carries, "primed": primed, "stay": carries or primed}
        in_every_task = set.intersection(*(set(learner.inert(machine.task)) for machine in self.machines))
        idle = learner.idle({p.name: p.default for p in learner.parameters if not p.free})
        return frozenset([*in_every_task, *idle, *(n for n in learner.names if not matters.get(n, True))])

    def log_likelihood(
        self, people: np.ndarray, values: np.ndarray, counted: np.ndarray | None = None
    ) -> np.ndarray:
        if self.lacks_times:
            raise no_times(self.learner)
        if not self._lanes_checked:
            self._check_lanes()
        counted = self.scored if counted is None else self.scored & counted
        people, values = _plain(people, np.int64), _plain(values, float)
        if len(self.machines) == 1:
            out = self.machines[0].score(self.data, counted, people, values)
        else:
            out, of_entry = np.empty(len(people)), self._first_alike[self.of_person[people]]
            for place in np.unique(of_entry):
                own = of_entry == place
                out[own] = self.machines[place].score(self.data, counted, people[own], values[own])
        return np.where(np.isnan(out), -np.inf, out)

    @cached_property
    def _first_alike(self) -> np.ndarray:
        """For each machine, the first that gives the same scores, so that their people share one call."""
        first: dict[Any, int] = {}
        return np.array(
            [first.setdefault(each.likeness(), place) for place, each in enumerate(self.machines)]
        )

    def _check_lanes(self) -> None:
        """Use lanes only if they give what plain numbers do, for values from all over the prior."""
        from inducta.fitting.space import Space  # It loads SciPy, which a trace does not need.

        self._lanes_checked, machine = True, self.machines[self.of_person[0]]
        data = self.data.select(np.zeros(1, int))[0].first_trials(_CHECKED_TRIALS)
        space, scored = Space(self.learner), self.scored[: len(data.trials)]
        values = space.values(
            space.prior.quantile(np.random.default_rng(0).random((lanes.WIDTH, space.size)))
        )
        values, people = np.tile(values, machine.parameter_sets), np.zeros(lanes.WIDTH, np.int64)
        machine.score(data, scored, people[:0], values[:0])
        if not machine.in_lanes:
            agree = False
        else:
            eight = data.select(people)[0]
            [played] = play_scripts([machine], people, eight, as_shown(eight), no_payoffs(), values)
            plain = np.where(scored, _log_p(played.trace, played.trials).reshape(lanes.WIDTH, -1), 0).sum(
                axis=1
            )
            found = machine.score(data, scored, people, values)
            both = np.nan_to_num([found, plain], nan=-np.inf, neginf=-np.inf)
            agree = np.allclose(both[0], both[1], rtol=1e-8)
        for each in self.machines:
            each.in_lanes = agree

    def trace(self, values: np.ndarray, jobs: int | None = 1, label: str = "") -> dict[str, np.ndarray]:
        """For each row, the probabilities that the learner gave, and then its own regressors."""
        columns: dict[str, np.ndarray] = {}
        arguments = self.machines, self.of_person, self.data, as_shown(self.data), no_payoffs()
        for played in play_scripts(*arguments, _plain(values, float), jobs=jobs, label=label):
            trace, regressors = played.trace, played.machine.regressors
            found = {
                "log_p_response": _log_p(trace, played.trials),
                "log_p_response_2": trace[:, views.LOG_P_SECOND],
                "p_others": trace[:, views.P_OTHERS],
                "p_correct": trace[:, views.P_CORRECT],
                "entropy": trace[:, views.ENTROPY],
            }
            for place, (name, late) in enumerate(regressors.items()):
                found[name] = trace[:, views.OBSERVED + place + late * len(regressors)]
            for name, column in found.items():
                if name not in columns:
                    columns[name] = np.full(len(self.table), np.nan)
                columns[name][played.trials["origin"]] = column
        columns["log_p_response"][~self.scored] = np.nan
        return columns

    def pointwise(self, values: np.ndarray) -> np.ndarray:
        log_p = self.trace(values)["log_p_response"]
        return np.where(self.scored & np.isnan(log_p), -np.inf, log_p)

    def at_chance(self) -> np.ndarray | None:
        if self.learner.response_rule:
            return None
        responses = np.array([len(each.task.responses) for each in self.machines])
        responses = responses[self.of_person[self.data.person]]
        offered = (self.data.options != NONE).sum(axis=1)
        second_stage = np.where(self.data.trials["state"] != NONE, responses, 1)
        return -np.log(np.where(offered > 0, offered, responses) * second_stage)

    def facts(self) -> pd.DataFrame:
        times = {name: self.data.trials[name] for name in TIMES if self.learner.response_rule}
        return super().facts().assign(**times)

    @cached_property
    def _twins(self) -> Twins | None:
        """None where a given task's environment knows the schedule better than the data do."""
        has_own = not self.task.has_mappings and self.machines[0].parameter_sets == 1
        try:
            twins = Twins(self.table, self.data, self.machines, self.of_person)
        except UnknownScheduleError:
            if not has_own:
                raise
            return None
        adaptive = (self.task.environment.settings or {"reverse_after": True}).get("reverse_after")
        return None if has_own and (twins.schedule.errors is not None or adaptive) else twins

    @property
    def replay(self) -> str:  # type: ignore[override]
        try:
            return self._twins.sentence if self._twins else f"Twins play the task {self.task.name} anew."
        except UnknownScheduleError as error:
            return str(error)

    def resample(self, values: np.ndarray, seed: int, jobs: int | None = 1) -> pd.DataFrame:
        if self._twins:
            return self._twins.draw(_plain(values, float), seed, jobs)
        names = self.table["group"].iloc[self.offsets[:-1]].astype(STRING) if "group" in self.table else []
        groups = pd.Index(list(self.task.groups)).get_indexer(names)
        known = groups if len(groups) and groups.min() >= 0 else None
        twins = simulate_each(self.learner, values, self.task, seed, jobs, known)
        return twins.assign(participant=twins["participant"].cat.rename_categories(self.participants))

    def _copy(self) -> Self:
        scorer = copy(self)
        for name in _DERIVED:
            vars(scorer).pop(name, None)
        return scorer

    def select(self, people: np.ndarray) -> Self:
        scorer = self._copy()
        scorer.data, rows = self.data.select(np.asarray(people))
        scorer.table, scorer.scored = self.table.iloc[rows], self.scored[rows]
        scorer.order = np.arange(len(rows))
        scorer.participants, scorer.offsets = [self.participants[i] for i in people], scorer.data.offsets
        kept, scorer.of_person = np.unique(self.of_person[people], return_inverse=True)
        scorer.machines = [self.machines[place] for place in kept]
        if "_without_lapses" in vars(self):
            vars(scorer)["_without_lapses"] = {k: v[rows] for k, v in vars(self)["_without_lapses"].items()}
        return scorer

    def by_condition(self, condition: np.ndarray) -> Self:
        scorer, count = self._copy(), int(np.max(condition)) + 1
        if count > np.iinfo(np.int16).max:
            raise InputError(f"A learner's parameters cannot differ between {count:,} conditions.")
        scorer.data = self.data.with_fields({"parameter_set": condition})
        scorer.machines = [machine.with_parameter_sets(count) for machine in self.machines]
        return scorer

    @cached_property
    def _plan(self) -> Any:
        """Which curves apply is decided by the people's trials, and not by each twin's."""
        return plan_for(self.table)

    @cached_property
    def _stages(self) -> pd.Series:
        return stages_of(self.table, self._plan)

    def curves(self, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
        curves = learning_curves(table, self._plan)
        if self.learner.response_rule:
            curves["times"] = time_quantiles(table, self._plan, self._stages, usual_longest(self.data))
        return curves

    def sections(self, values: np.ndarray) -> list[Section]:
        from inducta.learning.discovery.result import Discovery

        if self.learner.rules is None:
            return []
        found = Discovery(self, values)
        return [found.section()] if found.trials["rule"].count() else []

    def check(self, trace: dict[str, np.ndarray] | None = None) -> None:
        """Refuse trials that the learner cannot follow. Only an ideal observer has any."""


class IdealScorer(TrialScorer):
    """Scores an ideal observer. Its beliefs do not depend on `lapse`, so one pass serves every lapse rate."""

    def _at(self, **values: float) -> dict[str, np.ndarray]:
        sets = self.machines[0].parameter_sets
        scorer = self._copy()
        if self.learner.response_rule:  # It would give every answer some chance.
            untimed = replace(self.learner, response_rule=None)
            scorer.machines = [Machine(untimed, each.task, each.blocks, sets) for each in self.machines]
        return scorer.trace(np.tile(self.learner.fix(**values).defaults, (len(self.participants), sets)))

    @cached_property
    def _without_lapses(self) -> dict[str, np.ndarray]:
        return self._at(lapse=0)

    def log_likelihood(
        self, people: np.ndarray, values: np.ndarray, counted: np.ndarray | None = None
    ) -> np.ndarray:
        people = np.asarray(people)
        column, defaults = self.learner.names.index("lapse"), self.learner.defaults
        plain = (
            values.shape[1] == len(defaults)
            and "stick" not in self.learner.names
            and not self.learner.response_rule
        )
        if not plain or self.data.options.shape[1] or np.delete(values != defaults, column, axis=1).any():
            return super().log_likelihood(people, values, counted)
        used = self.scored if counted is None else self.scored & counted
        out = np.empty(len(people))
        order = np.argsort(people, kind="stable")
        persons, starts = np.unique(people[order], return_index=True)
        for person, entries in zip(persons, np.split(order, starts[1:]), strict=False):
            rows = slice(self.offsets[person], self.offsets[person + 1])
            logs, counts = np.unique(
                self._without_lapses["log_p_response"][rows][used[rows]], return_counts=True
            )
            lapse = values[entries, column, None]
            responses = self.machines[self.of_person[person]].task.responses
            with np.errstate(divide="ignore"):
                chances = (1 - lapse) * np.exp(logs) + lapse / len(responses)
                out[entries] = (np.log(chances) * counts).sum(axis=1)
        return np.where(np.isnan(out), -np.inf, out)

    def check(self, trace: dict[str, np.ndarray] | None = None) -> None:
        """Refuse the first feedback that no mapping could produce. `trace` is one made without lapses."""
        if not self._impossible(
            self._without_lapses if trace is None or self.learner.response_rule else trace
        ).any():
            return
        if (impossible := self._impossible(self._at(stay=0.5, lapse=0))).any():
            row = int(impossible.argmax())
            response, stimulus = self.table["response"].iloc[row], self.table.iloc[row].get("stimulus")
            task = self.machines[self.of_person[self.data.person[row]]].task
            kind = "one-to-one mapping" if task.one_to_one else "mapping"
            raise row_error(
                self.table,
                row,
                f"response {response}{'' if stimulus is None else f' to stimulus {stimulus}'} is scored "
                f"{'right' if self.praised[row] else 'wrong'}, which no {kind} could produce after the "
                "block's earlier feedback. Check the `correct` and `block` columns. If the feedback is "
                "noisy, use forgetful-bayes.",
            )

    @property
    def praised(self) -> np.ndarray:
        return self.data.trials["outcome"] == self.machines[0].facts.high

    def _impossible(self, trace: dict[str, np.ndarray]) -> np.ndarray:
        possible = np.where(self.praised, trace["log_p_response"] > -np.inf, trace["p_others"] > 0)
        return self.scored & ~np.isnan(self.data.trials["outcome"]) & ~possible


def scorer_for(learner: Definition, trials: pd.DataFrame, task: TaskLike | None = None) -> TrialScorer:
    return (IdealScorer if learner.exact else TrialScorer)(learner, Layout(as_trials(trials)), task)


def _for_learner(
    data: Encoded, learner: Definition, table: pd.DataFrame, two_stages: bool
) -> tuple[Encoded, np.ndarray]:
    """The trials with the learner's columns, and which are scored.

    The rows that it skips only say what the previous response was. After those, a trial that lacks its second
    stage is as good as missed.
    """
    skip = next((p.default for p in learner.parameters if isinstance(p, Shared) and p.name == "skip"), 0)
    trials, fields = data.trials, column_values(learner, table)
    skipped = np.arange(len(trials)) - data.offsets[data.person] < skip
    unfinished = (trials["state"] < 0) & two_stages
    if skipped.any() or unfinished.any():
        fields["response"] = np.where(unfinished & ~skipped, NONE, trials["response"])
        for name in ("outcome", "forgone"):
            fields[name] = np.where(skipped | unfinished, np.nan, trials[name])
    return data.with_fields(fields) if fields else data, (trials["response"] >= 0) & ~skipped & ~unfinished


def _log_p(trace: np.ndarray, trials: np.ndarray) -> np.ndarray:
    """The log-probability of each trial's response, or of both of them."""
    return trace[:, views.LOG_P_RESPONSE] + np.where(trials["state"] >= 0, trace[:, views.LOG_P_SECOND], 0)


def _plain(array: np.ndarray, kind: Any) -> np.ndarray:
    """The array in the one form that the drivers are compiled for."""
    return np.require(array, kind, ["C", "W"])
