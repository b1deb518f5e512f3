"""Simulated trials as a trial table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from inducta.learning.engine.views import Log
from inducta.learning.task import Task
from inducta.learning.trial import TIMES
from inducta.parallel import spread
from inducta.strings import STRING


@dataclass(frozen=True)
class Batch:
    """Some people's trials. Stimuli, responses and states are still indices."""

    columns: dict[str, np.ndarray]
    lengths: np.ndarray  # [person, block]
    capped: np.ndarray  # [person, block]


def batch_of(task: Task, log: Log, people: int) -> Batch:
    """What the first `people` wrote in a log, in as little memory as will hold it."""
    rows = int(log.lengths.sum())
    trials, environment = log.trials[:rows], task.environment
    indices = {"stimulus": trials["stimulus"]} if len(task.stimuli) > 1 or task.has_mappings else {}
    indices |= {f"option_{place + 1}": column for place, column in enumerate(log.options[:rows].T)}
    indices |= {
        name: trials[name] for name in ("response", *(("state", "response_2") if task.states else ()))
    }
    columns = {name: column.astype(np.int16) for name, column in indices.items()}
    if task.outcomes:
        columns |= {name: trials[name].copy() for name in ("outcome", "forgone")}
    columns["correct_response"] = trials["correct_response"].astype(np.int16)
    times = [name for name in TIMES[: 1 + bool(task.states)] if name in (trials.dtype.names or ())]
    columns |= {name: trials[name].copy() for name in (*times, *environment.columns)}
    columns |= dict(zip(task.mean_columns, log.means[:rows].T.copy(), strict=False))
    return Batch(columns, log.lengths[:people], log.capped[:people])


def trial_table(task: Task, groups: np.ndarray, batches: Sequence[Batch], jobs: int | None) -> pd.DataFrame:
    """Lay the batches out as columns, each written once and in place."""
    by_group, labels = _block_columns(task, batches[0].lengths.shape[1])
    labels["participant"] = [str(person + 1) for person in range(len(groups))]
    labels |= {name: task.responses for name in batches[0].columns if re.match("option_|.*response", name)}
    labels |= {"stimulus": task.stimuli, "state": task.states}
    labels = {name: own for name, own in labels.items() if name not in task.environment.columns}
    spelled = {name: whole_numbers(labels[name]) for name in batches[0].columns if name in labels}
    numbers = {name: values for name, values in spelled.items() if values is not None}

    kinds: dict[str, Any] = dict.fromkeys(["participant", *by_group, "trial"], np.int32)
    kinds |= {
        name: np.int32 if name in numbers else column.dtype for name, column in batches[0].columns.items()
    }
    kinds |= {"correct": np.int32, "block_status": np.int8}
    # The type that pandas gives a categorical's codes, so that it need not copy them.
    kinds |= {n: np.min_scalar_type(-len(labels[n]) - 2) for n in kinds if n in labels and n not in numbers}
    first_rows = np.cumsum([0, *(batch.lengths.sum() for batch in batches)])
    first_people = np.cumsum([0, *(len(batch.lengths) for batch in batches)])
    columns = {name: np.empty(first_rows[-1], kind) for name, kind in kinds.items()}

    def fill(index: int) -> None:
        batch, rows = batches[index], slice(*first_rows[index : index + 2])
        person, block = np.divmod(np.arange(batch.lengths.size), batch.lengths.shape[1])
        person, lengths = person + first_people[index], batch.lengths.ravel()
        by_block = {name: values[groups[person], block] for name, values in by_group.items()}
        by_block |= {"participant": person, "trial": lengths - lengths.cumsum() + 1}
        for name, values in (by_block | {"block_status": batch.capped.ravel()}).items():
            columns[name][rows] = values.astype(kinds[name]).repeat(lengths)
        columns["trial"][rows] += np.arange(lengths.sum(), dtype=np.int32)
        for name, values in batch.columns.items():
            columns[name][rows] = numbers[name].take(values) if name in numbers else values
        columns["correct"][rows] = batch.columns["response"] == batch.columns["correct_response"]

    list(spread(fill, range(len(batches)), jobs=jobs))
    table = pd.DataFrame(
        {
            name: pd.Categorical.from_codes(column, pd.Index(labels[name], dtype=STRING), validate=False)
            if name in labels and name not in numbers
            else column
            for name, column in columns.items()
        },
        copy=False,
    )
    return _with_gaps(table, task, batches)


def _block_columns(task: Task, blocks: int) -> tuple[dict[str, np.ndarray], dict[str, Sequence[str]]]:
    """The columns that hold for a whole block, as [group, block], and the labels of those that are codes."""
    padded = [[*group, *[group[-1]] * (blocks - len(group))] for group in task.groups.values()]
    by_group = dict(zip(("group", "block"), np.mgrid[: len(padded), 1 : blocks + 1], strict=True))
    labels: dict[str, Sequence[str]] = {"group": list(task.groups), "block_status": ["complete", "capped"]}
    if task.has_mappings:
        names = [task.mapping_names(group) for group in padded]
        labels["mapping"] = list(dict.fromkeys(name for group in names for name in group))
        by_group["mapping"] = np.array([list(map(labels["mapping"].index, group)) for group in names])
    set_sizes = np.array([[block.set_size or len(task.stimuli) for block in group] for group in padded])
    if (set_sizes != len(task.stimuli)).any():
        by_group["set_size"] = set_sizes
    tests = np.array([[not block.feedback for block in group] for group in padded])
    if tests.any():
        by_group["phase"], labels["phase"] = tests, ["learning", "test"]
    return by_group, labels


def _with_gaps(table: pd.DataFrame, task: Task, batches: Sequence[Batch]) -> pd.DataFrame:
    """Leave cells empty where a trial lacks something, and drop the columns that all lack."""
    if task.has_mappings and "rt" not in table:
        return table.drop(columns="forgone") if task.outcomes else table
    for name in table.filter(regex=r"^(option_\d+|response|state|response_2|correct_response)$"):
        if (lacking := np.concatenate([batch.columns[name] for batch in batches]) < 0).any():
            for gapped in (name, "correct") if name in ("response", "correct_response") else (name,):
                is_number = pd.api.types.is_integer_dtype(table[gapped])
                table[gapped] = (table[gapped].astype("Int64") if is_number else table[gapped]).mask(lacking)
    unused = [name for name in ("forgone", "correct_response") if name in table and not table[name].count()]
    unused += ["correct"] if "correct_response" in unused else []
    return table.drop(columns=unused)


def whole_numbers(labels: Sequence[str]) -> np.ndarray | None:
    """The labels as numbers, if each is a whole number written plainly."""
    plain = all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", label) for label in labels)
    return np.array([int(label) for label in labels], np.int32) if plain else None
