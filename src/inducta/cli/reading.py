"""The options that every command which reads trials shares, turned into a trial table."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from inducta.cli.options import pairs

if TYPE_CHECKING:
    import pandas as pd


def read(
    files: Sequence[Path],
    column: Sequence[str] | None,
    where: Sequence[str] | None,
    missing: Sequence[str] | None,
    min_rt: float | None,
    task: str | None,
) -> pd.DataFrame:
    """Read the trials, and say on standard error what was read and assumed."""
    from inducta.learning.trials import read_trials

    columns, conditions = dict(pairs("--column", column)), pairs("--where", where)
    trials = read_trials(files, columns=columns, where=conditions, missing=missing, min_rt=min_rt, task=task)
    people = trials["participant"].nunique()
    summary = f"Read {len(trials):,} trials of {people:,} participant{'s' * (people != 1)}."
    print(summary, *trials.attrs["notes"], sep="\n", file=sys.stderr)
    return trials
