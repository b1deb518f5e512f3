"""One row for each block of each participant."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.analysis.endings import MOST, endings
from inducta.learning.analysis.marks import Marks
from inducta.learning.assignment import task_for
from inducta.learning.curves.rows import Rows
from inducta.learning.structures import RANDOM
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike
from inducta.learning.trials import TrialSource, as_trials
from inducta.strings import STRING

EVERYONE = "all"
_MAX_NAMES = 24  # With more labels than this, and than a person has blocks, each person has their own.
_MAX_REPEATS = 3  # A mapping's blocks are told apart if nobody has more of them than this.


def block_table(trials: TrialSource, task: TaskLike | None = None, **reading_options: Any) -> pd.DataFrame:
    """Count each block's trials and errors, in a task where each stimulus has a right response.

    Returns
    -------
    DataFrame
        `participant`, `group`, `block`, `mapping`; `condition`, the label under which blocks are compared;
        `structure` and `instance` (1 for a person's first block of that structure); `trials`, misses
        included; `status` ("complete", or why the block is unfinished); `criterion_trial`, where Braun's
        criterion was first met; `errors`, `missed`, `error_rate`, `repeated_errors`, `forgotten_responses`,
        and `trials_without_forgetting`, which leaves out errors of either kind.

        Two columns are the same in every row. `measure` names the column that measures learning: "trials", or
        "error_rate" if the blocks have a fixed length or differ in set size. `by_set_size` says whether the
        conditions are set sizes.
    """
    whole = unthinned_blocks(trials, task, reading_options)
    trials = as_trials(trials, task, **reading_options)
    if not {"stimulus", "correct"} <= set(trials):
        raise InputError(
            "Counting errors needs each trial's stimulus and score. Use `analyze` for other designs."
        )
    return tabulate(Marks(Rows(trials)), task_for(trials, task), whole)


def unthinned_blocks(
    trials: TrialSource, task: TaskLike | None, reading_options: Mapping[str, Any]
) -> pd.DataFrame | None:
    """The blocks with their fast trials still in, if the options drop those. They show how each one ended."""
    if reading_options.get("min_rt") is None:
        return None
    return block_table(trials, task, **{**reading_options, "min_rt": None})


def tabulate(marks: Marks, task: Task, whole: pd.DataFrame | None = None) -> pd.DataFrame:
    """The table of `block_table`. `whole` is that of `unthinned_blocks`."""
    blocks = pd.DataFrame(
        {name: marks.at_ends(name) for name in ("participant", "group", "block", "mapping")}
    )
    shown = np.bincount(marks.answers["block"])
    if "set_size" in marks.trials:
        sizes = marks.at_ends("set_size").fillna(pd.Series(shown)).to_numpy(int)
    else:
        sizes = np.full_like(shown, len(task.stimuli)) if np.median(shown) == len(task.stimuli) else shown
    if blocks["mapping"].hasnans and task.mappings:
        blocks["mapping"] = blocks["mapping"].fillna(_recognised(marks, task))
    blocks["group"] = blocks["group"].fillna(_groups_by_order(blocks, task))
    by_size = blocks["mapping"].nunique() < 2 and not task.recurring and len(set(sizes)) > 1
    blocks["condition"] = "set size " + pd.Series(sizes).astype(STRING) if by_size else _conditions(blocks)
    structures = {name: task.structure_of(name) for name in blocks["mapping"].dropna().unique()}
    known = {name: s for name, s in structures.items() if s != RANDOM or name in (RANDOM, *task.mappings)}
    blocks["structure"] = blocks["mapping"].map(known).astype(STRING)
    blocks["instance"] = (blocks.groupby(["participant", "structure"], sort=False).cumcount() + 1).astype(
        "Int64"
    )
    blocks["trials"] = marks.lengths
    blocks["status"] = marks.at_ends("block_status").str.lower()
    blocks["criterion_trial"] = pd.array(marks.criterion_trial(sizes), dtype="Int64")
    blocks["errors"] = marks.per_block(marks.wrong)
    blocks["missed"] = marks.per_block(marks.response < 0)
    blocks["error_rate"] = blocks["errors"] / (blocks["trials"] - blocks["missed"])
    blocks["repeated_errors"] = marks.per_block(marks.repeated)
    blocks["forgotten_responses"] = marks.per_block(marks.forgotten)
    blocks["trials_without_forgetting"] = marks.per_block(~(marks.repeated | marks.forgotten))

    if whole is not None:
        keys = ["participant", "block"]
        blocks["status"] = blocks[keys].merge(whole, how="left", on=keys)["status"]
        return blocks.assign(measure=measure_of(whole), by_set_size=by_size)

    # In a table that was thinned before it came here, the trial counter keeps a block's true length.
    gaps = np.zeros(len(blocks), dtype=int)
    if "trial" in marks.trials:
        steps = np.diff(marks.rows.numbers("trial"), prepend=np.nan)
        gaps = marks.per_block(np.where((marks.place > 1) & (steps > 1), steps - 1, 0)).astype(int)
    blocks["status"], fixed = endings(blocks, gaps, task)
    return blocks.assign(measure="error_rate" if fixed or by_size else "trials", by_set_size=by_size)


def measure_of(blocks: pd.DataFrame) -> str:
    """The column of a block table that measures learning."""
    return "error_rate" if (np.asarray(blocks.get("measure")) == "error_rate").any() else "trials"


def by_set_size(blocks: pd.DataFrame) -> bool:
    """Whether the conditions are set sizes."""
    return bool(np.any(blocks.get("by_set_size", False)))


def _recognised(marks: Marks, task: Task) -> pd.Series:
    """The one named mapping that fits a block's right answers, or "random" if none does."""
    answers = marks.answers[marks.answers["response"] >= 0].to_numpy().T
    names, count = list(task.mappings), len(marks.starts)
    fitting, last = np.zeros(count, dtype=int), np.zeros(count, dtype=int)
    for index, responses in enumerate(marks.pairs_of(task, names)):
        fits = np.bincount(answers[0], responses[answers[1]] != answers[2], count) == 0
        fitting += fits
        last[fits] = index
    enough = 2 * np.bincount(answers[0], minlength=count) > len(task.stimuli)
    found = pd.Series(np.array(names)[last], dtype=STRING).where((fitting == 1) & enough)
    return found.mask(fitting == 0, RANDOM)


def _groups_by_order(blocks: pd.DataFrame, task: Task) -> pd.Series:
    """The task's group whose order of mappings each person had, if that is clear for most."""
    everyone = pd.Series(EVERYONE, blocks.index, dtype=STRING)
    if blocks["group"].notna().any() or len(task.groups) < 2:
        return everyone
    place = blocks.groupby("participant", sort=False).cumcount()
    fits = pd.DataFrame(index=blocks.index)
    for group, order in task.groups.items():
        planned = place.map({number: block.mapping for number, block in enumerate(order)})
        agrees = blocks["mapping"].isna() | (blocks["mapping"] == planned)
        fits[group] = agrees.groupby(blocks["participant"]).transform("all")
    clear = fits.sum(axis=1) == 1
    return fits.idxmax(axis=1).astype(STRING).where(clear, "other") if clear.mean() >= MOST else everyone


def _conditions(blocks: pd.DataFrame) -> pd.Series:
    mapping = blocks["mapping"]
    place = blocks.groupby("participant", sort=False).cumcount() + 1
    most = max(2 * place.max(), _MAX_NAMES)
    label = blocks["block"] if blocks["block"].nunique() <= most else place
    numbered = (
        "block " + label.astype(STRING) if pd.api.types.is_integer_dtype(label) else label.astype(STRING)
    )
    repeat = blocks.groupby(["participant", "mapping"], sort=False).cumcount().fillna(0).astype(int) + 1
    if (mapping.nunique() < 2 and repeat.max() > 1) or mapping.nunique() > most:
        return numbered
    if repeat.max() <= _MAX_REPEATS:
        mapping = mapping.mask(repeat > 1, mapping + " (" + repeat.astype(STRING) + ")")
    return mapping.fillna(numbered)
