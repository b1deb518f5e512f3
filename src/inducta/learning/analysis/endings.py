"""How blocks ended: at a fixed length, at a criterion, at a cap, or because the person left."""

import numpy as np
import pandas as pd

from inducta.learning.task import Task
from inducta.strings import STRING

COMPLETE, CAPPED, ABANDONED = "complete", "capped", "abandoned"
MOST = 0.8  # The share of blocks that shows a rule of the design.
_FEWEST = 3  # So many blocks show a rule.


def endings(blocks: pd.DataFrame, gaps: np.ndarray, task: Task) -> tuple[pd.Series, bool]:
    """Each block's status, and whether the design fixes the blocks' lengths.

    Parameters
    ----------
    blocks
        Its `status` is what the file states, or NA.
    gaps
        How many of each block's trials the table lacks.
    """
    stated, lengths = blocks["status"], blocks["trials"] + gaps
    last = ~blocks["participant"].duplicated(keep="last")
    ended_there = _ended_at_criterion(blocks)
    unmet = blocks["criterion_trial"].isna() & (gaps == 0)
    telling = stated.fillna(COMPLETE) == COMPLETE

    # The longest blocks may have been stopped, so the others can show the criterion without them.
    stopped = unmet & (lengths == lengths.max())
    others = telling & ~stopped
    to_criterion = _as_a_rule(ended_there[others if others.sum() >= _FEWEST else telling])
    fixed = (
        not to_criterion and (stated != CAPPED).all() and _has_fixed_length(blocks, lengths, telling, task)
    )

    status = pd.Series(COMPLETE, blocks.index, dtype=STRING)
    if fixed:
        return stated.fillna(status.mask(last & (lengths < 0.9 * _usual(lengths, blocks)), ABANDONED)), True
    if to_criterion:
        status[unmet & last] = ABANDONED
        if (stopped & ~last).any() or stopped.sum() > 1:
            status[stopped] = CAPPED
    if not task.inferred:
        status[(lengths == task.max_trials) & ~ended_there] = CAPPED
    return stated.fillna(status), False


def _usual(lengths: pd.Series, blocks: pd.DataFrame) -> pd.Series:
    """The median length of each block's peers or, where they are few, the greatest in its condition."""
    peers = lengths.groupby(_peers(blocks))
    longest = lengths.groupby(blocks["condition"]).transform("max")
    return peers.transform("median").where(peers.transform("size") >= _FEWEST, longest)


def _peers(blocks: pd.DataFrame) -> np.ndarray:
    """A number for each condition of each group."""
    group, condition = (pd.factorize(blocks[name])[0] for name in ("group", "condition"))
    return group * len(blocks) + condition


def ends_at_criterion(blocks: pd.DataFrame) -> bool:
    """Whether the finished blocks ended, as a rule, on the trial that met Braun's criterion."""
    return _as_a_rule(_ended_at_criterion(blocks)[blocks["status"] == COMPLETE])


def _ended_at_criterion(blocks: pd.DataFrame) -> pd.Series:
    return (blocks["criterion_trial"].fillna(0) == blocks["trials"]).astype(bool)


def _as_a_rule(holds: pd.Series) -> bool:
    return len(holds) > 0 and bool(holds.mean() >= MOST)


def _has_fixed_length(blocks: pd.DataFrame, lengths: pd.Series, telling: pd.Series, task: Task) -> bool:
    """Whether nearly every block is as long as the others of its condition, however the person did."""
    if not task.inferred:
        planned = [block.trials for order in task.groups.values() for block in order]
        if all(planned) and lengths.max() <= max(filter(None, planned)):
            return True
        if not any(planned) and lengths.max() == task.max_trials:
            return False
    last = ~blocks["participant"].duplicated(keep="last")[telling]
    lengths, cell = lengths[telling], _peers(blocks)[telling]
    peers = lengths.groupby(cell).transform("size")
    alike = lengths.groupby([cell, lengths]).transform("size")
    if _as_a_rule((2 * alike > peers)[peers >= _FEWEST]):
        return True
    # In a small study, one person who stopped early must not hide that the others' blocks are alike.
    full = lengths == lengths.groupby(blocks["condition"][telling]).transform("max")
    repeated = lengths.groupby(lengths).transform("size") >= min(2, len(lengths))
    return bool((full | last).all() and repeated[full].all() and full.sum() >= 2 * (~full).sum())
