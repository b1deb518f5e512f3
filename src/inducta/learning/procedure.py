"""How a task is run: its blocks in order, and what ends each.

The functions are plain Python. The simulator compiles them with the task's environment, and the experiment's
server calls both through `Run`.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from inducta.errors import InputError, unknown
from inducta.learning.task import Task
from inducta.learning.trial import BLANK, NONE

# Columns of `Plan.blocks`. A block that CONTINUES the last starts nothing anew; a FRESH one has new stimuli.
SET_SIZE, LENGTH, TO_CRITERION, FEEDBACK, CONTINUES, FRESH = range(6)


class Plan(NamedTuple):
    """A task's blocks as arrays, and room for what an environment says of a trial's options."""

    blocks: np.ndarray  # [block, column]: every group's blocks, end to end
    groups: np.ndarray  # group g has blocks groups[g]:groups[g + 1]
    responses: int
    lenient: bool  # whether the learner has a criterion of its own
    options: np.ndarray
    means: np.ndarray


class Round(NamedTuple):
    """What an environment is told about the block that it is in."""

    number: int  # from 0
    row: int  # of the plan's blocks
    set_size: int  # how many stimuli to show
    responses: int
    trials: int  # at most
    to_criterion: bool  # whether the block has no fixed length
    feedback: bool
    lenient: bool
    options: np.ndarray  # for `present` to fill with the responses on offer, if they change
    means: np.ndarray  # and with each option's expected outcome, if the environment shows them


def plan_of(task: Task, lenient: bool = False) -> Plan:
    blocks = [
        (
            block.set_size or len(task.stimuli),
            block.trials or task.max_trials,
            block.trials is None,
            block.feedback,
            place > 0 and not block.feedback,
            not task.recurring,
        )
        for group in task.groups.values()
        for place, block in enumerate(group)
    ]
    return Plan(
        np.array(blocks, dtype=np.int64),
        np.cumsum([0, *map(len, task.groups.values())], dtype=np.int64),
        len(task.responses),
        lenient,
        options=np.full(task.environment.offers, NONE),
        means=np.zeros(len(task.mean_columns) if task.environment.shows_means else 0),
    )


def round_of(plan: Plan, row: int, number: int) -> Round:
    block = plan.blocks[row]
    return Round(
        number=number,
        row=row,
        set_size=block[SET_SIZE],
        responses=plan.responses,
        trials=block[LENGTH],
        to_criterion=block[TO_CRITERION] != 0,
        feedback=block[FEEDBACK] != 0,
        lenient=plan.lenient,
        options=plan.options,
        means=plan.means,
    )


def other_option(options: np.ndarray, response: int) -> int:
    """The one of two options that was not chosen."""
    if len(options) == 0:
        return 1 - response
    return options[1] if options[0] == response else options[0]


def settle(block: Round, trial: Any) -> None:
    """Score a trial that the environment has answered, and hide its outcomes if the block shows none."""
    if trial.correct_response >= 0:
        trial.correct = trial.response == trial.correct_response
    if not block.feedback:
        trial.outcome, trial.forgone = math.nan, math.nan
    if not math.isnan(trial.forgone):
        trial.unchosen = other_option(block.options, trial.response)


@dataclass(frozen=True)
class Outcome:
    """One answered trial. Blocks and trials count from 1, and what a trial lacks is None.

    `ending` is None within a block. On its last trial it is "complete", or "capped" if the block reached
    the task's `max_trials` without meeting the criterion. `outcome` is the feedback, unless the task has
    no `outcomes`, when `correct` is.
    """

    block: int
    mapping: str
    trial: int
    stimulus: str
    response: str | None
    correct_response: str | None
    correct: bool | None
    ending: str | None
    outcome: float | None
    forgone: float | None
    options: tuple[str, ...]
    state: str | None
    response_2: str | None
    columns: dict[str, float]


class Run:
    """One participant's way through a task. The same seed and responses always give the same run.

    Given what `save` returned, it goes on from there, whatever the seed would give today.

    Attributes
    ----------
    block, trial
        The trial that awaits an answer: its block and its place in it, from 1.
    stimulus, options, state
        Its stimulus, the responses on offer, and the state if its second stage has begun.
    finished
        Whether the last block has ended.

    Examples
    --------
    In the first block of Braun's task, each square goes to the button in its own place:

    >>> run = Run(inducta.load_task("braun2010"), group="1", seed=0)
    >>> run.answer(run.stimulus).correct
    True
    >>> run.block, run.trial
    (1, 2)
    """

    def __init__(self, task: Task, group: str, seed: int, saved: Mapping[str, Any] | None = None) -> None:
        if group not in task.groups:
            raise unknown("group", group, task.groups)
        self.task, self.blocks = task, task.groups[group]
        self.block, self.finished = 0, False
        self._rng, self._plan = np.random.default_rng(seed), plan_of(task)
        self._first, self._number = self._plan.groups[list(task.groups).index(group)], -1
        self._world = SimpleNamespace(**task.environment.world(task))
        # What the task gives anyway need not be saved. One's own arrays may differ each time that they load.
        given = {} if task.environment.settings is None else vars(self._world)
        self._given = {name: array.tobytes() for name, array in given.items()}
        if saved is None:
            self._start_block()
        else:
            self._restore(saved)

    @property
    def stimulus(self) -> str:
        return self.task.stimuli[self._trial.stimulus]

    @property
    def options(self) -> tuple[str, ...]:
        listed = [self.task.responses[option] for option in self._round.options if option != NONE]
        return tuple(listed or self.task.responses)

    @property
    def state(self) -> str | None:
        return _label(self.task.states, self._trial.state)

    def answer(self, response: str) -> Outcome | None:
        """Take the response with this label, and move on. None means that a second stage awaits one."""
        if self.finished:
            raise InputError("This run has ended.")
        if response not in self.options:
            raise unknown("response", response, self.options)
        trial, second = self._trial, self.state is not None
        setattr(trial, "response_2" if second else "response", self.task.responses.index(response))
        self.task.environment.answer(self._world, self._round, trial, self._rng)
        if self.state is not None and not second:
            return None
        settle(self._round, trial)
        return self._end_trial()

    def miss(self) -> Outcome:
        """End the trial without the response that it awaits. The environment is not told."""
        if self.finished:
            raise InputError("This run has ended.")
        self._trial.outcome = self._trial.forgone = math.nan
        return self._end_trial()

    def first_stage(self) -> Outcome:
        """The trial so far, while its second stage awaits a response."""
        return replace(self._outcome(), ending=None, outcome=None, forgone=None)

    def save(self) -> dict[str, Any]:
        """All that the rest of the run depends on, as plain values."""
        world = vars(self._world).items()
        return {
            "place": [self.block, self.trial, self._number, self.finished],
            "world": {
                name: array.tolist() for name, array in world if array.tobytes() != self._given.get(name)
            },
            "trial": {name: _plain(value) for name, value in vars(self._trial).items()},
            "options": self._plan.options.tolist(),
            "means": self._plan.means.tolist(),
            "generator": self._rng.bit_generator.state,
        }

    def _restore(self, saved: Mapping[str, Any]) -> None:
        self.block, self.trial, self._number, self.finished = saved["place"]
        for name, values in saved["world"].items():
            array = getattr(self._world, name)
            array[...] = np.reshape(values, array.shape)
        self._plan.options[:], self._plan.means[:] = saved["options"], saved["means"]
        self._round = round_of(self._plan, self._first + self.block - 1, self._number)
        self._trial = SimpleNamespace(**saved["trial"])
        generator = getattr(np.random, saved["generator"]["bit_generator"])()
        generator.state = saved["generator"]
        self._rng = np.random.Generator(generator)

    def _end_trial(self) -> Outcome:
        outcome = self._outcome()
        if outcome.ending is None:
            self._next_trial()
        elif self.block < len(self.blocks):
            self._start_block()
        else:
            self.finished = True
        return outcome

    def _outcome(self) -> Outcome:
        trial, task, ending = self._trial, self.task, None
        if trial.ends_block or self.trial == self._round.trials:
            ending = "capped" if self._round.to_criterion and not trial.ends_block else "complete"
        means = zip(task.mean_columns, self._round.means.tolist(), strict=False)
        return Outcome(
            block=self.block,
            mapping=task.mapping_names(self.blocks)[self.block - 1],
            trial=self.trial,
            stimulus=self.stimulus,
            response=_label(task.responses, trial.response),
            correct_response=_label(task.responses, trial.correct_response),
            correct=None if math.isnan(trial.correct) else bool(trial.correct),
            ending=ending,
            outcome=None if math.isnan(trial.outcome) or not task.outcomes else float(trial.outcome),
            forgone=None if math.isnan(trial.forgone) else float(trial.forgone),
            options=self.options,
            state=self.state,
            response_2=_label(task.responses, trial.response_2),
            columns={name: kind(getattr(trial, name)) for name, kind in task.environment.columns.items()}
            | dict(means),
        )

    def _start_block(self) -> None:
        row = self._first + self.block
        continues = self._plan.blocks[row, CONTINUES]
        self._number += not continues
        self._round = round_of(self._plan, row, self._number)
        if not continues:
            self.task.environment.start(self._world, self._round, self._rng)
        self.block, self.trial = self.block + 1, 0
        self._next_trial()

    def _next_trial(self) -> None:
        environment = self.task.environment
        self._trial = SimpleNamespace(**BLANK | dict.fromkeys(environment.columns, 0) | {"place": self.trial})
        self.trial += 1
        environment.present(self._world, self._round, self._trial, self._rng)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _label(labels: Any, index: int) -> str | None:
    return labels[index] if index >= 0 else None
