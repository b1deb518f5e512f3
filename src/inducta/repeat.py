"""The command that repeats a result: the one that was typed in a shell, or else the call in Python."""

from __future__ import annotations

import inspect
import math
import os
import shlex
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any

#: These options say where the work is done, and change no result.
_NO_EFFECT = ("jobs", "cluster", "checkpoint")

_typed: ContextVar[Command | None] = ContextVar("typed", default=None)


@dataclass
class Script:
    """A command as text, with what it needs.

    Attributes
    ----------
    objects
        What was given in memory: for each name that stands in the text, a few words on its value.
    """

    text: str = ""
    objects: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Command:
    """The words of a shell command, or a Python expression's function and keywords."""

    words: Sequence[str] = ()
    function: str = ""
    keywords: Mapping[str, object] = field(default_factory=dict)

    def script(self, folder: Path | None = None) -> Script:
        """The text to run, for a result in `folder`."""
        if self.words:
            return Script(subprocess.list2cmdline(self.words) if os.name == "nt" else shlex.join(self.words))
        script = Script()
        lines = [f"    {keyword},\n" for keyword in _keywords(self, script)]
        script.text = f"import {self.function.rpartition('.')[0]}\n\nresult = {self.function}(\n"
        script.text += f"{''.join(lines)})"
        if folder is not None:
            script.text += f"\nresult.write({os.path.normpath(folder).rstrip('.') + '-again'!r})"
        return script


@contextmanager
def typed(words: Sequence[str]) -> Iterator[None]:
    """Inside this block, these words of a shell command repeat every result."""
    token = _typed.set(Command(tuple(words)))
    try:
        yield
    finally:
        _typed.reset(token)


def typed_command() -> Command | None:
    """The shell command that is running, if any."""
    return _typed.get()


def repeating(name: str, function: Callable[..., Any], arguments: Mapping[str, Any]) -> Command:
    """The running shell command, or else this call of a function that users know as `name`.

    Call it on the function's first line, with ``locals()``. Arguments at their defaults are left out.

    Examples
    --------
    >>> def toss(coins, seed=0, jobs=None):
    ...     return repeating("inducta.toss", toss, locals())
    >>> print(toss(["it's", "fair"], jobs=2).script().text)
    import inducta
    <BLANKLINE>
    result = inducta.toss(
        coins=["it's", 'fair'],
    )
    """
    keywords = {}
    for keyword, parameter in inspect.signature(function).parameters.items():
        value = arguments[keyword]
        if parameter.kind is parameter.VAR_KEYWORD:
            keywords.update(value)
        elif type(value) is not type(parameter.default) or value != parameter.default:
            keywords[keyword] = value
    kept = {keyword: value for keyword, value in keywords.items() if keyword not in _NO_EFFECT}
    return typed_command() or Command(function=name, keywords=kept)


def _keywords(command: Command, script: Script) -> list[str]:
    """Each argument as source. A keyword that starts with * holds arguments that have no names."""
    return [
        (f"{keyword}=" if keyword.isidentifier() else "*") + _source(value, keyword.lstrip("*"), script)
        for keyword, value in command.keywords.items()
    ]


def _source(value: Any, name: str, script: Script) -> str:
    """Python source that gives the value of the argument `name`."""
    import numpy as np
    import pandas as pd

    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, str | os.PathLike):
        return repr(str(os.fspath(value)))
    if isinstance(value, Integral):
        return repr(int(value))
    if isinstance(value, Real):
        return repr(float(value)) if math.isfinite(value) else f"float('{value}')"
    if isinstance(value, Mapping):
        pairs = ([_source(each, name, script) for each in pair] for pair in value.items())
        return "{" + ", ".join(f"{key}: {item}" for key, item in pairs) + "}"
    if isinstance(value, list | tuple | set | range | np.ndarray):
        return "[" + ", ".join(_source(item, name, script) for item in value) + "]"
    if isinstance(made_by := getattr(value, "command", value), Command) and made_by.function:
        return f"{made_by.function}({', '.join(_keywords(made_by, script))})"
    variable = f"{name}_{len(script.objects) + 1}" if name in script.objects else name
    if isinstance(value, pd.DataFrame):
        script.objects[variable] = f"the table of {len(value):,} rows"
    else:
        script.objects[variable] = f"the {type(value).__name__} {getattr(value, 'name', '')}".strip()
    return variable
