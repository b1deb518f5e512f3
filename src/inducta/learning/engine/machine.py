"""A learner set up for one task: its compiled drivers, and how they are run."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np

from inducta import parallel, progress
from inducta.errors import InputError
from inducta.learning.definition import Definition
from inducta.learning.encoding import Encoded
from inducta.learning.engine import drivers, lanes, timing, views
from inducta.learning.engine.bundles import Bundle
from inducta.learning.engine.calls import with_trial
from inducta.learning.engine.compiler import compiled
from inducta.learning.engine.memory import own_parameters, record, workspace, world_bundle
from inducta.learning.environments import Environment
from inducta.learning.layout import in_order
from inducta.learning.procedure import Plan
from inducta.learning.shared import Shared
from inducta.learning.task import Task

BRIEF = 0.1  # Seconds. A call that may take longer is made so that Ctrl-C can stop it.


class CompilationError(InputError):
    """Numba cannot compile a learner or an environment."""


def _observe_nothing(memory: Any, p: Any, block: Any, out: np.ndarray, trial: Any) -> None:
    pass


def _always(memory: Any, p: Any, block: Any) -> bool:
    return True


class Machine:
    """Runs the drivers for a learner in a task whose people have at most `blocks` blocks.

    Attributes
    ----------
    in_lanes
        Whether `score` takes eight parameter sets at once.
    """

    def __init__(self, learner: Definition, task: Task, blocks: int, parameter_sets: int = 1) -> None:
        self.learner, self.task, self.blocks, self.parameter_sets = learner, task, blocks, parameter_sets
        self.in_lanes = learner.lanes
        self.extras = {name: np.array(array) for name, array in learner.extras(task, blocks).items()}
        self.regressors = learner.regressors(task)
        shared = {p.name: p for p in learner.parameters if isinstance(p, Shared)}
        self.facts = views.Facts(
            states=len(task.states),
            one_to_one=task.one_to_one,
            low=float(task.outcomes.low if task.outcomes else 0),
            high=float(task.outcomes.high if task.outcomes else 1),
            right_or_wrong=task.outcomes is None,
            sticky="stick" in shared,
            lapsing="lapse" in shared,
            first=list(task.responses).index(in_order(set(task.responses))[0]),
            deadline=float(task.deadline or math.inf),
        )
        self._forget()

    def likeness(self) -> tuple[Any, ...]:
        """All of the task that reaches a learner. Tasks that differ only in their labels have the same."""
        arrays = (self.task.initial_responses, *self.extras.values())
        contents = tuple((array.dtype, array.shape, array.tobytes()) for array in arrays)
        return self.facts, len(self.task.responses), tuple(self.extras), contents

    def with_parameter_sets(self, count: int) -> Machine:
        """The machine whose `values` hold this many sets of parameters, end to end."""
        machine = copy(self)
        machine.parameter_sets = count
        return machine

    def _forget(self) -> None:
        self._drivers: dict[Any, Any] = {}
        self._local = threading.local()
        self._slowest = 0.0  # seconds an entry, in any call of `score`

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._forget()

    def score(self, data: Encoded, counted: np.ndarray, people: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The log-likelihood of `people[i]` under `values[i]`, for each i."""
        out, key = np.empty(len(people)), ("score", self.in_lanes)
        if key not in self._drivers:
            try:
                self._prepare_score(data, counted, people[:0], values[:0], out)
            except CompilationError:
                if not self.in_lanes:
                    raise
                self.in_lanes = False
                return self.score(data, counted, people, values)

        def run() -> None:
            started = time.thread_time()
            self._run(self._drivers[key], self.in_lanes, data, counted, people, values, out)
            self._slowest = max(self._slowest, (time.thread_time() - started) / len(people))

        if len(people):
            run() if 0 < self._slowest * len(people) < BRIEF else parallel.interruptibly(run)
        return out

    def _prepare_score(self, *arguments: Any) -> None:
        """Compile `score`. That a learner does not compile in lanes is remembered beside Numba's cache."""
        loop = compiled(drivers.score, self._bindings(self.in_lanes), self.in_lanes)
        refusal = Path(loop.stats.cache_path, f"{loop.__qualname__}.no-lanes")
        if self.in_lanes and refusal.exists():
            raise CompilationError
        try:
            self._run(loop, self.in_lanes, *arguments)
        except CompilationError:
            with suppress(OSError):
                if self.in_lanes:
                    refusal.touch()
            raise
        self._drivers["score", self.in_lanes] = loop

    def play(
        self,
        environment: Environment,
        world: Mapping[str, np.ndarray],
        blank_trial: np.ndarray,
        plan: Plan,
        groups: np.ndarray,
        values: np.ndarray,
        rng: np.random.Generator,
        room: int,
        log: views.Log,
    ) -> int:
        """Let people of these groups play until the log has less than `room` rows left; say how many did."""
        surroundings, logged = world_bundle(world), Bundle("log", log._asdict())
        openers = {"WORLD": surroundings.opener, "LOG": logged.opener}
        key = ("play", environment.present, plan.lenient, *openers.values())
        if key not in self._drivers:
            bindings = self._bindings(False) | self._play_bindings(environment, plan.lenient) | openers
            self._drivers[key] = compiled(drivers.play, bindings)
        plan = plan._replace(options=plan.options.copy(), means=plan.means.copy())  # They are written to.

        def run(count: int) -> int:
            arguments = surroundings.table, logged.table, blank_trial, plan, groups[:count], values[:count]
            return self._run(self._drivers[key], False, *arguments, rng, room)

        if not self._drivers[key].overloads:
            run(0)  # Compiling is done in this thread, where Ctrl-C reaches it.
        done = parallel.interruptibly(lambda: run(len(groups))) if len(groups) else 0
        if done == drivers.NO_PROBABILITY:
            raise InputError(f"With these parameters, {self.learner.name} gives no response any probability.")
        if done == drivers.STRANGE_TRIAL:
            raise InputError(
                f"The environment {environment.name!r} gave a stimulus, response or state that the task does "
                "not have. They are counted from 0."
            )
        return done

    def _workspace(self, in_lanes: bool) -> tuple[Bundle, Bundle]:
        """This thread's own arrays."""
        name, width = ("lanes", lanes.WIDTH) if in_lanes else ("plain", 1)
        if not hasattr(self._local, name):
            arrays = workspace(self.learner, self.task, self.extras, self.parameter_sets, width)
            setattr(self._local, name, arrays)
        return getattr(self._local, name)

    def _bindings(self, in_lanes: bool) -> dict[str, Any]:
        work, memory = self._workspace(in_lanes)
        learner, parameters = self.learner, own_parameters(self.learner)
        taken = learner.further_arguments("update")
        return {
            "START": with_trial(learner, "start"),
            "CHOOSE": with_trial(learner, "choose"),
            "UPDATE": with_trial(learner, "update"),
            "WORKSPACE": work.opener,
            "MEMORY": memory.opener,
            "PARAMETERS": record("Parameters", parameters),
            "COUNT": len(parameters),
            "CARRY": parameters.index("carry") if learner.tables else 0,
            "LOGITS": learner.logits,
            "TAKES_FORGONE": "forgone" in taken,
            "TAKES_STATE": "state" in taken,
            **self._rule_bindings(),
        }

    def _rule_bindings(self) -> dict[str, Any]:
        if not (rule := self.learner.response_rule):
            return {}
        return {
            "TIMED": True,
            "PREPARE_RULE": timing.prepare,
            "TIMED_CHOICE": timing.choice,
            "TIMED_CHANCES": timing.chances,
            "TIMED_DRAW": timing.drawn,
            "PREPARE": rule.prepare,
            "DRIFT": rule.drift,
            "DENSITY": rule.density,
            "CHANCES": rule.chances,
            "DRAW": rule.draw,
            "OPTIONS": rule.options,
        }

    def _play_bindings(self, environment: Environment, own_criterion: bool) -> dict[str, Any]:
        observes = environment.traced and self.learner.observe
        observe = with_trial(self.learner, "observe") if observes else _observe_nothing
        return {
            "PLAYING": True,
            "OBSERVE": observe,
            "OBSERVE_AFTER": observe if any(self.regressors.values()) else _observe_nothing,
            "MASTERED": self.learner.mastered if own_criterion else _always,
            "BEGIN_BLOCK": environment.start,
            "PRESENT": environment.present,
            "ANSWER": environment.answer,
        }

    def _run(self, loop: Any, in_lanes: bool, *arguments: Any) -> int:
        """Call a driver with this thread's arrays, and put what goes wrong into words."""
        work, memory = self._workspace(in_lanes)
        name, known = self.learner.name, len(loop.overloads)
        label = "" if known else f"Preparing {name} (compiled on first use, then cached)"
        try:
            with progress.bar(label):
                result = loop(work.table, memory.table, self.facts, parallel.halt_flag(), *arguments)
        except OSError:
            raise
        except Exception as error:  # The compiler raises many kinds, and so can a user's code.
            if not _was_running(error):
                raise CompilationError(f"The learner {name!r} cannot be compiled. {_cause(error)}") from error
            past = isinstance(error, IndexError)
            fault = "reads or writes past the end of an array" if past else f"failed: {error}"
            raise InputError(f"The learner {name!r} {fault}.") from error
        if result == drivers.HALTED:
            raise KeyboardInterrupt
        return result


def _was_running(error: Exception) -> bool:
    """Whether an error came from compiled code, which leaves no frames of its own, or from the compiler."""
    return error.__traceback__ is not None and error.__traceback__.tb_next is None


def _cause(error: Exception) -> str:
    """The start of Numba's message, and the first line of the user's that it points to."""
    lines = [line.strip() for line in str(error).splitlines()]
    lines = [line for line in lines if line and not line.startswith(("Failed in", "During:"))]
    places = [i for i, line in enumerate(lines) if line.startswith('File "')]
    theirs = [
        i for i in places if str(Path(__file__).parent) not in str(Path(lines[i].split('"')[1]).resolve())
    ]
    quoted = lines[theirs[0] : theirs[0] + 6] if theirs else []
    quoted = quoted[: quoted.index("^") + 1 if "^" in quoted else 4]
    quoted = [line for line in quoted if line not in ("<source elided>", "^")]
    return "\n".join([*lines[: min([*places, 3])], *quoted])
