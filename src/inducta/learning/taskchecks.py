"""The limits of a task, and the checks that it is one that can be run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from inducta.errors import InputError, unknown
from inducta.learning.structures import MAX_MAPPINGS, RANDOM, Grid

if TYPE_CHECKING:
    from inducta.learning.task import Task

MAX_STIMULI = 5_000
MAX_RESPONSES = 200
MAX_BLOCK_TRIALS = 1_000_000
MAX_DEADLINE = 600


def check_task(task: Task) -> None:
    _check_board(task)
    _check_mappings(task)
    _check_blocks(task)
    _check_environment(task)
    _check_presentation(task)


def squares_of(grid: Grid) -> int:
    """How many squares a grid has."""
    if len(grid) != 2 or min(grid) < 1 or grid[0] * grid[1] > MAX_RESPONSES:
        raise InputError(f"A grid is (rows, columns), with 2 to {MAX_RESPONSES} squares; got {tuple(grid)}.")
    return grid[0] * grid[1]


def _check_board(task: Task) -> None:
    for kind, labels, least, most in (
        ("stimuli", task.stimuli, 1, MAX_STIMULI),
        ("responses", task.responses, 2, MAX_RESPONSES),
    ):
        if not least <= len(labels) <= most:
            raise InputError(f"A task needs from {least} to {most:,} {kind}; this has {len(labels):,}.")
        if len(set(labels)) < len(labels) or not all(label.strip() for label in labels):
            raise InputError(f"The task's {kind} must all have different labels, none of them blank.")
        if task.grid and len(labels) != squares_of(task.grid):
            raise InputError(f"The grid has {squares_of(task.grid)} squares but {len(labels)} {kind}.")
    if task.one_to_one and len(task.stimuli) > len(task.responses):
        raise InputError(
            f"{len(task.stimuli)} stimuli cannot go one-to-one to {len(task.responses)} responses; "
            "set one_to_one to false."
        )


def _check_mappings(task: Task) -> None:
    stimuli, responses = len(task.stimuli), len(task.responses)
    if len(set(task.structure_names)) < len(task.structure_names):
        raise InputError(f"Each structure needs a name of its own, and {RANDOM!r} is taken.")
    if len(task.mappings) > MAX_MAPPINGS:
        raise InputError(f"A task can list at most {MAX_MAPPINGS:,} mappings.")
    for name, mapping in task.mappings.items():
        if len(mapping) != stimuli or not all(0 <= response < responses for response in mapping):
            raise InputError(
                f"The mapping {name!r} must give each of the {stimuli} stimuli a response "
                f"from 1 to {responses}."
            )
        if task.one_to_one and len(set(mapping)) < stimuli:
            raise InputError(f"The mapping {name!r} uses a response twice, but the task is one-to-one.")
    for structure in task.structures:
        least = 2 if task.one_to_one and stimuli == responses else 1
        if structure.changes and not least <= structure.changes <= stimuli:
            raise InputError(f"The structure {structure.name!r} can make {least} to {stimuli} changes.")
    if task.initial is not None and task.initial not in task.mappings:
        raise unknown("mapping", task.initial, task.mappings)


def _check_blocks(task: Task) -> None:
    if not task.groups or not all(task.groups.values()):
        raise InputError("A task needs at least one group, and each group at least one block.")
    changing = {structure.name for structure in task.structures if structure.changes}
    for group, blocks in task.groups.items():
        if blocks[0].mapping in changing and task.initial is None:
            raise InputError(f"Group {group} starts by changing the last mapping, but there is none.")
        for block in blocks:
            if block.mapping not in task.mappings and block.mapping not in task.structure_names:
                raise unknown("mapping or structure", block.mapping, [*task.structure_names, *task.mappings])
            if block.mapping == RANDOM and not task.unlisted:
                raise InputError("The structures list every mapping, so none is left to be random.")
            if not all(1 <= n <= MAX_BLOCK_TRIALS for n in (block.trials, task.max_trials) if n is not None):
                raise InputError(f"A block can have from 1 to {MAX_BLOCK_TRIALS:,} trials.")
            if block.set_size is not None and not 1 <= block.set_size <= len(task.stimuli):
                raise InputError(f"A set size must be from 1 to {len(task.stimuli)}; got {block.set_size}.")


def _check_presentation(task: Task) -> None:
    if task.deadline is not None and not 0.1 <= task.deadline <= MAX_DEADLINE:
        raise InputError(f"The deadline is in seconds, from 0.1 to {MAX_DEADLINE}; got {task.deadline:g}.")
    if task.pictures and task.grid:
        raise InputError("A grid's squares cannot be pictures. List the stimuli and responses instead.")
    if task.practice and not all(block.feedback for block in task.rehearsal.groups["practice"]):
        raise InputError("Practice blocks always give feedback.")


def _check_environment(task: Task) -> None:
    environment, blocks = task.environment, [block for group in task.groups.values() for block in group]
    for group in task.groups.values():
        for place, block in enumerate(group):
            named = place > 0 and block.mapping not in (RANDOM, task.mapping_names(group)[place])
            if not block.feedback and (block.trials is None or named):
                raise InputError("A block without feedback needs `trials`, and keeps the last one's mapping.")
    if task.has_mappings:
        return
    if task.mappings or task.structures:
        raise InputError(f"A task with the environment {environment.name!r} has no mappings or structures.")
    if environment.settings is not None and any(block.trials is None for block in blocks):
        raise InputError(f"With the environment {environment.name!r}, each block needs a number of trials.")
    for kind in ("stimuli", "responses"):
        count, needed = len(getattr(task, kind)), len(getattr(environment, kind))
        if needed not in (0, count):
            raise InputError(f"The task has {count} {kind}, but its environment has {needed}.")
