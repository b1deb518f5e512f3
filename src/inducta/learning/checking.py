"""Showing how trial files are read, before anything is fitted to them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from inducta.errors import InputError, counted, listing
from inducta.learning.assignment import task_for
from inducta.learning.task import Task
from inducta.learning.taskfile import TaskLike
from inducta.learning.trials import TrialSource, as_trials, record_of
from inducta.record import Record

_HEADINGS = {"left out": "Left out", "assumed": "Assumed", "warning": "Warnings"}


@dataclass(frozen=True, repr=False, eq=False)
class Check:
    """What `check` found. Printing it shows all of it.

    Attributes
    ----------
    trials
        The trial table.
    record
        The files, the role of each column, a line for each person, and what was assumed or left out.
    task
        The task that was given or worked out; None if the trials do not suit it.
    problem
        Why they do not, which would also stop a fit; otherwise None.
    """

    trials: pd.DataFrame
    record: Record
    task: Task | None
    problem: str | None = None

    @property
    def people(self) -> pd.DataFrame:
        """A line for each person."""
        return self.record.people

    def __repr__(self) -> str:
        record, people = self.record, len(self.people)
        source = f", from {record.source(5)}" if record.files else ""
        parts = {
            "Columns": self._columns(),
            "People": self.people.to_string(index=False).splitlines(),
            **{
                heading: [finding.text for finding in record.findings if finding.kind == kind]
                for kind, heading in _HEADINGS.items()
            },
            "Task": self._task(),
        }
        parts["Left out"] = parts["Left out"] or ["Nothing."]
        shown = ["\n  ".join([heading, *lines]) for heading, lines in parts.items() if lines]
        return "\n\n".join(
            [f"{len(self.trials):,} trials of {counted(people, 'participant')}{source}.", *shown]
        )

    def _columns(self) -> list[str]:
        roles = {role: ", ".join(names) for role, names in self.record.roles.items()}
        used = {
            *roles,
            "participant",
            "block",
            "correct",
            "outcome",
            "source_file",
            "source_row",
            "inducta_key",
        }
        used |= {part for names in self.record.roles.values() for name in names for part in name.split("+")}
        if roles and (others := [str(name) for name in self.trials.columns if name not in used]):
            roles["(no role)"] = listing(others)
        return [f"{role:<17} {names}" for role, names in roles.items()]

    def _task(self) -> list[str]:
        if self.task is None:
            return []
        if self.task.inferred:
            return list(self.task.notes)
        lines = [f"{self.task.name}: the trials agree with it."]
        if "outcome" in self.trials and self.trials["outcome"].count():
            outcomes = self.trials.filter(["outcome", "forgone"])
            low, high = self.record.outcome_range or (outcomes.min(axis=None), outcomes.max(axis=None))
            lines.append(f"Outcomes run from {low:g} to {high:g}.")
        return lines


def check(trials: TrialSource, task: TaskLike | None = None, **options: Any) -> Check:
    """Read trials as `fit` and `analyze` would, and say how they were read.

    Parameters
    ----------
    trials
        A file, several, a folder or a frame.
    task
        A task or its file, against which the trials are checked. Without it the task is worked out.
    **options
        Those of `read_trials`.

    Returns
    -------
    Check
        Print it, or look at its `record`, `people`, `task` and `problem`.

    Examples
    --------
    >>> import inducta
    >>> inducta.check(inducta.simulate("q-learning", 2)).people["blocks"].tolist()
    [6, 6]
    """
    table = as_trials(trials, task, **options)
    try:
        return Check(table, record_of(table), task_for(table, task))
    except InputError as error:
        return Check(table, record_of(table), None, str(error))
