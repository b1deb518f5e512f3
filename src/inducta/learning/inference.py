"""Working out each person's task from their own trials."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing, plural
from inducta.learning.layout import Layout
from inducta.learning.structures import RANDOM
from inducta.learning.task import Block, Task, braun2010
from inducta.learning.taskchecks import MAX_BLOCK_TRIALS
from inducta.options import option

ANOTHER_KEY = "(another key)"


class _Kind(NamedTuple):
    """All that is worked out of one person's task."""

    responses: tuple[str, ...]
    stimuli: tuple[str, ...]
    one_to_one: bool
    recurring: bool


def inferred_tasks(layout: Layout, labelled: bool) -> tuple[list[Task], np.ndarray]:
    """The different tasks, the commonest first, and each person's place among them.

    Unless stimuli are `labelled`, as by their features, people and blocks may have pictures of their own.
    """
    if not layout.answered.any():
        raise InputError("No trial has a response, so the task cannot be worked out.")
    responses, stimuli = _responses(layout), layout.sets([layout.stimulus], layout.stimuli)
    per_block = layout.ranks(layout.block)[1]
    recurring = _stimuli_recur(layout, per_block, np.array(list(map(len, stimuli))))
    largest = np.maximum.reduceat(per_block, layout.people[:-1])
    one_to_one = _is_one_to_one(layout, np.array(list(map(len, responses))))
    braun = _is_braun(layout, responses, stimuli)

    kinds: list[_Kind | None] = []
    for person, (keys, shown) in enumerate(zip(responses, stimuli, strict=True)):
        size = len(shown) if recurring[person] or labelled else largest[person]
        labels = shown if labelled or len(layout.stimuli) == size else tuple(map(str, range(1, size + 1)))
        own = _Kind(keys, labels, bool(one_to_one[person] and size <= len(keys)), bool(recurring[person]))
        kinds.append(None if braun[person] else own)
    counts = dict(Counter(kinds).most_common())
    places = {kind: place for place, kind in enumerate(counts)}
    of_person = np.array([places[kind] for kind in kinds])
    tasks = []
    for kind, first in zip(counts, np.unique(of_person, return_index=True)[1], strict=True):
        whose = "" if len(counts) == 1 else f" for {_people(layout, of_person == places[kind])}"
        blocks = slice(*layout.people[first : first + 2])
        tasks.append(_task(kind, whose, layout.lengths[blocks], per_block[blocks]))
    return tasks, of_person


def _people(layout: Layout, chosen: np.ndarray) -> str:
    names = [layout.participants[person] for person in np.flatnonzero(chosen)[:6]]
    return (
        f"{chosen.sum():,} people"
        if len(names) > 5
        else f"{plural(len(names), 'participant')} {listing(names)}"
    )


def _task(kind: _Kind | None, whose: str, lengths: np.ndarray, set_sizes: np.ndarray) -> Task:
    advice = f"Give the task ({option('task')}) to say otherwise."
    if kind is None:
        note = f"Assumed the task braun2010{whose}, whose mappings these trials follow. {advice}"
        return replace(braun2010(), inferred=True, notes=(note,))
    size = len(kind.stimuli)
    assumed = [f"{len(kind.responses)} responses ({listing(kind.responses, 20)})"]
    if size > 1:
        assumed = [
            f"{size} stimuli" if kind.recurring else f"up to {set_sizes.max()} new stimuli in each block",
            *assumed,
            "one-to-one" if kind.one_to_one else "stimuli may share a response",
            "no mapping likelier than another",
        ]
    blocks = zip(np.minimum(lengths, MAX_BLOCK_TRIALS).tolist(), set_sizes.tolist(), strict=True)
    return Task(
        "worked out from the data",
        kind.stimuli,
        kind.responses,
        groups={"1": [Block(RANDOM, *block) for block in blocks]},
        one_to_one=kind.one_to_one,
        recurring=kind.recurring,
        inferred=True,
        notes=(f"Assumed from the data{whose}: {'; '.join(assumed)}. {advice}",),
    )


