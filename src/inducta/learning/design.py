"""Working out a task from its trials."""

from dataclasses import replace

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.learning.encoding import Layout
from inducta.learning.structures import RANDOM
from inducta.learning.task import Block, Task, braun2010
from inducta.learning.taskfile import TaskLike, attached_task, load_task

_ADVICE = "Give --task to say otherwise."


def task_for(trials: pd.DataFrame | Layout, task: TaskLike | None = None) -> Task:
    """The given task, else the one that came with the trials, else one worked out from them.

    In the last case its `notes` say what was assumed.
    """
    task = task or attached_task(trials.table if isinstance(trials, Layout) else trials)
    if task is not None:
        return load_task(task)
    layout = trials if isinstance(trials, Layout) else Layout(trials)
    responses = list(dict.fromkeys(layout.codes("response")[1] + layout.codes("correct_response")[1]))
    if not responses:
        raise InputError("No trial has a response, so the task cannot be worked out.")
    responses += ["(another key)"] * (len(responses) == 1)
    answers = layout.answers(responses)
    if _is_braun(layout, responses, answers):
        return replace(
            braun2010(), notes=(f"Assumed the task braun2010, whose mappings these trials follow. {_ADVICE}",)
        )
    per_block, per_person = layout.ranks(layout.block)[1], layout.ranks(layout.person)[1]
    recurring = _stimuli_recur(layout, per_block, per_person)
    size = int((per_person if recurring else per_block).max())
    one_to_one = size <= len(responses) and _is_one_to_one(layout, len(responses), answers)
    assumed = (
        f"{size} stimuli" if recurring else f"up to {size} new stimuli in each block",
        f"{len(responses)} responses ({listing(responses, 20)})",
        "one-to-one" if one_to_one else "stimuli may share a response",
        "no mapping likelier than another",
    )
    first = slice(*layout.people[:2])
    lengths = np.diff(layout.begin, append=len(layout.table))
    return Task(
        "worked out from the data",
        layout.stimuli if len(layout.stimuli) == size else [str(number + 1) for number in range(size)],
        responses,
        groups={
            "1": [
                Block(RANDOM, int(n), int(k)) for n, k in zip(lengths[first], per_block[first], strict=True)
            ]
        },
        one_to_one=one_to_one,
        recurring=recurring,
        notes=(f"Assumed from the data: {'; '.join(assumed)}. {_ADVICE}",),
    )


def _is_braun(layout: Layout, responses: list[str], answers: np.ndarray) -> bool:
    """Whether the board is 1-9, and either the paper's mappings are named or half the blocks follow them."""
    task, labels = braun2010(), {*layout.stimuli, *responses}
    if not (labels <= set(task.stimuli) and "9" in labels):
        return False
    if names := set(layout.codes("mapping")[1]):
        return names != {RANDOM} and names <= {RANDOM, *task.mappings}
    stimulus, known = layout.indices("stimulus", task.stimuli), answers >= 0
    right = np.array([task.responses.index(response) for response in responses])[answers]
    broken = [
        np.bincount(layout.block, known & (np.take(m, stimulus) != right)) for m in task.mappings.values()
    ]
    follows = (np.min(broken, axis=0) == 0) & (np.bincount(layout.block, known) >= 9)
    return len(layout.stimuli) == 9 and follows.mean() >= 0.5


def _stimuli_recur(layout: Layout, per_block: np.ndarray, per_person: np.ndarray) -> bool:
    """Whether a stimulus is the same thing from block to block.

    It is not if most people have a block that lacks some of their stimuli, beyond chance. Designs that vary
    the set size number each block's new pictures from 1, so the labels alone would mislead.
    """
    person, several = layout.person[layout.begin], np.diff(layout.people) > 1
    lengths = np.diff(layout.begin, append=len(layout.table))
    chance = per_person[person] * (1 - 1 / per_person[person]) ** lengths
    lacking = np.bincount(person, (per_block < per_person[person]) & (chance < 0.01)) > 0
    disjoint = (np.bincount(person, per_block) == per_person) & (per_person > 1)
    return not several.any() or (lacking | disjoint)[several].mean() <= 0.5


def _is_one_to_one(layout: Layout, responses: int, answers: np.ndarray) -> bool:
    """Whether no block shares a response between stimuli, with evidence enough that this is by design."""
    known = answers >= 0
    keys = pd.unique(
        (layout.block[known] * len(layout.stimuli) + layout.stimulus[known]) * responses + answers[known]
    )
    cell, answer = np.divmod(keys, responses)
    block = cell // len(layout.stimuli)
    if len(pd.unique(cell)) < len(keys) or len(pd.unique(block * responses + answer)) < len(keys):
        return False
    pairs = np.bincount(block, minlength=1)
    log_chance = np.append(0, np.log1p(-np.arange(responses) / responses).cumsum())[pairs].sum()
    return bool(pairs.max() == responses or log_chance < np.log(0.05))
