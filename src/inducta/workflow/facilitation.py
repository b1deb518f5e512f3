"""The facilitation effects that a learner shows in a task, as a power analysis takes them."""

from functools import partial

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.power import Effect
from inducta.learning.analysis import block_table, facilitation_ratios, found_negative
from inducta.learning.task import Task


def facilitation_effects(trials: pd.DataFrame, task: Task, alpha: float) -> dict[str, Effect]:
    """For each comparison that `analyze` makes, that its test is significant with the ratio below 1.

    A capped block ranks above every finished one. Someone with two still counts as a participant.
    """
    ratios = facilitation_ratios(block_table(trials, task))
    if ratios.empty:
        raise InputError(
            f"In {task.name}, no two blocks can be compared for facilitation. "
            "To find the power to tell models apart, name two or more."
        )
    effects = {}
    for comparison, people in ratios.groupby("comparison", sort=False):
        pool = np.zeros(trials["participant"].nunique())
        with np.errstate(divide="ignore"):
            pool[: len(people)] = np.log(people["ratio"].fillna(1)).round(10)
        effects[str(comparison)] = Effect(pool, partial(found_negative, alpha=alpha))
    return effects
