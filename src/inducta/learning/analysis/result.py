"""The whole analysis, and its result."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from inducta.errors import unknown
from inducta.files import PathLike
from inducta.learning.analysis import mappings
from inducta.learning.analysis.blocks import unthinned_blocks
from inducta.learning.analysis.summaries import TABLES, Summaries
from inducta.learning.assignment import task_for
from inducta.learning.curves import Behaviour
from inducta.learning.repeating import portable
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike, load_task
from inducta.learning.trials import TrialSource, as_trials, attached_task, record_of
from inducta.record import Record
from inducta.repeat import Command, repeating
from inducta.report import Report


class _Summary:
    """An attribute of `Analysis` that is the table of the same name in its `summaries`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, analysis: "Analysis | None", owner: type) -> Any:
        return self if analysis is None else analysis.summaries.table(self.name)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What `analyze` found. A table that does not apply to the design is empty.

    Attributes
    ----------
    record
        What was read, assumed and left out.
    task
        The task. Where Braun's analyses do not apply, it is None unless one was given.
    of_mappings
        Whether they apply: each stimulus has a right response, and the feedback says right or wrong.
    blocks
        A row for each block. In Braun's analyses it is `block_table`'s, with `ideal_errors`: how many errors
        the ideal observer would be expected to make on the same trials.
    tests
        Wilcoxon tests between conditions and between groups.
    curves
        Learning curves: in Braun's analyses beside the ideal observer's, and otherwise `curves_by_condition`.
    ratios, facilitation
        Each participant's facilitation ratios, and their tests.
    ratios_without_forgetting, facilitation_without_forgetting
        The same, without the trials that are errors of either kind.
    error_course, error_tests
        The errors at each trial of a block, and tests of their numbers.
    warnings
        What the analysis left out, or could not be sure of.
    command
        What repeats the analysis.
    curves_by_condition, across_blocks, performance
        The scores at each step of a block, in each block, and in all. Like the tables below, they have a
        `condition`, the `mean` over people, its standard error `se`, and the number of `participants`.
    choices
        Each response's share at each step, where no column says which was best.
    reversals
        The score at each `lag` from a reversal.
    win_stay
        The shares of win-stay and lose-shift.
    two_step
        The probability of repeating the first response, by the last trial's outcome and transition.
    transfer, transfer_scores
        On trials without feedback: each response's share for each stimulus, and the proportion correct.
    transfer_options
        On those trials, how often each `option` was chosen in new `offers` and in trained ones.
    reaction_times, reaction_time_curves
        People's median times in seconds: for each kind of response, and at each step.
    """

    record: Record
    summaries: Summaries
    seed: int
    of_mappings: bool
    task: Task | None
    blocks: pd.DataFrame
    tests: pd.DataFrame
    curves: pd.DataFrame
    ratios: pd.DataFrame = field(default_factory=pd.DataFrame)
    facilitation: pd.DataFrame = field(default_factory=pd.DataFrame)
    ratios_without_forgetting: pd.DataFrame = field(default_factory=pd.DataFrame)
    facilitation_without_forgetting: pd.DataFrame = field(default_factory=pd.DataFrame)
    error_course: pd.DataFrame = field(default_factory=pd.DataFrame)
    error_tests: pd.DataFrame = field(default_factory=pd.DataFrame)
    warnings: list[str] = field(default_factory=list)
    command: Command | None = None

    curves_by_condition = _Summary()
    across_blocks = _Summary()
    performance = _Summary()
    choices = _Summary()
    reversals = _Summary()
    win_stay = _Summary()
    two_step = _Summary()
    transfer = _Summary()
    transfer_options = _Summary()
    transfer_scores = _Summary()
    reaction_times = _Summary()
    reaction_time_curves = _Summary()

    def by_participant(self, table: str) -> pd.DataFrame:
        """Each person's own `value` in one of the tables of means, such as "win_stay"."""
        if table not in TABLES:
            raise unknown("table of means", table, TABLES)
        return self.summaries.each(table)

    @property
    def notes(self) -> list[str]:
        """The record's findings as sentences."""
        return self.record.notes

    @cached_property
    def report(self) -> Report:
        """The report. Its `figures` are Matplotlib's."""
        from inducta.learning.analysis.behaviour_sections import behaviour_sections, further_sections
        from inducta.learning.analysis.opening import TERMS, opening_section
        from inducta.learning.analysis.sections import sections
        from inducta.report.record import describe_data, reading_settings, record_section

        settings = reading_settings(self.record)
        if conditions := self.summaries.plan.conditions:
            settings["conditions"] = ", ".join(conditions)
        if self.task is not None:
            settings["task"] = self.task.name
        if self.of_mappings:
            settings |= {"ideal observer": mappings.IDEAL, "seed": self.seed}
            found = [*sections(self), *further_sections(self.summaries)]
        else:
            found = behaviour_sections(self.summaries, self.tests)
        found = [each for each in (opening_section(self), *found, record_section(self.record)) if each.parts]
        about = describe_data(self.record, self.blocks["participant"].nunique(), self.blocks["trials"].sum())
        return Report("Analysis of learning", settings, found, about=about, command=self.command, terms=TERMS)

    def write(self, folder: PathLike) -> Path:
        """Write report.html, the figures and the tables into `folder`; return the page's path."""
        return self.report.write(folder)

    def _repr_html_(self) -> str:
        return self.report._repr_html_()

    def __repr__(self) -> str:
        people = self.blocks["participant"].nunique()
        return f"<Analysis of {people:,} participants, {len(self.blocks):,} blocks>"


