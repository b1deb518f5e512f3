"""The facilitation effects that a learner shows in a task, as a power analysis takes them."""

from functools import partial

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.fitting.power import Effect
from inducta.fitting.setting import Setting, originals_of
from inducta.learning.analysis import block_table, facilitation_ratios, found_negative
from inducta.learning.learner import Learner
from inducta.learning.simulation import simulate_each
from inducta.learning.task import Task
from inducta.options import option


def simulate_pool(
    learner: Learner, values: np.ndarray, setting: Setting, seed: int, jobs: int | None
) -> tuple[pd.DataFrame, Task, str | None]:
    """The trials of a person for each row of `values`, their task, and the measure if not the usual one."""
    if setting.table is None:
        return simulate_each(learner, values, setting.task, seed, jobs), setting.task, None
    real = learner.bind(setting.table, setting.task)
    originals = originals_of(real, len(values), seed)
    _, twins = setting.simulate(learner, values, seed, real, originals)
    # Blocks whose lengths are copied from the real people say nothing of the twins' speed.
    copied = len(twins) == np.diff(real.offsets)[originals].sum()
    return twins, real.task, "error_rate" if copied else None


def facilitation_effects(
    trials: pd.DataFrame, task: Task, alpha: float, measure: str | None = None
) -> dict[str, Effect]:
    """For each comparison that `analyze` makes, that its test is significant with the ratio below 1.

    A capped block ranks above every finished one. Someone with two still counts as a participant.
    """
    countable = {"stimulus", "correct"} <= set(trials)
    ratios = facilitation_ratios(block_table(trials, task), measure) if countable else pd.DataFrame()
    if ratios.empty:
        raise InputError(
            f"In {'the design of these data' if task.inferred else task.name}, no two blocks can be compared "
            f"for facilitation. Give an effect on a parameter with {option('effect')}, or name two or more "
            "models to tell apart."
        )
    effects = {}
    for comparison, people in ratios.groupby("comparison", sort=False):
        pool = np.zeros(trials["participant"].nunique())
        with np.errstate(divide="ignore"):
            pool[: len(people)] = np.log(people["ratio"].fillna(1)).round(10)
        effects[str(comparison)] = Effect(pool, partial(found_negative, alpha=alpha))
    return effects
