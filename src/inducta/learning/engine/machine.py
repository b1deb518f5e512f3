"""A learner set up for one task: its compiled drivers, and the arrays that they work in."""

from __future__ import annotations

import threading
from collections import namedtuple
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numba import types
from numba.extending import lower_setattr_generic

from inducta import progress
from inducta.errors import InputError
from inducta.learning.engine import drivers, lanes
from inducta.learning.engine.compiler import compiled
from inducta.learning.task import Task

if TYPE_CHECKING:
    from inducta.learning.learner import Learner


def _observe_nothing(memory: Any, p: Any, block: Any, out: np.ndarray) -> None:
    pass


def _always(memory: Any, p: Any, block: Any) -> bool:
    return True


@cache
def _record(kind: str, fields: tuple[str, ...]) -> type:
    return namedtuple("_".join((kind, *fields)), fields)


@lower_setattr_generic(types.BaseNamedTuple)
def _assign(context: Any, builder: Any, signature: Any, arguments: Any, field: str) -> None:
    """Let a learner write `memory.values *= x` or `memory.values = ...`, which copies into that array."""
    record, array = signature.args
    if not record.instance_class.__name__.startswith("Memory_"):
        raise NotImplementedError(f"{field} cannot be assigned to")

    def copy(target: np.ndarray, source: np.ndarray) -> None:
        if target.shape != source.shape:
            raise IndexError
        for index in np.ndindex(target.shape):
            target[index] = source[index]

    target = builder.extract_value(arguments[0], record.fields.index(field))
    context.compile_internal(builder, copy, types.none(array, array), (target, arguments[1]))


class Machine:
    """Runs the drivers for a learner in a task whose people have at most `blocks` blocks."""

    def __init__(self, learner: Learner, task: Task, blocks: int) -> None:
        self.learner, self.task, self.blocks = learner, task, blocks
        self.extras = {name: np.asarray(array) for name, array in learner.extras(task, blocks).items()}
        self._drivers: dict[str, Any] = {}
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Machine, (self.learner, self.task, self.blocks)

    def run(self, driver: str, *arguments: Any) -> Any:
        """Call "score", "follow" or "simulate", with the arguments that follow the learner's arrays."""
        if not hasattr(self._local, driver):
            setattr(self._local, driver, self._arrays(driver == "score" and self.learner.lanes))
        if driver not in self._drivers:
            self._drivers[driver] = self._compiled(driver)
        loop, name = self._drivers[driver], self.learner.name
        try:
            if loop.overloads:
                return loop(*getattr(self._local, driver), *arguments)
            with progress.bar(f"Preparing {name} (compiled on first use, then cached)"):
                return loop(*getattr(self._local, driver), *arguments)
        except OSError:
            raise
        except Exception as error:  # the compiler raises many kinds, and so can a user's code
            if loop.overloads:
                past = isinstance(error, IndexError)
                fault = "reads or writes past the end of an array" if past else f"failed: {error}"
                raise InputError(f"The learner {name!r} {fault}.") from error
            how = " with lanes=True" if driver == "score" and self.learner.lanes else ""
            raise InputError(f"The learner {name!r} cannot be compiled{how}. {_cause(error)}") from error

    def _compiled(self, driver: str) -> Any:
        learner = self.learner
        return compiled(
            getattr(drivers, driver),
            START=learner.start,
            CHOOSE=learner.choose,
            UPDATE=learner.update,
            OBSERVE=learner.observe or _observe_nothing,
            MASTERED=learner.mastered or _always,
            MEMORY=_record("Memory", (*learner.tables, *self.extras)),
            PARAMETERS=_record("Parameters", tuple(learner.names)),
            COUNT=len(learner.names),
            CARRY=learner.names.index("carry") if learner.tables else 0,
            LOGITS=learner.logits,
            OWN_CRITERION=learner.mastered is not None,
        )

    def _arrays(self, in_lanes: bool) -> tuple[tuple[np.ndarray, ...], tuple[np.ndarray, ...]]:
        """A `drivers.Workspace` and the learner's memory, which is one buffer, to be wiped at once."""
        width, number = (lanes.WIDTH, lanes.DTYPE) if in_lanes else (1, np.dtype(float))
        task, shape = self.task, (len(self.task.stimuli), len(self.task.responses))
        blanks = [*(np.zeros(shape) for _ in self.learner.tables), *self.extras.values()]
        floats = [blank.dtype.kind == "f" for blank in blanks]
        flat = [
            np.repeat(blank.ravel().astype(float), width)
            if is_float
            else blank.ravel().astype(np.int64).view(float)
            for blank, is_float in zip(blanks, floats, strict=True)
        ]
        order = np.argsort(np.logical_not(floats), kind="stable")  # lanes first, which keeps them aligned
        blank = np.concatenate([np.empty(0), *(flat[i] for i in order)])
        cells, memory, place = _aligned(len(blank)), {}, 0
        for i in order:
            memory[i] = (
                cells[place : place + len(flat[i])]
                .view(number if floats[i] else np.int64)
                .reshape(blanks[i].shape)
            )
            place += len(flat[i])
        tables = cells[: len(self.learner.tables) * shape[0] * shape[1] * width]
        parameters, total = _aligned(len(self.learner.names) * width), _aligned(width)
        exponentials = _aligned(2 * shape[0] * shape[1] * width * self.learner.logits)
        exponentials.fill(np.nan)
        numbers = parameters, _aligned(shape[1] * width), tables, _aligned(len(tables)), total, exponentials
        work = (
            *(array.view(number) for array in numbers),
            parameters.reshape(-1, width),
            total,
            cells.view(np.int64),
            blank.view(np.int64),
            task.initial_responses,
            np.full(shape[0], -1),
        )
        return work, tuple(memory[i] for i in range(len(blanks)))


def _aligned(floats: int) -> np.ndarray:
    """Zeros that start on a boundary of the vector type's size."""
    buffer = np.zeros(floats + lanes.WIDTH)
    start = -buffer.ctypes.data % lanes.DTYPE.itemsize // 8
    return buffer[start : start + floats]


def _cause(error: Exception) -> str:
    """The start of Numba's message, and the first line of the user's that it points to."""
    lines = [line.strip() for line in str(error).splitlines()]
    lines = [line for line in lines if line and not line.startswith(("Failed in", "During:"))]
    places = [i for i, line in enumerate(lines) if line.startswith('File "')]
    theirs = [
        i for i in places if str(Path(__file__).parent) not in str(Path(lines[i].split('"')[1]).resolve())
    ]
    quoted = lines[theirs[0] : theirs[0] + 4] if theirs else []
    return "\n".join([*lines[: min([*places, 3])], *quoted])
