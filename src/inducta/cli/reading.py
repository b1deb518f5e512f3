"""The options that every command which reads trials shares, turned into a trial table."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inducta.cli import options as o
from inducta.errors import counted

if TYPE_CHECKING:
    import pandas as pd

#: The reading options that were given, as the keywords of `read_trials`.
Reading = dict[str, Any]


def _keywords(
    column: o.Column = None,
    where: o.Where = None,
    missing: o.Missing = None,
    min_rt: o.MinRt = None,
    order: o.Order = None,
    encoding: o.Encoding = None,
    features: o.Features = None,
    outcome_range: o.OutcomeRange = None,
) -> Reading:
    """Its parameters are the reading options of every command."""
    keywords = {
        "columns": dict(o.pairs("--column", column)) or None,
        "where": o.pairs("--where", where) or None,
        "missing": missing or None,
        "min_rt": min_rt,
        "order": order,
        "encoding": encoding,
        "features": features,
        "outcome_range": outcome_range,
    }
    return {name: value for name, value in keywords.items() if value is not None}


def reads_trials(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command all the reading options, which reach it as its one parameter `reading`."""
    options = inspect.signature(_keywords, eval_str=True).parameters
    own = inspect.signature(command, eval_str=True).parameters
    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for parameter in (*own.values(), *options.values())
        if parameter.name != "reading"
    ]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        reading = _keywords(**{name: given.pop(name) for name in options})
        command(**given, reading=reading)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def read(files: Sequence[Path], reading: Reading, task: str | None = None) -> pd.DataFrame:
    """Read the trials, and say on standard error what was read and assumed."""
    from inducta.learning.trials import read_trials

    trials = read_trials(files, task=task, **reading)
    people = trials["participant"].nunique()
    summary = f"Read {len(trials):,} trials of {counted(people, 'participant')}."
    print(summary, *trials.attrs["notes"], sep="\n", file=sys.stderr)
    return trials
