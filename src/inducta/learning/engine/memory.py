"""Laying out the arrays that the drivers work in."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Mapping
from functools import cache

import numpy as np

from inducta.learning.definition import Definition
from inducta.learning.engine import lanes
from inducta.learning.engine.bundles import Bundle
from inducta.learning.engine.views import INITIAL, Workspace
from inducta.learning.shared import Shared
from inducta.learning.task import Task

_SHARED_PLACES = ("stick", "lapse", "initial")  # in the order of `views.STICK` and so on


@cache
def record(kind: str, fields: tuple[str, ...]) -> type:
    """A named tuple whose name tells it apart from any other, as Numba's cache needs."""
    return namedtuple("_".join((kind, *fields)), fields)


def own_parameters(learner: Definition) -> tuple[str, ...]:
    """The names in the learner's `p`."""
    return tuple(p.name for p in learner.parameters if not isinstance(p, Shared))


class Packed:
    """Arrays in one buffer, so that all can be put back at once. With `width` 8 the floats are lanes.

    Attributes
    ----------
    arrays
        The arrays, in the order given. One that is read-only stays where it is.
    cells, blank
        The buffer, and what it holds at first.
    """

    def __init__(self, blanks: list[np.ndarray], width: int = 1) -> None:
        packed = [place for place, blank in enumerate(blanks) if blank.flags.writeable]
        floats = [place for place in packed if blanks[place].dtype.kind == "f"]
        whole = [place for place in packed if place not in floats]
        flat = {place: np.repeat(blanks[place].ravel().astype(float), width) for place in floats}  # first, to
        flat |= {place: blanks[place].ravel().astype(np.int64).view(float) for place in whole}  # stay aligned
        blank = np.concatenate([np.empty(0), *flat.values()])
        cells, arrays, start = aligned(len(blank)), list(blanks), 0
        for place, values in flat.items():
            kind = _number(width) if place in floats else np.int64
            arrays[place] = cells[start : start + len(values)].view(kind).reshape(blanks[place].shape)
            start += len(values)
        self.arrays, self.cells, self.blank = tuple(arrays), cells.view(np.int64), blank.view(np.int64)


def workspace(
    learner: Definition, task: Task, extras: Mapping[str, np.ndarray], parameter_sets: int, width: int
) -> tuple[Bundle, Bundle]:
    """A `Workspace`, and the learner's memory."""
    rows, responses = len(task.situations), len(task.responses)
    memory = Packed([*(np.zeros((rows, responses)) for _ in learner.tables), *extras.values()], width)
    table_cells = len(learner.tables) * rows * responses

    def numbers(count: int) -> np.ndarray:
        return aligned(count * width).view(_number(width))

    own = [learner.names.index(name) for name in own_parameters(learner)]
    shared = {p.name: column for column, p in enumerate(learner.parameters) if isinstance(p, Shared)}
    rule = learner.response_rule
    of_rule = [*(shared[p.name] for p in rule.parameters), *[-1] * rule.constants] if rule else []
    columns = np.array([*own, *(shared.get(name, -1) for name in _SHARED_PLACES), *of_rule])
    first_columns = np.arange(parameter_sets)[:, None] * len(learner.names)
    parameters, total = numbers(parameter_sets * len(columns)), numbers(1)
    baseline = 0.5 if task.outcomes else 1 / responses
    parameters.view(float).reshape(parameter_sets, -1, width)[:, len(own) + INITIAL] = baseline
    exponentials = numbers(2 * rows * responses if learner.logits or rule else 0)
    exponentials.view(float).fill(np.nan)
    work = Workspace(
        parameters=parameters.reshape(parameter_sets, -1),
        weights=numbers(responses),
        tables=memory.cells[: table_cells * width].view(_number(width)),
        last=numbers(table_cells),
        total=total,
        exponentials=exponentials,
        parameter_floats=parameters.view(float).reshape(-1, width),
        total_floats=total.view(float),
        sources=np.where(columns >= 0, first_columns + columns, -1).ravel(),
        cells=memory.cells,
        blank=memory.blank,
        initial=task.initial_responses,
        answers=np.full(rows, -1),
        offered=np.ones(responses, bool),
    )
    own_arrays = dict(zip((*learner.tables, *extras), memory.arrays, strict=True))
    return Bundle("workspace", work._asdict()), Bundle("memory", own_arrays)


def world_bundle(arrays: Mapping[str, np.ndarray]) -> Bundle:
    """An environment's world, with the means to put it back as it was."""
    world = Packed(list(arrays.values()))
    own_arrays = dict(zip(arrays, world.arrays, strict=True))
    return Bundle("world", own_arrays | {"cells_": world.cells, "blank_": world.blank})


def _number(width: int) -> np.dtype:
    return lanes.DTYPE if width > 1 else np.dtype(float)


def aligned(floats: int) -> np.ndarray:
    """Zeros that start on a boundary of the vector type's size."""
    buffer = np.zeros(floats + lanes.WIDTH)
    start = -buffer.ctypes.data % lanes.DTYPE.itemsize // 8
    return buffer[start : start + floats]
