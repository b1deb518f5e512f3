"""The whole analysis, and its result."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from inducta.errors import InputError
from inducta.files import PathLike
from inducta.learning.analysis import comparisons, courses
from inducta.learning.analysis.blocks import COMPLETE, tabulate
from inducta.learning.analysis.marks import Marks
from inducta.learning.design import task_for
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike
from inducta.learning.trials import TrialSource, as_trials
from inducta.report import Report

IDEAL = "hierarchical-bayes"


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What `analyze` found.

    Attributes
    ----------
    blocks
        A row for each block, as from `block_table`, with `ideal_errors`: how many errors the ideal observer
        would be expected to make on the same trials.
    tests
        Wilcoxon tests between conditions and between groups.
    ratios, facilitation
        Each participant's facilitation ratios, and their tests.
    ratios_without_forgetting, facilitation_without_forgetting
        The same, without the trials that are errors of either kind.
    curves
        Learning curves of the participants and of the ideal observer.
    error_course, error_tests
        The errors at each trial of a block, and tests of their numbers.
    notes, warnings
        What was assumed, and what was left out.
    """

    task: Task
    blocks: pd.DataFrame
    tests: pd.DataFrame
    ratios: pd.DataFrame
    facilitation: pd.DataFrame
    ratios_without_forgetting: pd.DataFrame
    facilitation_without_forgetting: pd.DataFrame
    curves: pd.DataFrame
    error_course: pd.DataFrame
    error_tests: pd.DataFrame
    notes: list[str]
    warnings: list[str]
    files: list[str]
    seed: int

    @cached_property
    def report(self) -> Report:
        """The report. Its `figures` are Matplotlib's."""
        from inducta.learning.analysis.sections import sections

        files = ", ".join(self.files[:5]) + (
            f" and {len(self.files) - 5:,} more" if len(self.files) > 5 else ""
        )
        settings = {
            "files": files or "none",
            "task": self.task.name,
            "ideal observer": IDEAL,
            "seed": self.seed,
        }
        return Report("Analysis of learning", settings, sections(self))

    def write(self, folder: PathLike) -> Path:
        """Write report.html, the figures and the tables into `folder`; return the page's path."""
        return self.report.write(folder)

    def _repr_html_(self) -> str:
        return self.report._repr_html_()

    def __repr__(self) -> str:
        people = self.blocks["participant"].nunique()
        return f"<Analysis of {people:,} participants, {len(self.blocks):,} blocks>"


def analyze(
    trials: TrialSource, task: TaskLike | None = None, *, seed: int = 0, jobs: int | None = None
) -> Analysis:
    """Run the analyses of Braun et al. (2010), or those of them that apply to the design.

    Parameters
    ----------
    trials
        A trial table, or files for `read_trials`.
    task
        The task; by default it is worked out from the trials.
    seed
        Places the figures' dots. No number depends on it.
    """
    trials = as_trials(trials, task)
    design = task_for(trials, task)
    marks = Marks.of(trials)
    blocks = tabulate(marks, design)
    notes = [*trials.attrs.get("notes", ()), *design.notes]
    warnings = _unfinished(blocks)
    ideal = _ideal_observer(trials, design, jobs, warnings)[marks.rows]
    blocks["ideal_errors"] = marks.per_block(np.where(marks.response >= 0, 1 - ideal, 0))
    measure = blocks.attrs["measure"]
    ratios = comparisons.facilitation_ratios(blocks)
    without = comparisons.facilitation_ratios(blocks, "trials_without_forgetting")
    without = without if measure == "trials" else without[:0]
    return Analysis(
        design,
        blocks,
        comparisons.pairwise_tests(blocks, measure),
        ratios,
        comparisons.facilitation_tests(ratios),
        without,
        comparisons.facilitation_tests(without),
        courses.learning_curves(marks, blocks, ideal),
        courses.error_course(marks, blocks, design),
        comparisons.error_tests(blocks),
        notes,
        warnings,
        [Path(file).name for file in trials["source_file"].unique()] if "source_file" in trials else [],
        seed,
    )


def _ideal_observer(trials: pd.DataFrame, task: Task, jobs: int | None, warnings: list[str]) -> np.ndarray:
    """The ideal observer's probability of a right answer on each trial, given the person's trials so far."""
    from inducta.learning.learners.belief import MAX_ONE_TO_ONE
    from inducta.learning.prediction import predict

    try:
        predicted = predict(IDEAL, trials, task=task, jobs=jobs)
    except InputError as error:
        # Trials that break a known task are at fault. In an unknown one, feedback may be random by design.
        known = bool(task.mappings) or not task.notes
        if known and not (task.one_to_one and len(task.responses) > MAX_ONE_TO_ONE):
            raise
        warnings.append(f"The ideal observer is left out. {error}")
        return np.full(len(trials), np.nan)
    return (
        predicted["p_correct"].to_numpy(float) if "p_correct" in predicted else np.full(len(trials), np.nan)
    )


def _unfinished(blocks: pd.DataFrame) -> list[str]:
    left = blocks[blocks["status"] != COMPLETE]
    listed = [
        f"participant {row.participant}, block {row.block} ({row.status} at {row.trials:,} trials)"
        for row in left.head(6).itertuples()
    ]
    more = f"; and {len(left) - 6:,} more" if len(left) > 6 else ""
    text = f"Unfinished blocks are left out of the medians, tests and ratios: {'; '.join(listed)}{more}."
    return [text] if listed else []
