"""The facilitation effects that a learner shows in a task, as a power analysis takes them."""

from functools import partial

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.power import Effect
from inducta.learning.analysis import block_table, facilitation_ratios, signed_rank
from inducta.learning.task import Task


def facilitation_effects(trials: pd.DataFrame, task: Task, alpha: float) -> dict[str, Effect]:
    """For each comparison that `analyze` makes, that its test is significant with the ratio below 1.

    Someone who did not finish both blocks still counts as a participant, but adds nothing to the test.
    """
    ratios = facilitation_ratios(block_table(trials, task))
    if ratios.empty:
        raise InputError(
            f"In {task.name}, no two blocks that these learners finish can be compared for facilitation. "
            "To find the power to tell models apart, name two or more."
        )
    effects = {}
    for comparison, people in ratios.groupby("comparison", sort=False):
        pool = np.zeros(trials["participant"].nunique())
        with np.errstate(divide="ignore"):
            pool[: len(people)] = np.log(people["ratio"].fillna(1)).round(10)
        effects[str(comparison)] = Effect(pool, partial(significant, alpha))
    return effects


def significant(alpha: float, log_ratios: np.ndarray) -> np.ndarray:
    """For each row, whether a two-sided signed-rank test finds the ratios to be below 1.

    Hoeffding's bound, p ≤ 2 exp(-z² / 2), settles the clear cases without the exact test.
    """
    ranks = pd.DataFrame(np.abs(log_ratios)).where(log_ratios != 0).rank(axis=1).fillna(0).to_numpy()
    z = -(np.sign(log_ratios) * ranks).sum(axis=1) / np.sqrt(np.maximum((ranks**2).sum(axis=1), 1))
    found = (z > 0) & (2 * np.exp(-(z**2) / 2) < alpha)
    unsure = (z > 0) & ~found
    found[unsure] = [signed_rank(row).p < alpha for row in log_ratios[unsure]]
    return found
