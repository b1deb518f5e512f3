"""One row for each block of each participant."""

import numpy as np
import pandas as pd

from inducta.learning.analysis.marks import Marks
from inducta.learning.design import task_for
from inducta.learning.structures import RANDOM
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike
from inducta.learning.trials import TrialSource, as_trials

COMPLETE = "complete"
EVERYONE = "all"
_MOST = 0.8  # The share of blocks that shows a rule of the design.
_MAX_NAMES = 24  # With more labels than this, and than a person has blocks, each person has their own.
_MAX_REPEATS = 3  # A mapping's blocks are told apart if nobody has more of them than this.


def block_table(trials: TrialSource, task: TaskLike | None = None) -> pd.DataFrame:
    """Count each block's trials and errors.

    Returns
    -------
    DataFrame
        `participant`, `group`, `block`, `mapping`; `condition`, the label under which blocks are compared;
        `structure` and `instance` (1 for a person's first block of that structure); `trials`, misses
        included; `status` ("complete", or why the block is unfinished); `criterion_trial`, where Braun's
        criterion was first met; `errors`, `missed`, `error_rate`, `repeated_errors`, `forgotten_responses`,
        and `trials_without_forgetting`, which leaves out errors of either kind.

        ``attrs["measure"]`` names the column that measures learning: "trials", or "error_rate" if the
        blocks have a fixed length or differ in set size.
    """
    trials = as_trials(trials, task)
    return tabulate(Marks.of(trials), task_for(trials, task))


def tabulate(marks: Marks, task: Task) -> pd.DataFrame:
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
    blocks["condition"] = _conditions(blocks, sizes, task)
    structures = {name: task.structure_of(name) for name in blocks["mapping"].dropna().unique()}
    known = {name: s for name, s in structures.items() if s != RANDOM or name in (RANDOM, *task.mappings)}
    blocks["structure"] = blocks["mapping"].map(known).astype("str")
    blocks["instance"] = (blocks.groupby(["participant", "structure"], sort=False).cumcount() + 1).astype(
        "Int64"
    )
    blocks["trials"] = marks.lengths
    blocks["status"] = COMPLETE
    blocks["criterion_trial"] = pd.array(marks.criterion_trial(sizes), dtype="Int64")
    blocks["errors"] = marks.per_block(marks.wrong)
    blocks["missed"] = marks.per_block(marks.response < 0)
    blocks["error_rate"] = blocks["errors"] / (blocks["trials"] - blocks["missed"])
    blocks["repeated_errors"] = marks.per_block(marks.repeated)
    blocks["forgotten_responses"] = marks.per_block(marks.forgotten)
    blocks["trials_without_forgetting"] = marks.per_block(~(marks.repeated | marks.forgotten))

    # The trial counter keeps a block's true length where --min-rt has dropped some of its rows.
    gaps = np.zeros(len(blocks), dtype=int)
    if "trial" in marks.trials:
        steps = np.diff(marks.trials["trial"].to_numpy(float, na_value=np.nan)[marks.rows], prepend=np.nan)
        gaps = marks.per_block(np.where((marks.place > 1) & (steps > 1), steps - 1, 0)).astype(int)
    fixed = _has_fixed_length(blocks, blocks["trials"] + gaps)
    stated = marks.at_ends("block_status").str.lower()
    blocks["status"] = stated.fillna(_status(blocks, gaps, fixed, task))
    blocks.attrs["measure"] = "error_rate" if fixed or by_set_size(blocks) else "trials"
    return blocks


def ends_at_criterion(blocks: pd.DataFrame) -> bool:
    """Whether the blocks ended, as a rule, on the trial that met Braun's criterion."""
    finished = blocks[blocks["status"] == COMPLETE]
    return bool((finished["criterion_trial"].fillna(0) == finished["trials"]).sum() >= _MOST * len(finished))


