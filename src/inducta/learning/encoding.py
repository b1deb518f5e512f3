"""A trial table as the arrays that compiled learners read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from inducta.errors import InputError, listing
from inducta.learning.task import Task

# Columns of `Encoded.blocks`: its rows, its set size, and whether its stimuli are new.
BEGIN, END, SIZE, NEW = range(4)


class Encoded(NamedTuple):
    """Trials in order, person by person. Stimuli and responses are indices."""

    stimulus: np.ndarray
    response: np.ndarray  # -1 for a miss
    correct: np.ndarray
    answer: np.ndarray  # the right response, or -1 if unknown
    blocks: np.ndarray  # [block, column]
    people: np.ndarray  # person i has blocks people[i]:people[i + 1]
    one_to_one: bool

    @property
    def offsets(self) -> np.ndarray:
        """Person i has trials offsets[i]:offsets[i + 1]."""
        return np.append(self.blocks[:, BEGIN], len(self.stimulus))[self.people]


class Layout:
    """A trial table's people and blocks, with each person's rows brought together in their own order.

    A block is a run of rows with the same `block`, so a label that comes back starts a new one.
    """

    def __init__(self, trials: pd.DataFrame) -> None:
        person, names = pd.factorize(trials["participant"])
        self.order = np.argsort(person, kind="stable")
        self.table = trials if (np.diff(person) >= 0).all() else trials.iloc[self.order]
        self.participants, self.person = [str(name) for name in names], person[self.order]
        label = pd.factorize(self.table["block"])[0]
        starts = np.append(True, (np.diff(self.person) != 0) | (np.diff(label) != 0))
        self.block, self.begin = starts.cumsum() - 1, np.flatnonzero(starts)
        self.people = np.searchsorted(self.person[self.begin], np.arange(len(names) + 1))
        self._codes: dict[str, tuple[np.ndarray, list[str]]] = {}
        self.stimulus, self.stimuli = self.codes("stimulus")
        self.correct = self.table["correct"].fillna(0).to_numpy(dtype=bool)

    def codes(self, column: str) -> tuple[np.ndarray, list[str]]:
        """A column as indices (-1 where it is empty or absent) into its sorted labels."""
        if column not in self.table:
            return np.full(len(self.table), -1), []
        if column not in self._codes:
            codes, labels = pd.factorize(self.table[column].values, sort=True)
            self._codes[column] = codes, [str(label) for label in labels.tolist()]
        return self._codes[column]

    def indices(self, column: str, known: Sequence[str]) -> np.ndarray:
        """A column as indices into a task's labels. Letter case counts only if the task's labels need it."""
        codes, labels = self.codes(column)
        places = {label.casefold(): i for i, label in enumerate(known)} | {
            label: i for i, label in enumerate(known)
        }
        found = [places.get(label, places.get(label.casefold(), -1)) for label in labels]
        indices = np.array([*found, -1])[codes]
        if (strange := (indices < 0) & (codes >= 0)).any():
            row = int(strange.argmax())
            listed = listing(known)
            advice = "" if column == "stimulus" else " If it marks a missed trial, give it with --missing."
            raise row_error(
                self.table,
                row,
                f"the {column} {labels[codes[row]]!r} is not one of the task's ({listed}).{advice}",
            )
        return indices

    def ranks(self, scope: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's stimulus numbered within its `scope` (person or block), and each scope's count."""
        place, pairs = pd.factorize(scope * len(self.stimuli) + self.stimulus, sort=True)
        counts = np.bincount(pairs // len(self.stimuli))
        return place - (counts.cumsum() - counts)[scope], counts

    def answers(self, responses: Sequence[str]) -> np.ndarray:
        """Each row's right response: as given, or else the one alone that was rewarded in its block."""
        given = self.indices("correct_response", responses)
        if (given >= 0).all():
            return given
        cell, cells = pd.factorize(self.block * len(self.stimuli) + self.stimulus)
        response = self.indices("response", responses)[self.correct]
        lowest, highest = np.full(len(cells), len(responses)), np.full(len(cells), -1)
        np.minimum.at(lowest, cell[self.correct], response)
        np.maximum.at(highest, cell[self.correct], response)
        return np.where(given >= 0, given, np.where(lowest == highest, highest, -1)[cell])


def row_error(table: pd.DataFrame, position: int, cause: str) -> InputError:
    row = table.iloc[position]
    place = (
        f"{row['source_file']}, row {row['source_row']}"
        if "source_row" in row
        else f"Row {table.index[position]}"
    )
    return InputError(f"{place} (participant {row['participant']}, block {row['block']}): {cause}")


def encode(layout: Layout, task: Task) -> Encoded:
    """Check the trials against the task, and encode them.

    A task that names no mapping says nothing of particular stimuli. They are then numbered for each person,
    or for each block if they do not recur, so that people and blocks may have pictures of their own.
    """
    table, begin = layout.table, layout.begin
    answer = layout.answers(task.responses)
    if task.mappings:
        stimulus, sizes = layout.indices("stimulus", task.stimuli), np.full(len(begin), len(task.stimuli))
        codes, names = layout.codes("mapping")
        unnamed = (-1,) * len(task.stimuli)
        named = np.array([*(task.mappings.get(name, unnamed) for name in names), unnamed])
        answer = np.where(answer >= 0, answer, named[codes, stimulus])
    else:
        scope = layout.person if task.recurring else layout.block
        stimulus, counts = layout.ranks(scope)
        sizes = counts[scope[begin]]
        if (extra := stimulus >= len(task.stimuli)).any():
            row = int(extra.argmax())
            raise row_error(
                table, row, f"{counts[scope[row]]} stimuli appear, but the task has {len(task.stimuli)}."
            )
    if "set_size" in table:
        stated = pd.to_numeric(table["set_size"].iloc[begin], errors="coerce").to_numpy(
            dtype=float, na_value=np.nan
        )
        sizes = np.where(stated >= 1, stated, sizes)
    blocks = np.column_stack(
        [begin, np.append(begin[1:], len(table)), sizes, np.full(len(begin), not task.recurring)]
    )
    return Encoded(
        stimulus.astype(np.int32),
        layout.indices("response", task.responses).astype(np.int32),
        layout.correct.copy(),
        answer.astype(np.int32),
        blocks.astype(np.int64, order="C"),
        layout.people.astype(np.int64),
        task.one_to_one,
    )