def analyze(
    trials: TrialSource,
    task: TaskLike | None = None,
    *,
    by: str | Sequence[str] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    **reading_options: Any,
) -> Analysis:
    """Describe how people learned, with the analyses that suit the design.

    These are learning curves by condition and around reversals, win-stay and lose-shift, the two-step stay
    plot, transfer trials and reaction times. Where each stimulus has a right response and the feedback says
    right or wrong, they are also those of Braun et al. (2010), beside the ideal observer.

    Parameters
    ----------
    trials
        A trial table, or files for `read_trials`.
    task
        The task; by default it is worked out from the trials.
    by
        The column, or columns, that hold the conditions. By default they are found in the design.
    seed
        Places the figures' dots. No number depends on it.
    jobs
        How many cores the ideal observer may use.
    **reading_options
        Keywords of `read_trials`, such as `columns` and `where`.

    Returns
    -------
    Analysis
        A table for each analysis, and the `report`.

    References
    ----------
    Braun, Waldert, Aertsen, Wolpert & Mehring (2010). Structure learning in a sensorimotor association task.
    *PLoS ONE* 5(1), e8973.

    Examples
    --------
    >>> trials = pd.DataFrame({"participant": 1, "response": list("aaabb"), "outcome": [1, 1, 0, 0, 1]})
    >>> analyze(trials).win_stay[["measure", "mean"]].to_numpy().tolist()
    [['win-stay', 1.0], ['lose-shift', 0.5]]
    """
    command = repeating("inducta.analyze", analyze, portable(locals(), "reading_options"))
    source, trials = trials, as_trials(trials, task, **reading_options)
    record, given = record_of(trials), task or attached_task(trials)
    names = [by] if isinstance(by, str) else by or []
    summaries = Summaries(Behaviour.of(trials, [_column(trials, record, name) for name in names]))
    known = None if given is None else load_task(given)
    if mappings.apply_to(summaries.behaviour, known):
        whole = unthinned_blocks(source, task, reading_options)
        found = mappings.analyse(summaries.behaviour.rows, known, jobs, whole)
        record = record.assuming(*found["task"].notes)
        return Analysis(record, summaries, seed, of_mappings=True, command=command, **found)
    return Analysis(
        record,
        summaries,
        seed,
        of_mappings=False,
        task=None if known is None else task_for(trials, known),
        curves=summaries.table("curves_by_condition"),
        blocks=summaries.blocks(),
        tests=summaries.tests(),
        command=command,
    )


def _column(trials: pd.DataFrame, record: Record, name: str) -> str:
    """A column's name in the trial table, which is that of its role if the reader gave it one."""
    roles = [role for role, columns in record.roles.items() if name in columns]
    return roles[0] if roles and name not in trials else name
