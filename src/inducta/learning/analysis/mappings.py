"""The analyses of Braun et al. (2010), for designs in which each stimulus has a right response."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.learning.analysis import comparisons, courses
from inducta.learning.analysis.blocks import measure_of, tabulate
from inducta.learning.analysis.endings import CAPPED, COMPLETE, ends_at_criterion
from inducta.learning.analysis.marks import Marks
from inducta.learning.assignment import task_for
from inducta.learning.curves import Behaviour
from inducta.learning.curves.rows import Rows
from inducta.learning.task import Task
from inducta.learning.trials.keeping import stored_record

IDEAL = "hierarchical-bayes"
_MAX_LISTED = 6


def apply_to(behaviour: Behaviour, task: Task | None) -> bool:
    """Whether people learned the responses to stimuli, and were told after each whether it was right."""
    rows, plan = behaviour.rows, behaviour.plan
    if rows.options or plan.two_step or plan.transfer or "stimulus" not in rows.table:
        return False
    if isinstance(plan.win, str):
        return False
    told = (rows.feedback > plan.win) == rows.numbers("correct")
    if not told[rows.answered].all():
        return False
    if task is not None and task.mappings:
        return True
    return len(rows.labels("stimulus")) > 1 and plan.reversals is None


def analyse(rows: Rows, given: Task | None, jobs: int | None, whole: pd.DataFrame | None) -> dict[str, Any]:
    """The fields of `Analysis` that these analyses fill, `task` among them."""
    task, ideal, obstacles = _ideal_observer(rows.table, given, jobs)
    marks = Marks(rows)
    blocks = tabulate(marks, task, whole)
    blocks["ideal_errors"] = marks.per_block(np.where(rows.answered, 1 - ideal, 0))
    measure = measure_of(blocks)
    thinned = any(each.topic == "fast" and each.count for each in stored_record(rows.table).findings)
    warnings = _unfinished(blocks, thinned)
    if measure == "trials" and task.inferred and "block_status" not in rows.table:
        warnings += _possible_cap(blocks, thinned) if whole is None else _possible_cap(whole, thinned=False)
    ratios = comparisons.facilitation_ratios(blocks)
    without = comparisons.facilitation_ratios(blocks, "trials_without_forgetting")
    without = without if measure == "trials" else without[:0]
    return {
        "task": task,
        "blocks": blocks,
        "tests": comparisons.pairwise_tests(blocks, measure),
        "curves": courses.learning_curves(marks, blocks, ideal),
        "ratios": ratios,
        "facilitation": comparisons.facilitation_tests(ratios),
        "ratios_without_forgetting": without,
        "facilitation_without_forgetting": comparisons.facilitation_tests(without),
        "error_course": courses.error_course(marks, blocks, task),
        "error_tests": comparisons.error_tests(blocks),
        "warnings": warnings + obstacles,
    }


def _ideal_observer(
    trials: pd.DataFrame, given: Task | None, jobs: int | None
) -> tuple[Task, np.ndarray, list[str]]:
    """The task; the ideal observer's probability of a right answer on each trial; and why there is none."""
    from inducta.learning.learners import get_learner
    from inducta.learning.learners.belief import MAX_ONE_TO_ONE
    from inducta.learning.scoring import scorer_for

    observer = get_learner(IDEAL)
    try:
        scorer = scorer_for(observer, trials, given)
        values = np.tile(observer.defaults, (len(scorer.participants), 1))
        trace = scorer.trace(values, jobs, label="Following the ideal observer")
        scorer.check(trace)
    except InputError as error:
        # Trials that break a known task are at fault. In an unknown one, feedback may be random by design.
        task = task_for(trials, given)
        known = bool(task.mappings) or not task.inferred
        if known and not (task.one_to_one and len(task.responses) > MAX_ONE_TO_ONE):
            raise
        return task, np.full(len(trials), np.nan), [f"The ideal observer is left out. {error}"]
    return replace(scorer.task, notes=scorer.notes), trace["p_correct"], []


def _unfinished(blocks: pd.DataFrame, thinned: bool) -> list[str]:
    capped, unfinished = blocks["status"] == CAPPED, blocks["status"] != COMPLETE
    kinds = (
        (capped, "Capped blocks rank above every finished one in the medians, tests and ratios of trials"),
        (unfinished & ~capped, "Blocks that were broken off are left out of the medians, tests and ratios"),
    )
    return [f"{text}: {_listed(blocks[chosen], thinned)}." for chosen, text in kinds if chosen.any()]


def _possible_cap(blocks: pd.DataFrame, thinned: bool) -> list[str]:
    """Under a criterion of the experiment's own, the trials cannot show that a block was stopped."""
    longest = blocks[blocks["trials"] == blocks["trials"].max()]
    if len(longest) < 2 or ends_at_criterion(blocks):
        return []
    return [
        f"Several blocks share the greatest length, and count as finished: {_listed(longest, thinned)}. If "
        "they were "
        'stopped there, mark them "capped" in a column block_status, or give a task with that max_trials.'
    ]


def _listed(blocks: pd.DataFrame, thinned: bool) -> str:
    """Blocks are `thinned` if fast trials were dropped, so that their counts are not their lengths."""
    ending = "{}, with {:,} of its trials kept" if thinned else "{} at {:,} trials"
    listed = [
        f"participant {row.participant}, block {row.block} ({ending.format(row.status, row.trials)})"
        for row in blocks.head(_MAX_LISTED).itertuples()
    ]
    more = f"; and {len(blocks) - _MAX_LISTED:,} more" if len(blocks) > _MAX_LISTED else ""
    return "; ".join(listed) + more