def _responses(layout: Layout) -> list[tuple[str, ...]]:
    """Each person's responses: those that they gave, should have given, or were offered.

    In a bandit nothing may show an option that someone never took. They then get the commonest set of
    options that holds their own, if it is at least as common as theirs.
    """
    columns = ("response", "correct_response", *layout.option_columns)
    own = layout.sets([layout.key_codes(column) for column in columns], layout.keys)
    if layout.has_outcomes and not layout.option_columns:
        counts = Counter(own)
        usual = sorted(counts, key=lambda keys: (-counts[keys], -len(keys)))[:100]
        completed = {keys: next((more for more in usual if set(keys) <= set(more)), keys) for keys in counts}
        own = [completed[keys] for keys in own]
    return [_at_least_two(keys) for keys in own]


def _at_least_two(keys: tuple[str, ...]) -> tuple[str, ...]:
    """Someone who pressed only one key, or none, still had a choice."""
    return keys if len(keys) >= 2 else (*keys, ANOTHER_KEY, "(a third)")[:2]


def _stimuli_recur(layout: Layout, per_block: np.ndarray, per_person: np.ndarray) -> np.ndarray:
    """For each person, whether a stimulus is the same thing from block to block.

    It is not if they have a block that lacks some of their stimuli, beyond chance. Designs that vary the set
    size number each block's new pictures from 1, so the labels alone would mislead.
    """
    person, several = layout.person[layout.begin], np.diff(layout.people) > 1
    log_factorial = np.append(0, np.log(np.arange(1, per_person.max() + 1)).cumsum())
    every = per_person[person]
    log_ways = log_factorial[every] - log_factorial[per_block] - log_factorial[every - per_block]
    log_chance = log_ways + layout.lengths * np.log(per_block / every)  # of showing so few, at most
    lacking = np.bincount(person, log_chance < np.log(0.001)) > 0
    disjoint = (np.bincount(person, per_block) == per_person) & (per_person > 1)
    recurring = ~(lacking | disjoint)
    # With a single block it cannot matter, so the usual answer is taken.
    return np.where(several, recurring, not several.any() or recurring[several].mean() >= 0.5)


def _is_one_to_one(layout: Layout, responses: np.ndarray) -> np.ndarray:
    """For each person, whether no block shares a response between stimuli, and evidently by design."""
    people, rows = len(responses), np.flatnonzero(layout.answers >= 0)
    cell, block, answer = layout.cell[rows], layout.block[rows], layout.answers[rows]
    first = ~pd.Index(cell * len(layout.keys) + answer).duplicated()
    cell, block, answer, person = cell[first], block[first], answer[first], layout.person[rows[first]]
    clashes = pd.Index(cell).duplicated() | pd.Index(block * len(layout.keys) + answer).duplicated()
    earlier = np.arange(len(block)) - np.searchsorted(block, block)  # pairs before this one in its block
    with np.errstate(divide="ignore"):
        log_chance = np.bincount(person, np.log(np.maximum(1 - earlier / responses[person], 0)), people)
    uses_all = np.bincount(person, earlier + 1 == responses[person], people) > 0
    return (np.bincount(person, clashes, people) == 0) & (uses_all | (log_chance < np.log(0.05)))


def _is_braun(layout: Layout, responses: list[tuple[str, ...]], stimuli: list[tuple[str, ...]]) -> np.ndarray:
    """Whose board is 1-9, with the paper's mappings either named or holding in half of their blocks."""
    task = braun2010()
    boards = [{*keys, *shown} - {ANOTHER_KEY} for keys, shown in zip(responses, stimuli, strict=True)]
    on_board = np.array(["9" in board and board <= set(task.stimuli) for board in boards])
    if not on_board.any() or len(layout.stimuli) == 1:
        return on_board & False
    codes, labels = layout.codes("mapping")
    names = [set(names) for names in layout.sets([codes], labels)]
    named = np.array([own != {RANDOM} and own <= {RANDOM, *task.mappings} for own in names])

    squares = pd.Index(task.stimuli)
    stimulus, known = squares.get_indexer(layout.stimuli)[layout.stimulus], layout.answers >= 0
    right = squares.get_indexer(layout.keys)[layout.answers]
    broken = [
        np.bincount(layout.block, known & (np.take(m, stimulus) != right)) for m in task.mappings.values()
    ]
    follows = (np.min(broken, axis=0) == 0) & (np.bincount(layout.block, known) >= 9)
    mostly = 2 * np.add.reduceat(follows.astype(int), layout.people[:-1]) >= np.diff(layout.people)
    whole_board = np.array([len(shown) == 9 for shown in stimuli])
    return on_board & np.where(list(map(bool, names)), named, mostly & whole_board)