def by_set_size(blocks: pd.DataFrame) -> bool:
    """Whether the conditions are set sizes."""
    return bool(blocks["condition"].str.fullmatch(r"set size \d+").all())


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
    found = pd.Series(np.array(names)[last], dtype="str").where((fitting == 1) & enough)
    return found.mask(fitting == 0, RANDOM)


def _groups_by_order(blocks: pd.DataFrame, task: Task) -> pd.Series:
    """The task's group whose order of mappings each person had, if that is clear for most."""
    everyone = pd.Series(EVERYONE, blocks.index, dtype="str")
    if blocks["group"].notna().any() or len(task.groups) < 2:
        return everyone
    place = blocks.groupby("participant", sort=False).cumcount()
    fits = pd.DataFrame(index=blocks.index)
    for group, order in task.groups.items():
        planned = place.map({number: block.mapping for number, block in enumerate(order)})
        agrees = blocks["mapping"].isna() | (blocks["mapping"] == planned)
        fits[group] = agrees.groupby(blocks["participant"]).transform("all")
    clear = fits.sum(axis=1) == 1
    return fits.idxmax(axis=1).astype("str").where(clear, "other") if clear.mean() >= _MOST else everyone


def _conditions(blocks: pd.DataFrame, sizes: np.ndarray, task: Task) -> pd.Series:
    mapping = blocks["mapping"]
    if mapping.nunique() < 2 and not task.recurring and len(set(sizes)) > 1:
        return "set size " + pd.Series(sizes).astype("str")
    place = blocks.groupby("participant", sort=False).cumcount() + 1
    most = max(2 * place.max(), _MAX_NAMES)
    label = blocks["block"] if blocks["block"].nunique() <= most else place
    numbered = "block " + label.astype("str") if pd.api.types.is_integer_dtype(label) else label.astype("str")
    repeat = blocks.groupby(["participant", "mapping"], sort=False).cumcount().fillna(0).astype(int) + 1
    if (mapping.nunique() < 2 and repeat.max() > 1) or mapping.nunique() > most:
        return numbered
    if repeat.max() <= _MAX_REPEATS:
        mapping = mapping.mask(repeat > 1, mapping + " (" + repeat.astype("str") + ")")
    return mapping.fillna(numbered)


def _has_fixed_length(blocks: pd.DataFrame, lengths: pd.Series) -> bool:
    """Whether nearly every block is as long as the others of its condition, however the person did."""
    alike = lengths.groupby([blocks["group"], blocks["condition"], lengths]).transform("size")
    peers = lengths.groupby([blocks["group"], blocks["condition"]]).transform("size")
    if ends_at_criterion(blocks):
        return False
    if peers.max() < 3:
        return lengths.nunique() == 1
    return bool((2 * alike > peers)[peers >= 3].mean() >= _MOST)


def _status(blocks: pd.DataFrame, gaps: np.ndarray, fixed: bool, task: Task) -> pd.Series:
    """Which blocks look unfinished, for files that do not say."""
    status, lengths = blocks["status"], blocks["trials"] + gaps
    last = ~blocks["participant"].duplicated(keep="last")
    if fixed:
        usual = lengths.groupby([blocks["group"], blocks["condition"]]).transform("median")
        return status.mask(last & (lengths < 0.9 * usual), "abandoned")
    unmet = blocks["criterion_trial"].isna() & (gaps == 0)
    if ends_at_criterion(blocks):
        status = status.mask(unmet & last, "abandoned").mask(
            unmet & ~last & (lengths == lengths.max()), "capped"
        )
    # A round number that stands out as the longest is the experimenter's limit.
    longest = lengths.max()
    at_limit = (lengths == longest) & (blocks["criterion_trial"].fillna(0) != blocks["trials"])
    shared = longest % 50 == 0 and at_limit.sum() > 1 and longest >= 3 * lengths.median()
    return status.mask(at_limit & (shared or longest % 500 == 0 or longest == task.max_trials), "capped")
